"""Deciding whether anything remembered is clearly relevant to a prompt. Mostly, nothing is."""

import math

from totalrecall.language.words import specific_words
from totalrecall.model.records import Memory, Scope
from totalrecall.search.engine import Search
from totalrecall.search.hits import Hit
from totalrecall.search.passages import is_prose

_READ = 2000  # characters of the prompt
_CONSIDERED = 12
_NEAR_THE_BEST = 0.6
_ONCE_ON_TOPIC = 0.3  # the answer often resembles the prompt less than the passage that shows its topic

# A ranking score is relative, so it cannot say that the best is poor. The cosine and the evidence can.
# The figures are those of the default model.
_COVERAGE_WORTH = 0.5
_ENOUGH_EVIDENCE = 1.5  # to hold all of a prompt's words says little if they are few and common
# Chance resemblances grow with the store, so the bar does: 0.62 at 20 memories, 0.75 from 5,000.
_BAR_FOR_ONE, _BAR_PER_TENFOLD, _HIGHEST_BAR = 0.55, 0.055, 0.75
# With no vector to go by, rare words must carry it alone.
_EVIDENCE_ALONE = 2.0
_COVERAGE_ALONE = 0.4


def is_clear(hit: Hit, size: int, allowance: float = 0) -> bool:
    """Return whether a hit is clearly on a prompt's subject, in a project of `size` memories."""
    cosine, evidence = hit.signals["semantic"], hit.signals["evidence"]
    if not cosine:
        return hit.signals["coverage"] >= (_COVERAGE_ALONE if evidence >= _EVIDENCE_ALONE else 2 * _COVERAGE_ALONE)
    covered = hit.signals["coverage"] * min(evidence / _ENOUGH_EVIDENCE, 1)
    bar = min(_BAR_FOR_ONE + _BAR_PER_TENFOLD * math.log10(max(size, 10)), _HIGHEST_BAR)
    return cosine + _COVERAGE_WORTH * covered >= bar - allowance


def _words_of(memory: Memory) -> set[str]:
    return specific_words(f"{memory.title} {memory.content[:_READ]}")


def _subject_of(prompt: str) -> set[str]:
    """Return the words that name a prompt's subject.

    A small number, as in "1 and 2", picks from a list in this conversation.
    """
    return {word for word in specific_words(prompt) if not (word.isdigit() and len(word) <= 2)}


def relevant_to(prompt: str, search: Search, scope: Scope, size: int, root: str | None) -> list[Hit]:
    """Return what bears on a prompt, best first. "Fix the lint errors" resembles much, and is helped by none of it."""
    text = prompt[:_READ]
    if not (specific := _subject_of(text)):
        return []
    found = search.find(text, scope, 2 * _CONSIDERED, weighed=_CONSIDERED, with_tasks=True, thorough=False, root=root)
    hits = [hit for hit in found if is_prose(hit.memory)][:_CONSIDERED]
    if len(specific) == 1:  # too little to go by, except for knowledge that has this very word
        hits = [hit for hit in hits if hit.memory.kind == "knowledge" and specific <= _words_of(hit.memory)]
    if not any(is_clear(hit, size) for hit in hits):
        return []
    near = [hit for hit in hits if is_clear(hit, size, _ONCE_ON_TOPIC)]
    return [hit for hit in near if hit.score >= _NEAR_THE_BEST * near[0].score]

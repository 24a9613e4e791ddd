"""Deciding whether anything remembered is clearly relevant to a prompt. Mostly, nothing is."""

import math

from totalrecall.language.words import specific_words
from totalrecall.memory.records import Memory, Scope
from totalrecall.search.engine import Search
from totalrecall.search.ranking import Hit

MOST = 3
_READ = 2000  # characters of the prompt
_CONSIDERED = 8
_NEAR_THE_BEST = 0.75

# A ranking score is relative, so it cannot say that the best is poor. The cosine and the evidence can.
# The figures are those of the default model.
EVIDENCE_WORTH = 0.12
MOST_EVIDENCE = 5
# Chance resemblances grow with the store, so the bar does: 0.57 at 20 memories, 0.82 at 2,000.
_BAR_FOR_ONE, _BAR_PER_TENFOLD, _HIGHEST_BAR = 0.40, 0.127, 0.86
# With no vector to go by, rare words must carry it alone.
_EVIDENCE_ALONE = 2.0
_COVERAGE_ALONE = 0.4


def _is_clear(hit: Hit, size: int) -> bool:
    cosine, evidence = hit.signals["semantic"], hit.signals["evidence"]
    if not cosine:
        return hit.signals["coverage"] >= (_COVERAGE_ALONE if evidence >= _EVIDENCE_ALONE else 2 * _COVERAGE_ALONE)
    return cosine + EVIDENCE_WORTH * min(evidence, MOST_EVIDENCE) >= min(
        _BAR_FOR_ONE + _BAR_PER_TENFOLD * math.log10(max(size, 10)), _HIGHEST_BAR
    )


def _has_something_to_say(memory: Memory) -> bool:
    return (
        memory.origin != "tool"
        or memory.type in ("fix", "delegation", "editor-note")
        or len(memory.content.splitlines()) > 1
    )


def _words_of(memory: Memory) -> set[str]:
    return specific_words(f"{memory.title} {memory.content[:_READ]}")


def relevant_to(prompt: str, search: Search, scope: Scope, size: int) -> list[Hit]:
    """Best first. "Fix the lint errors" resembles much of any project's past, and is helped by none of it."""
    text = prompt[:_READ]
    if not (specific := specific_words(text)):
        return []
    hits = [
        hit
        for hit in search.find(text, scope, 3 * _CONSIDERED, weighed=_CONSIDERED)
        if _has_something_to_say(hit.memory)
    ]
    if len(specific) == 1:  # too little to go by, except for knowledge that has this very word
        hits = [hit for hit in hits if hit.memory.kind == "knowledge" and specific <= _words_of(hit.memory)]
    clear = [hit for hit in hits[:_CONSIDERED] if _is_clear(hit, size)]
    return [hit for hit in clear if hit.score >= _NEAR_THE_BEST * clear[0].score]

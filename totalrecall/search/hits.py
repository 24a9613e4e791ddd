"""A search's results."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from totalrecall.language.passages import Passage
from totalrecall.language.similarity import compare
from totalrecall.model.records import Memory
from totalrecall.model.story import Task
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import is_conversation, passages_of

Mode = Literal["keyword", "vector", "hybrid"]

_WORD = re.compile(r"\w{3,}")
_REPEATS = 0.6  # the share of its words that a passage may have in common with one that is quoted already


@dataclass(slots=True)
class Hit:
    memory: Memory
    score: float
    source: Mode
    signals: dict[str, float]
    passages: list[Scored] = field(default_factory=list)  # the best first
    reversed_by: int | None = None  # a later memory that overturns it
    task: Task | None = None

    @property
    def passage(self) -> Passage:
        """Return the best, or the first where there was no query."""
        return self.passages[0].passage if self.passages else passages_of(self.memory)[0]


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.created_at, -hit.memory.id))


def best_passages(hits: list[Hit]) -> Iterator[tuple[Hit, Scored]]:
    """Yield passages, the best first, without those that repeat an earlier one. Knowledge is never a repeat."""
    given: list[set[str]] = []
    pairs = [(hit, scored) for hit in hits for scored in hit.passages if scored is hit.passages[0] or scored.keywords]
    for hit, scored in sorted(pairs, key=lambda pair: -pair[0].score * pair[1].score):
        words = set(_WORD.findall(scored.passage.text.lower()))
        is_a_repeat = any(compare(words, other).of_first > _REPEATS for other in given)
        if not (is_a_repeat and is_conversation(hit.memory)):
            given.append(words)
            yield hit, scored

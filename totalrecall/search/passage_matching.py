"""How well each of a memory's passages matches a query's words."""

import re
from dataclasses import dataclass

from totalrecall.language.passages import USUAL, Passage
from totalrecall.language.words import claim
from totalrecall.model.records import Memory
from totalrecall.search.bm25 import strength
from totalrecall.search.passages import passages_of, title_beside
from totalrecall.store.keywords import Phrase

_LENGTH_NORM = 0.5
_IN_HEADING = 0.5  # what a word counts for there
_SHORTEST_STEM = 4  # a shorter one must be a word of its own, or "go" would be found in "algorithm"


@dataclass(slots=True)
class Scored:
    passage: Passage
    place: int
    keywords: float  # BM25
    coverage: float  # the share of the query's weight that it holds
    cosine: float = 0.0
    score: float = 0.0  # as a share of the best in its memory


def start_of(word: str) -> str:
    """Return what all forms of a word begin with. A stem can end in a letter that the word lacks, as "happi" does."""
    stem = next(iter(claim(word)), word)
    while not word.startswith(stem):
        stem = stem[:-1]
    return stem or word


class Terms:
    """A query's words with their weights, to be looked for in a few texts that are at hand."""

    def __init__(self, weights: dict[Phrase, float]) -> None:
        self._stems: dict[str, float] = {}
        for term, weight in weights.items():
            if " " not in term.text:
                stem = start_of(term.text)
                self._stems[stem] = max(weight, self._stems.get(stem, 0))
        self._short = {
            stem: re.compile(rf"(?<![a-z]){re.escape(stem)}(?:e?s|e?d|ing|[ey])?(?![a-z])")
            for stem in self._stems
            if len(stem) < _SHORTEST_STEM and stem.isascii()
        }
        self._total = sum(self._stems.values()) or 1

    def score(self, memory: Memory) -> list[Scored]:
        title, scored = title_beside(memory), []
        for place, passage in enumerate(passages_of(memory)):
            text, heading = passage.text.lower(), f"{title} {passage.heading}".lower()
            keywords = held = 0.0
            for stem, weight in self._stems.items():
                if count := self._count(stem, text) + _IN_HEADING * self._count(stem, heading):
                    keywords += weight * strength(count, len(text) / USUAL, _LENGTH_NORM)
                    held += weight
            scored.append(Scored(passage, place, keywords, held / self._total))
        return scored

    def share_in(self, text: str) -> float:
        """Return the weighted fraction, from 0 to 1, of the query's terms that occur in `text`."""
        text = text.lower()
        return sum(weight for stem, weight in self._stems.items() if self._count(stem, text)) / self._total

    def _count(self, stem: str, text: str) -> int:
        count = text.count(stem)
        return len(self._short[stem].findall(text)) if count and stem in self._short else count

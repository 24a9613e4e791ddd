"""The one place where a candidate's features become its score."""

import math
from collections import Counter

from totalrecall.search import features
from totalrecall.search.echoes import RetiredClaims
from totalrecall.search.features import Asked, Features
from totalrecall.search.hits import Hit, in_order
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import is_conversation
from totalrecall.search.signals import boost
from totalrecall.store import Store

# Points, fitted to questions about real sessions; docs/internals/benchmarks.md has the method.
POINTS = {
    "keywords": 1.4,
    "meaning": 2.2,
    "coverage": 1.6,
    "length": 1.2,
    "opens its memory": 0.8,
    "gives a reason": 0.5,
    "narration": -1.0,
    "one of many": -0.5,
    "memory": 0.8,  # which also knows of dates, paths and titles
    "neighbours": 0.5,
    "follows a match": 1.5,
    "task": 0.6,
    "session's words": 6.8,
    "session's passages": 3.4,
    "session's best": 3.0,
    "session's summary": 1.5,
}
_BY_TYPE = {"plan": 1.0, "delegation": -1.7, "summary": -0.5}
_SPREAD = 8  # so many points less make a score smaller by the factor e
_BY_PASSAGE_ALONE = 0.6
CROWDING = 0.93  # each further result from one session counts this much less
_LEAST_AFTER_CROWDING = 0.6
_ECHO = 0.4  # what repeats a retired claim is still a record of what was said, but is not the answer
_ECHOES_SOUGHT = 30

_IN_A_LINKED_PROJECT = 0.5


class Scorer:
    """Scores the candidates of one search."""

    def __init__(self, store: Store, asked: Asked) -> None:
        self._store = store
        self._asked = asked

    def score(
        self,
        hits: list[Hit],
        worth: dict[int, float],
        retired: RetiredClaims | None,
        linked: tuple[int, ...],
        *,
        by_place: bool,
    ) -> list[Hit]:
        """Give hits their scores, and return them in order. With `by_place`, talk is judged within its session."""
        talk = [hit for hit in hits if by_place and is_conversation(hit.memory) and worth[hit.memory.id] == 1]
        relevance = self._asked.relevance | self._relevance_of_talk(talk)
        for hit in hits:
            hit.score = relevance[hit.memory.id] * worth[hit.memory.id] * boost(hit.signals)
            hit.score *= _IN_A_LINKED_PROJECT if hit.memory.project_id in linked else 1
        seen = Counter[int]()
        for hit in in_order(hits):
            if hit.memory.kind != "knowledge" and (session := hit.memory.session_id):
                hit.score *= max(CROWDING ** seen[session], _LEAST_AFTER_CROWDING)
                seen[session] += 1
        for hit in in_order(hits)[:_ECHOES_SOUGHT]:
            if retired and hit.memory.kind != "knowledge" and retired.doubt_about(hit.memory.content[:1000]):
                hit.score, hit.signals["decay"] = hit.score * _ECHO, 1.0
        return in_order(hits)

    def give_passages(self, hits: list[Hit]) -> None:
        """Give the hits that lack them their passages, the best first."""
        lacking = [hit for hit in hits if not hit.passages]
        passages = features.of_passages(self._store, self._asked, [hit.memory for hit in lacking])
        for hit in lacking:
            _order_passages(hit, passages[hit.memory.id])

    def _relevance_of_talk(self, hits: list[Hit]) -> dict[int, float]:
        """Return relevance by points. The best stays as relevant as it was, so talk gains nothing on knowledge."""
        memories = [hit.memory for hit in hits]
        passages = features.of_passages(self._store, self._asked, memories)
        places = features.of_places(self._store, self._asked, memories, passages)
        points = {
            memory.id: _order_passages(hit, passages[memory.id])
            + _points(places[memory.id])
            + _BY_TYPE.get(memory.type, 0)
            for hit, memory in zip(hits, memories, strict=True)
        }
        # A long text matches poorly as a whole, however well one of its passages does.
        alone = (
            max(_BY_PASSAGE_ALONE * hit.passages[0].coverage, self._asked.relevance[hit.memory.id]) for hit in hits
        )
        top, best = max(points.values(), default=0), max(alone, default=0)
        return {memory_id: best * math.exp((value - top) / _SPREAD) for memory_id, value in points.items()}


def _points(given: Features) -> float:
    return sum(POINTS[name] * value for name, value in given.items())


def _order_passages(hit: Hit, passages: list[tuple[Scored, Features]]) -> float:
    """Give a hit its passages, the best first. Returns the points of that one."""
    points = [_points(own) for _, own in passages]
    best = max(points)
    for (passage, _), value in zip(passages, points, strict=True):
        passage.score = math.exp((value - best) / _SPREAD)
    hit.passages = sorted((passage for passage, _ in passages), key=lambda passage: -passage.score)
    return best

"""Hybrid search: keywords and meaning, fused."""

import heapq
from dataclasses import dataclass, replace
from typing import Literal

from totalrecall.capture.saving import check_number
from totalrecall.capture.writer import check_text
from totalrecall.recall.indexer import Indexer
from totalrecall.recall.matching import keyword_scores
from totalrecall.recall.query import parse
from totalrecall.recall.signals import Standpoint, boost, signals_of
from totalrecall.records import MAX_QUERY, OBSERVATIONS, Kind, Memory, Scope
from totalrecall.store import Store
from totalrecall.text import printable
from totalrecall.times import Clock

Mode = Literal["keyword", "vector", "hybrid"]

MAX_RESULTS = 1000
CANDIDATES = 100
KEYWORD_SHARE = 0.6
MIN_COSINE = 0.3  # below this, a memory that shares no word with the query is unrelated


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float
    source: Mode
    signals: dict[str, float]


def _best(scores: dict[int, float], most: int) -> dict[int, float]:
    return dict(heapq.nlargest(most, scores.items(), key=lambda item: (item[1], item[0])))


class Search:
    def __init__(self, store: Store, indexer: Indexer, clock: Clock) -> None:
        self._clock = clock
        self._store = store
        self._indexer = indexer

    def by_table(self, text: str, scope: Scope, limit: int) -> tuple[list[Memory], list[Memory]]:
        """The specification's search: observations and summaries apart, by keyword."""
        tables: tuple[tuple[Kind, ...], ...] = (OBSERVATIONS, ("summary",))
        observations, summaries = (
            [hit.memory for hit in self.find(text, replace(scope, kinds=kinds), limit, "keyword")] for kinds in tables
        )
        return observations, summaries

    def find(
        self, text: str, scope: Scope, limit: int, mode: Mode = "hybrid", min_cosine: float = MIN_COSINE
    ) -> list[Hit]:
        check_text("query", text, MAX_QUERY)
        check_number("limit", limit, 1, MAX_RESULTS)
        text = printable(text.replace("\0", " ")).strip()
        depth = max(CANDIDATES, limit)
        words = keyword_scores(self._store, parse(text), scope) if mode != "vector" else {}
        vector = self._indexer.query_vector(text) if text and mode != "keyword" else None
        cosines = _best(self._store.vectors.nearest(vector, scope, 2 * depth), depth) if vector else {}
        candidates = {*_best(words, depth), *(id for id, cosine in cosines.items() if cosine >= min_cosine)}
        best_words, low, high = max(words.values(), default=1), min(cosines.values(), default=0), 1.0
        hits = []
        for memory in self._store.memories.get_many(candidates):
            keyword, cosine = words.get(memory.id, 0) / best_words, cosines.get(memory.id, 0)
            semantic = max(cosine - low, 0) / max(high - low, 1e-6)
            source: Mode = "vector" if not keyword else "hybrid" if cosine >= min_cosine else "keyword"
            score = KEYWORD_SHARE * keyword + (1 - KEYWORD_SHARE) * semantic
            signals = signals_of(memory, Standpoint(self._clock(), scope.project_id))
            hits.append(Hit(memory, score * boost(signals), source, {"fts5": keyword, "semantic": cosine} | signals))
        return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.id))[:limit]

"""Gathering a search's candidates: from SQLite's indexes, or in a large store with the help of a copy in memory."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from totalrecall.model.kinds import TOOL_TYPES
from totalrecall.model.records import Scope
from totalrecall.search.hits import Mode
from totalrecall.search.indexer import Indexer
from totalrecall.search.matching import Matches, best, match, read_holders
from totalrecall.search.query import Query, is_about_tools, parse
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

if TYPE_CHECKING:
    from totalrecall.search.in_memory import InMemoryIndex

LARGE = 2000  # memories
_LOOKED_AT = 3  # times as many matches as are wanted
_STEP = 5000  # read into the copy at a time, while searches wait
_MOST_REMEMBERED = 5000


@dataclass(frozen=True)
class Gathered:
    matches: Matches
    by_keyword: dict[int, float]  # the scores of the best matches
    tools: set[int]  # those of the best matches that are commands, edits and the like
    vector: bytes | None
    cosines: dict[int, float]


def _best_of(matches: Matches, depth: int) -> dict[int, float]:
    return {memory_id: matches.scores[memory_id] for memory_id in best(matches.scores, _LOOKED_AT * depth)}


class Gatherer:
    def __init__(self, store: Store, indexer: Indexer) -> None:
        self._store = store
        self._indexer = indexer
        self._lock = threading.Lock()
        self._index: InMemoryIndex | None = None
        self._meaning = ThreadPoolExecutor(1, "query")  # works on another core, while the keyword index is read
        self._counts: dict[Phrase, int] = {}
        self._counted_at = 0
        self._has_searched = False
        self._is_kept_warm = False

    def keep_warm(self) -> bool:
        """Fill some of the in-memory copy, so that no search has to. Return False while it is behind."""
        self._is_kept_warm = True
        with self._lock:
            return self._store.memories.total() < LARGE or self._copy().catch_up(_STEP)

    def gather(self, text: str, scope: Scope, mode: Mode, depth: int, now: int) -> Gathered:
        query, store = parse(text if mode != "vector" else ""), self._store
        # The copy takes longer to fill than it saves a single search.
        is_worth_it, self._has_searched = self._has_searched or self._is_kept_warm, True
        embedding = None
        if is_worth_it and store.memories.total() >= LARGE:
            embedding = self._meaning.submit(self._vector_for, text, mode)
            with self._lock:
                while not (is_ready := self._copy().catch_up(_STEP)) and not self._is_kept_warm:
                    pass
                if is_ready:
                    return self._from_copy(text, query, embedding, scope, mode, depth, now)
        matches = (
            match(store, text, query, read_holders(store, query, scope), scope, now) if mode != "vector" else Matches()
        )
        by_keyword = _best_of(matches, depth)
        tools = set(store.memories.of_types(by_keyword, TOOL_TYPES))
        vector = embedding.result() if embedding else self._vector_for(text, mode)
        cosines = store.vectors.nearest(vector, scope, 2 * depth) if vector else {}
        return Gathered(matches, by_keyword, tools, vector, cosines)

    def _from_copy(
        self, text: str, query: Query, embedding: Future[bytes | None], scope: Scope, mode: Mode, depth: int, now: int
    ) -> Gathered:
        from totalrecall.search.shortlist import Shortlist

        store, index = self._store, self._copy()
        allowed = index.allowed(scope)

        def nearest() -> list[int]:
            return index.nearest(vector, allowed, 2 * depth) if (vector := embedding.result()) else []

        def exactly() -> dict[int, float]:
            return store.vectors.cosines(vector, near.result()) if (vector := embedding.result()) else {}

        near = self._meaning.submit(nearest)
        cosines = self._meaning.submit(exactly)
        try:
            shortlist = Shortlist(store, index, allowed, query.terms, self._common_terms())
            shortlist.score_the_best(query.terms, depth, is_about_tools(text))
        finally:
            near_ids = near.result()  # it reads the copy, so it must end inside the lock
        if mode == "vector":
            return Gathered(Matches(), {}, set(), embedding.result(), cosines.result())
        matches = match(store, text, query, shortlist.holders(near_ids), scope, now, shortlist.frequencies)
        by_keyword, tools = _best_of(matches, depth), shortlist.tools_among(matches.scores)
        return Gathered(matches, by_keyword, tools, embedding.result(), cosines.result())

    def _vector_for(self, text: str, mode: Mode) -> bytes | None:
        return self._indexer.query_vector(text) if text and mode != "keyword" else None

    def _common_terms(self) -> dict[Phrase, int]:
        """Return the common terms. Their frequencies only put terms in order, and so may be a little out of date."""
        total = self._store.memories.total()
        if abs(total - self._counted_at) > total // 20 or len(self._counts) > _MOST_REMEMBERED:
            self._counts, self._counted_at = {}, total
        return self._counts

    def _copy(self) -> "InMemoryIndex":
        from totalrecall.search.in_memory import InMemoryIndex  # numpy takes longer to import than a briefing to build

        self._index = self._index or InMemoryIndex(self._store)
        return self._index

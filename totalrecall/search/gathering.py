"""Gathering a search's candidates: from SQLite's indexes, or in a large store with the help of a copy in memory."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from totalrecall.memory.records import Scope
from totalrecall.search.indexer import Indexer
from totalrecall.search.matching import Matches, match, read_holders
from totalrecall.search.query import Query, is_about_tools, parse
from totalrecall.search.ranking import Mode
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

if TYPE_CHECKING:
    from totalrecall.search.in_memory import InMemoryIndex

LARGE = 2000  # memories
_STEP = 5000  # read into the copy at a time, while searches wait
_COMMON = 1000  # memories that hold a term, from which its count is remembered
_MOST_REMEMBERED = 5000
_MOST_COUNTED = 4000


@dataclass(frozen=True)
class Gathered:
    matches: Matches
    vector: bytes | None
    cosines: dict[int, float]


class Gatherer:
    def __init__(self, store: Store, indexer: Indexer) -> None:
        self._store = store
        self._indexer = indexer
        self._lock = threading.Lock()
        self._index: InMemoryIndex | None = None
        self._meaning = ThreadPoolExecutor(1, "query")
        self._counts: dict[Phrase, int] = {}
        self._counted_at = 0
        self._has_searched = False
        self._is_kept_warm = False

    def keep_warm(self) -> bool:
        """For the worker to call now and then, so that no search has to fill the copy. False while it is behind."""
        self._is_kept_warm = True
        with self._lock:
            return self._store.memories.total() < LARGE or self._copy().catch_up(_STEP)

    def gather(self, text: str, scope: Scope, mode: Mode, depth: int, now: int) -> Gathered:
        query, store = parse(text if mode != "vector" else ""), self._store
        # The copy takes longer to fill than it saves a single search.
        is_worth_it, self._has_searched = self._has_searched or self._is_kept_warm, True
        if is_worth_it and store.memories.total() >= LARGE:
            with self._lock:
                while not (is_ready := self._copy().catch_up(_STEP)) and not self._is_kept_warm:
                    pass
                if is_ready:
                    return self._from_copy(text, query, scope, mode, depth, now)
        matches = (
            match(store, text, query, read_holders(store, query, scope), scope, now) if mode != "vector" else Matches()
        )
        vector = self._vector_for(text, mode)
        return Gathered(matches, vector, store.vectors.nearest(vector, scope, 2 * depth) if vector else {})

    def _from_copy(self, text: str, query: Query, scope: Scope, mode: Mode, depth: int, now: int) -> Gathered:
        from totalrecall.search.shortlist import Shortlist

        store, index = self._store, self._copy()
        allowed = index.allowed(scope)

        def by_meaning() -> tuple[bytes | None, dict[int, float]]:
            vector = self._vector_for(text, mode)
            return vector, store.vectors.cosines(vector, index.nearest(vector, allowed, 2 * depth)) if vector else {}

        meaning = self._meaning.submit(by_meaning)  # on another core, while the keyword index is read
        try:
            shortlist = Shortlist(store, index, allowed, frequencies := self._frequencies(query))
            shortlist.score_the_best(query.terms, depth, is_about_tools(text))
        finally:
            vector, cosines = meaning.result()  # it reads the copy, so it must end inside the lock
        if mode == "vector":
            return Gathered(Matches(), vector, cosines)
        held = shortlist.holders(cosines)
        return Gathered(match(store, text, query, held, scope, now, frequencies), vector, cosines)

    def _vector_for(self, text: str, mode: Mode) -> bytes | None:
        return self._indexer.query_vector(text) if text and mode != "keyword" else None

    def _frequencies(self, query: Query) -> dict[Phrase, int]:
        """They only put terms in order, so a common word's may be a little out of date."""
        total = self._store.memories.total()
        if abs(total - self._counted_at) > total // 20 or len(self._counts) > _MOST_REMEMBERED:
            self._counts, self._counted_at = {}, total
        found = {term: self._counts.get(term) or self._frequency(term) for term in query.terms}
        self._counts |= {term: count for term, count in found.items() if count >= _COMMON}
        return found

    def _frequency(self, term: Phrase) -> int:
        """A very common word's is judged by how soon it has occurred so often."""
        count, last_id = self._store.keywords.earliest(term, _MOST_COUNTED)
        return count if count < _MOST_COUNTED else round(count / self._copy().share_up_to(last_id))

    def _copy(self) -> "InMemoryIndex":
        from totalrecall.search.in_memory import InMemoryIndex  # numpy takes longer to import than a briefing to build

        self._index = self._index or InMemoryIndex(self._store)
        return self._index

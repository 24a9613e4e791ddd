"""The SDK's methods for search and embeddings."""

from totalrecall.memory.checks import check_number
from totalrecall.memory.records import Scope
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Matches, Observation, SearchResult, Summary
from totalrecall.search.engine import MIN_COSINE
from totalrecall.search.indexer import EmbeddingStats
from totalrecall.search.ranking import Mode
from totalrecall.times import Moment, parse_period


class Searching(Connected):
    def search(self, query: str) -> Matches:
        """Observations and summaries, by keyword."""
        return self.search_advanced(query)

    def search_advanced(
        self,
        query: str,
        *,
        project: str | None = None,
        type: str | None = None,
        date_start: Moment | None = None,
        date_end: Moment | None = None,
        limit: int = 50,
    ) -> Matches:
        """As `search`, filtered. `date_end` takes in the whole of the day or instant that it names."""
        since, until = parse_period(date_start, date_end, ("date_start", "date_end"))
        scope = Scope(project_id=self._project_id(project), with_global=True, type=type, since=since, until=until)
        observations, summaries = self._core.search.by_table(query, scope, limit)
        return Matches(list(map(Observation.of, observations)), list(map(Summary.of, summaries)))

    def hybrid_search(
        self,
        query: str,
        limit: int = 10,
        *,
        project: str | None = None,
        type: str | None = None,
        all_projects: bool = False,
        history: bool = False,
    ) -> list[SearchResult]:
        """Every kind of memory, by keyword and, where the model is on disk, by meaning."""
        project_id = self._project_id(project)
        scope = Scope(project_id=None if all_projects else project_id, with_global=True, type=type, history=history)
        return self._find(query, scope, limit, "hybrid", MIN_COSINE)

    def semantic_search(self, query: str, limit: int = 10, threshold: float = MIN_COSINE) -> list[SearchResult]:
        """By meaning alone, down to a cosine of `threshold`. Empty without the model."""
        scope = Scope(project_id=self._project_id(), with_global=True)
        return self._find(query, scope, limit, "vector", threshold)

    def initialize_embeddings(self) -> bool:
        """Load the model, downloading it if need be. False if search has to do without."""
        return self._core.indexer.start() or self._core.indexer.start(download=True)

    def backfill_embeddings(self, batch_size: int = 50) -> int:
        """Embed up to `batch_size` waiting memories, newest first, and return how many."""
        check_number("batch_size", batch_size, 1)
        return self._core.indexer.embed_waiting(batch_size)

    def get_embedding_stats(self) -> EmbeddingStats:
        return self._core.indexer.stats()

    def _find(self, query: str, scope: Scope, limit: int, mode: Mode, min_cosine: float) -> list[SearchResult]:
        self._core.prepare_to_search()
        return [SearchResult.of(hit) for hit in self._core.search.find(query, scope, limit, mode, min_cosine)]

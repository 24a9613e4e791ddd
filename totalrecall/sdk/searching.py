"""The SDK's methods for search and embeddings."""

from totalrecall.operations.results import MIN_COSINE, EmbeddingStats
from totalrecall.operations.searching import Backfill, KeywordSearch, Search, embeddings, load_model
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Matches, Observation, SearchResult, Summary
from totalrecall.times import Moment


class Searching(Connected):
    def search(self, query: str) -> Matches:
        """Return observations and summaries, by keyword."""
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
        """Search as `search` does, with filters. `date_end` takes in the whole of the day or instant that it names."""
        observations, summaries = KeywordSearch(
            project=self._to_read(project),
            query=query,
            type=type,
            start=date_start,
            end=date_end,
            date_names=("date_start", "date_end"),
            limit=limit,
        ).run(self._core)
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
        file: str | None = None,
        session: str | None = None,
    ) -> list[SearchResult]:
        """Search every kind of memory, by keyword and, where the model is on disk, by meaning."""
        reference = self._to_read(project)
        return self._find(
            Search(
                project=None if all_projects else reference,
                query=query,
                limit=limit,
                type=type,
                history=history,
                file=file,
                session=session,
            )
        )

    def semantic_search(self, query: str, limit: int = 10, threshold: float = MIN_COSINE) -> list[SearchResult]:
        """Search by meaning alone, down to a cosine of `threshold`. Empty without the model."""
        return self._find(Search(project=self._to_read(), query=query, limit=limit, mode="vector", threshold=threshold))

    def initialize_embeddings(self) -> bool:
        """Load the model, downloading it if need be. False if search has to do without."""
        return load_model(self._core)

    def backfill_embeddings(self, batch_size: int = 50) -> int:
        """Embed up to `batch_size` waiting memories, newest first, and return how many."""
        return Backfill(batch_size=batch_size).run(self._core)

    def get_embedding_stats(self) -> EmbeddingStats:
        state = embeddings(self._core)
        return EmbeddingStats(state.total, state.embedded, state.percentage)

    def _find(self, search: Search) -> list[SearchResult]:
        self._core.prepare_to_search()
        return list(map(SearchResult.of, search.run(self._core)))

"""Giving memories their vectors, newest first, outside any transaction."""

import logging
from dataclasses import dataclass

from totalrecall.memory.records import Memory
from totalrecall.search.embedder import Embedder
from totalrecall.search.passages import texts_to_embed
from totalrecall.settings import Config
from totalrecall.store import Store

_BATCH = 16

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbeddingStats:
    total: int
    embedded: int
    percentage: int


class Indexer:
    def __init__(self, store: Store, embedder: Embedder, config: Config) -> None:
        self._store = store
        self._embedder = embedder
        self._config = config

    @property
    def problem(self) -> str | None:
        """Why there is no search by meaning, if a reason is known."""
        if not self._config.settings.embeddings:
            return "Embeddings are turned off. Run `totalrecall config set embeddings.enabled true`."
        if self._store.db.vector_problem:
            return f"{self._store.db.vector_problem}. Reinstall Total Recall, if your platform has sqlite-vec."
        return self._embedder.problem

    @property
    def is_ready(self) -> bool:
        return self._embedder.is_loaded and self.problem is None

    def start(self, *, download: bool = False) -> bool:
        """Load the model and fit the index to it. False if search has to do without."""
        if not self._config.settings.embeddings or self._store.db.vector_problem:
            return False
        if self._embedder.load(download=download):
            self._store.vectors.prepare_for(self._embedder.name, self._embedder.dimensions)
        return self.is_ready

    def query_vector(self, text: str) -> bytes | None:
        """Never loads the model, so it is safe on a request's path."""
        if self.is_ready and self._store.vectors.is_ready_for(self._embedder.name):
            return self._embedder.embed(text, is_query=True)
        return None

    def embed_waiting(self, limit: int) -> int:
        """Embed up to `limit` waiting memories, and return how many got their vectors."""
        embedded = tried = 0
        while tried < limit and self.start():
            batch = self._store.memories.get_many(self._store.vectors.waiting(min(_BATCH, limit - tried)))
            if not batch:
                break
            tried += len(batch)
            embedded += self._store_vectors([(memory, self._embed(memory)) for memory in batch])
        return embedded

    def stats(self) -> EmbeddingStats:
        total = self._store.memories.total()
        embedded = max(total - self._store.vectors.backlog(), 0)
        return EmbeddingStats(total, embedded, 100 * embedded // total if total else 0)

    def _embed(self, memory: Memory) -> dict[int, bytes] | None:
        try:
            return {place: self._embedder.embed(text) for place, text in texts_to_embed(memory).items()}
        except Exception as error:
            log.warning("Memory #%d could not be embedded: %s", memory.id, type(error).__name__)
            return None

    def _store_vectors(self, results: list[tuple[Memory, dict[int, bytes] | None]]) -> int:
        stored = 0
        with self._store.transaction():
            if not self._store.vectors.is_ready_for(self._embedder.name):
                return 0
            for memory, vectors in results:
                current = self._store.memories.get(memory.id)
                if current is None or current.content_hash != memory.content_hash:
                    continue  # forgotten or edited in the meantime
                if vectors is None:
                    self._store.vectors.count_failure(memory.id)
                else:
                    self._store.vectors.put(memory.id, self._embedder.name, vectors)
                    stored += 1
        return stored

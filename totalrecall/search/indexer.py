"""Giving memories their vectors, newest first, outside any transaction."""

import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from totalrecall.model.records import Memory
from totalrecall.priority import stand_back_in_thread
from totalrecall.progress import BackgroundWork
from totalrecall.search.embedder import Embedder
from totalrecall.search.passages import texts_to_embed
from totalrecall.settings import Config
from totalrecall.store import Store

_MOST_MEMORIES, _MOST_TEXTS = 256, 128  # in a batch; the threads idle between two
_THREADS = min(os.cpu_count() or 1, 4)
_WORTH_TELLING = 500  # memories that wait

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
        self._embedding = threading.Lock()  # or two callers would take the same batch
        # Always the same threads, as the allocator keeps for each what the model needed there.
        self._threads = ThreadPoolExecutor(_THREADS, "embedder", stand_back_in_thread)
        self._timed, self._seconds = 0, 0.0

    @property
    def problem(self) -> str | None:
        """Return why there is no search by meaning, if a reason is known."""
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
        """Embed a query if the model is loaded. It never loads the model, so it is safe on a request's path."""
        if self.is_ready and self._embedder.can_read(text) and self._store.vectors.is_ready_for(self._embedder.name):
            return self._embedder.embed(text, is_query=True)
        return None

    def embed_waiting(self, limit: int) -> int:
        """Embed up to `limit` waiting memories, and return how many got their vectors."""
        embedded = tried = 0
        while tried < limit and self.start():
            with self._embedding:
                started = time.monotonic()
                if not (batch := self._next_batch(min(_MOST_MEMORIES, limit - tried))):
                    break
                tried += len(batch)
                embedded += self._embed_batch(batch)
                self._timed += len(batch)
                self._seconds += time.monotonic() - started
        return embedded

    def progress(self) -> BackgroundWork | None:
        """Return how far embedding has come, or None unless this process has much to embed."""
        if not self.is_ready or (waiting := (stats := self.stats()).total - stats.embedded) < _WORTH_TELLING:
            return None
        seconds_left = waiting * self._seconds / self._timed if self._timed >= _WORTH_TELLING else None
        return BackgroundWork.of("embedding", stats.embedded / stats.total, seconds_left)

    def stats(self) -> EmbeddingStats:
        total = self._store.memories.total()
        embedded = max(total - self._store.vectors.backlog(), 0)
        return EmbeddingStats(total, embedded, 100 * embedded // total if total else 0)

    def _next_batch(self, most: int) -> list[tuple[Memory, dict[int, str]]]:
        """Return a few memories to embed, with their texts: so few that what arrives meanwhile soon has its turn."""
        batch, texts = [], 0
        for memory in self._store.memories.get_many(self._store.vectors.waiting(most)):
            batch.append((memory, texts_to_embed(memory)))
            if (texts := texts + len(batch[-1][1])) >= _MOST_TEXTS:
                break
        return batch

    def _vectors_of(self, texts: set[str]) -> dict[str, bytes | None]:
        """Return a vector for each text. A text that any memory has had embedded is not embedded again."""
        known = {text: vector for text in texts if (vector := self._store.vectors.of_text(text))}
        new = sorted(texts - known.keys(), key=len, reverse=True)  # so that the threads end together
        return {**known, **dict(zip(new, self._threads.map(self._embed, new), strict=True))}

    def _embed(self, text: str) -> bytes | None:
        try:
            return self._embedder.embed(text)
        except Exception as error:
            log.warning("A passage could not be embedded: %s", type(error).__name__)
            return None

    def _embed_batch(self, batch: list[tuple[Memory, dict[int, str]]]) -> int:
        by_text, stored = self._vectors_of({text for _, texts in batch for text in texts.values()}), 0
        with self._store.transaction():
            if not self._store.vectors.is_ready_for(self._embedder.name):
                return 0
            for memory, texts in batch:
                current = self._store.memories.get(memory.id)
                if current is None or current.content_hash != memory.content_hash:
                    continue  # forgotten or edited in the meantime
                vectors = {place: vector for place, text in texts.items() if (vector := by_text[text])}
                if len(vectors) < len(texts):
                    self._store.vectors.count_failure(memory.id)
                else:
                    self._store.vectors.put(memory.id, self._embedder.name, vectors, texts)
                    stored += 1
        return stored

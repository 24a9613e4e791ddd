"""Embeddings, and the sqlite-vec index that finds the nearest.

The index holds one sign bit per dimension. It picks candidates, which are then scored exactly.
"""

import hashlib
import json
from collections.abc import Iterable

from totalrecall.model.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed, project_ids, within
from totalrecall.store.ledgers import State

MAX_FAILURES = 3
_MAX_NEIGHBOURS = 4096  # sqlite-vec's own limit
_MODEL = "vectors.model"
_INDEX_IS_SOUND = "vectors.indexed"
_ENQUEUE = "INSERT OR REPLACE INTO embedding_queue (memory_id, created_at) SELECT id, created_at FROM memories"
_SIGNS = "SELECT id, memory_id, vec_quantize_binary(vector) FROM embeddings"
_COPY_TO_INDEX = """
INSERT INTO embedding_signs (rowid, project_id, signs)
SELECT e.id, m.project_id, vec_quantize_binary(e.vector)
FROM embeddings e JOIN memories m ON m.id = e.memory_id"""


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


class Vectors:
    def __init__(self, db: Database, state: State) -> None:
        self._db = db
        self._state = state

    def enqueue(self, memory_id: int, created_at: int) -> None:
        sql = "INSERT INTO embedding_queue (memory_id, created_at) VALUES (?, ?) ON CONFLICT DO UPDATE SET failures = 0"
        self._db.run(sql, memory_id, created_at)

    def enqueue_missing(self) -> None:
        self._db.run(f"{_ENQUEUE} WHERE id NOT IN (SELECT memory_id FROM embeddings)")

    def waiting(self, limit: int) -> list[int]:
        sql = "SELECT memory_id FROM embedding_queue WHERE failures < ? ORDER BY created_at DESC LIMIT ?"
        return self._db.column(sql, MAX_FAILURES, limit)

    def backlog(self) -> int:
        return int(self._db.value("SELECT count(*) FROM embedding_queue"))

    def count_failure(self, memory_id: int) -> None:
        self._db.run("UPDATE embedding_queue SET failures = failures + 1 WHERE memory_id = ?", memory_id)

    def forgive_failures(self) -> None:
        self._db.run("UPDATE embedding_queue SET failures = 0 WHERE failures > 0")

    def model(self) -> str | None:
        """Return the one whose vectors can be searched now."""
        return self._state.get(_MODEL) if self._is_indexed() else None

    def is_ready_for(self, model: str) -> bool:
        return self.model() == model

    def prepare_for(self, model: str, dimensions: int) -> None:
        """Make the index fit this model. Another model's vectors are dropped, to be computed again."""
        if self.is_ready_for(model):
            return
        with self._db.transaction():
            if self._state.get(_MODEL) != model:
                self._db.run("DELETE FROM embeddings")
                self._db.run(_ENQUEUE)
            self._db.run("DROP TABLE IF EXISTS embedding_signs")
            self._db.run(
                "CREATE VIRTUAL TABLE embedding_signs"
                f" USING vec0 (project_id INTEGER PARTITION KEY, signs BIT[{dimensions:d}])"
            )
            self._db.run(_COPY_TO_INDEX)
            self._state.set(_MODEL, model)
            self._state.set(_INDEX_IS_SOUND, True)

    def of_text(self, text: str) -> bytes | None:
        vector: bytes | None = self._db.value("SELECT vector FROM embeddings WHERE digest = ? LIMIT 1", _digest(text))
        return vector

    def put(self, memory_id: int, model: str, vectors: dict[int, bytes], texts: dict[int, str] | None = None) -> None:
        """Store a memory's vectors and their texts, keyed by passage number."""
        self.remove(memory_id)
        self._db.run_each(
            "INSERT INTO embeddings (memory_id, model, place, vector, digest) VALUES (?, ?, ?, ?, ?)",
            [(memory_id, model, place, vector, texts and _digest(texts[place])) for place, vector in vectors.items()],
        )
        self._db.run(f"{_COPY_TO_INDEX} WHERE e.memory_id = ?", memory_id)
        self._db.run("DELETE FROM embedding_queue WHERE memory_id = ?", memory_id)

    def remove(self, memory_id: int) -> None:
        ids = self._db.rows("DELETE FROM embeddings WHERE memory_id = ? RETURNING id", memory_id)
        if ids and self._is_indexed():
            self._db.run_each("DELETE FROM embedding_signs WHERE rowid = ?", ids)
        elif ids:
            self.invalidate()

    def invalidate(self) -> None:
        """Have the index rebuilt by the next process that can."""
        self._state.set(_INDEX_IS_SOUND, False)

    def nearest(self, vector: bytes, scope: Scope, candidates: int) -> dict[int, float]:
        """Return memories in scope that lie near the vector, with the cosine of their best passage."""
        where, values = within(scope)
        search = "SELECT rowid FROM embedding_signs WHERE signs MATCH vec_quantize_binary(?) AND k = ?"
        asked = (vector, min(candidates, _MAX_NEIGHBOURS))
        if scope.kinds or scope.type or scope.since or scope.until or scope.session_id or scope.among is not None:
            # Filtering afterwards could leave nothing of a narrow scope.
            allowed = f"SELECT e.id FROM memories m JOIN embeddings e ON e.memory_id = m.id WHERE {where}"
            near = self._db.column(f"{search} AND rowid IN ({allowed})", *asked, *values)
        elif partitions := project_ids(scope):
            sql = f"{search} AND project_id = ?"
            near = [found for partition in partitions for found in self._db.column(sql, *asked, partition)]
        else:
            near = self._db.column(search, *asked)
        sql = (
            "SELECT DISTINCT m.id FROM embeddings e CROSS JOIN memories m INDEXED BY memories_for_search"
            f" ON m.id = e.memory_id WHERE e.id IN {LISTED} AND {where}"
        )
        return self.cosines(vector, self._db.column(sql, listed(near), *values))

    def signs(self, after: int, limit: int) -> list[tuple[int, int, bytes]]:
        """Return each passage's id, its memory's, and its sign bits."""
        return self._db.rows(f"{_SIGNS} WHERE id > ? ORDER BY id LIMIT ?", after, limit)

    def signs_of(self, memory_ids: Iterable[int], until: int) -> list[tuple[int, int, bytes]]:
        return self._db.rows(f"{_SIGNS} WHERE memory_id IN {LISTED} AND +id <= ?", listed(memory_ids), until)

    def first_of(self, memory_id: int) -> bytes:
        return bytes(self._db.value("SELECT vector FROM embeddings WHERE memory_id = ? ORDER BY id", memory_id) or b"")

    def cosines(self, vector: bytes, ids: Iterable[int]) -> dict[int, float]:
        # As one value, since each row would wait for Python's lock while another thread ranks.
        sql = (
            "SELECT json_group_array(json_array(memory_id, cosine)) FROM ("
            "SELECT memory_id, 1 - min(vec_distance_cosine(vector, ?)) AS cosine FROM embeddings"
            f" WHERE memory_id IN {LISTED} GROUP BY memory_id)"
        )
        return dict(json.loads(self._db.value(sql, vector, listed(ids))))

    def passage_cosines(self, vector: bytes, ids: Iterable[int]) -> dict[tuple[int, int], float]:
        """Return the cosine of each passage, keyed by memory and passage number."""
        sql = (
            "SELECT memory_id, place, 1 - vec_distance_cosine(vector, ?) FROM embeddings"
            f" WHERE memory_id IN {LISTED} AND place IS NOT NULL"
        )
        return {(memory_id, place): cosine for memory_id, place, cosine in self._db.rows(sql, vector, listed(ids))}

    def closest_pair(self, first: list[int], second: list[int]) -> float | None:
        """Return the highest cosine between a memory of each list. None if either has no vectors."""
        cosine: float | None = self._db.value(
            "SELECT 1 - min(vec_distance_cosine(a.vector, b.vector)) FROM embeddings a, embeddings b"
            f" WHERE a.memory_id IN {LISTED} AND b.memory_id IN {LISTED}",
            *(listed(first), listed(second)),
        )
        return cosine

    def _is_indexed(self) -> bool:
        return self._db.vector_problem is None and bool(self._state.get(_INDEX_IS_SOUND))

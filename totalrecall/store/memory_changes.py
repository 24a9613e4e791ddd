"""Changing the `memories` table, with its indexes and the change log. Only `memory.writer` may use this."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from operator import attrgetter
from typing import Any

from totalrecall.memory.records import Draft, Memory, State
from totalrecall.store import Store
from totalrecall.store.analytics import TALLIED_EVERY, Analytics
from totalrecall.store.database import Folded
from totalrecall.store.filters import LISTED, listed
from totalrecall.store.memories import PLACING
from totalrecall.store.stored_text import COLUMNS, StoredText

_place_of = attrgetter(*PLACING)
_ADDED = (*PLACING, *COLUMNS, "id", "gid", "created_at", "updated_at", "as_of")
_INSERT = f"INSERT INTO memories ({', '.join(_ADDED)}) VALUES ({', '.join('?' * len(_ADDED))})"
_TIE_TO_FILE = (
    "INSERT INTO memory_files (memory_id, path, modified) VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET modified = ?3"
)


def _counted(rows: list[tuple[int | None]]) -> list[tuple[int, int | None]]:
    return [(number, owner) for (owner,), number in Counter(rows).items()]


_COUNT_IN_PROJECT = Folded("UPDATE OR FAIL projects SET size = size + ? WHERE id = ?", _counted)
_COUNT_IN_SESSION = Folded("UPDATE OR FAIL sessions SET size = size + ? WHERE id = ?", _counted)


class MemoryChanges:
    def __init__(self, store: Store) -> None:
        self._db = store.db
        self._changes = store.changes
        self._keywords = store.keywords
        self._vectors = store.vectors
        self._memories = store.memories
        self._ids: Iterator[int] | None = None

    @contextmanager
    def adding_many(self) -> Iterator[None]:
        with self._db.grouping():
            self._ids = count(self._memories.last_id_given() + 1)
            try:
                yield
            finally:
                self._ids = None

    def add(self, draft: Draft, gid: str, text: StoredText, at: int) -> int:
        """Inside a transaction. Of the draft, only its place is used."""
        memory_id = next(self._ids) if self._ids else self._memories.last_id_given() + 1
        self._db.run_soon(_INSERT, *_place_of(draft), *text.columns, memory_id, gid, at, at, draft.as_of or at)
        self._db.run_soon(_COUNT_IN_PROJECT, draft.project_id)
        self._db.run_soon(_COUNT_IN_SESSION, draft.session_id)
        self._index(memory_id, text, at)
        self._changes.add(draft.kind, "created", memory_id, gid)
        if memory_id % TALLIED_EVERY == 0:
            Analytics(self._db).tally()
        return memory_id

    def rewrite(self, memory: Memory, draft: Draft, content_hash: str, at: int) -> None:
        placing = {"project_id": draft.project_id, "branch": draft.branch, "as_of": draft.as_of or memory.as_of}
        text = StoredText.of(draft, content_hash)
        self._update(memory, at, dict(zip(COLUMNS, text.columns, strict=True)) | placing)
        self._unindex(memory.id)
        self._db.run(
            f"DELETE FROM memory_files WHERE memory_id = ? AND path NOT IN {LISTED}",
            *(memory.id, listed(draft.files)),
        )
        self._index(memory.id, text, memory.created_at)

    def set_state(self, memory: Memory, state: State, at: int, replaced_by: int | None = None) -> None:
        self._update(memory, at, {"state": state, "replaced_by": replaced_by})

    def set_successor(self, memory_id: int, successor: int) -> None:
        self._db.run("UPDATE memories SET replaced_by = ? WHERE id = ?", successor, memory_id)

    def confirm(self, memory: Memory, at: int, *, confirmed: bool = True) -> None:
        self._update(memory, at, {"confirmed": confirmed})

    def set_platforms(self, memory_id: int, platforms: list[str]) -> None:
        """They are not indexed, and a change to them is no edit."""
        sql = "UPDATE memories SET details = json_set(details, '$.platforms', json(?)) WHERE id = ?"
        self._db.run(sql, listed(platforms), memory_id)

    def set_past(self, memory_id: int, updated_at: int, use_count: int, last_used_at: int | None) -> None:
        sql = "UPDATE memories SET updated_at = ?, use_count = ?, last_used_at = ? WHERE id = ?"
        self._db.run(sql, updated_at, use_count, last_used_at, memory_id)

    def skip_to(self, memory_id: int) -> None:
        self._db.run(
            "INSERT INTO sqlite_sequence SELECT 'memories', 0"
            " WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'memories')"
        )
        self._db.run("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'memories'", memory_id - 1)

    def add_sources(self, memory_id: int, sources: Iterable[int]) -> None:
        rows = [(memory_id, source) for source in sources]
        if rows:
            self._db.run_each("INSERT OR IGNORE INTO memory_sources VALUES (?, ?)", rows)

    def count_use(self, ids: Iterable[int], at: int) -> None:
        sql = f"UPDATE memories SET use_count = use_count + 1, last_used_at = ? WHERE id IN {LISTED}"
        self._db.run(sql, at, listed(ids))

    def hand_over(self, old: Memory, heir: Memory) -> None:
        """Point at `heir` whatever points at `old`, which is about to be folded into it."""
        self._db.run("UPDATE OR IGNORE memory_sources SET source_id = ? WHERE source_id = ?", heir.id, old.id)
        self._db.run("UPDATE folded SET heir_id = ? WHERE heir_id = ?", heir.id, old.id)
        self._db.run("INSERT INTO folded VALUES (?, ?)", old.id, heir.id)
        for table in ("checkpoint_items", "github_links"):
            self._db.run(f"UPDATE {table} SET memory_id = ? WHERE memory_id = ?", heir.id, old.id)
        self._db.run("UPDATE memories SET use_count = use_count + ? WHERE id = ?", old.use_count, heir.id)

    def delete(self, memory: Memory) -> None:
        self._unindex(memory.id)
        self._db.run("DELETE FROM memories WHERE id = ?", memory.id)
        self._changes.add(memory.kind, "deleted", memory.id, memory.gid)

    def add_folded(self, ids: list[int], heir_id: int) -> None:
        self._db.run_each("INSERT OR IGNORE INTO folded VALUES (?, ?)", [(old, heir_id) for old in ids])

    def _update(self, memory: Memory, at: int, columns: dict[str, Any]) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE memories SET {assignments}, updated_at = ? WHERE id = ?"
        self._db.run(sql, *columns.values(), at, memory.id)
        self._changes.add(memory.kind, "updated", memory.id, memory.gid)

    def _index(self, memory_id: int, text: StoredText, created_at: int) -> None:
        for file in text.files.items():
            self._db.run_soon(_TIE_TO_FILE, memory_id, *file)
        self._keywords.add(memory_id, text.words)
        self._vectors.enqueue(memory_id, created_at)

    def _unindex(self, memory_id: int) -> None:
        self._keywords.remove(memory_id)
        self._vectors.remove(memory_id)

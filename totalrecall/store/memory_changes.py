"""Changing the `memories` table, with its indexes and the change log. Only `memory.writer` may use this."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from totalrecall.model.records import Draft, Memory
from totalrecall.store import Store
from totalrecall.store.analytics import TALLIED_EVERY, Analytics
from totalrecall.store.filters import LISTED, listed
from totalrecall.store.memories import PLACING
from totalrecall.store.stored_text import COLUMNS, StoredText

_place_of = attrgetter(*PLACING)
_ADDED = (*PLACING, *COLUMNS, "id", "gid", "created_at", "updated_at", "as_of")
_INSERT = f"INSERT INTO memories ({', '.join(_ADDED)}) VALUES ({', '.join('?' * len(_ADDED))})"
_TIE_TO_FILE = (
    "INSERT INTO memory_files (memory_id, path, modified) VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET modified = ?3"
)


_HOLDING = "FROM verdicts v WHERE v.subject = memories.gid AND v.holds AND v.kind"
# These columns only repeat what the verdicts say, so that searches and listings can filter by them.
_APPLY_VERDICTS = f"""
UPDATE memories SET
    state = CASE
        WHEN EXISTS (SELECT 1 {_HOLDING} = 'hidden') THEN 'held'
        WHEN EXISTS (SELECT 1 {_HOLDING} = 'wrong') THEN 'wrong'
        WHEN EXISTS (SELECT 1 {_HOLDING} = 'replaced') THEN 'superseded'
        ELSE 'current' END,
    replaced_by = (SELECT (SELECT id FROM memories new WHERE new.gid = v.other)
        {_HOLDING} = 'replaced' ORDER BY v.other DESC),
    confirmed = coalesce(
        (SELECT holds FROM verdicts v WHERE v.subject = memories.gid AND v.kind = 'confirmed'), confirmed),
    reworded_by = (SELECT who {_HOLDING} = 'reworded'),
    details = iif(EXISTS (SELECT 1 {_HOLDING} = 'pinned'),
        json_set(details, '$.pinned', json('true')), json_remove(details, '$.pinned')),
    updated_at = coalesce(?, updated_at)
WHERE gid = ? RETURNING id, kind"""


class MemoryChanges:
    def __init__(self, store: Store) -> None:
        self._db = store.db
        self._changes = store.changes
        self._keywords = store.keywords
        self._vectors = store.vectors
        self._memories = store.memories

    def add(self, draft: Draft, gid: str, text: StoredText, at: int) -> int:
        """Insert a memory, inside a transaction. Of the draft, only its place is used."""
        memory_id = self._memories.last_id_given() + 1
        self._db.run(_INSERT, *_place_of(draft), *text.columns, memory_id, gid, at, at, draft.as_of or at)
        self._db.run("UPDATE OR FAIL projects SET size = size + 1 WHERE id = ?", draft.project_id)
        self._db.run("UPDATE OR FAIL sessions SET size = size + 1 WHERE id = ?", draft.session_id)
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

    def apply_verdicts(self, gid: str, at: int | None) -> None:
        """Bring a memory's columns into line with its verdicts. `at` becomes the time of its last change."""
        for memory_id, kind in self._db.rows(_APPLY_VERDICTS, at, gid):
            self._changes.add(kind, "updated", memory_id, gid)

    def set_platforms(self, memory_id: int, platforms: list[str]) -> None:
        """Set the platforms that a context was used on. They are not indexed, and a change to them is no edit."""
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

    def hand_over(self, old: Memory, successor: Memory) -> None:
        """Point at `successor` whatever points at `old`, which is about to be folded into it."""
        self._db.run("UPDATE OR IGNORE memory_sources SET source_id = ? WHERE source_id = ?", successor.id, old.id)
        self._db.run("UPDATE folded SET heir_id = ? WHERE heir_id = ?", successor.id, old.id)
        self._db.run("INSERT INTO folded VALUES (?, ?)", old.id, successor.id)
        for table in ("checkpoint_items", "github_links"):
            self._db.run(f"UPDATE {table} SET memory_id = ? WHERE memory_id = ?", successor.id, old.id)
        self._db.run(
            "UPDATE facts SET source_id = ?, source_gid = ? WHERE source_gid = ?", successor.id, successor.gid, old.gid
        )
        self._db.run("UPDATE memories SET use_count = use_count + ? WHERE id = ?", old.use_count, successor.id)

    def delete(self, memory: Memory) -> None:
        self._unindex(memory.id)
        self._db.run("DELETE FROM memories WHERE id = ?", memory.id)
        self._changes.add(memory.kind, "deleted", memory.id, memory.gid)

    def add_folded(self, ids: list[int], successor_id: int) -> None:
        self._db.run_each("INSERT OR IGNORE INTO folded VALUES (?, ?)", [(old, successor_id) for old in ids])

    def _update(self, memory: Memory, at: int, columns: dict[str, Any]) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE memories SET {assignments}, updated_at = ? WHERE id = ?"
        self._db.run(sql, *columns.values(), at, memory.id)
        self._changes.add(memory.kind, "updated", memory.id, memory.gid)

    def _index(self, memory_id: int, text: StoredText, created_at: int) -> None:
        for file in text.files.items():
            self._db.run(_TIE_TO_FILE, memory_id, *file)
        self._keywords.add(memory_id, text.words)
        self._vectors.enqueue(memory_id, created_at)

    def _unindex(self, memory_id: int) -> None:
        self._keywords.remove(memory_id)
        self._vectors.remove(memory_id)

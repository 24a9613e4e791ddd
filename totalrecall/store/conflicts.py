"""Pairs of knowledge that seem to contradict each other."""

from collections.abc import Iterable

from totalrecall.model.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed, within

# A pair is open until a verdict says that both hold or one overrides the other, or one of the two is retired.
_OPEN = """
SELECT c.older_id, c.newer_id FROM conflicts c
CROSS JOIN memories older ON older.id = c.older_id CROSS JOIN memories newer ON newer.id = c.newer_id
WHERE older.state = 'current' AND newer.state = 'current' AND NOT EXISTS (
    SELECT 1 FROM verdicts v WHERE v.subject IN (older.gid, newer.gid) AND v.other IN (older.gid, newer.gid)
    AND v.kind IN ('compatible', 'overridden') AND v.holds)"""


class Conflicts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def flag(self, older_id: int, newer_id: int) -> None:
        self._db.run("INSERT OR IGNORE INTO conflicts (older_id, newer_id) VALUES (?, ?)", older_id, newer_id)

    def clear(self, memory_id: int) -> None:
        self._db.run("DELETE FROM conflicts WHERE ?1 IN (older_id, newer_id)", memory_id)

    def older_than(self, newer_id: int) -> list[int]:
        """Return what a memory was found to contradict, whether or not that is settled."""
        return self._db.column("SELECT older_id FROM conflicts WHERE newer_id = ?", newer_id)

    def involving(self, memory_id: int) -> list[tuple[int, int]]:
        return self._db.rows(f"{_OPEN} AND (c.older_id = ?1 OR c.newer_id = ?1)", memory_id)

    def from_session(self, session_id: int) -> list[tuple[int, int]]:
        """Return the conflicts whose older side was said in this session."""
        return self._db.rows(f"{_OPEN} AND older.session_id = ?", session_id)

    def among(self, ids: Iterable[int]) -> list[tuple[int, int]]:
        wanted = listed(ids)
        return self._db.rows(f"{_OPEN} AND c.older_id IN {LISTED} AND +c.newer_id IN {LISTED}", wanted, wanted)

    def newer_than(self, ids: Iterable[int], scope: Scope) -> list[int]:
        """Return what seems to contradict these, which may share no word with the query that found them."""
        where, values = within(scope)
        sql = f"SELECT m.id FROM ({_OPEN} AND c.older_id IN {LISTED}) CROSS JOIN memories m ON m.id = newer_id"
        return self._db.column(f"{sql} WHERE {where}", listed(ids), *values)

    def in_project(self, project_id: int | None) -> list[tuple[int, int]]:
        sql = f"{_OPEN} AND (?1 IS NULL OR ?1 IN (older.project_id, newer.project_id) OR newer.project_id = 0)"
        return self._db.rows(f"{sql} ORDER BY c.newer_id, c.older_id", project_id)

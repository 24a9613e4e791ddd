"""The log of what assistants were told. It holds ids, never text."""

from collections.abc import Iterable
from dataclasses import dataclass

from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed

_MISSED = "missed"  # in place of a trigger


@dataclass(frozen=True)
class Injection:
    scores: dict[int, float | None]  # by memory id; None where a rule chose it, not a search
    id: int
    session_id: int
    session: str
    agent: str
    trigger: str
    created_at: int
    bytes: int


class Injections:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, session_id: int, agent: str, trigger: str, at: int, size: int, scores: dict[int, float | None]
    ) -> None:
        with self._db.transaction():
            injection_id = self._db.value(
                "INSERT INTO injections (session_id, agent, trigger, created_at, bytes)"
                " VALUES (?, ?, ?, ?, ?) RETURNING id",
                *(session_id, agent, trigger, at, size),
            )
            self._db.run("UPDATE sessions SET injected = injected + ? WHERE id = ?", size, session_id)
            rows = [(injection_id, memory_id, score) for memory_id, score in scores.items()]
            self._db.run_each("INSERT INTO injection_items VALUES (?, ?, ?)", rows)

    def told(self, session_id: int, agent: str) -> frozenset[int]:
        """Return the memories that this assistant still has before it."""
        sql = (
            "SELECT memory_id FROM injections i JOIN injection_items ON injection_id = i.id"
            " WHERE session_id = ? AND agent = ? AND NOT compacted"
        )
        return frozenset(self._db.column(sql, session_id, agent))

    def has(self, session_id: int, agent: str, at: int) -> bool:
        sql = "SELECT 1 FROM injections WHERE session_id = ? AND agent = ? AND created_at = ?"
        return bool(self._db.value(sql, session_id, agent, at))

    def times(self, session_id: int, triggers: Iterable[str]) -> list[int]:
        """Return when a session's own assistant was told something at these triggers."""
        sql = f"SELECT created_at FROM injections WHERE session_id = ? AND agent = '' AND trigger IN {LISTED}"
        return self._db.column(f"{sql} ORDER BY created_at", session_id, listed(triggers))

    def note_missed_briefing(self, session_id: int, at: int) -> None:
        """Note that a briefing came too late for its hook."""
        self.add(session_id, "", _MISSED, at, 0, {})

    def is_due_a_briefing(self, session_id: int, *, has_no_start: bool) -> bool:
        """Return whether a session's last briefing was missed, or it has had none and its start cannot carry one."""
        sql = (
            "SELECT trigger FROM injections WHERE session_id = ? AND trigger IN ('start', 'compaction', ?2)"
            " ORDER BY created_at DESC, trigger = ?2 LIMIT 1"
        )
        last = self._db.value(sql, session_id, _MISSED)
        return bool(last == _MISSED or (has_no_start and last is None))

    def mark_compacted(self, session_id: int) -> None:
        self._db.run("UPDATE injections SET compacted = 1 WHERE session_id = ? AND agent = ''", session_id)

    def latest(self, project_id: int | None, session_id: int | None, limit: int) -> list[Injection]:
        in_session = "?2 IS NULL" if session_id is None else "i.session_id = ?2"
        rows = self._db.rows(
            "SELECT i.id, s.id, s.key, agent, trigger, created_at, bytes FROM injections i"
            " CROSS JOIN sessions s ON s.id = i.session_id WHERE (?1 IS NULL OR s.project_id = ?1)"
            f" AND {in_session} AND trigger != '{_MISSED}' ORDER BY i.id DESC LIMIT ?3",
            *(project_id, session_id, limit),
        )
        items = "SELECT memory_id, score FROM injection_items WHERE injection_id = ? ORDER BY rowid"
        return [Injection(dict(self._db.rows(items, row[0])), *row) for row in rows]

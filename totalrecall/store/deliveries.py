"""The queue of what plugins have to send, and the record of what they have sent."""

from dataclasses import astuple, dataclass

from totalrecall.store.database import Database

_KEY = "plugin = ? AND session = ? AND target = ?"


@dataclass(frozen=True)
class QueuedPost:
    plugin: str
    session: str
    target: str = ""
    due_at: int | None = None
    attempts: int = 0
    remote_id: int | None = None


class Deliveries:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, plugin: str, session: str, target: str) -> QueuedPost | None:
        rows = self._db.rows(f"SELECT * FROM deliveries WHERE {_KEY}", plugin, session, target)
        return QueuedPost(*rows[0]) if rows else None

    def put(self, delivery: QueuedPost) -> None:
        self._db.run("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?)", *astuple(delivery))

    def next_waiting(self, plugin: str) -> QueuedPost | None:
        sql = "SELECT * FROM deliveries WHERE plugin = ? AND due_at IS NOT NULL ORDER BY due_at LIMIT 1"
        return next((QueuedPost(*row) for row in self._db.rows(sql, plugin)), None)

    def hurry(self, plugin: str, at: int) -> None:
        self._db.run("UPDATE deliveries SET due_at = ?2 WHERE plugin = ?1 AND due_at > ?2", plugin, at)

    def cancel(self, plugin: str) -> None:
        self._db.run("UPDATE deliveries SET due_at = NULL WHERE plugin = ? AND due_at IS NOT NULL", plugin)

"""The ties between memories and files."""

from totalrecall.store.database import Database


class Ties:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of_session(self, session_id: int, *, modified: bool, limit: int) -> list[str]:
        """The files that a session changed, or only looked at; those it came back to most come first."""
        return self._db.column(
            "SELECT f.path FROM memories m JOIN memory_files f ON f.memory_id = m.id"
            " WHERE m.session_id = ? AND m.kind = 'observation' AND m.state = 'current' GROUP BY f.path"
            " HAVING max(f.modified) = ? ORDER BY count(*) DESC, min(m.id) LIMIT ?",
            *(session_id, modified, limit),
        )

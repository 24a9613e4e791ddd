"""Which transcripts have been read, and which belong to live sessions."""

from totalrecall.store.database import Database


class Transcripts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def version_read(self, path: str) -> str:
        return str(self._db.value("SELECT version FROM transcripts WHERE path = ?", path) or "")

    def mark_read(self, path: str, version: str) -> None:
        sql = "INSERT INTO transcripts (path, version) VALUES (?, ?2) ON CONFLICT DO UPDATE SET version = ?2"
        self._db.run(sql, path, version)

    def expect(self, path: str, session: str, due_at: int) -> None:
        self._db.run(
            "INSERT INTO transcripts (path, session, due_at) VALUES (?, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET session = ?2, due_at = ?3",
            *(path, session, due_at),
        )

    def next_due(self, now: int) -> tuple[str, str, int] | None:
        """Return the next transcript to read: its path, its session, and when it fell due."""
        sql = "SELECT path, session, due_at FROM transcripts WHERE due_at <= ? ORDER BY due_at LIMIT 1"
        return next(iter(self._db.rows(sql, now)), None)

    def named_by_hooks(self) -> list[tuple[str, str]]:
        """Return the path and the session of each transcript that a hook has named."""
        return self._db.rows("SELECT path, session FROM transcripts WHERE session IS NOT NULL")

    def settle(self, path: str, due_at: int) -> None:
        """Mark a transcript as read, unless another event has come since."""
        self._db.run("UPDATE transcripts SET due_at = NULL WHERE path = ? AND due_at = ?", path, due_at)

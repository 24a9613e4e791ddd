"""Which of the editors' own notes have been read."""

from totalrecall.store.database import Database


class EditorNotes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def transcripts(self) -> list[tuple[str, str | None]]:
        """Return each known transcript's path, and its session if hooks named one."""
        return self._db.rows("SELECT path, session FROM transcripts")

    def versions(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT path, version FROM editor_notes"))

    def mark_read(self, path: str, version: str) -> None:
        self._db.run("INSERT OR REPLACE INTO editor_notes VALUES (?, ?)", path, version)

    def mark_gone(self, path: str) -> None:
        self._db.run("DELETE FROM editor_notes WHERE path = ?", path)

    def has_lapsed(self, gid: str) -> bool:
        """Return whether it was deleted with its file, or by age, and not because the user wanted it forgotten."""
        return bool(self._db.value("SELECT 1 FROM tombstones WHERE gid = ? AND NOT for_good", gid))

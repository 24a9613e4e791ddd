"""Where sessions worked, and moving one to another project."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from totalrecall.store.database import Database

ClueKind = Literal["remote", "branch", "commit"]
Clue = tuple[ClueKind, str]


class SessionClue(NamedTuple):
    session_id: int
    project_id: int
    folder: str
    kind: ClueKind
    value: str


class Placements:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add_clues(self, session_id: int, clues: Iterable[Clue]) -> None:
        rows = [(session_id, *clue) for clue in clues]
        if rows:
            self._db.run_each("INSERT OR IGNORE INTO session_clues VALUES (?, ?, ?)", rows)

    def clues(self) -> list[SessionClue]:
        sql = "SELECT id, project_id, root, kind, value FROM session_clues JOIN sessions ON id = session_id"
        return [SessionClue(*row) for row in self._db.rows(sql)]

    def opened_in(self, session_id: int) -> str | None:
        """Return the folder that a session was opened in, or None unless it has been moved to one below that."""
        folder: str | None = self._db.value("SELECT opened_in FROM sessions WHERE id = ?", session_id)
        return folder

    def last_moved_from(self, folder: str) -> int | None:
        sql = "SELECT id FROM sessions WHERE opened_in = ? ORDER BY last_event_at DESC, id DESC LIMIT 1"
        session_id: int | None = self._db.value(sql, folder)
        return session_id

    def changed_files(self, session_id: int) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT f.path FROM memories m CROSS JOIN memory_files f ON f.memory_id = m.id"
            " WHERE m.session_id = ? AND m.kind = 'observation' AND m.type != 'fix' AND f.modified",
            session_id,
        )

    def set_root(self, session_id: int, root: str, opened_in: str | None = None) -> None:
        self._db.run("UPDATE sessions SET root = ?, opened_in = ? WHERE id = ?", root, opened_in, session_id)

    def move(self, session_id: int, source_id: int, target_id: int) -> list[tuple[int, int]]:
        """Move a session to another project.

        Return the id and time of each memory that went along; global ones stay.
        """
        self._db.run("UPDATE sessions SET project_id = ? WHERE id = ?", target_id, session_id)
        sql = "UPDATE memories SET project_id = ? WHERE session_id = ? AND project_id = ? RETURNING id, created_at"
        return self._db.rows(sql, target_id, session_id, source_id)

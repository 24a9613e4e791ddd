"""Things to tell the user, kept until a tray has shown them. They hold no memory's text."""

from dataclasses import dataclass

from totalrecall.store.database import Database


@dataclass(frozen=True)
class Notice:
    id: int
    title: str
    body: str
    page: str  # of the dashboard


class Notices:
    def __init__(self, db: Database) -> None:
        self._db = db

    def post(self, title: str, body: str, page: str = "") -> None:
        """Post a notice, in place of one with the same title that nobody has seen."""
        self._db.run("INSERT OR REPLACE INTO notices (title, body, page) VALUES (?, ?, ?)", title, body, page)

    def withdraw(self, title: str) -> None:
        self._db.run("DELETE FROM notices WHERE title = ?", title)

    def waiting(self) -> list[Notice]:
        return [Notice(*row) for row in self._db.rows("SELECT id, title, body, page FROM notices ORDER BY id")]

    def shown(self, notice_id: int) -> None:
        self._db.run("DELETE FROM notices WHERE id = ?", notice_id)

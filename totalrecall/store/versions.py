"""The earlier versions of contexts."""

from dataclasses import astuple, dataclass

from totalrecall.store.database import Database


@dataclass(frozen=True)
class Version:
    version: str
    created_at: int  # when it was replaced
    changes: str  # what replaced it, in its author's words
    author: str | None
    content: str


class Versions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, memory_id: int, version: Version) -> None:
        """Add a version. One that is there already, from another machine, is not added again."""
        self._db.run(
            "INSERT INTO versions SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE NOT EXISTS"
            " (SELECT 1 FROM versions WHERE memory_id = ?1 AND version = ?2 AND content = ?6)",
            *(memory_id, *astuple(version)),
        )

    def of(self, memory_id: int) -> list[Version]:
        sql = "SELECT version, created_at, changes, author, content FROM versions WHERE memory_id = ? ORDER BY rowid"
        return [Version(*row) for row in self._db.rows(sql, memory_id)]

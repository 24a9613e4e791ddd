"""Repositories, and which entries are shared with each."""

from dataclasses import astuple, dataclass

from totalrecall.store.database import Database


@dataclass(frozen=True)
class Repository:
    name: str
    project_id: int
    location: str  # a git URL, or a folder relative to the project
    is_folder: bool
    enabled: bool  # whether what it holds is taken in


@dataclass(frozen=True)
class Share:
    gid: str
    repository: str
    incoming: bool  # it came from there
    agreed: str | None = None  # the hash of the entry when both sides last had the same
    theirs: str | None = None  # in a conflict, their file; empty if they deleted it
    withdrawn: bool = False  # no longer to be shared, but its file is still there
    is_own_edit: bool = False  # what was agreed on was edited here


class Sharing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def repositories(self) -> list[Repository]:
        rows = self._db.rows("SELECT name, project_id, location, is_folder, enabled FROM repositories ORDER BY name")
        return [Repository(name, project, location, bool(a), bool(b)) for name, project, location, a, b in rows]

    def put_repository(self, repository: Repository) -> None:
        self._db.run(
            "INSERT INTO repositories VALUES (?, ?, ?, ?, ?5) ON CONFLICT DO UPDATE SET enabled = ?5",
            *astuple(repository),
        )

    def remove_repository(self, name: str) -> None:
        self._db.run("DELETE FROM repositories WHERE name = ?", name)

    def shares(self, repository: str) -> list[Share]:
        return [Share(*row) for row in self._db.rows("SELECT * FROM shares WHERE repository = ?", repository)]

    def share_of(self, gid: str) -> Share | None:
        return next((Share(*row) for row in self._db.rows("SELECT * FROM shares WHERE gid = ?", gid)), None)

    def put_share(self, share: Share) -> None:
        self._db.run("INSERT OR REPLACE INTO shares VALUES (?, ?, ?, ?, ?, ?, ?)", *astuple(share))

    def remove_share(self, gid: str) -> None:
        self._db.run("DELETE FROM shares WHERE gid = ?", gid)

    def forget_their_side(self, gid: str) -> None:
        """Forget the team's version of an entry. The share itself stays until the deletion has travelled."""
        self._db.run("UPDATE shares SET theirs = NULL WHERE gid = ?", gid)

    def set_unshared(self, gid: str, is_unshared: bool) -> None:
        sql = "INSERT OR IGNORE INTO unshared VALUES (?)" if is_unshared else "DELETE FROM unshared WHERE gid = ?"
        self._db.run(sql, gid)

    def unshared(self) -> set[str]:
        return set(self._db.column("SELECT gid FROM unshared"))

    def note_handwritten(self, gid: str, project_id: int, common_id: str, named_id: str) -> None:
        self._db.run("INSERT OR IGNORE INTO handwritten VALUES (?, ?, ?, ?)", gid, project_id, common_id, named_id)

    def project_of_handwritten(self, gid: str) -> int | None:
        project_id: int | None = self._db.value("SELECT project_id FROM handwritten WHERE gid = ?", gid)
        return project_id

    def ids_elsewhere(self, gid: str) -> set[str]:
        rows = self._db.rows("SELECT common_id, named_id FROM handwritten WHERE gid = ?", gid)
        return set(rows[0]) if rows else {gid}

"""Projects and the aliases that lead to them."""

import uuid
from typing import Literal

from totalrecall.model.records import GLOBAL_PROJECT, Project
from totalrecall.store.database import Database

AliasKind = Literal["remote", "git", "path", "name", "gid"]

_SELECT = "SELECT p.id, p.name, p.display_name, p.root, p.size FROM projects p"


class Projects:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, project_id: int) -> Project | None:
        return next(iter(self._select("WHERE id = ?", project_id)), None)

    def named(self, name: str) -> Project | None:
        return next(iter(self._select("WHERE name = ?", name)), None)

    def all(self) -> list[Project]:
        return self._select("WHERE id != ? ORDER BY name", GLOBAL_PROJECT)

    def with_alias(self, kind: AliasKind, value: str) -> list[Project]:
        join = "JOIN project_aliases a ON a.project_id = p.id"
        return self._select(f"{join} WHERE a.kind = ? AND a.value = ? ORDER BY p.name", kind, value)

    def aliases(self, project_id: int, kind: AliasKind) -> list[str]:
        sql = "SELECT value FROM project_aliases WHERE project_id = ? AND kind = ?"
        return self._db.column(sql, project_id, kind)

    def gid_of(self, project_id: int) -> str:
        return str(self._db.value("SELECT gid FROM projects WHERE id = ?", project_id))

    def with_gid(self, gid: str) -> Project | None:
        return next(iter(self._select("WHERE gid = ?", gid) or self.with_alias("gid", gid)), None)

    def all_aliases(self, project_id: int) -> list[tuple[AliasKind, str]]:
        return self._db.rows("SELECT kind, value FROM project_aliases WHERE project_id = ?", project_id)

    def add(self, name: str, gid: str = "") -> Project:
        self._db.run("INSERT INTO projects (gid, name) VALUES (?, ?)", gid or uuid.uuid4().hex, name)
        return self._select("WHERE name = ?", name)[0]

    def add_alias(self, project_id: int, kind: AliasKind, value: str) -> None:
        if kind != "name":
            self._db.run("DELETE FROM project_aliases WHERE kind = ? AND value = ?", kind, value)
        self._db.run("INSERT OR IGNORE INTO project_aliases VALUES (?, ?, ?)", kind, value, project_id)

    def rename(self, project_id: int, name: str) -> None:
        self._db.run("UPDATE projects SET name = ? WHERE id = ?", name, project_id)

    def set_display_name(self, project_id: int, display_name: str) -> None:
        self._db.run("UPDATE projects SET display_name = ? WHERE id = ?", display_name, project_id)

    def set_root(self, project_id: int, root: str) -> None:
        self._db.run("UPDATE projects SET root = ? WHERE id = ?", root, project_id)

    def linked_to(self, project_id: int) -> list[Project]:
        return self._select(
            "JOIN project_links l ON l.other_id = p.id WHERE l.project_id = ? AND holds ORDER BY name", project_id
        )

    def set_link(self, one: int, other: int, *, holds: bool, unless_known: bool = False) -> None:
        sql = (
            f"INSERT OR {'IGNORE' if unless_known else 'REPLACE'} INTO project_links VALUES (?1, ?2, ?3), (?2, ?1, ?3)"
        )
        self._db.run(sql, one, other, holds)

    def absorb(self, source: Project, target: Project) -> None:
        self.add_alias(target.id, "name", source.name.casefold())
        self.add_alias(target.id, "gid", self.gid_of(source.id))
        for table in ("memories", "sessions", "repositories", "OR IGNORE project_aliases", "OR IGNORE hub_shares"):
            self._db.run(f"UPDATE {table} SET project_id = ? WHERE project_id = ?", target.id, source.id)
        for other in self.linked_to(source.id):
            if other.id != target.id:
                self.set_link(target.id, other.id, holds=True)
        self._db.run("UPDATE hub_shares SET scanned = NULL WHERE project_id = ?", target.id)
        self._db.run("DELETE FROM projects WHERE id = ?", source.id)
        self._db.run("UPDATE projects SET root = coalesce(root, ?) WHERE id = ?", source.root, target.id)

    def remove_if_unused(self, project_id: int) -> None:
        self._db.run(
            "DELETE FROM projects WHERE id = ?1 AND display_name IS NULL"
            " AND NOT EXISTS (SELECT 1 FROM project_links WHERE project_id = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM sessions WHERE project_id = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM memories WHERE project_id = ?1)",
            project_id,
        )

    def _select(self, rest: str, *values: object) -> list[Project]:
        return [Project(*row) for row in self._db.rows(f"{_SELECT} {rest}", *values)]

"""Which files each memory is about, and what they held at the time."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from totalrecall.model.records import KNOWLEDGE_TYPES, Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed, within

_JOIN = "FROM memories m CROSS JOIN memory_files f ON f.memory_id = m.id"
# Merely having read a file says nothing that a change could make untrue.
_VOUCHES = "m.kind != 'summary' AND (m.origin != 'tool' OR f.modified)"


# The memories that stay true of a file when their own session, ?1, changes it again. Older edits are out of date.
_FOLLOWED = f"""
SELECT * FROM (SELECT id FROM memories INDEXED BY memories_by_session WHERE session_id = ?1
    ORDER BY created_at DESC LIMIT 100)
UNION ALL
SELECT * FROM (SELECT id FROM memories INDEXED BY memories_by_session_and_type WHERE session_id = ?1
    AND type IN {KNOWLEDGE_TYPES} LIMIT 100)"""


class FileLinks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def paths_of_session(self, session_id: int) -> list[str]:
        """Return the files that a session's recent records, and its knowledge, speak for."""
        return self._db.column(f"SELECT DISTINCT f.path {_JOIN} WHERE m.id IN ({_FOLLOWED}) AND {_VOUCHES}", session_id)

    def set_digest(self, memory_id: int, path: str, digest: str | None) -> None:
        self._db.run("UPDATE memory_files SET digest = ? WHERE memory_id = ? AND path = ?", digest, memory_id, path)

    def set_digest_in_session(self, session_id: int, path: str, digest: str) -> None:
        self._db.run(
            "UPDATE memory_files SET digest = ?3 WHERE path = ?2 AND digest IS NOT ?3 AND memory_id IN"
            f" (SELECT m.id {_JOIN} WHERE m.id IN ({_FOLLOWED}) AND f.path = ?2 AND {_VOUCHES})",
            *(session_id, path, digest),
        )

    def digests(self, ids: Iterable[int]) -> dict[int, dict[str, str]]:
        found: dict[int, dict[str, str]] = {}
        sql = f"SELECT memory_id, path, digest FROM memory_files WHERE memory_id IN {LISTED} AND digest IS NOT NULL"
        for memory_id, path, digest in self._db.rows(sql, listed(ids)):
            found.setdefault(memory_id, {})[path] = digest
        return found

    def to_file(self, path: str, scope: Scope, limit: int) -> list[int]:
        """Return the newest memories tied to a file, or to a folder that it is in."""
        where, values = within(scope)
        places = [path, *(folder.as_posix() for folder in PurePosixPath(path).parents[:-1])]
        sql = f"SELECT DISTINCT m.id {_JOIN} WHERE {where} AND +f.path IN {LISTED} ORDER BY m.created_at DESC LIMIT ?"
        return self._db.column(sql, *values, listed(places), limit)

    def changing(self, path: str, project_id: int, until: int, limit: int) -> list[int]:
        """Return the newest edits and commands that changed a file."""
        return self._db.column(
            "SELECT m.id FROM memory_files f INDEXED BY memory_files_by_path"
            " CROSS JOIN memories m ON m.id = f.memory_id"
            " WHERE f.path = ? AND f.modified AND m.project_id = ? AND m.created_at <= ? AND m.state = 'current'"
            " AND m.type IN ('file-write', 'command') ORDER BY m.created_at DESC LIMIT ?",
            *(path, project_id, until, limit),
        )

    def changed_by_others(
        self, path: str, project_id: int, session_id: int | None, since: int, limit: int
    ) -> list[tuple[int, int, str | None]]:
        """Return the id, session and branch of the newest changes that other sessions here have made to a file."""
        return self._db.rows(
            "SELECT m.id, m.session_id, m.branch"
            " FROM (SELECT memory_id FROM memory_files INDEXED BY memory_files_by_path"
            " WHERE path = ?1 ORDER BY memory_id DESC LIMIT 500) CROSS JOIN memory_files f USING (memory_id)"
            " CROSS JOIN memories m ON m.id = f.memory_id WHERE f.path = ?1 AND f.modified AND m.project_id = ?2"
            " AND m.session_id IS NOT ?3 AND m.session_id IS NOT NULL AND m.created_at >= ?4 AND m.state = 'current'"
            " AND m.type IN ('file-write', 'command') ORDER BY m.created_at DESC LIMIT ?5",
            *(path, project_id, session_id, since, limit),
        )

    def times_folded_into(self, ids: Iterable[int]) -> list[tuple[int, int]]:
        """Return each of these memories that others were consolidated into, once with the time of each of those."""
        return self._db.rows(f"SELECT id, at FROM folded_records WHERE id IN {LISTED}", listed(ids))

    def changed_paths_ending(self, ending: str, project_id: int) -> list[str]:
        """Return a project's changed files that are `ending` in some folder."""
        return self._db.column(
            "SELECT DISTINCT f.path FROM memory_files f INDEXED BY memory_files_by_path"
            " CROSS JOIN memories m ON m.id = f.memory_id WHERE substr(f.path, -length(?1) - 1) = '/' || ?1"
            " AND f.modified AND m.project_id = ?2 AND m.state = 'current' ORDER BY f.path",
            *(ending, project_id),
        )

    def at_or_under(self, path: str) -> list[tuple[int, str]]:
        """Return the memories tied to a file, or to any in a folder, each with that file."""
        sql = "SELECT memory_id, path FROM memory_files WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'"
        return self._db.rows(sql, path)

    def with_digests(self, project_id: int) -> list[tuple[int, str, str]]:
        """Return each link that can go stale: the memory, the path and its digest."""
        return self._db.rows(
            f"SELECT m.id, f.path, f.digest {_JOIN} WHERE m.project_id = ? AND f.digest IS NOT NULL", project_id
        )

    def marked_stale(self, project_id: int) -> list[int]:
        return self._db.column("SELECT id FROM memories WHERE project_id = ? AND stale", project_id)

    def count_stale(self, project_id: int | None) -> int:
        sql = "SELECT count(*) FROM memories WHERE stale AND state = 'current' AND (?1 IS NULL OR project_id = ?1)"
        return int(self._db.value(sql, project_id))

    def mark_stale(self, ids: Iterable[int], stale: bool) -> None:
        self._db.run(f"UPDATE memories SET stale = ?1 WHERE stale != ?1 AND id IN {LISTED}", stale, listed(ids))

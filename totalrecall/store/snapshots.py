"""Copying the database out, checking a copy, and copying one back in."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from totalrecall.errors import RecallError
from totalrecall.store import schema
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed


def copy_out(db: Database, target: Path) -> None:
    """Copy the database consistently, without holding up writers. Freed pages are left behind."""
    target.touch(mode=0o600)
    db.rows("VACUUM INTO ?", str(target))


def inspect(path: Path) -> tuple[int, dict[str, int]]:
    """Return a copy's version and counts. Raises unless it is ours, whole, and not from a newer release."""
    try:
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)) as connection:
            if connection.pragma("application_id") != schema.APPLICATION_ID:
                raise RecallError("it is not a Total Recall database")
            version = schema.version_of(connection)
            if (verdict := connection.execute("PRAGMA integrity_check(1)").get) != "ok":
                raise RecallError(f"it is damaged ({verdict})")
            rows: list[Any] = connection.execute("SELECT kind, count(*) FROM memories GROUP BY kind").fetchall()
            kinds = dict(rows)
            return version, {
                "memories": sum(kinds.values()),
                "observations": kinds.get("observation", 0) + kinds.get("knowledge", 0),
                "sessions": connection.execute("SELECT count(*) FROM sessions").get,
                "summaries": kinds.get("summary", 0),
                "prompts": kinds.get("prompt", 0),
                "dbSizeBytes": path.stat().st_size,
            }
    except apsw.Error as error:
        raise RecallError(f"it is damaged ({error})") from error


def holds_any(path: Path, gids: list[str]) -> bool:
    """Return whether a copy, of any release, has a memory with one of these global ids. True if it cannot be read."""
    try:
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)) as connection:
            return bool(connection.execute(f"SELECT count(*) FROM memories WHERE gid IN {LISTED}", (listed(gids),)).get)
    except apsw.Error:
        return True


@contextmanager
def replacing(live: Database, source: Database) -> Iterator[None]:
    """Replace the live database.

    Inside, nobody can write to `live`. On leaving without an error it becomes `source`, all at once. SQLite does the
    copying, so every process that has the database open sees the change safely.
    """
    with (
        live.separate_connection() as target,
        source.separate_connection() as origin,
        target.backup("main", origin, "main") as backup,
    ):
        backup.step(0)  # takes the write lock
        yield
        backup.step()


def carry_over(live: Database, restored: Database) -> None:
    """Carry over what must not go back in time: the ids given out, which jobs have run, and what has been sent."""
    for name, seq in live.rows("SELECT name, seq FROM sqlite_sequence"):
        seq_then = restored.value("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", name)
        restored.run("INSERT INTO sqlite_sequence VALUES (?, ?)", name, max(seq, seq_then or 0))
    restored.run_each(
        "INSERT OR REPLACE INTO state VALUES (?, ?)",
        live.rows("SELECT * FROM state WHERE key GLOB 'job.*' OR key GLOB 'hub.*'"),
    )
    restored.run("DELETE FROM deliveries")
    restored.run_each("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?)", live.rows("SELECT * FROM deliveries"))
    restored.run("DELETE FROM notices")
    _carry_over_sharing(live, restored)
    _carry_over_withdrawals(live, restored)


def _carry_over_sharing(live: Database, restored: Database) -> None:
    """Carry over what is shared.

    What is shared with the hub is the user's choice of today. How far it has synced goes back with the memories.
    """
    sql = "SELECT hub_project, gid, knowledge_only FROM hub_shares JOIN projects ON id = project_id"
    chosen = live.rows(sql)
    restored.run_each(
        "DELETE FROM hub_shares WHERE hub_project = ?", [old[:1] for old in restored.rows(sql) if old not in chosen]
    )
    restored.run_each(
        "INSERT OR IGNORE INTO hub_shares (hub_project, project_id, knowledge_only)"
        " SELECT ?1, id, ?3 FROM projects WHERE gid = ?2",
        chosen,
    )


def _carry_over_withdrawals(live: Database, restored: Database) -> None:
    """Carry over what was withdrawn.

    What was unshared stays so, and a file that was due to leave its repository still does.
    """
    restored.run("DELETE FROM unshared")
    restored.run_each("INSERT INTO unshared VALUES (?)", live.rows("SELECT gid FROM unshared"))
    restored.run("DELETE FROM shares WHERE withdrawn OR gid IN (SELECT gid FROM unshared)")
    restored.run_each(
        "INSERT OR REPLACE INTO shares SELECT ?1, name, ?3, ?4, ?5, ?6, ?7 FROM repositories WHERE name = ?2",
        live.rows("SELECT * FROM shares WHERE withdrawn OR gid IN (SELECT gid FROM tombstones)"),
    )


def skip_ids(db: Database, gap: int) -> None:
    db.run("UPDATE sqlite_sequence SET seq = seq + ?", gap)

"""Small tables that keep account: changes, drained spool files, and named values."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from totalrecall.store.database import Database

ChangeAction = Literal["created", "updated", "deleted", "restored"]
# What is derived, by a plugin or in a merge, travels to the hub and is no news to plugins.
Source = Literal["import", "hub", "derived", ""]


@dataclass(frozen=True)
class Change:
    seq: int
    subject: str
    action: ChangeAction
    subject_id: int
    gid: str
    source: str


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._source: Source = ""

    def always_from(self, source: Source) -> None:
        self._source = source

    @contextmanager
    def coming_from(self, source: Source) -> Iterator[None]:
        """Run a transaction whose changes did not happen here and now."""
        with self._db.transaction():  # which keeps other threads from writing meanwhile
            before, self._source = self._source, source
            try:
                yield
            finally:
                self._source = before

    def add(self, subject: str, action: ChangeAction, subject_id: int, gid: str) -> None:
        self._db.run(
            "INSERT INTO changes (subject, action, subject_id, gid, source) VALUES (?, ?, ?, ?, ?)",
            *(subject, action, subject_id, gid, self._source),
        )

    def was_deleted(self, subject: str, gid: str) -> bool:
        sql = "SELECT 1 FROM changes WHERE subject = ? AND action = 'deleted' AND gid = ? ORDER BY seq DESC LIMIT 1"
        return bool(self._db.value(sql, subject, gid))

    def latest(self) -> int:
        return int(self._db.value("SELECT max(seq) FROM changes") or 0)

    def has_knowledge_after(self, seq: int) -> bool:
        """Return whether any knowledge may have changed since."""
        sql = "SELECT 1 FROM changes WHERE seq > ? AND subject IN ('knowledge', 'store') LIMIT 1"
        return bool(self._db.value(sql, seq))

    def alterations(self, after: int, until: int) -> list[tuple[str, int]]:
        """Return the subjects and ids of what was changed or deleted in between."""
        sql = "SELECT DISTINCT subject, subject_id FROM changes WHERE seq > ? AND seq <= ? AND action != 'created'"
        return self._db.rows(f"{sql} AND subject != 'session'", after, until)

    def after(self, seq: int, limit: int) -> list[Change]:
        sql = "SELECT seq, subject, action, subject_id, gid, source FROM changes WHERE seq > ? ORDER BY seq LIMIT ?"
        return [Change(*row) for row in self._db.rows(sql, seq, limit)]


class Drained:
    """Noted in the transaction that stores an event, so a crash before its file goes repeats nothing."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def names(self) -> list[str]:
        return self._db.column("SELECT name FROM drained")

    def replace(self, names: list[str]) -> None:
        self._db.run("DELETE FROM drained")
        self._db.run_each("INSERT INTO drained VALUES (?)", [(name,) for name in names])


class State:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str) -> Any:
        return json.loads(self._db.value("SELECT value FROM state WHERE key = ?", key) or "null")

    def starting_with(self, prefix: str) -> list[Any]:
        return list(map(json.loads, self._db.column("SELECT value FROM state WHERE key GLOB ? || '*'", prefix)))

    def set(self, key: str, value: object) -> None:
        self._db.run("INSERT OR REPLACE INTO state VALUES (?, ?)", key, json.dumps(value))

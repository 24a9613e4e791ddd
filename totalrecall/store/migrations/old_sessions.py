"""The sessions that migration 3 leaves for `totalrecall.upgrade`. Their table goes with the last of them."""

import json
from dataclasses import dataclass, field
from typing import Any

from totalrecall.store.database import Database


@dataclass(frozen=True)
class OldSession:
    id: int
    has_expired: bool = False  # its summary tells of records that are gone
    was_read_by_first_release: bool = False
    tasks: list[dict[str, Any]] = field(default_factory=list)  # as schema 2 had them


def has_old_sessions(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM sqlite_schema WHERE name = 'old_sessions'"))


def take_old_session(db: Database) -> OldSession | None:
    """Take the next session off the list. Call it in the transaction that brings that session forward."""
    if not has_old_sessions(db):  # another process has finished them
        return None
    taken = db.rows("DELETE FROM old_sessions WHERE id = (SELECT min(id) FROM old_sessions) RETURNING *")
    if not taken:
        db.run("DROP TABLE old_sessions")
    return next((OldSession(id, expired, is_first, json.loads(tasks)) for id, expired, is_first, tasks in taken), None)

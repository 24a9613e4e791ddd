"""Following the change log, which every process writes to."""

from dataclasses import dataclass

from totalrecall.core import Core
from totalrecall.memory.records import Memory, Session


@dataclass(frozen=True)
class Change:
    seq: int
    subject: str  # a kind of memory, "session", "checkpoint" or "store"
    action: str
    subject_id: int
    current: Memory | Session | None  # what it is now; None for a checkpoint, and for what has gone


def latest_change(core: Core) -> int:
    return core.store.changes.latest()


def changes_after(core: Core, seq: int, limit: int) -> list[Change]:
    return [
        Change(
            row.seq, row.subject, row.action, row.subject_id, _current(core, row.subject, row.action, row.subject_id)
        )
        for row in core.store.changes.after(seq, limit)
    ]


def _current(core: Core, subject: str, action: str, subject_id: int) -> Memory | Session | None:
    if action in ("deleted", "restored") or subject == "checkpoint":
        return None
    return core.store.sessions.get(subject_id) if subject == "session" else core.store.memories.get(subject_id)

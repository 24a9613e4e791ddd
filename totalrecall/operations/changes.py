"""Following the change log, which every process writes to."""

from dataclasses import dataclass

from totalrecall.core import Core
from totalrecall.model.records import Memory, Session
from totalrecall.story.summaries import rendered


@dataclass(frozen=True)
class Change:
    seq: int
    subject: str  # a kind of memory, "session", "checkpoint", "project" or "store"
    action: str
    subject_id: int
    current: Memory | Session | None  # what it is now; None for a checkpoint, and for what has gone


class ChangeLog:
    """One reader's place in the log. It begins at `after`, or at the present."""

    def __init__(self, core: Core, after: int | None = None) -> None:
        self._core = core
        latest = core.store.changes.latest()
        self.seq = latest if after is None else min(after, latest)

    def read(self, limit: int) -> list[Change]:
        rows = self._core.store.changes.after(self.seq, limit)
        self.seq = rows[-1].seq if rows else self.seq
        return [
            Change(r.seq, r.subject, r.action, r.subject_id, _current(self._core, r.subject, r.action, r.subject_id))
            for r in rows
        ]


def _current(core: Core, subject: str, action: str, subject_id: int) -> Memory | Session | None:
    if action in ("deleted", "restored") or subject in ("checkpoint", "project"):
        return None
    if subject == "session":
        return core.store.sessions.get(subject_id)
    memory = core.store.memories.get(subject_id)
    return memory and rendered(core.store, memory)

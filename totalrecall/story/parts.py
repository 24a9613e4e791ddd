"""The parts of a session that each have a summary. There is one, unless a summary was marked wrong or forgotten."""

from dataclasses import dataclass

from totalrecall.memory.writer import gid_for
from totalrecall.model.records import MAX_ID, Memory, Scope, Session
from totalrecall.model.verdicts import Verdict
from totalrecall.store import Store


@dataclass(frozen=True)
class SessionPart:
    gid: str  # of its summary
    since: int
    until: int  # exclusive


def parts_of(store: Store, session: Session) -> list[SessionPart]:
    starts = sorted({0, *(at + 1 for verdict in store.verdicts.on(session.key, "cut") for at in verdict.times)})
    ends = [*starts[1:], MAX_ID]
    return [
        SessionPart(gid_for(f"summary:{session.key}:{since}"), since, until)
        for since, until in zip(starts, ends, strict=True)
    ]


def end_with(store: Store, summary: Memory) -> None:
    """End a session's present summary where it stands, so that later work gets a new one."""
    session = store.sessions.get(summary.session_id or 0)
    if session and session.editor and parts_of(store, session)[-1].gid == summary.gid:
        # By its last record, which is the same on every machine that has the session.
        last = store.memories.newest(Scope(session_id=session.id, history=True), 1)
        at = max([summary.as_of, *(memory.created_at for memory in last)])
        store.verdicts.give(Verdict(session.key, "cut", str(at), at=at), session)

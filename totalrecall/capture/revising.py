"""What a transcript shows about records that are stored already."""

from dataclasses import replace

from totalrecall.capture.keys import Replay, key_from_ids, spoken
from totalrecall.editors.events import UNKNOWN_SENDER, Event, Planned, Prompted, Replied
from totalrecall.lessons.noticing import is_judged, may_be_noticed
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.model.kinds import Message, Plan, Prompt, SessionTitle
from totalrecall.model.records import Draft, Memory, Scope, Session
from totalrecall.model.verdicts import EDITOR
from totalrecall.store import Store
from totalrecall.times import MINUTE

_FOLLOWING = 10  # enough to look past what was derived from a record


def corrected(stored: Memory, event: Event) -> Draft | None:
    """Return a record as a second sight of its event corrects it, or None. Text that the user has edited stays."""
    match event.action:
        case Planned(status=status) if status != "proposed" and isinstance(plan := stored.details, Plan):
            return replace(stored, details=replace(plan, status=status)) if plan.status == "proposed" else None
        case Prompted(text, whole=whole) if whole and stored.content == spoken(whole):
            return replace(stored, title="", content=spoken(text))
        case Prompted(occasion="queued") if stored.details == Prompt():  # which a hook cannot tell
            return replace(stored, details=Prompt(occasion="queued"))
        # A hook that gives all of a turn's text at once: the earlier pieces are now messages of their own.
        case Replied(text) if event.identity and stored.content[1:].endswith(spoken(text)):
            return replace(stored, title="", content=spoken(text))
    return None


def rewind(store: Store, writer: Writer, session: Session, since: int, replay: Replay) -> int | None:
    """Retire what the transcript has given from a time on. Returns the time of the first record that it retired."""
    undone = []
    while replay.trail and replay.trail[-1][0] >= since:
        undone.append(gid_for(replay.trail.pop()[1]))
    # Hooks have their own times for the same events, and saw others between them, such as a subagent's.
    if not (
        times := [memory.created_at for memory in store.memories.with_gids(undone) if memory.session_id == session.id]
    ):
        return None
    kept, retired_at = {gid_for(key) for _, key in replay.trail}, []
    for memory in store.memories.oldest(Scope(session_id=session.id, since=min(times), until=max(times) + 1), -1):
        was_restored = any(verdict.kind == "replaced" for verdict in store.verdicts.ever_on(memory.gid))
        if _belongs_to_its_turn(memory) and memory.gid not in kept and not was_restored:
            writer.judge(memory, "replaced", who=EDITOR)
            retired_at.append(memory.created_at)
    return min(retired_at, default=None)


def in_its_place(store: Store, draft: Draft, replay: Replay) -> Draft | None:
    """Date a record from a transcript without times, right after the one before it. None if there is no room there."""
    earlier = (store.memories.with_gid(gid_for(key)) for _, key in reversed(replay.trail))
    if not (previous := next(filter(None, earlier), None)):
        return draft
    position, scope = (previous.created_at, previous.id), Scope(session_id=previous.session_id)
    following = [m for m in store.memories.oldest(scope, _FOLLOWING, after=position) if _belongs_to_its_turn(m)]
    if not following:
        return draft
    return replace(draft, created_at=previous.created_at) if following[0].created_at > previous.created_at else None


def _belongs_to_its_turn(memory: Memory) -> bool:
    is_captured = memory.origin == "tool" and not isinstance(memory.details, SessionTitle)
    return memory.kind in ("prompt", "message") or (memory.kind == "observation" and is_captured)


def disowned_prompt(store: Store, session: Session, event: Event, text: str) -> Memory | None:
    """Return the stored prompt that an event says was not the user's. A session's first cannot follow a stop."""
    if text:
        return store.memories.with_gid(gid_for(key_from_ids(replace(event, action=Prompted(text)))))
    latest = store.memories.newest(Scope(session_id=session.id, type="prompt"), 2)
    return latest[0] if len(latest) == 2 and latest[0].content != latest[1].content else None


def unclaimed_copies(store: Store, prompt: Draft) -> list[Memory]:
    """Return what a hook stored of a prompt when it could not tell whose it was."""
    at = prompt.created_at or 0
    near = store.memories.newest(
        Scope(session_id=prompt.session_id, type="system", since=at - MINUTE, until=at + MINUTE), -1
    )
    return [m for m in near if m.details_as(Message).sender == UNKNOWN_SENDER and m.content == prompt.content]


def withdraw(store: Store, writer: Writer, record: Memory) -> None:
    """Delete a record that another will replace, with what was noticed in it and nobody has judged."""
    derived = store.memories.get_many(store.memories.derived_from([record.id]))
    for memory in [*(m for m in derived if may_be_noticed(m) and not is_judged(store, m)), record]:
        store.tombstones.add([memory.gid])
        writer.delete(memory)

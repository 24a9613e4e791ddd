"""What a transcript shows about records that are stored already."""

from dataclasses import replace

from totalrecall.capture.keys import Replay, spoken
from totalrecall.editors.events import Event, Planned, Prompted, Replied
from totalrecall.memory.kinds import Fix, Plan, Prompt, SessionTitle
from totalrecall.memory.records import Draft, Memory, Scope, Session
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.store import Store

_FOLLOWING = 10  # enough to look past what was derived from a record


def corrected(stored: Memory, event: Event) -> Draft | None:
    """None if the event adds nothing to it. Text that the user has edited stays."""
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


def rewind(store: Store, writer: Writer, session: Session, since: int, replay: Replay) -> bool:
    """Make history of what the transcript has given since then. False if that was done before."""
    undone = []
    while replay.trail and replay.trail[-1][0] >= since:
        undone.append(gid_for(replay.trail.pop()[1]))
    # Only once, so that what the user restores stays restored.
    if not undone or writer.has_seen(mark := f"{session.key}:rewound:{undone[-1]}:{undone[0]}"):
        return False
    store.tombstones.add([gid_for(mark)])
    # Hooks have their own times for the same events, and saw others between them, such as a subagent's.
    stored = [memory for memory in store.memories.with_gids(undone) if memory.session_id == session.id]
    if not (times := [memory.created_at for memory in stored]):
        return False
    kept = {gid_for(key) for _, key in replay.trail}
    for memory in store.memories.oldest(Scope(session_id=session.id, since=min(times), until=max(times) + 1), -1):
        if _belongs_to_its_turn(memory) and memory.gid not in kept:
            writer.set_state(memory, "superseded")
    reconsider_after(store, min(stored, key=lambda memory: memory.id), replay)
    return True


def reconsider_after(store: Store, revised: Memory, replay: Replay) -> None:
    """Later records may repeat a rule of this one's, and were passed over for that: a resent prompt often does."""
    if revised.session_id and not (replay.is_upgrade or store.state.get(f"forgotten_in.{revised.session_id}")):
        store.derivations.unmark_spent(revised.session_id, revised.id)


def in_its_place(store: Store, draft: Draft, replay: Replay) -> Draft | None:
    """For a transcript without times: right after the record before it. None if there is no room there."""
    earlier = (store.memories.with_gid(gid_for(key)) for _, key in reversed(replay.trail))
    if not (previous := next(filter(None, earlier), None)):
        return draft
    position, scope = (previous.created_at, previous.id), Scope(session_id=previous.session_id)
    following = [m for m in store.memories.oldest(scope, _FOLLOWING, after=position) if _belongs_to_its_turn(m)]
    if not following:
        return draft
    return replace(draft, created_at=previous.created_at) if following[0].created_at > previous.created_at else None


def _belongs_to_its_turn(memory: Memory) -> bool:
    is_captured = memory.origin == "tool" and not isinstance(memory.details, Fix | SessionTitle)
    return memory.kind in ("prompt", "message") or (memory.kind == "observation" and is_captured)

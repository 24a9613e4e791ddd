"""An event seen twice has one key; the same thing done twice has two. Keys must stay as release 0.1.0 made them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from totalrecall.editors.events import Compacted, Event, Prompted, PullRequestLinked, Relayed, Replied, Speech, Titled
from totalrecall.memory.records import MAX_CONTENT, Draft, Memory, Session
from totalrecall.memory.redaction import redact, redact_captured
from totalrecall.memory.writer import gid_for

UNIQUE_ID_LENGTH = 16  # a shorter call id is a counter, which every session starts again


@dataclass
class Replay:
    """What one transcript has given so far."""

    has_times: bool = True
    is_upgrade: bool = False  # an earlier release has read it
    occurrences: Counter[str] = field(default_factory=Counter)  # of each event without an id
    found: dict[str, Session | None] = field(default_factory=dict)  # each session, as it was before this reading
    trail: list[tuple[int, str]] = field(default_factory=list)  # each event's time and key, for a rewind to go back on
    said_before: dict[int, list[Memory]] = field(default_factory=dict)  # by session, as stored before this reading


def spoken(text: str) -> str:
    return redact_captured(text, MAX_CONTENT).strip()


def sameness(event: Event, draft: Draft, clean: Callable[[str], str] = spoken) -> str:
    """What the occurrences of an event without an id have in common."""
    action, text = event.action, draft.content
    if isinstance(action, Speech):
        text = (isinstance(action, Prompted) and clean(action.whole)) or clean(action.text)
    content = redact(event.identity) or f"{draft.title}:{text}"
    return gid_for(f"{event.session}:{draft.kind}:{content}")


def key_from_ids(event: Event, clean: Callable[[str], str] = spoken) -> str:
    """Empty for an event that only its content and its place tell from others."""
    # Without the session where that is safe, as a fork repeats its parent's calls.
    call = f"{'' if len(event.call) >= UNIQUE_ID_LENGTH else event.session}:{event.call}"
    match event.action:
        case Compacted(text) | Titled(text) | PullRequestLinked(text):
            return f"{event.session}:{type(event.action).__name__}:{' '.join(clean(text).split())}"
        case _ if not event.call:
            return ""
        # One turn can hold several prompts and replies, so the turn's id alone is not enough.
        case Prompted(whole=whole) | Relayed(whole=whole) if whole:
            return f"{call}:Prompted:{clean(whole)}"
        case Prompted(text, about=about):
            return f"{call}:Prompted:{clean(about)}{clean(text)}"
        case Replied(text) | Relayed(text):
            return f"{call}:{type(event.action).__name__}:{clean(text)}"
    return f"{call}:"

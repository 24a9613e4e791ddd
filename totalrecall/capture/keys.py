"""An event seen twice has one key; the same thing done twice has two.

A stored event is known only by its key, so a change to how keys are made would store old events again.
"""

from collections import Counter
from dataclasses import dataclass, field

from totalrecall.editors.events import Compacted, Event, Prompted, PullRequestLinked, Relayed, Replied, Speech, Titled
from totalrecall.memory.redaction import redact, redact_captured
from totalrecall.memory.writer import gid_for
from totalrecall.model.records import MAX_CONTENT, Draft, Session
from totalrecall.times import MINUTE

UNIQUE_ID_LENGTH = 16  # a shorter call id is a counter, which every session starts again
_OUT_OF_ORDER = 10 * MINUTE  # a transcript lists some events this much later than they happened


@dataclass
class Replay:
    """What one transcript has given so far."""

    has_times: bool = True
    occurrences: Counter[str] = field(default_factory=Counter)  # of each event without an id
    found: dict[str, Session | None] = field(default_factory=dict)  # each session, as it was before this reading
    trail: list[tuple[int, str]] = field(default_factory=list)  # each event's time and key, for a rewind to go back on
    latest: int = 0

    def time_of(self, event: Event) -> int:
        """Return the time of the next event. If the clock has gone back, it still follows the one before."""
        at = event.at if event.at > self.latest - _OUT_OF_ORDER else self.latest + 1
        self.latest = max(at, self.latest)
        return at


def spoken(text: str) -> str:
    return redact_captured(text, MAX_CONTENT).strip()


def sameness(event: Event, draft: Draft) -> str:
    """Return what the occurrences of an event without an id have in common."""
    action, text = event.action, draft.content
    if isinstance(action, Speech):
        text = (isinstance(action, Prompted) and spoken(action.whole)) or spoken(action.text)
    content = redact(event.identity) or f"{draft.title}:{text}"
    return gid_for(f"{event.session}:{draft.kind}:{content}")


def key_from_ids(event: Event) -> str:
    """Return the key that the editor's ids give an event. It is empty if only content and place tell it from others."""
    # Without the session where that is safe, as a fork repeats its parent's calls.
    call = f"{'' if len(event.call) >= UNIQUE_ID_LENGTH else event.session}:{event.call}"
    match event.action:
        case Compacted(text) | Titled(text) | PullRequestLinked(text):
            return f"{event.session}:{type(event.action).__name__}:{' '.join(spoken(text).split())}"
        case _ if not event.call:
            return ""
        # One turn can hold several prompts and replies, so the turn's id alone is not enough.
        case Prompted(whole=whole) | Relayed(whole=whole) if whole:
            return f"{call}:Prompted:{spoken(whole)}"
        case Prompted(text, about=about):
            return f"{call}:Prompted:{spoken(about)}{spoken(text)}"
        case Replied(text) | Relayed(text):
            return f"{call}:{type(event.action).__name__}:{spoken(text)}"
    return f"{call}:"

"""A prompt's or a reply's key is made from its redacted text, and an earlier release redacted some texts otherwise."""

import re

from totalrecall.capture.keys import Replay, key_from_ids, sameness
from totalrecall.editors.events import Event, Speech
from totalrecall.language.text import printable
from totalrecall.memory.records import Draft, Memory
from totalrecall.memory.redaction import PRIVATE, REDACTED
from totalrecall.memory.writer import gid_for
from totalrecall.store import Store
from totalrecall.times import MINUTE

_GAP = re.compile(rf"{re.escape(REDACTED)}(?: \(PRIVATE KEY\))?|{re.escape(PRIVATE)}")
_LEAST_TEXT = 8  # characters beside the gaps, as a gap alone would fit anything
_SAME_MOMENT = 5 * MINUTE  # between a hook's time and the transcript's


def is_known_otherwise(store: Store, event: Event, draft: Draft, key: str, replay: Replay) -> bool:
    """Whether it is stored, or was forgotten, under another key. If so, its key of today is noted as taken."""
    if not isinstance(event.action, Speech) or draft.session_id is None:
        return False
    has_gap = REDACTED in draft.content or PRIVATE in draft.content
    is_known = has_gap and store.memories.is_known(gid_for(_key_if_unredacted(event, draft, key)))
    if draft.session_id not in replay.said_before:
        replay.said_before[draft.session_id] = store.memories.conversation(draft.session_id)
    earlier = replay.said_before[draft.session_id]
    near = (m for m in earlier if not replay.has_times or abs(m.created_at - event.at) < _SAME_MOMENT)
    alike = [m for m in near if (has_gap or _GAP.search(m.content)) and _fits(m, draft, event.action.text)]
    accounted_for = {gid_for(seen) for _, seen in replay.trail} if alike else set()
    if twin := next((memory for memory in alike if memory.gid not in accounted_for), None):
        earlier.remove(twin)
    if is_known or twin:
        store.tombstones.add([gid_for(key)])
    return bool(is_known or twin)


def _unredacted(text: str) -> str:
    return printable(text).strip()


def _key_if_unredacted(event: Event, draft: Draft, key: str) -> str:
    """Only ever looked up."""
    occurrence = key.rpartition(":")[2]
    return key_from_ids(event, _unredacted) or f"{sameness(event, draft, _unredacted)}:{occurrence}"


def _fits(stored: Memory, draft: Draft, said: str) -> bool:
    """Whether the stored text is what was said, but for its gaps."""
    said, pieces, at = _unredacted(said), _GAP.split(stored.content), 0
    if (stored.kind, stored.type) != (draft.kind, draft.type) or sum(map(len, pieces)) < _LEAST_TEXT:
        return False
    if len(pieces) == 1 or not (said.startswith(pieces[0]) and said.endswith(pieces[-1])):
        return said == stored.content
    for piece in pieces:
        if (at := said.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True

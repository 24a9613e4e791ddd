"""What an event leaves to be stored."""

from functools import partial
from typing import NamedTuple

from totalrecall.capture.keys import key_from_ids, spoken
from totalrecall.capture.notes import note_of, notes_in_prompt
from totalrecall.capture.observations import Note, describe, further_notes
from totalrecall.editors.events import Event, Prompted, Relayed, Speech, ToolUse, Writing
from totalrecall.language.text import one_line
from totalrecall.memory.cleaning import cleaned
from totalrecall.memory.kinds import Message, Prompt
from totalrecall.memory.paths import relative_path
from totalrecall.memory.records import UNKNOWN_PROJECT, Draft
from totalrecall.memory.redaction import PRIVATE, redact_captured
from totalrecall.memory.writer import prepare
from totalrecall.store.stored_text import StoredText
from totalrecall.story.deriving import may_give_more

_ABOUT_BYTES = 2000

Further = tuple[tuple[str, Draft, StoredText], ...]  # each with the suffix of its key


class Sketch(NamedTuple):
    """What can be worked out from an event without the store, for a checkout at `root`."""

    root: str
    key: str
    draft: Draft | None
    text: StoredText | None
    further: Further
    may_give_more: bool


def sketches_of(placed: list[tuple[Event, str]]) -> list[Sketch]:
    """For events, each with its root. Each step is taken for them all, which is a tenth quicker than one by one."""
    keys = [key_from_ids(event) for event, _ in placed]
    drafts = [draft_of(event, root) for event, root in placed]
    clean = [draft and cleaned(draft) for draft in drafts]
    texts = [pair and StoredText.of(*pair) for pair in clean]
    further = [further_drafts(e, draft, root) if draft else () for (e, root), draft in zip(placed, drafts, strict=True)]
    give_more = [bool(draft and may_give_more(draft)) for draft in drafts]
    return list(map(Sketch, [root for _, root in placed], keys, drafts, texts, further, give_more))


def draft_of(event: Event, root: str) -> Draft | None:
    """Not yet with its session, or its place in the conversation."""
    action = event.action
    if isinstance(action, Speech):
        return _speech(action, event.at)
    if isinstance(action, ToolUse):
        return _noted(describe(action, partial(relative_path, root=root, folder=event.folder), root), event.at)
    return _noted(note_of(action), event.at) if isinstance(action, Writing) else None


def further_drafts(event: Event, main: Draft, root: str) -> Further:
    """What the same event leaves beside its main record. Not yet with its session."""
    notes = notes_in_prompt(main.content) if main.kind == "prompt" else {}
    if isinstance(event.action, ToolUse):
        notes = further_notes(event.action, partial(relative_path, root=root, folder=event.folder), root)
    return tuple((suffix, draft := _noted(note, main.created_at), prepare(draft)) for suffix, note in notes.items())


def _speech(speech: Speech, at: int) -> Draft | None:
    text = spoken(speech.text)
    if not text.replace(PRIVATE, "").strip():
        return None
    said = partial(Draft, title="", content=text, project_id=UNKNOWN_PROJECT, created_at=at)
    if isinstance(speech, Prompted):
        about = redact_captured(speech.about, _ABOUT_BYTES).strip()
        lead = f"Refused {one_line(about, 80)}:" if speech.occasion == "refusal" else one_line(about, 200)
        title = f"{lead} {one_line(text, 100)}" if about else ""
        return said(details=Prompt(occasion=speech.occasion, about=about), type="prompt", origin="user", title=title)
    if isinstance(speech, Relayed):
        return said(details=Message(sender=speech.sender), type="system", origin="tool")
    return said(details=Message(), type="assistant", origin="assistant")


def _noted(note: Note, at: int | None) -> Draft:
    return Draft(**vars(note), project_id=UNKNOWN_PROJECT, origin="tool", created_at=at)

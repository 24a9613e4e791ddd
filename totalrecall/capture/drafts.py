"""What an event leaves to be stored."""

from functools import partial

from totalrecall.capture.keys import spoken
from totalrecall.capture.notes import note_of, notes_in_prompt
from totalrecall.capture.observations import Note, describe, further_notes
from totalrecall.editors.events import Event, Prompted, Relayed, Speech, ToolUse, Writing
from totalrecall.language.text import one_line
from totalrecall.memory.paths import relative_path
from totalrecall.memory.redaction import PRIVATE, redact_captured
from totalrecall.model.kinds import Message, Prompt
from totalrecall.model.records import UNKNOWN_PROJECT, Draft

_ABOUT_BYTES = 2000


def draft_of(event: Event, root: str) -> Draft | None:
    """Return an event's main record, if it leaves one. It has no session or place in the conversation yet."""
    action = event.action
    if isinstance(action, Speech):
        return _speech(action, event.at)
    if isinstance(action, ToolUse):
        return _noted(describe(action, partial(relative_path, root=root, folder=event.folder), root), event.at)
    return _noted(note_of(action), event.at) if isinstance(action, Writing) else None


def further_drafts(event: Event, main: Draft, root: str) -> dict[str, Draft]:
    """Return what an event leaves beside its main record, each by what its key adds to the main one's."""
    notes = notes_in_prompt(main.content) if main.kind == "prompt" else {}
    if isinstance(event.action, ToolUse):
        notes = further_notes(event.action, partial(relative_path, root=root, folder=event.folder), root)
    return {suffix: _noted(note, main.created_at) for suffix, note in notes.items()}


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

"""What an event leaves to be stored."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from totalrecall.capture.keys import key_from_ids, spoken
from totalrecall.capture.notes import note_of, notes_in_prompt
from totalrecall.capture.observations import Note, describe, further_notes
from totalrecall.editors.events import Event, Prompted, Relayed, Speech, ToolUse, Writing
from totalrecall.language.text import one_line
from totalrecall.memory.kinds import Message, Prompt
from totalrecall.memory.paths import relative_path
from totalrecall.memory.records import UNKNOWN_PROJECT, Draft
from totalrecall.memory.redaction import PRIVATE, redact_captured
from totalrecall.memory.writer import prepare
from totalrecall.store.stored_text import StoredText

_ABOUT_BYTES = 2000


class Sketch(NamedTuple):
    """What can be worked out from an event without the store, for a checkout at `root`."""

    root: str
    key: str
    draft: Draft | None
    text: StoredText | None


def sketch_of(event: Event, root: str) -> Sketch:
    draft = draft_of(event, root)
    return Sketch(root, key_from_ids(event), draft, prepare(draft) if draft else None)


def draft_of(event: Event, root: str) -> Draft | None:
    """Not yet with its session, or its place in the conversation."""
    action = event.action
    blank = Draft(
        details=Message(),
        type="assistant",
        title="",
        content="",
        project_id=UNKNOWN_PROJECT,
        origin="assistant",
        created_at=event.at,
    )
    if isinstance(action, Speech):
        return _speech(action, blank)
    if isinstance(action, ToolUse):
        return _noted(describe(action, partial(relative_path, root=root, folder=event.folder), root), blank)
    return _noted(note_of(action), blank) if isinstance(action, Writing) else None


def further_drafts(event: Event, main: Draft, root: str) -> dict[str, Draft]:
    """What the same event leaves beside its main record, by the suffix of their keys."""
    notes = notes_in_prompt(main.content) if main.kind == "prompt" else {}
    if isinstance(event.action, ToolUse):
        notes = further_notes(event.action, partial(relative_path, root=root, folder=event.folder), root)
    return {suffix: _noted(note, main) for suffix, note in notes.items()}


def _speech(speech: Speech, blank: Draft) -> Draft | None:
    text = spoken(speech.text)
    if not text.replace(PRIVATE, "").strip():
        return None
    if isinstance(speech, Prompted):
        about = redact_captured(speech.about, _ABOUT_BYTES).strip()
        lead = f"Refused {one_line(about, 80)}:" if speech.occasion == "refusal" else one_line(about, 200)
        title = f"{lead} {one_line(text, 100)}" if about else ""
        details = Prompt(occasion=speech.occasion, about=about)
        return replace(blank, details=details, type="prompt", origin="user", title=title, content=text)
    if isinstance(speech, Relayed):
        return replace(blank, details=Message(sender=speech.sender), type="system", origin="tool", content=text)
    return replace(blank, content=text)


def _noted(note: Note, beside: Draft) -> Draft:
    return Draft(
        type=note.type,
        title=note.title,
        content=note.content,
        project_id=beside.project_id,
        origin="tool",
        session_id=beside.session_id,
        branch=beside.branch,
        concepts=note.concepts,
        files_read=note.files_read,
        files_modified=note.files_modified,
        details=note.details,
        prompt_number=beside.prompt_number,
        created_at=beside.created_at,
    )

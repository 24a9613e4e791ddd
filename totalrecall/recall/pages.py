"""Memories and checkpoints as text for a person or a model to read."""

from totalrecall.language.text import keep_ends, one_line
from totalrecall.memory.kinds import KNOWLEDGE_FIELDS
from totalrecall.memory.records import Checkpoint, Memory
from totalrecall.recall.entries import drift_note
from totalrecall.search.snippets import headline
from totalrecall.times import describe_day, to_datetime

_DETAILS = ("subtitle", "narrative", "facts", *KNOWLEDGE_FIELDS)


def heading(memory: Memory) -> str:
    return f"#{memory.id} {memory.type}: {one_line(memory.title, 500)}"


def standing(memory: Memory) -> list[str]:
    """Reasons not to take a memory at its word."""
    notes = [] if memory.confirmed else ["unconfirmed"]
    if memory.state == "wrong":
        notes.append("marked wrong")
    if memory.state == "superseded":
        notes.append(f"superseded by #{memory.replaced_by}" if memory.replaced_by else "superseded")
    if memory.drift:
        notes.append(drift_note(memory).strip(" []"))
    return notes


def body(memory: Memory) -> str:
    when = f"{to_datetime(memory.created_at).astimezone():%Y-%m-%d %H:%M}"
    place = [
        memory.project,
        when,
        *filter(None, [memory.branch]),
        f"origin: {memory.origin}",
        *standing(memory),
    ]
    fields = {name.capitalize(): getattr(memory.details, name, None) for name in _DETAILS}
    fields |= {"Changed": memory.files_modified, "Files": memory.files_read, "Concepts": memory.concepts}
    lines = [
        f"{label}: {', '.join(value) if isinstance(value, list | tuple) else value}"
        for label, value in fields.items()
        if value
    ]
    return "\n\n".join(filter(None, [" | ".join(place), memory.content, "\n".join(lines)]))


def checkpoint_page(checkpoint: Checkpoint) -> str:
    when = f"{to_datetime(checkpoint.created_at).astimezone():%Y-%m-%d %H:%M}"
    fields = {
        "Task": checkpoint.task,
        "Progress": checkpoint.progress,
        "Next steps": checkpoint.next_steps,
        "Open questions": checkpoint.open_questions,
        "Files": ", ".join(checkpoint.relevant_files),
    }
    lines = [f"Session {checkpoint.session_id} in {checkpoint.project}, as of {when}"]
    lines += [f"{label}: {keep_ends(text, 1200)}" for label, text in fields.items() if text]
    if checkpoint.snapshot:
        lines += [
            "Last steps:",
            *(f"- #{item.id} {one_line(item.title, 120)}" for item in reversed(checkpoint.snapshot)),
        ]
    return "\n".join(lines)


def listing_line(memory: Memory, now: int, query: str = "") -> str:
    title, line = headline(memory.kind, memory.title, memory.content, query)
    facts = ", ".join([describe_day(memory.as_of, now), *standing(memory)])
    start = f"#{memory.id} {memory.type} ({facts}): {title}"
    return f"{start} | {line}" if line else start

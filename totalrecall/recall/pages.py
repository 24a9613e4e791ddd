"""One memory, whole, as text for a person or a model to read."""

from totalrecall.records import Memory
from totalrecall.text import one_line
from totalrecall.times import to_datetime

_DETAILS = ("subtitle", "narrative", "facts", "reason", "alternatives", "severity", "context", "confidence")


def heading(memory: Memory) -> str:
    return f"#{memory.id} {memory.type}: {one_line(memory.title, 500)}"


def standing(memory: Memory) -> list[str]:
    """Reasons not to take a memory at its word."""
    notes = ["unconfirmed"] * (not memory.confirmed) + ["marked wrong"] * (memory.state == "wrong")
    if memory.state == "superseded":
        notes.append(f"superseded by #{memory.replaced_by}" if memory.replaced_by else "superseded")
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
    fields = {name.capitalize(): memory.details.get(name) for name in _DETAILS}
    fields |= {"Changed": memory.files_modified, "Files": memory.files_read, "Concepts": memory.concepts}
    lines = [
        f"{label}: {', '.join(value) if isinstance(value, list) else value}" for label, value in fields.items() if value
    ]
    return "\n\n".join(filter(None, [" | ".join(place), memory.content, "\n".join(lines)]))

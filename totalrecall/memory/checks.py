"""Checking what a caller gives, with errors that name the field and its limit."""

from collections.abc import Sequence
from typing import Any

from totalrecall.errors import InvalidInput
from totalrecall.memory.paths import relative_path
from totalrecall.model.kinds import KNOWLEDGE_CHOICES, KNOWLEDGE_FIELDS, KNOWLEDGE_LISTS
from totalrecall.model.records import KNOWLEDGE_TYPES, LESSON_TYPES, MAX_CONTENT, MAX_ID

MAX_LABELS = 1000
MAX_LABEL = 4096
_SURELY_FITS = MAX_CONTENT // 4  # characters, of four bytes at most
Labels = Sequence[str] | None

_CHOICES = KNOWLEDGE_CHOICES | {
    "knowledge_type": KNOWLEDGE_TYPES,
    "kind": tuple(LESSON_TYPES),
    "scope": ("project", "global"),
    "role": ("user", "assistant", "system"),
}


def check_text(field: str, text: object, limit: int = MAX_CONTENT, *, required: bool = False) -> None:
    if not isinstance(text, str):
        raise InvalidInput(field, f"must be text, not {type(text).__name__}.")
    if len(text) > _SURELY_FITS and limit == MAX_CONTENT and len(text[: limit + 1].encode(errors="replace")) > limit:
        raise InvalidInput(field, f"is over the limit of 100 KB ({limit:,} bytes). Shorten or split it.")
    if len(text) > limit:
        raise InvalidInput(field, f"is over the limit of {limit:,} characters. Shorten it.")
    if required and not text.strip():
        raise InvalidInput(field, "must not be empty.")


def check_labels(field: str, labels: object) -> None:
    if not isinstance(labels, list) or len(labels) > MAX_LABELS:
        raise InvalidInput(field, f"must be a list of at most {MAX_LABELS} strings.")
    for label in labels:
        check_text(field, label, MAX_LABEL)


def choose(field: str, value: object) -> str:
    choice = str(value).strip().lower()
    if choice not in _CHOICES[field]:
        raise InvalidInput(field, f"must be one of {', '.join(_CHOICES[field])}.")
    return choice


def check_number(field: str, value: object, low: int = 0, high: int = MAX_ID) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value <= high:
        bounds = f"of at least {low}" if high == MAX_ID else f"from {low} to {high}"
        raise InvalidInput(field, f"must be a whole number {bounds}.")


def labels(field: str, given: Labels) -> list[str]:
    """Check a list of labels. A string is a list with commas between its items."""
    items = given.split(",") if isinstance(given, str) else list(given) if isinstance(given, tuple | set) else given
    check_labels(field, items or [])
    return [item.strip() for item in items or []]


def prose(**fields: str | None) -> dict[str, Any]:
    """Return the fields that were given, each checked to be text within the limit."""
    given = {name: text for name, text in fields.items() if text is not None}
    for name, text in given.items():
        check_text(name, text)
    return given


def knowledge_fields(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return the knowledge fields that were given, checked. An empty one stays empty."""
    if unknown := set(metadata) - set(KNOWLEDGE_FIELDS):
        raise InvalidInput(min(unknown), f"is not one of {', '.join(KNOWLEDGE_FIELDS)}.")
    return {name: _knowledge_field(name, value) for name, value in metadata.items() if value is not None}


def _knowledge_field(name: str, value: Any) -> str | tuple[str, ...]:
    if name in KNOWLEDGE_LISTS:
        return tuple(labels(name, value))
    if name in KNOWLEDGE_CHOICES:
        return choose(name, value) if value else ""
    check_text(name, value)
    return str(value)


def project_paths(field: str, given: Labels, root: str | None) -> list[str]:
    return [relative_path(path, root) for path in labels(field, given)]

"""Validating and redacting a draft, which the writer does to all that it stores."""

import hashlib
from dataclasses import replace
from typing import Any, TypeVar

from totalrecall.language.text import keep_ends, one_line, printable
from totalrecall.memory.checks import check_labels, check_text
from totalrecall.memory.labels import categorise
from totalrecall.memory.redaction import redact, redact_values
from totalrecall.model.kinds import Described
from totalrecall.model.records import MAX_CONTENT, MAX_TITLE, OBSERVATIONS, Draft

MAX_TYPE = 100
_LABELS = ("concepts", "files_read", "files_modified")
_FILES_CATEGORISED = 20

D = TypeVar("D", bound=Draft)


def cleaned(draft: D) -> tuple[D, str]:
    """Return a draft, validated and redacted, with the hash of its content."""
    stored = draft.details.as_dict()
    _validate(draft, stored)
    # Redact before hashing, or rotating a token would make an old note look new.
    content = keep_ends(redact(draft.content), MAX_CONTENT)
    title = redact(printable(draft.title)).strip()[:MAX_TITLE] or one_line(content, 100)
    labels: dict[str, Any] = {name: clean_labels(given) for name in _LABELS if (given := getattr(draft, name))}
    draft = replace(draft, type=redact(draft.type).strip(), title=title, content=content, **labels)
    details, files = redact_values(stored), draft.files
    if isinstance(draft.details, Described):
        details["category"] = categorise((draft.type, title, *files[:_FILES_CATEGORISED], *draft.concepts))
    if details:
        draft = replace(draft, details=draft.details.from_dict(details))
    identity = "\0".join([draft.kind, draft.type, title, draft.full_text, *files, *draft.concepts])
    return draft, hashlib.sha256(identity.encode()).hexdigest()


def _validate(draft: Draft, details: dict[str, object]) -> None:
    titled = draft.kind in OBSERVATIONS
    check_text("type", draft.type, MAX_TYPE, required=True)
    check_text("title", draft.title, MAX_TITLE, required=titled or draft.kind == "context")
    for name, value in details.items():
        if isinstance(value, str):
            check_text(name, value)
        elif isinstance(value, list) and all(isinstance(item, str) for item in value) and name != "folded":
            check_labels(name, value)
    check_text("content", draft.content, required=not titled)
    for name in _LABELS:
        check_labels(name, getattr(draft, name))


def clean_labels(labels: list[str]) -> list[str]:
    return list({redact(label).strip(): None for label in labels if label.strip()})

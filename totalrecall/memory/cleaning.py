"""Validating and redacting a draft, which the writer does to all that it stores."""

from typing import Any, TypeVar

from totalrecall.copying import replace
from totalrecall.language.text import keep_ends, one_line, printable
from totalrecall.memory.checks import check_labels, check_text
from totalrecall.memory.kinds import Described
from totalrecall.memory.labels import categorise
from totalrecall.memory.records import MAX_CONTENT, MAX_TITLE, OBSERVATIONS, Draft
from totalrecall.memory.redaction import redact, redact_values

MAX_TYPE = 100
_LABELS = ("concepts", "files_read", "files_modified")
_FILES_CATEGORISED = 20

D = TypeVar("D", bound=Draft)


def cleaned(draft: D) -> D:
    stored = draft.details.as_dict()
    _validate(draft, stored)
    content = keep_ends(redact(draft.content), MAX_CONTENT)
    title = redact(printable(draft.title)).strip()[:MAX_TITLE] or one_line(content, 100)
    labels: dict[str, Any] = {name: clean_labels(given) for name in _LABELS if (given := getattr(draft, name))}
    draft = replace(draft, type=redact(draft.type).strip(), title=title, content=content, **labels)
    details = redact_values(stored) if stored else {}
    if isinstance(draft.details, Described):
        details["category"] = categorise((draft.type, title, *draft.files[:_FILES_CATEGORISED], *draft.concepts))
    return replace(draft, details=draft.details.from_dict(details)) if details else draft


def _validate(draft: Draft, details: dict[str, object]) -> None:
    titled = draft.kind in OBSERVATIONS
    check_text("type", draft.type, MAX_TYPE, required=True)
    check_text("title", draft.title, MAX_TITLE, required=titled or draft.kind == "context")
    for name, value in details.items():
        if isinstance(value, str):
            check_text(name, value)
        elif isinstance(value, list):
            check_labels(name, value)
    check_text("content", draft.content, required=not titled)
    for name in _LABELS:
        check_labels(name, getattr(draft, name))


def clean_labels(labels: list[str]) -> list[str]:
    return list({redact(label).strip(): None for label in labels if label.strip()})

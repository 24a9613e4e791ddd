"""A summary's title and content, which are made from its fields."""

import re

from totalrecall.errors import InvalidInput
from totalrecall.language.text import keep_ends, one_line
from totalrecall.memory.redaction import redact_values
from totalrecall.model.kinds import SUMMARY_FIELDS, Summary
from totalrecall.model.records import MAX_CONTENT, Draft, Origin

_LABELS = {name.replace("_", " ").capitalize(): name for name in SUMMARY_FIELDS}


def summary_text(summary: Summary) -> str:
    return "\n".join(f"{label}: {text}" for label, name in _LABELS.items() if (text := getattr(summary, name)))


def summary_title(summary: Summary) -> str:
    texts = (summary.request, summary.completed, *(getattr(summary, name) for name in SUMMARY_FIELDS))
    if (lead := next(filter(str.strip, texts), None)) is None:
        raise InvalidInput("summary", f"needs at least one of {', '.join(SUMMARY_FIELDS)}.")
    return one_line(lead, 120)


def summary_draft(summary: Summary, project_id: int, origin: Origin) -> Draft:
    # Redacted first, because a cut could hide a secret from the writer.
    clean = Summary.from_dict(redact_values(summary.as_dict()))
    content = keep_ends(summary_text(clean), MAX_CONTENT)
    return Draft(
        details=clean, type="summary", title=summary_title(clean), content=content, project_id=project_id, origin=origin
    )


def fields_as_edited(text: str) -> dict[str, str]:
    """Read the fields from a summary that a person has rewritten. Without labels it is notes, and the rest stays."""
    before, *parts = re.split(rf"(?m)^({'|'.join(_LABELS)}): ", text)
    if before.strip():
        return {"notes": text}
    given = {_LABELS[label]: value.strip() for label, value in zip(parts[::2], parts[1::2], strict=True)}
    return dict.fromkeys(SUMMARY_FIELDS, "") | given

"""Reading a Markdown note that an editor wrote for itself."""

import re
from pathlib import Path
from typing import Any

from totalrecall.errors import InvalidInput
from totalrecall.language.text import one_line
from totalrecall.memory.redaction import redact_captured
from totalrecall.model.kinds import EditorNote
from totalrecall.model.records import MAX_CONTENT, Draft

_CHARACTERS_READ = 10 * MAX_CONTENT
_HEADING = re.compile(r"\A#+ +(.+)")
_ONLY_POINTS = re.compile(r"#.*|[-*] +\[.*\]\([^:]*\.md\).*|")  # a line of an index of the other notes


def read_note(path: Path, editor: str, project_id: int, at: int) -> Draft | None:
    """Return an editor's note file as a draft, or None if it says nothing of its own."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_CHARACTERS_READ).strip()
    if "\0" in text:
        raise InvalidInput(str(path), "is not UTF-8 text. Save it as that.")
    fields, body = _split(text)
    name, description = (redact_captured(fields.get(key, ""), 2000) for key in ("name", "description"))
    body = redact_captured(body, MAX_CONTENT).strip()
    if not description and all(_ONLY_POINTS.fullmatch(line.strip()) for line in body.splitlines()):
        return None
    heading = _HEADING.match(body)
    return Draft(
        details=EditorNote(editor=editor, subtitle=one_line(description, 1000)),
        type=EditorNote.form,
        title=one_line(name, 200) or one_line(heading[1] if heading else path.stem, 200) or path.name,
        content=body or description,
        project_id=project_id,
        origin="tool",  # nobody saved it here on purpose, so no release briefs it
        created_at=at,
    )


def _split(text: str) -> tuple[dict[str, str], str]:
    """Split a note into its front matter and its text. Front matter that is not YAML stays in the text."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    try:
        front, body = handler.split(text) if handler.detect(text) else ("", text)
        given: dict[str, Any] = yaml.load(front, yaml.BaseLoader) or {}
        return {key.strip().lower(): value for key, value in given.items() if isinstance(value, str)}, body
    except (yaml.YAMLError, ValueError, AttributeError, RecursionError):
        return {}, text

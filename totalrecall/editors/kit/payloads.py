"""Lenient reading of editors' JSON, whose shapes change with every release."""

import difflib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from totalrecall.errors import InvalidInput
from totalrecall.language.text import well_formed

Json = dict[str, Any]

_DIFFED_LINES = 2000  # difflib is quadratic at worst
_READABLE_VALUES = 40


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(source: object, *names: str) -> str:
    """Return the first of these fields that holds text."""
    if isinstance(source, dict):
        for name in names:
            if (value := source.get(name)) and isinstance(value, str):
                return value
    return ""


def text_of(content: object) -> str:
    """Return the text of a string, of a list of content blocks, or of an object that holds either."""
    if isinstance(content, str):
        return content
    if isinstance(content, dict):
        return string(content, "text", "result", "output") or text_of(content.get("content"))
    return "\n".join(filter(None, map(text_of, items(content))))


def decoded(value: object) -> Any:
    """Return the object or list that a string holds as JSON. Anything else is left as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def session_of(payload: Json, *names: str) -> str:
    if session := well_formed(string(payload, *names)):
        return session
    raise InvalidInput("event", f"has no {names[0]}.")


def first_folder(roots: object) -> str:
    """Return the first workspace folder as a path. Editors built on VS Code write a Windows folder as /c:/code."""
    folder = next((root for root in items(roots) if isinstance(root, str)), "")
    return well_formed(folder[1:] if folder[2:3] == ":" else folder)


def readable(value: object, separator: str = "\n") -> str:
    """Return JSON, even inside a string, as `name: value` lines. Other text is left as it is."""
    if isinstance(value := decoded(value), str):
        return value
    return separator.join(islice(_named_values("", value), _READABLE_VALUES))


def _named_values(name: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _named_values(key, item)
    elif isinstance(value, list):
        for item in value:
            yield from _named_values(name, item)
    elif value not in (None, ""):
        # Quoted where it has spaces, so that redaction sees where a secret ends.
        shown = f'"{value}"' if isinstance(value, str) and " " in value else str(value)
        yield f"{name}: {shown}" if name else shown


def diff_of(old: str, new: str) -> str:
    if not old:
        return "\n".join(f"+{line}" for line in new.splitlines())
    before, after = old.splitlines()[:_DIFFED_LINES], new.splitlines()[:_DIFFED_LINES]
    return "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=1))[3:])


def lines_naming(transcript: str, name: str, tail: int) -> list[Json]:
    """Return the records that hold an id, among a transcript's last bytes. They may tell more than a hook does."""
    with suppress(OSError, ValueError):
        if name and os.path.isfile(transcript):
            with open(transcript, "rb") as file:
                file.seek(max(os.fstat(file.fileno()).st_size - tail, 0))
                return [mapping(decoded(line.decode(errors="replace"))) for line in file if name.encode() in line]
    return []

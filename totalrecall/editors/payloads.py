"""Lenient reading of editors' JSON, whose shapes change with every release."""

import difflib
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

Json = dict[str, Any]

_DIFFED_LINES = 2000  # difflib is quadratic at worst
_READABLE_VALUES = 40


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(source: object, *names: str) -> str:
    """The first of these fields that holds text."""
    values = (mapping(source).get(name) for name in names)
    return next((value for value in values if isinstance(value, str) and value), "")


def text_of(content: object) -> str:
    """The text of a string, of a list of content blocks, or of an object that holds either."""
    if isinstance(content, str):
        return content
    if isinstance(content, dict):
        return string(content, "text", "result", "output") or text_of(content.get("content"))
    return "\n".join(filter(None, map(text_of, items(content))))


def readable(value: object, separator: str = "\n") -> str:
    """JSON, even inside a string, as `name: value` lines. Other text is left as it is."""
    if isinstance(value, str):
        try:
            parsed = json.loads(value) if value.lstrip().startswith(("{", "[")) else None
        except (ValueError, RecursionError):
            parsed = None
        return value if parsed is None else readable(parsed, separator)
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

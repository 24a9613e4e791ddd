"""The line of a memory that shows why a search found it."""

import re

from totalrecall.language.text import one_line
from totalrecall.search.passage_matching import start_of
from totalrecall.search.query import parse

_LEAD = 40
# Each hump of an identifier is a word, as it is to the index.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=[a-z])(?=[A-Z]))"
_WORD_REST = r"(?:[a-z]+|(?<=[A-Z])[A-Z]+(?![a-z]))?"


def _stems(query: str) -> str:
    return "|".join(re.escape(start_of(word.text)) for word in parse(query).words) or "(?!)"


def highlighted(text: str, query: str) -> list[str]:
    """Return plain text and words of the query, in turn."""
    return re.split(rf"({_WORD_START}(?i:{_stems(query)}){_WORD_REST})", text)


def snippet(title: str, content: str, query: str, limit: int) -> str:
    """Return the part of a text that matches best, or an empty string where it only repeats the title."""
    text = " ".join(content.split())
    if text.casefold().rstrip(".") in title.casefold():
        return ""
    found = re.search(_stems(query), text, re.IGNORECASE)
    start = found.start() if found else 0
    if start < limit - _LEAD:
        return one_line(text, limit)
    return "..." + one_line(text[max(text.rfind(" ", 0, start - _LEAD), start - 2 * _LEAD) + 1 :], limit - 3)

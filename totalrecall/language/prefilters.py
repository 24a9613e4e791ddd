"""Ruling out a match quickly. `re` tries a pattern at each character in turn, and most texts hold no match at all.

Rust's regex engine reads a text once, ten to fifty times as fast, and comes with pydantic. It has no lookarounds and
other ideas of a word, so it is given a pattern that matches at least what the real one does, and `re` decides.
"""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

_PIECE = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])++\]|\(\?<?[=!]|\{\d+,?\d*\}|.", re.DOTALL)
_IN_A_CLASS = re.compile(r"\\.|(?<!^)[\[&~ #]")
_COUNTED_TO = 2  # in a repeat, as each step multiplies the states of the engine
_WORD, _SPACE = "0-9A-Za-z_", r"\t-\r\x20"
_CLASSES = {r"\w": f"[{_WORD}]", r"\W": f"[^{_WORD}]", r"\s": f"[{_SPACE}]", r"\S": f"[^{_SPACE}]", r"\d": "[0-9]"}
_PIECES = _CLASSES | {r"\b": r"(?-u:\b)", "$": "(?m:$)"}
# Those classes hold for ASCII, dashes, quotes, arrows, boxes and emoji. A text with anything else is left to `re`.
_OTHER_CHARACTER = r"[^\x00-\x1b\x20-\x7f\u2010-\u2027\u2190-\u23ff\u2500-\u2775\ufe0f\U0001f300-\U0001faff]"


class Prefilter:
    """For patterns that have their flags inside them, and no comments or back references."""

    def __init__(self, *patterns: str, is_ascii: bool = False) -> None:
        self.patterns = patterns
        self.is_ascii = is_ascii  # as with re.ASCII

    def may_match(self, text: str) -> bool:
        return self._accepts(text if text.isascii() else text.encode("utf-8", "replace"))

    def lines_in(self, text: str, following: int = 0) -> list[tuple[int, int]]:
        """Return the spans of the lines that may match, each with so many `following` lines."""
        spans: list[tuple[int, int]] = []
        lines = text.split("\n") if self.may_match(text) else []
        starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        for number in (number for number, line in enumerate(lines) if self.may_match(line)):
            start = spans.pop()[0] if spans and spans[-1][1] >= starts[number] else starts[number]
            spans.append((start, starts[min(number + 1 + following, len(lines))] - 1))
        return spans

    @cached_property
    def _accepts(self) -> Callable[[str | bytes], bool]:
        from pydantic_core import SchemaValidator

        options = [f"(?:{_widened(pattern)})" for pattern in self.patterns]
        options += [] if self.is_ascii else [_OTHER_CHARACTER]
        return SchemaValidator({"type": "str", "pattern": "|".join(options)}).isinstance_python


class Prefiltered(Prefilter):
    """A pattern that is often looked for and seldom found."""

    def search(self, text: str) -> re.Match[str] | None:
        return self.exact.search(text) if self.may_match(text) else None

    def findall(self, text: str) -> list[str]:
        return self.exact.findall(text) if self.may_match(text) else []

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self.exact.sub(replacement, text) if self.may_match(text) else text

    @cached_property
    def exact(self) -> re.Pattern[str]:
        return re.compile("|".join(self.patterns), re.ASCII if self.is_ascii else 0)


def _widened(pattern: str) -> str:
    kept, open_in_lookaround = [], 0
    for piece in _PIECE.findall(pattern):
        if open_in_lookaround or piece.startswith("(?"):
            open_in_lookaround += piece.startswith("(") - (piece == ")")
        elif piece.startswith("["):
            kept.append(_IN_A_CLASS.sub(lambda part: _CLASSES.get(part[0]) or f"\\{part[0][-1]}", piece))
        elif piece.startswith("{"):
            kept.append(f"{{{min(int(piece[1:-1].partition(',')[0]), _COUNTED_TO)},}}")
        else:
            kept.append(_PIECES.get(piece, piece))
    return "".join(kept)

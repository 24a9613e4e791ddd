"""Editing JSON in place, so that its comments, trailing commas and layout stay as their author left them."""

import json
import re
from dataclasses import dataclass
from typing import Any

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*+|/\*.*?(?:\*/|(\Z)))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*+,|(,)(?=\s*+[}}\]])")
_GAP = re.compile(r"[\s,:]*+")
_COMMA = re.compile(r"\s*+,")
_MOST_STEPS = 300
_DECODER = json.JSONDecoder(parse_constant=str)


def plain(text: str) -> str:
    """Return strict JSON in which everything stands where it stood."""
    return _TRAILING_COMMA.sub(lambda found: " " if found[1] else found[0], _without_comments(text))


def _without_comments(text: str) -> str:
    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", " ", found[0]) if found[1] and found[2] is None else found[0]

    return _COMMENT.sub(blank, text)


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """Return `text`, changed only where its value differs from `wanted`."""
    wanted = _DECODER.decode(json.dumps(wanted))
    if not plain(text).strip():
        ends_in_comment = bool(text.rpartition("\n")[2].strip())
        text += "\n{}\n" if ends_in_comment else "{}\n"
    for _ in range(_MOST_STEPS):
        if (document := _Document(text)).value == wanted:
            return text
        text = document.one_step_towards(wanted)
    raise ValueError("its layout is not understood")


def count_comments(text: str) -> int:
    return sum(bool(found[1]) for found in _COMMENT.finditer(text))


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int


class _Document:
    def __init__(self, text: str) -> None:
        self._text = text
        self._bare = _without_comments(text)
        self._plain = plain(text)
        self.value = _DECODER.decode(self._plain)
        indented = re.search(r'^([ \t]+)"', self._plain, re.MULTILINE)
        self._indent = indented[1] if indented else "  "
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def one_step_towards(self, new: Any) -> str:
        old, start = self.value, self._plain.index("{")
        while True:
            members, close = self._members(start)
            if isinstance(old, dict):
                differing = next((m for m in members if m.key not in new or old[m.key] != new[m.key]), None)
                if differing is None:
                    key = next(key for key in new if key not in old)
                    return self._append(start, members, close, f"{json.dumps(key)}: ", new[key])
                is_gone = differing.key not in new
            else:
                place = next((n for n, item in enumerate(old) if new[n : n + 1] != [item]), len(old))
                if place == len(old):
                    return self._append(start, members, close, "", new[place])
                differing, is_gone = members[place], place >= len(new) or new[place] in old[place + 1 :]
            if is_gone:
                return self._remove(start, members, close, differing)
            old, new, start = old[differing.key], new[differing.key], differing.value_start
            if not (isinstance(old, dict | list) and type(old) is type(new)):
                return self._text[:start] + self._dump(new, self._margin(start)) + self._text[differing.end :]

    def _members(self, start: int) -> tuple[list[_Member], int]:
        """Return the members of the object or list that opens at `start`, and where it closes."""
        members: list[_Member] = []
        at = self._next_value_at(start + 1)
        while self._plain[at] not in "}]":
            key, value_start = len(members), at
            if self._plain[start] == "{":
                key, key_end = _DECODER.raw_decode(self._plain, at)
                value_start = self._next_value_at(key_end)
            members.append(_Member(key, at, value_start, _DECODER.raw_decode(self._plain, value_start)[1]))
            at = self._next_value_at(members[-1].end)
        return members, at

    def _append(self, start: int, members: list[_Member], close: int, key: str, value: object) -> str:
        text, outer = self._text, self._margin(start)
        last = members[-1].end if members else start + 1
        at = len(text[:close].rstrip())  # after any comment on the last member
        trailing_comma = bool(members and _COMMA.match(self._bare, last))
        comma = "," if members and not trailing_comma else ""
        if members and "\n" not in text[start:close]:
            added = f" {key}{self._dump(value, None)}"
        else:
            starts_its_line = members and not text[: members[-1].start].rpartition("\n")[2].strip()
            margin = self._margin(members[-1].start) if starts_its_line else outer + self._indent
            added = f"{self._newline}{margin}{key}{self._dump(value, margin)}"
        if trailing_comma:
            added += ","
        closing = self._newline + outer if not members and "\n" not in text[at:close] else ""
        return text[:last] + comma + text[last:at] + added + closing + text[at:]

    def _remove(self, start: int, members: list[_Member], close: int, member: _Member) -> str:
        before, after = self._text[: member.start], self._text[member.end :]
        if comma := _COMMA.match(self._bare, member.end):
            after = self._text[member.end : comma.end() - 1] + self._text[comma.end() :]
        elif len(members) > 1:
            at = self._bare.index(",", members[-2].end)
            before = before[:at] + before[at + 1 :]
        if not (before[start + 1 :] + after[: len(after) - len(self._text) + close]).strip():
            return self._text[: start + 1] + self._text[close:]
        # Joining two lines could put what follows inside a comment.
        ends_its_line = not after.partition("\n")[0].strip()
        return (before.rstrip() if ends_its_line else before.rstrip(" \t")) + after

    def _next_value_at(self, at: int) -> int:
        gap = _GAP.match(self._plain, at)
        return gap.end() if gap else at

    def _margin(self, at: int) -> str:
        line = self._text[self._text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _dump(self, value: object, margin: str | None) -> str:
        text = json.dumps(value, indent=None if margin is None else self._indent, ensure_ascii=False)
        text = text.encode(errors="backslashreplace").decode()  # a lone surrogate stays an escape
        return text.replace("\n", self._newline + (margin or ""))

"""Markdown and diffs as plain data, from which the dashboard makes nodes. No markup ever travels."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.token import Token

from totalrecall.language.text import GAP
from totalrecall.operations.results import highlighted

_PARSER = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20})
_HEADINGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h5": "h4", "h6": "h4"}  # below the page's own
_CUT_LINE = re.compile(rf"{re.escape(GAP)}[^-+ @\n].*\n?")  # the end of one, where a cut fell inside it
_LINES_COMPARED = 3000  # the time grows with their square
_LINE_COMPARED_BY_WORDS = 1000
_ALIKE = 0.5
_CONTEXT_LINES = 3
_WORDS = re.compile(r"\w+|\s+|.")
_TICK_BOX = re.compile(r"\[([ xX])\] ")
_IN_A_LINE = ("em", "strong", "s", "code")

Piece = Mapping[str, object]
_CLOSE: Piece = {"close": True}
_SPACE: Piece = {"text": " "}


@dataclass(frozen=True)
class DiffLine:
    sign: str  # " ", "+", "-", or "@" for lines that are left out
    text: list[str]  # unchanged and changed parts, in turn
    old: int | None = None
    new: int | None = None


def markdown(text: str, query: str = "") -> list[Piece]:
    """Return openings, texts and closings, in order. The query's words are marked."""
    return _marked(_pieces(_PARSER.parse(text)), query)


def line(text: str, query: str = "") -> list[Piece]:
    """Return the pieces of a title or a row. Only emphasis and code are kept, all on one line."""
    kept: list[Piece] = []
    opened: list[object] = []
    for piece in _pieces(_PARSER.parse(text)):
        if "open" in piece:
            tag = piece["open"]
            opened.append(tag)
        else:
            tag = opened.pop() if "close" in piece else None
        if tag in _IN_A_LINE or piece.get("text"):
            kept.append(piece)
        elif tag not in (None, "a") and kept and kept[-1] is not _SPACE:
            kept.append(_SPACE)
    return _marked(kept[:-1] if kept and kept[-1] is _SPACE else kept, query)


def plain(text: str, query: str = "") -> list[Piece]:
    """Return the pieces for a line that is no Markdown, such as a command."""
    return _marked([{"text": text}], query)


def _marked(pieces: Iterable[Piece], query: str) -> list[Piece]:
    found: list[Piece] = []
    for piece in pieces:
        if not query or "text" not in piece:
            found.append(piece)
            continue
        for place, text in enumerate(highlighted(str(piece["text"]), query)):
            found += [{"open": "mark"}, {"text": text}, _CLOSE] if place % 2 else [{"text": text}]
    return found


def _pieces(tokens: list[Token]) -> Iterator[Piece]:
    for place, token in enumerate(tokens):
        if token.hidden:
            continue
        if token.type == "inline":
            is_item = place > 1 and tokens[place - 2].type == "list_item_open"
            if is_item and token.children and (box := _TICK_BOX.match(token.children[0].content)):
                token.children[0].content = token.children[0].content[box.end() :]
                yield {"ticked": box[1] != " "}
            yield from _pieces(token.children or [])
        elif token.type == "image":  # fetching it would tell its host that the memory was read
            yield from ({"open": "a", "href": token.attrGet("src")}, {"text": token.content or "image"}, _CLOSE)
        elif token.nesting > 0:
            attributes = {name: token.attrGet(name) for name in ("href", "start") if token.attrGet(name)}
            yield {"open": _HEADINGS.get(token.tag, token.tag), **attributes}
        elif token.nesting < 0:
            yield _CLOSE
        elif token.tag:
            yield from (
                {"open": "pre" if token.block and token.tag == "code" else token.tag},
                {"text": token.content},
                _CLOSE,
            )
        else:
            yield {"text": token.content}


def diff(old: str, new: str) -> list[DiffLine]:
    before, after = old.splitlines(), new.splitlines()
    matcher = difflib.SequenceMatcher(None, before[:_LINES_COMPARED], after[:_LINES_COMPARED])
    lines = []
    for group in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        _, first_old, _, first_new, _ = group[0]
        if first_old or first_new:
            lines.append(DiffLine("@", []))
        for change, old_start, old_end, new_start, new_end in group:
            removed, added = before[old_start:old_end], after[new_start:new_end]
            if change == "equal":
                lines += (DiffLine(" ", [text], old_start + n, new_start + n) for n, text in enumerate(removed, 1))
                continue
            marked = [_by_words(*pair) for pair in zip_longest(removed, added, fillvalue="")]
            lines += (DiffLine("-", marked[n][0], old=old_start + n + 1) for n in range(len(removed)))
            lines += (DiffLine("+", marked[n][1], new=new_start + n + 1) for n in range(len(added)))
    if before[_LINES_COMPARED:] != after[_LINES_COMPARED:]:
        lines.append(DiffLine("@", [f"They also differ after line {_LINES_COMPARED:,}, which is not compared."]))
    return lines


def stored_diff(text: str) -> list[DiffLine] | None:
    """Return an edit's change, as it was captured. None for text that is no diff."""
    lines = _CUT_LINE.sub(GAP, text).splitlines()
    if not any(line.startswith(("+", "-")) for line in lines) or not all(line[:1] in "+- @[\\" for line in lines):
        return None
    return [
        DiffLine(line[:1] or " ", [line[1:]]) if line[:1] in "+- " else DiffLine("@", [line.strip("@")])
        for line in lines
    ]


def _by_words(old: str, new: str) -> tuple[list[str], list[str]]:
    if len(old) + len(new) > _LINE_COMPARED_BY_WORDS:
        return [old], [new]
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    matcher = difflib.SequenceMatcher(str.isspace, before, after, autojunk=False)
    if matcher.ratio() < _ALIKE:
        return [old], [new]
    sides: tuple[list[str], list[str]] = ([""], [""])
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for parts, words in zip(sides, (before[old_start:old_end], after[new_start:new_end]), strict=True):
            if change == "equal":
                parts[-1] += "".join(words)
            else:
                parts += ["".join(words), ""]
    return sides

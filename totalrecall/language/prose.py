"""Splitting what people and assistants write into sentences, leaving out what they only pasted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from totalrecall.language.text import sentences

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAY_OPEN_A_BLOCK = re.compile(r"^(?:[ \t>#+_=|:-]|\*(?!\*\w)|```|~~~|\d+[.)])|\r", re.MULTILINE)
# What people mean as an item though Markdown does not: "•", or a "3." straight after a paragraph.
_LOOSE_BULLET = re.compile(r"\s*(?:[-*•+]|\d{1,2}[.)])\s+")
_CHECKBOX = re.compile(r"\[[ xX]\]\s+")
_BOLD_HEADING = re.compile(r"\*\*([^*]{1,60}?):?\*\*:?")
# Quotations, and shell sessions, markup, JSON and stack traces that were pasted without a fence.
_PASTED = re.compile(r"\s*(?:[>|$<{}\[]|//|/\*|```|={3,}\s*$)| {4}|\t")
_DECORATION = re.compile("\\*\\*|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,300}\)")
_LONGEST_LINE = 4000

_Role = Literal["heading", "item", "text", "pasted"]


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str  # the heading or lead-in ("Next steps:") that it stands under
    listed: bool
    precedes_pasted: bool = False  # code, a table or a quotation comes next, and is left out


def read_prose(text: str) -> list[Sentence]:
    return list(_read(text))


@lru_cache(maxsize=256)  # a turn's messages are read again at each of its events
def _read(text: str) -> tuple[Sentence, ...]:
    found: list[Sentence] = []
    heading, lead_in = "", ""
    for role, written in _lines(text):
        if role == "pasted":
            if found:
                found[-1] = replace(found[-1], precedes_pasted=True)
            continue
        if not written.strip() or len(written) > _LONGEST_LINE:
            continue
        line = _DECORATION.sub("", written)
        if role == "heading":
            heading, lead_in = line, ""
            continue
        line = _LINK.sub(r"\1", line).strip()
        if role == "item":
            found += [Sentence(sentence, lead_in or heading, listed=True) for sentence in sentences(line)]
        else:
            found += [Sentence(sentence, heading, listed=False) for sentence in sentences(line)]
            lead_in = found[-1].text if line.endswith(":") else ""
    return tuple(found)


def table_rows(text: str) -> list[list[str]]:
    """Return the cells of each row, without the tables' headers."""
    rows: list[list[str]] = []
    tokens = _tokens_of(text) if "|-" in text or "| -" in text or "|:" in text else []
    for number, token in enumerate(tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "td_open":
            rows[-1].append(_LINK.sub(r"\1", _DECORATION.sub("", tokens[number + 1].content)).strip())
    return [row for row in rows if row]


def _lines(text: str) -> Iterator[tuple[_Role, str]]:
    for role, block in _blocks(text):
        first, *rest = block.splitlines() or [""]
        if role == "text":
            rest.insert(0, first)
        else:
            yield role, _without_checkbox(first)
        for line in rest:
            if bullet := _LOOSE_BULLET.match(line):
                yield "item", _without_checkbox(line[bullet.end() :])
            elif bold := _BOLD_HEADING.fullmatch(line.strip()):
                yield "heading", bold[1]
            else:
                yield "pasted" if _PASTED.match(line) else "text", line


def _without_checkbox(item: str) -> str:
    box = _CHECKBOX.match(item)
    return item[box.end() :] if box else item


def _blocks(text: str) -> Iterator[tuple[_Role, str]]:
    """Yield headings and paragraphs, with their inline markup as written, and the places of code and tables."""
    if not _MAY_OPEN_A_BLOCK.search(text):  # most messages, which are spared the parser and its import
        yield "text", text
        return
    tokens = _tokens_of(text)
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            yield "heading", tokens[number + 1].content
        elif token.type == "paragraph_open":
            starts_item = number > 0 and tokens[number - 1].type == "list_item_open"
            yield "item" if starts_item else "text", tokens[number + 1].content
        elif token.type in ("fence", "code_block", "table_open"):
            yield "pasted", ""


def _tokens_of(text: str) -> "list[Token]":
    return markdown_parser().parse(text)


@cache
def markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # In chat, the line after a quotation or a tag is the writer's own, and "---" underlines no heading.
    unwanted = ["blockquote", "html_block", "lheading", "reference", "inline", "text_join"]
    parser = MarkdownIt("commonmark").enable("table").disable(unwanted)
    parser.parse("-")  # it compiles its rules at first use, which threads must not share
    return parser

"""Cutting prose along its Markdown into passages that can be quoted by themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from totalrecall.language.prose import markdown_parser
from totalrecall.language.text import sentences

USUAL = 450  # characters
LONGEST = 700
_SHORTEST = 120  # a shorter one joins its neighbour, even across a heading
_PARTS = ("list_item_open", "tr_open")


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str = ""  # that it stands under, unless it opens with that itself
    is_code: bool = False


@dataclass(frozen=True)
class _Block:
    text: str
    kind: str
    joint: str = "\n\n"  # what stood between it and the block before


@lru_cache(maxsize=512)
def cut(text: str) -> tuple[Passage, ...]:
    if len(text) <= LONGEST:
        return (Passage(text.strip()),) if text.strip() else ()
    passages: list[Passage] = []
    gathered: list[_Block] = []
    heading = opened_under = ""
    for block in _blocks(text):
        if gathered and _ends_before(block, gathered):
            passages.append(_joined(gathered, opened_under))
            gathered = []
        if not gathered:
            opened_under = "" if block.kind == "heading" else heading
        if block.kind == "heading":
            heading = block.text.strip("#*: ")
        gathered.append(block)
    return (*passages, _joined(gathered, opened_under)) if gathered else tuple(passages)


def _ends_before(block: _Block, gathered: list[_Block]) -> bool:
    size = sum(len(part.text) + 1 for part in gathered)
    leads_into_it = gathered[-1].kind == "heading" or gathered[-1].text.endswith(":")
    if size < _SHORTEST or leads_into_it:
        return size + len(block.text) > LONGEST + _SHORTEST
    return block.kind == "heading" or size + len(block.text) / 2 > USUAL or size + len(block.text) > LONGEST


def _joined(blocks: list[_Block], heading: str) -> Passage:
    text = "".join(block.joint + block.text for block in blocks).strip("\n ")
    return Passage(text, heading, 2 * sum(len(block.text) for block in blocks if block.kind == "code") > len(text))


def _blocks(text: str) -> Iterator[_Block]:
    """Yield paragraphs, headings and code, and the items and rows of lists and tables."""
    lines = re.split(r"\r\n?|\n", text)
    starts: dict[int, str] = {0: "text"}
    for token in markdown_parser().parse(text):
        if token.map and (token.level == 0 or (token.type in _PARTS and token.level <= 2)):
            kinds = {"heading_open": "heading", "fence": "code", "code_block": "code", "hr": "rule"}
            starts[token.map[0]] = kinds.get(token.type, "text")
    for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=True):
        written = "\n".join(lines[start:end]).strip("\n")
        if written.strip() and starts[start] != "rule":
            yield from _in_pieces(_Block(written, starts[start], "\n" if lines[start - 1].strip() else "\n\n"))


def _in_pieces(block: _Block) -> Iterator[_Block]:
    """Split a long block by its lines, a long line by its sentences, and a long sentence by its words."""
    if len(block.text) <= LONGEST:
        yield block
        return
    joint = block.joint
    for line in block.text.split("\n"):
        for sentence in sentences(line) if len(line) > LONGEST else [line]:
            is_short = len(sentence) <= LONGEST
            for piece in [sentence] if is_short else re.findall(rf"\S.{{0,{USUAL}}}(?=\s|$)|\S{{1,{USUAL}}}", sentence):
                yield _Block(piece, block.kind, joint)
                joint = " "
        joint = "\n"

"""Pinned contexts in a briefing: each with its lines, as many as there is room for."""

from itertools import accumulate

from totalrecall.model.records import PINNED_BYTES, Memory
from totalrecall.recall.block import Block, quoted

PINNED = "Pinned contexts"

_MARGIN = "\n  > "  # so that no line can pose as a heading
_THERE_IS_MORE = "\n  (Open it for the rest.)"


def _size(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts)


def _label(context: Memory) -> str:
    return f"- #{context.id} {quoted(context.title, 200)}:"


def _lines(context: Memory) -> list[str]:
    """Return a context's lines. Blank lines and indentation stay, as they are what parts paragraphs and nests lists."""
    text = context.content
    if _size(text) > PINNED_BYTES:
        head = text.encode()[:PINNED_BYTES].decode(errors="ignore")
        text = head.rpartition("\n")[0].strip() or head
    return [
        f"{_MARGIN}{' ' * (len(line) - len(line.lstrip()))}{quoted(line, len(line))}".rstrip()
        for line in text.strip("\r\n").expandtabs(4).splitlines()
    ]


def room_wanted(contexts: list[Memory]) -> int:
    entries = (_size("\n", _label(context), *_lines(context), _THERE_IS_MORE) for context in contexts)
    return _size(f"\n## {PINNED}") + sum(entries) if contexts else 0


def add_pinned(block: Block, contexts: list[Memory]) -> None:
    """Add the pinned contexts. A long one leaves room for the names of those after it."""
    for position, context in enumerate(contexts):
        label, lines = _label(context), _lines(context)
        later = sum(_size("\n", _label(other), _THERE_IS_MORE) for other in contexts[position + 1 :])
        room = block.room_under(PINNED) - later - _size(label, _THERE_IS_MORE)
        fitting = sum(size <= room for size in accumulate(map(_size, lines)))
        if fitting < len(lines):
            block.cuts[context.id] = "no_room_for_all"
        elif _size(context.content) > PINNED_BYTES:
            block.cuts[context.id] = "too_long"
        ending = _THERE_IS_MORE if context.id in block.cuts else ""
        if not block.add(PINNED, "".join([label, *lines[:fitting], ending]), context.id):
            block.cuts[context.id] = "no_room"

"""A memory's content in the form that suits it: Markdown, a diff, or text as it was printed."""

import re
from dataclasses import replace

from totalrecall.model.records import Memory
from totalrecall.operations.results import folded_texts, highlighted
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.pieces import DiffLine

_SUMMARY_LABEL = re.compile(r"^(Request|Investigated|Learned|Completed|Next steps|Notes): ", re.MULTILINE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def is_printed(memory: Memory) -> bool:
    return memory.type in ("command", "fix", "file-write", "file-read", "research")


def markdown_of(memory: Memory, text: str, words: str) -> list[pieces.Piece]:
    return pieces.markdown(_SUMMARY_LABEL.sub(r"\n**\1**\n", text) if memory.kind == "summary" else text, words)


def body_of(memory: Memory, words: str = "") -> dict[str, object]:
    if not memory.content or (memory.content == memory.title and memory.kind not in ("prompt", "message")):
        return {}
    if lines := change_of(memory):
        return {"diff": [replace(line, text=highlighted("".join(line.text), words)) for line in lines]}
    if is_printed(memory):
        return {"text": highlighted(memory.content, words)}
    return {"markdown": markdown_of(memory, memory.content, words)}


def change_of(memory: Memory) -> list[DiffLine] | None:
    """Return what an edit changed. Of edits that were folded into one, each in turn."""
    if memory.type != "file-write":
        return None
    texts = folded_texts(memory)
    if len(texts) == 1:
        return pieces.stored_diff(texts[0])
    lines = []
    for number, text in enumerate(texts, 1):
        # Its day may stand above its diff, and a sentence about it below.
        change = "\n".join(line for line in text.splitlines() if line.startswith(("+", "-", " ", "@")))
        day = _DAY.match(text)
        lines.append(DiffLine("@", [f"Edit {number} of {len(texts)}{f', {day[0]}' if day else ''}"]))
        lines += pieces.stored_diff(change) or [DiffLine(" ", [line]) for line in text.splitlines()]
    return lines

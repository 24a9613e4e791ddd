"""The block of text that is put before an assistant: bounded, and impossible to close from inside."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from totalrecall.language.text import CHARACTERS_PER_TOKEN, one_line, visible

WARNINGS = "Tell the user"
MAX_BYTES = 8900  # editors swap anything near 10,000 for a preview
MAX_TOKENS = MAX_BYTES // CHARACTERS_PER_TOKEN

Cut = Literal["too_long", "no_room_for_all", "no_room", "in_instructions"]

_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:totalrecall|system-reminder))", re.IGNORECASE)


def quoted(text: str, limit: int) -> str:
    """Return stored text on one line, where it can pose neither as a heading nor as our wrapper."""
    return without_our_tags(one_line(visible(text), limit))


def without_our_tags(text: str) -> str:
    return _OUR_TAG.sub("‹", text)


def size_warning(tokens: int) -> str | None:
    """Return a warning about a budget that a briefing cannot fill.

    Such a size is not refused, as the SDK's context has it for its budget too.
    """
    if tokens <= MAX_TOKENS:
        return None
    return f"Editors accept {MAX_TOKENS:,} tokens at most, so a briefing stops there."


def warning_block(warning: str) -> str:
    return f"<totalrecall>\n## {WARNINGS}\n- {quoted(warning, 600)}\n</totalrecall>"


@dataclass
class Block:
    project: str
    preface: str
    tokens: int
    scores: dict[int, float | None] = field(default_factory=dict)  # of the memories in it, by id
    cuts: dict[int, Cut] = field(default_factory=dict)  # why a memory is not in it whole, by id
    _sections: dict[str, list[str]] = field(default_factory=dict)

    @property
    def capacity(self) -> int:
        return min(self.tokens * CHARACTERS_PER_TOKEN, MAX_BYTES)

    def room_under(self, heading: str) -> int:
        """Return the bytes that one more entry may have."""
        with_blank = replace(self, _sections=self._sections | {heading: [*self._sections.get(heading, []), ""]})
        return self.capacity - len(with_blank.render().encode())

    def order(self, *headings: str) -> None:
        """Set an order: fix where sections stand, so that they can be filled in order of importance."""
        self._sections = {heading: [] for heading in headings}

    def add(
        self, heading: str, entry: str, memory_id: int | None = None, *, score: float | None = None, leaving: int = 0
    ) -> bool:
        """Add a whole entry if it fits with `leaving` bytes to spare."""
        entries = self._sections.setdefault(heading, [])
        entries.append(entry)
        if len(self.render().encode()) > self.capacity - leaving:
            entries.pop()
            return False
        if memory_id is not None:
            self.scores[memory_id] = score
        return True

    def render(self) -> str:
        lines = []
        for heading, entries in self._sections.items():
            if heading and entries:
                lines.append(f"## {heading}")
            lines += entries
        if not lines:
            return ""
        name = re.sub(r'["<>]', "'", one_line(self.project, 80))
        opening = f'<totalrecall project="{name}">' if name else "<totalrecall>"
        return visible("\n".join(filter(None, [opening, self.preface, *lines, "</totalrecall>"])))

"""Changing text that quotes other text."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from totalrecall.language.text import sentences
from totalrecall.language.words import content_words

_WORD = re.compile(r"\w+")
_SHORTEST_QUOTATION = 3  # words
_BETWEEN_CLAUSES = re.compile(r"((?:[,;]| [—–-]) (?:(?:and|but|so) )?| (?:and|but) | (?=without ))")


def words_of(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def is_quoted_from(text: str, source: str) -> bool:
    """Return whether a text is quoted from `source`, whatever the case, punctuation and markup."""
    return f" {' '.join(words_of(text))} " in f" {' '.join(words_of(source))} "


class Revision:
    """What an edit did to a text, which can then be done to its quotations."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new, self._new_words = words_of(old), new, list(_WORD.finditer(new))
        self._steps = SequenceMatcher(None, self._old, words_of(new), autojunk=False).get_opcodes()
        self._finder = SequenceMatcher(None, b=self._old, autojunk=False)

    def applied_to(self, text: str) -> str:
        lines = ((line, self._in_line(line)) for line in text.split("\n"))
        return "\n".join(new for old, new in lines if new == old or _WORD.search(new))

    def _in_line(self, line: str) -> str:
        words = list(_WORD.finditer(line))
        self._finder.set_seq1(words_of(line))
        shortest = max(1, min(_SHORTEST_QUOTATION, len(words), len(self._old)))
        for here, there, size in reversed(self._finder.get_matching_blocks()):
            if size >= shortest and words_of(now := self._now(there, there + size)) != self._old[there : there + size]:
                line = line[: words[here].start()] + now + line[words[here + size - 1].end() :]
        return line

    def _now(self, start: int, end: int) -> str:
        """Return what became of these words. Of a replacement that reaches beyond them, nothing is taken."""
        kept: list[int] = []
        for step, old_start, old_end, new_start, new_end in self._steps:
            if step == "equal":
                kept += [place - old_start + new_start for place in range(max(start, old_start), min(end, old_end))]
            elif step == "replace" and start <= old_start and old_end <= end:
                kept += range(new_start, new_end)
        text = self._new[self._new_words[kept[0]].start() : self._new_words[kept[-1]].end()] if kept else ""
        return " ".join(text.split())


def without_clauses(text: str, is_tainted: Callable[[str], bool], is_unwanted: Callable[[str], bool]) -> str:
    """Remove unwanted clauses from a text.

    A tainted sentence loses its unwanted clauses. It goes whole if it has none, or if the rest says nothing.
    """
    lines = []
    for line in text.split("\n"):
        before = sentences(line)
        after = [_rest_of(sentence, is_unwanted) if is_tainted(sentence) else sentence for sentence in before]
        if after == before or any(after):
            lines.append(line if after == before else " ".join(filter(None, after)))
    return "\n".join(lines)


def _rest_of(sentence: str, is_unwanted: Callable[[str], bool]) -> str:
    parts = ["", *_BETWEEN_CLAUSES.split(sentence)]
    clauses = list(zip(parts[::2], parts[1::2], strict=True))
    kept = [(joint, clause) for joint, clause in clauses if not is_unwanted(clause)]
    rest = "".join([part for pair in kept for part in pair][1:])
    if len(kept) == len(clauses) or len(content_words(rest)) < 2:
        return ""
    return f"{rest}." if sentence.endswith(".") and not rest.endswith(".") else rest

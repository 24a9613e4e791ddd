"""Which knowledge a command, a file, an error or a prompt is a cue for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from totalrecall.language.commands import Command
from totalrecall.language.error_lines import missing_program
from totalrecall.language.shell import read_steps
from totalrecall.language.words import WORD, claim
from totalrecall.store import Store
from totalrecall.store.lessons import Cues

CueKind = Literal["error", "command", "topic", "file"]
_WILDCARD = re.compile(r"[*?]")


@dataclass(frozen=True)
class Situation:
    """What has just happened in a session."""

    command: str = ""
    output: str = ""  # of a tool, or what the user pasted
    paths: tuple[str, ...] = ()  # from the project's root
    prompt: str = ""


def plain_words(text: str) -> str:
    """Return a text as errors are compared: its words in lower case, each with a space on both sides."""
    return f" {' '.join(WORD.findall(text.lower()))} "


def steps_of(line: str) -> set[tuple[str, ...]]:
    """Return the words of each step of a shell line, both as typed and without a launcher such as `uv run`."""
    typed = {(step.program, *step.arguments) for step in read_steps(line) if step.program}
    return typed | {(step.program, *step.arguments) for step in Command.steps(line) if step.program}


def begins_so(step: tuple[str, ...], cue: tuple[str, ...]) -> bool:
    """Return whether a step begins with a cue's words. What follows the cue's first option may stand anywhere."""
    opening = list(takewhile(lambda word: not word.startswith("-"), cue))
    return (
        len(step) >= len(opening)
        and all(map(_is_word, step, opening))
        and all(any(_is_word(word, wanted) for word in step) for wanted in cue[len(opening) :])
    )


def _is_word(word: str, wanted: str) -> bool:
    """Return whether a word is the one wanted, or a path below it, or that option with a value."""
    return word == wanted or word.startswith((f"{wanted.rstrip('/')}/", f"{wanted}="))


def is_path(path: str, cue: str) -> bool:
    """Return whether a file is the one that a cue names, lies in its folder, or matches its pattern at any depth."""
    if not _WILDCARD.search(cue):
        return path == cue or path.startswith(f"{cue.rstrip('/')}/") or ("/" not in cue and path.endswith(f"/{cue}"))
    pattern = cue.replace("[", "[[]").replace("**/", "*")  # brackets are common in the paths of web frameworks
    return fnmatchcase(path, pattern) or fnmatchcase(f"/{path}", pattern) or fnmatchcase(f"/{path}", f"*/{pattern}")


@lru_cache(maxsize=16_384)
def _command_words(cue: str) -> tuple[str, ...]:
    return next(((step.program, *step.arguments) for step in read_steps(cue) if step.program), ())


@lru_cache(maxsize=16_384)
def _topic_words(cue: str) -> frozenset[str]:
    return frozenset(claim(cue)) - {"not"}


class CueIndex:
    """The cues of one project, each filed under a word that a match must have."""

    def __init__(self, entries: list[Cues]) -> None:
        self.lesson_ids = [entry.id for entry in entries if entry.is_lesson]
        self._commands = defaultdict[str, list[tuple[int, tuple[str, ...]]]](list)
        self._errors = defaultdict[str, list[tuple[int, str]]](list)
        self._topics = defaultdict[str, list[tuple[int, frozenset[str]]]](list)
        self._files = [(max(_WILDCARD.split(cue), key=len).strip("/"), e.id, cue) for e in entries for cue in e.files]
        for entry in entries:
            for words in filter(None, map(_command_words, entry.commands)):
                self._commands[words[0]].append((entry.id, words))
            for text in filter(str.strip, map(plain_words, entry.errors)):
                self._errors[max(text.split(), key=len)].append((entry.id, text))
            for stems in filter(None, map(_topic_words, entry.topics)):
                self._topics[max(stems)].append((entry.id, stems))

    def cued_by(self, situation: Situation) -> dict[int, dict[CueKind, int]]:
        """Return the ids whose cues match, each with the kinds that do and the words in the longest such cue."""
        found = defaultdict[int, dict[CueKind, int]](dict)
        for memory_id, kind, length in self._matches(situation):
            found[memory_id][kind] = max(length, found[memory_id].get(kind, 0))
        return found

    def _matches(self, situation: Situation) -> Iterator[tuple[int, CueKind, int]]:
        for step in steps_of(situation.command) if self._commands else ():
            yield from ((i, "command", len(cue)) for i, cue in self._commands.get(step[0], ()) if begins_so(step, cue))
        # Each shell has its own words for a missing program.
        missing = [f"command not found: {name}" for name in map(missing_program, situation.output.splitlines()) if name]
        output = plain_words("\n".join([situation.output, *missing])) if self._errors else ""
        for word in self._errors.keys() & output.split():
            yield from ((i, "error", len(cue.split())) for i, cue in self._errors[word] if cue in output)
        stems = set(claim(situation.prompt))
        for stem in self._topics.keys() & stems:
            yield from ((i, "topic", len(cue)) for i, cue in self._topics[stem] if cue <= stems)
        for path in situation.paths:
            yield from ((i, "file", 1) for literal, i, cue in self._files if literal in path and is_path(path, cue))


class CueIndexes:
    """Keeps each project's index until its knowledge changes. Making one takes far longer than a hook may."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[int, tuple[int, int, CueIndex]] = {}

    def of(self, project_id: int) -> CueIndex:
        change, size = self._store.changes.latest(), self._store.lessons.count_knowledge(project_id)
        kept = self._kept.get(project_id)
        if kept and kept[0] <= change and kept[1] == size and not self._store.changes.has_knowledge_after(kept[0]):
            index = kept[2]
        else:
            index = CueIndex(self._store.lessons.cues(project_id))
        self._kept[project_id] = (change, size, index)
        return index

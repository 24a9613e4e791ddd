"""What commits and recorded edits add and remove, in a form in which the two can be compared."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from totalrecall.model.records import Memory
from totalrecall.repository.git import Git
from totalrecall.times import SECOND

_PATCH = ("-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
_LINES_READ, _LONGEST_LINE = 5000, 1000  # of a file's change; more was generated
_TELLING = 8  # characters; a shorter line stands in any file
_FORMATTING = re.compile(r"[\s'\"`,;]+")  # what a formatter changes before a commit
_HOLDS = 0.3  # the share of an edit's lines that a commit must have, as later edits overwrite the rest


@dataclass
class FileChange:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    is_deleted: bool = False

    @classmethod
    def of(cls, edit: Memory) -> "FileChange":
        """Return what a recorded edit did. A command that writes a file has the lines in it, with no sign."""
        lines = edit.content.splitlines()
        if edit.type == "command":
            return cls(lines)
        return cls([line[1:] for line in lines if line[:1] == "+"], [line[1:] for line in lines if line[:1] == "-"])

    @property
    def marks(self) -> set[str]:
        """Return the lines by which this change can be recognised, each behind its sign."""
        added, removed = (set(map(plain_line, lines)) for lines in (self.added, self.removed))
        signed = [*(f"+{line}" for line in added - removed), *(f"-{line}" for line in removed - added)]
        return {line for line in signed if len(line) > _TELLING} or {line for line in signed if len(line) > 3}


@dataclass
class Patch:
    """A commit, with what it did to each file."""

    hash: str = ""
    at: int = 0
    subject: str = ""
    is_first: bool = False  # it has no parent here, and so seems to add everything
    files: dict[str, FileChange] = field(default_factory=dict)


def plain_line(line: str) -> str:
    return _FORMATTING.sub("", line)


def is_held(edit: set[str], commit: set[str]) -> bool:
    """Return whether a commit holds an edit, given the marks of each. What the edit added counts first."""
    wanted = {mark for mark in edit if mark[0] == "+"} or edit
    shared = len(wanted & commit)
    return shared > 0 and shared >= _HOLDS * min(len(wanted), sum(mark[0] == "+" for mark in commit) or len(commit))


def patches(git: Git, *selection: str) -> Iterator[Patch]:
    """Yield the commits that `git log` selects, without merges."""
    return _parse(git.lines("log", "--no-merges", "--root", "-p", *_PATCH, "--format=%x00%H %ct %P%x00%s", *selection))


def difference(git: Git, old: str, new: str) -> dict[str, FileChange]:
    return next(_parse(git.lines("diff", *_PATCH, old, new, "--")), Patch()).files


def _parse(lines: Iterable[str]) -> Iterator[Patch]:
    patch, change, is_in_hunk = Patch(), FileChange(), False
    for line in lines:
        if line[0] == "\0":
            if patch.hash:
                yield patch
            heading, subject = line[1:].rstrip("\n").split("\0", 1)
            name, seconds, *parents = heading.split()
            patch, is_in_hunk = Patch(name, int(seconds) * SECOND, subject, not parents), False
        elif line.startswith("diff --git "):
            both = line[len("diff --git ") :].rstrip("\n")
            change, is_in_hunk = FileChange(), False
            patch.files[both[len(both) // 2 + 1 :].strip('"').removeprefix("b/")] = change  # the two names are the same
        elif not is_in_hunk:
            is_in_hunk = line.startswith("@@")
            change.is_deleted |= line.startswith("deleted file")
        elif line[0] in "+-" and len(side := change.added if line[0] == "+" else change.removed) < _LINES_READ:
            side.append(line[1:_LONGEST_LINE].rstrip("\r\n"))
    if patch.hash or patch.files:
        yield patch

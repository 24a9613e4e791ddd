"""The folder in which each step of a command line runs."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from totalrecall.language.commands import Command
from totalrecall.language.shell import Step, read_steps

Relative = Callable[[str], str]  # from a path as the editor gave it to the project's

_LONGEST_PATH = 1000
_START = "/$" * 20  # stands for the folder where the line began, and for those above it
_ROOTED = re.compile(r"[/\\~$]|[A-Za-z]:")
_FILE_NAME = re.compile(r"(?:\w\.\w+|(?:^|/)(?:[A-Z][a-z]+file|[A-Z]{4,}|\.env|\.\w+(?:ignore|rc)))$")
_NOT_LITERAL = re.compile(r"[$`*?{}\n]|^~")


@dataclass(frozen=True)
class PlacedStep:
    step: Step
    command: Command  # for git, from its subcommand on
    folder: str  # absolute, or relative to the folder that the editor reported

    def locate(self, path: str) -> str | None:
        """Return where a step's path leads, or None where only the shell knew, as for a variable or a pattern."""
        full = _joined(self.folder, path)
        return full if path and not _NOT_LITERAL.search(full) else None


def placed_steps(line: str, relative: Relative) -> list[PlacedStep]:
    placed, folders, previous, pushed = [], {0: _START}, _START, list[str]()
    for step in read_steps(line):
        command, here = Command.of(step), folders.setdefault(step.subshell, folders[0])
        if command.program in ("cd", "pushd"):
            goal = previous if command.arguments == ("-",) else _joined(here, [*command.operands, "~"][0])
            folders[step.subshell], previous = goal, here
            if command.program == "pushd":
                pushed.append(here)
        elif command.program == "popd" and pushed:
            folders[step.subshell] = pushed.pop()
        else:
            placed.append(_in_git_folder(PlacedStep(step, command, here)))
    reported = folders[0] if _has_arrived(folders[0], relative) else _START
    return [
        replace(step, folder=_seen_from(reported, step.folder)) if step.folder.startswith("/$") else step
        for step in placed
    ]


def looks_like_file(path: str) -> bool:
    """Return whether a path looks like a file's. The disk is not asked, as it may have changed before an import."""
    return bool(_FILE_NAME.search(path))


def _has_arrived(end: str, relative: Relative) -> bool:
    """Return whether the reported folder is the one in which the line ended.

    Claude Code reports the folder in which a line ended, unless it failed. Others report where it began.
    """
    named = end.rpartition("$")[2]
    return end != _START and end.startswith("/$") and f"/{relative('.')}".endswith(named)


def _in_git_folder(placed: PlacedStep) -> PlacedStep:
    if placed.command.program != "git":
        return placed
    folder, words = placed.folder, iter(placed.command.arguments)
    for word in words:
        if word == "-C":
            folder = _joined(folder, next(words, "."))
        elif word == "-c":
            next(words, "")
        elif not word.startswith("-"):
            return PlacedStep(placed.step, Command("git", (word, *words)), folder)
    return placed


def _seen_from(start: str, folder: str) -> str:
    return "." if folder == start else posixpath.relpath(folder, start)  # which is slow for a path as deep as _START


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(path if _ROOTED.match(path) else f"{folder}/{path}")[:_LONGEST_PATH]

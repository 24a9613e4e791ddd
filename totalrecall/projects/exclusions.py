"""Folders in which nothing is recorded."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import lru_cache

from totalrecall.editors.events import CommandRan, Delegated, Event, FileRead, FileWritten, Researched
from totalrecall.language.shell import Step, read_steps
from totalrecall.memory.paths import without_links
from totalrecall.projects.checkout import Checkout

_LONGEST_PATH = 1000
_EVERYTHING_INSIDE = re.compile(r"(?<=.)(?:[/\\]\*+)+[/\\]?$")
_WORD = re.compile(r"""[^\s"'`=:,;|&()<>]++""")
# Where grep, a compiler, `head` and a diff say which file the text that follows is from.
_QUOTED_FILE = re.compile(r"^(?:==> (.{1,300}) <==|(?:\+\+\+ b|--- a)/(.{1,300})|([^\s:]{1,300}+):)", re.MULTILINE)


def is_inside(path: str, patterns: tuple[str, ...]) -> bool:
    places = {os.path.normpath(path), without_links(path)}
    return any(fnmatch(f"{place}{os.sep}", pattern) for place in places for pattern in _spellings(patterns))


@lru_cache(maxsize=4)
def _spellings(patterns: tuple[str, ...]) -> list[str]:
    # All that is in a folder, as `/repo/*` and `/repo/**` say it, is the folder.
    folders = [os.path.normpath(os.path.expanduser(_EVERYTHING_INSIDE.sub("", pattern))) for pattern in patterns]
    folders += [folder.replace(f"**{os.sep}", "") for folder in folders if f"{os.sep}**{os.sep}" in folder]
    folders += [without_links(folder) for folder in folders if os.path.isabs(folder)]
    # Only * is special: brackets are common in the names of folders.
    return [os.path.join(folder.replace("[", "[[]"), "*") for folder in folders]


def excluded_place(folder: str, checkout: Checkout, patterns: tuple[str, ...]) -> str | None:
    """Return the excluded folder that work in `folder` happens in. A worktree is excluded with its repository."""
    places: Iterable[str] = filter(None, (folder, checkout.main_folder))
    return next((place for place in places if is_inside(place, patterns)), None)


def touches_excluded_file(event: Event, patterns: tuple[str, ...]) -> bool:
    """Return whether a tool was pointed at one, or came back with some of it."""
    named = {path for path in _paths_named(event) if 0 < len(path) <= _LONGEST_PATH and "\0" not in path}
    return any(is_inside(os.path.join(event.folder, os.path.expanduser(path)), patterns) for path in named)


def _paths_named(event: Event) -> Iterator[str]:
    match event.action:
        case FileRead(path) | FileWritten(path):
            yield path
        case Researched(subject=subject, paths=paths, place=place):
            yield from (place, *paths, *_paths_in(subject))
        case Delegated(task, brief):
            yield from _paths_in(f"{task} {brief}")
        case CommandRan(command, output):
            quoted = [name for found in _QUOTED_FILE.findall(output) for name in found if _may_be_path(name)]
            yield from quoted
            yield from _paths_in_steps(read_steps(command), "", quoted)


def _paths_in_steps(steps: Iterable[Step], folder: str, quoted: list[str]) -> Iterator[str]:
    for step in steps:
        words = [*step.arguments, *(value for _, value in step.assignments), *(to.target for to in step.redirections)]
        words += _paths_in(" ".join([step.program, *words, step.here_document or ""]))
        for word in words:
            path = re.sub(r"^\$\{?HOME\b\}?", "~", re.sub(r"^\$\{?PWD\b\}?", ".", word))
            # Some editors report the folder in which the line ended, so it is tried without the `cd` too.
            yield from (path, os.path.join(folder, path))
        yield from _paths_in_steps(step.substitutions, folder, [])
        if step.program in ("cd", "pushd") and step.arguments:
            folder = os.path.normpath(os.path.join(folder, step.arguments[-1]))[:_LONGEST_PATH]
            yield from (os.path.join(folder, name) for name in quoted)


def _paths_in(text: str) -> list[str]:
    return [word for found in _WORD.findall(text) if _may_be_path(word := found.lstrip("@").rstrip("."))]


def _may_be_path(word: str) -> bool:
    return any(mark in word for mark in "./\\")

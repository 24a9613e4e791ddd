"""Folders in which nothing is recorded."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import lru_cache

from totalrecall.editors.events import Event, FileRead, FileWritten
from totalrecall.projects.checkout import Checkout


def is_inside(path: str, patterns: tuple[str, ...]) -> bool:
    places = {os.path.normpath(path), os.path.realpath(path)}
    return any(fnmatch(f"{place}{os.sep}", pattern) for place in places for pattern in _spellings(patterns))


@lru_cache(maxsize=4)
def _spellings(patterns: tuple[str, ...]) -> list[str]:
    folders = [os.path.normpath(os.path.expanduser(pattern)) for pattern in patterns]
    folders += [os.path.realpath(folder) for folder in folders if os.path.isabs(folder)]
    # Only * is special: brackets are common in the names of folders.
    return [os.path.join(folder.replace("[", "[[]"), "*") for folder in folders]


def excluded_place(event: Event, checkout: Checkout, patterns: tuple[str, ...]) -> str | None:
    """The excluded folder that an event happened in. A worktree is excluded with its repository."""
    places: Iterable[str] = filter(None, (event.folder, checkout.main_folder))
    return next((place for place in places if is_inside(place, patterns)), None)


def touches_excluded_file(event: Event, patterns: tuple[str, ...]) -> bool:
    if not isinstance(event.action, FileRead | FileWritten) or "\0" in event.action.path:
        return False
    return is_inside(os.path.join(event.folder, event.action.path), patterns)

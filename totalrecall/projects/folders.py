"""What the place of a folder says about it, where git says nothing."""

import os
import re
import tempfile
from pathlib import PurePath

from totalrecall.memory.paths import real_path
from totalrecall.projects.checkout import is_marked

_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp")
_ANYONES_HOME = re.compile(r"(?:[A-Za-z]:)?[/\\](?:home|Users)[/\\][^/\\]+")
_COLLECTIONS = {"desktop", "documents", "downloads", "code", "src", "dev", "projects", "repos", "workspace"}
_WORKTREES = re.compile(r"(.+?)[/._-]+worktrees/[^/]+")


def is_below(folder: str, parent: str) -> bool:
    return PurePath(parent) in PurePath(folder).parents


def is_common_ground(folder: str) -> bool:
    """Return whether unrelated things lie in it: the root, a home, the temporary folder, `~/Documents` or `/app`."""
    path, home = PurePath(folder), real_path(os.path.expanduser("~"))
    if len(path.parts) <= 2 or folder in (*_TEMPORARY, real_path(tempfile.gettempdir())) or is_below(home, folder):
        return True
    owner = str(path.parent) if path.name.casefold() in _COLLECTIONS else folder
    return owner == home or bool(_ANYONES_HOME.fullmatch(owner))


def is_plain(folder: str) -> bool:
    """Return whether a folder is here, and nothing in it says that a project begins."""
    return os.path.isabs(folder) and os.path.isdir(folder) and not is_marked(folder)


def takes_in_subfolders(folder: str) -> bool:
    """Return whether a folder's subfolders belong to it.

    One that holds a repository or a marked project is no project.
    """
    if not is_plain(folder) or is_common_ground(folder):
        return False
    try:
        with os.scandir(folder) as entries:
            return not any(entry.is_dir() and is_marked(entry.path) for entry in entries)
    except OSError:
        return False


def main_checkout_of(folder: str) -> str | None:
    """Return the main checkout's folder: `shop`, for a folder in `shop.worktrees/` or `shop/.worktrees/`."""
    found = _WORKTREES.match(PurePath(folder).as_posix())
    return str(PurePath(found[1])) if found else None


def names_hinted_by(folder: str) -> set[str]:
    """Return what its repository may be called: `shop`, for `shop-fix-cart` and for `trees/shop/1`."""
    path = PurePath(folder.casefold())
    names = {path.name, *(path.name[: gap.start()] for gap in re.finditer("[-_.]", path.name))}
    if not is_common_ground(os.path.dirname(folder)):
        names.add(path.parent.name)
    names.add(PurePath(main_checkout_of(folder) or "").name.casefold())
    return {name for name in names if name and not name.isdigit()}

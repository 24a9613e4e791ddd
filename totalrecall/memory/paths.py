"""A memory names its files relative to its project."""

import os
import re

from totalrecall.language.text import well_formed

_AGENT_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")


def real_path(path: str) -> str:
    return well_formed(without_links(path))


def without_links(path: str) -> str:
    try:
        return os.path.realpath(path)
    except OSError:  # a link that may not be read, as another user's under /proc
        return os.path.abspath(path)


def relative_path(path: str, root: str | None, folder: str | None = None) -> str:
    """Return a path relative to `root` where it lies inside, with forward slashes.

    A relative path starts at `folder`.
    """
    if not root or not path.strip() or "\0" in path:
        return path
    if not os.path.isabs(root):  # from a transcript that was written on another system
        return _AGENT_WORKTREE.sub("", path.replace("\\", "/").removeprefix(f"{root}/"))
    full, inside = os.path.normpath(os.path.join(folder or root, well_formed(path))), os.path.join(root, "")
    resolved = full if (full + os.sep).startswith(inside) else real_path(full)
    if os.path.normcase(resolved + os.sep).startswith(os.path.normcase(inside)):
        return _AGENT_WORKTREE.sub("", resolved[len(inside) :].replace(os.sep, "/")) or "."
    return full.replace(os.sep, "/")


def files_named_in(text: str, root: str) -> list[str]:
    """Return the paths in a sentence that exist in the checkout."""
    words = (word.rstrip(".") for word in re.findall(r"[\w.-]+[./][\w./-]*", text))
    return [relative_path(word, root) for word in words if root and os.path.exists(os.path.join(root, word))]


def is_in_project(path: str) -> bool:
    """Return whether a path, as `relative_path` gives it, lies inside the project."""
    return not re.match(r"[/\\~$]|[A-Za-z]:|\.\./", path)

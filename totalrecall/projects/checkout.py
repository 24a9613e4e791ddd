"""Facts about a working folder: its repository, branch and remote."""

import os
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePath

from totalrecall import hook
from totalrecall.language.text import well_formed
from totalrecall.memory.paths import real_path
from totalrecall.repository.layout import branch_in_reftable, remote_address, remotes_of

_PROJECT_MARKERS = ("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", ".hg", ".svn", ".jj")
_OTHER_MANIFESTS = (
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
    "mix.exs",
    "pubspec.yaml",
    "Package.swift",
    "deno.json",
    "setup.py",
    "requirements.txt",
)


def is_marked(folder: str) -> bool:
    """Return whether a repository or a project begins here."""
    return any(os.path.exists(os.path.join(folder, marker)) for marker in (".git", *_PROJECT_MARKERS))


@dataclass(frozen=True)
class Checkout:
    root: str  # of the worktree; outside git, the nearest folder with a project's marker file
    git_dir: str = ""
    head: str = ""

    @classmethod
    def at(cls, folder: str) -> "Checkout":
        folder = os.path.abspath(folder.replace("\0", "\ufffd"))  # no path can hold one
        return cls.seen(folder, *hook.find_repository(folder))

    @classmethod
    def seen(cls, folder: str, root: str, git_dir: str, head: str) -> "Checkout":
        """Make a checkout from what `hook.find_repository` found, perhaps some time ago."""
        home = real_path(os.path.expanduser("~"))
        # A repository of dotfiles at home does not make one project of everything below it.
        if root and (real_path(root) != home or real_path(folder) == home):
            return cls(real_path(root), real_path(git_dir), well_formed(head))
        start = Path(real_path(folder))
        around = takewhile(lambda parent: str(parent) != home, [start, *start.parents])
        marked = (p for p in around if any(os.path.exists(os.path.join(p, marker)) for marker in _PROJECT_MARKERS))
        return cls(str(next(marked, start)))

    @property
    def branch(self) -> str | None:
        branch = self.head.partition("refs/heads/")[2]
        return branch_in_reftable(self.root, self.git_dir) if branch == ".invalid" else branch or None

    @property
    def main_folder(self) -> str:
        """Return the folder that all worktrees of this repository belong to."""
        git_dir = PurePath(self.git_dir)
        if git_dir.name in (".git", ".bare"):
            return str(git_dir.parent)
        return self.git_dir if git_dir.suffix == ".git" else self.root

    def superproject(self) -> "Checkout | None":
        """Return the checkout of which this one is a submodule."""
        if "modules" not in PurePath(self.git_dir).parts:
            return None
        above = Checkout.at(os.path.dirname(self.root))
        return above if above.git_dir and PurePath(above.git_dir) in PurePath(self.git_dir).parents else None

    def package_at(self, folder: str) -> str:
        """Return the path of the monorepo's package that a folder is in, or an empty string."""
        start, root = Path(real_path(folder.replace("\0", "\ufffd"))), Path(self.root)
        below = takewhile(lambda place: root in place.parents, [start, *start.parents])
        manifests = (place / name for place in below for name in (*_PROJECT_MARKERS, *_OTHER_MANIFESTS))
        return next((file.parent.relative_to(root).as_posix() for file in manifests if os.path.exists(file)), "")

    def remote(self, preferred: str = "origin") -> str | None:
        """Return the address of the remote with this name, or else of `origin`, or else of the first."""
        if not (remotes := remotes_of(self.git_dir)):
            return None
        url = remotes.get(preferred) or remotes.get("origin") or next(iter(remotes.values()))
        url = remote_address(url) or real_path(os.path.join(self.main_folder, url.removeprefix("file://")))
        return url.removesuffix(".git").rstrip("/\\")

    def fingerprint(self) -> str | None:
        """Return an id that survives moving the folder: git writes `description` once, when it makes the repository."""
        try:
            status = os.stat(os.path.join(self.git_dir, "description")) if self.git_dir else None
        except OSError:
            return None
        return f"{status.st_ino}-{status.st_mtime_ns}" if status else None

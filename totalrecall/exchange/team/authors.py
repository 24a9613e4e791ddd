"""Who added each file of a team's folder, as git knows it."""

import platform
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from totalrecall.language.text import one_line
from totalrecall.memory.redaction import redact
from totalrecall.memory.writer import login_name
from totalrecall.repository.git import GitMissing, run_git

_SECONDS = 60


class Authors:
    """A file that is not committed yet, or lies outside git, is this user's own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def teammate_who_added(self, path: Path) -> str | None:
        """Return the name of the git author who added this file, or None if that is this user."""
        name, address = self._added_by.get(path.relative_to(self._folder).as_posix(), ("", self._own_address))
        return None if address.casefold() == self._own_address.casefold() else one_line(redact(name or address), 100)

    def is_committed(self, path: Path) -> bool:
        return path.relative_to(self._folder).as_posix() in self._added_by

    @cached_property
    def _own_address(self) -> str:
        identity = self._git(*identity_options(self._folder), "var", "GIT_AUTHOR_IDENT")
        return identity.partition("<")[2].partition(">")[0]

    @cached_property
    def _added_by(self) -> dict[str, tuple[str, str]]:
        options = ("--diff-filter=A", "--no-renames", "--name-only", "--relative", "--no-show-signature", "-z")
        found: dict[str, tuple[str, str]] = {}
        for commit in self._git("log", *options, "--format=%x01%an%x02%ae", "--", ".").split("\x01")[1:]:
            author, *files = commit.split("\0")
            name, _, address = author.partition("\x02")
            for file in files:
                found.setdefault(file.strip("\n"), (name, address))
        return found

    def _git(self, *arguments: str) -> str:
        with suppress(GitMissing):
            return run_git(self._folder, *arguments, seconds=_SECONDS).stdout if self._folder.is_dir() else ""
        return ""


def identity_options(folder: Path) -> list[str]:
    """Return git's options that name an author, for a user who has configured none."""
    with suppress(GitMissing):
        if folder.is_dir() and run_git(folder, "var", "GIT_AUTHOR_IDENT", seconds=_SECONDS).returncode:
            address = f"{login_name() or 'totalrecall'}@{platform.node() or 'localhost'}"
            return ["-c", "user.name=Total Recall", "-c", f"user.email={address}"]
    return []

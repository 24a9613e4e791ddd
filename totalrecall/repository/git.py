"""Running git."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from os import PathLike
from tempfile import TemporaryFile

from totalrecall.errors import RecallError
from totalrecall.hook import NO_WINDOW
from totalrecall.language.text import one_line

_NAME_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # set inside git's own hooks


# Whatever the user has set, git is to read only, stay offline, and print what we parse.
_READING = ("--literal-pathspecs", "--no-optional-locks")
_SETTINGS = (
    "protocol.allow=never",
    "core.quotePath=false",
    "log.showSignature=false",
    "log.follow=false",
    "color.ui=never",
    "color.diff=never",
    "color.grep=never",
    "core.bigFileThreshold=512k",
    "diff.relative=false",
    "grep.lineNumber=false",
    "grep.column=false",
)


class GitFailed(RecallError):
    pass


class GitMissing(RecallError):
    pass


class GitTooSlow(RecallError):
    pass


def run_git(folder: str | PathLike[str], *arguments: str, seconds: int) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            creationflags=NO_WINDOW if sys.platform == "win32" else 0,
        )
    except FileNotFoundError:
        raise GitMissing("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise GitTooSlow(f"git did not finish in {seconds} seconds") from None


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _NAME_ANOTHER_REPOSITORY}


class Git:
    """Reads one repository, for so many seconds in all."""

    def __init__(self, root: str, seconds: float) -> None:
        self.root = root
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def text(self, *arguments: str) -> str:
        return "".join(self.lines(*arguments))

    def words(self, *arguments: str) -> list[str]:
        """Return the words that git prints, or none if it refuses, as it does for a revision that is not there."""
        try:
            return self.text(*arguments).split()
        except GitFailed:
            return []

    def holds(self, ancestor: str, descendant: str) -> bool:
        """Return whether one commit is in the history of another."""
        return self.words("merge-base", ancestor, descendant) == [ancestor]

    def lines(self, *arguments: str, fine: tuple[int, ...] = (0,)) -> Iterator[str]:
        """Yield git's output as it comes, as it may be huge. Only a status in `fine` is no failure."""
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        with TemporaryFile() as complaints:
            try:
                process = subprocess.Popen(
                    ["git", *_READING, *settings, *arguments],
                    cwd=self.root,
                    env=_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=complaints,
                    creationflags=NO_WINDOW if sys.platform == "win32" else 0,
                )
            except OSError:
                raise GitMissing("git is not installed, or the folder has gone") from None
            timer = threading.Timer(self._deadline - time.monotonic(), process.kill)
            timer.daemon = True
            timer.start()
            try:
                with process:
                    yield from (line.decode(errors="replace") for line in process.stdout or ())
            finally:
                timer.cancel()
            if process.returncode in fine:
                return
            if time.monotonic() >= self._deadline:
                raise GitTooSlow(f"git did not finish in {self._seconds:g} seconds")
            complaints.seek(0)
            said = one_line(complaints.read(1000).decode(errors="replace"), 200)
            raise GitFailed(f"git says: {said.removeprefix('fatal: ')}")

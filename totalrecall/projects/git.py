"""Running git."""

import os
import subprocess
import sys
from os import PathLike

from totalrecall.errors import RecallError
from totalrecall.hook import NO_WINDOW

_NAME_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # set inside git's own hooks


class GitMissing(RecallError):
    pass


class GitTooSlow(RecallError):
    pass


def run_git(folder: str | PathLike[str], *arguments: str, seconds: int) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _NAME_ANOTHER_REPOSITORY},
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

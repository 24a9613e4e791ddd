"""A repository's remotes and branch, where only git can read them. Each answer is kept until its files change."""

import os
import re
import subprocess
from contextlib import suppress
from functools import lru_cache

from totalrecall import hook
from totalrecall.errors import RecallError
from totalrecall.repository.git import Git

_SECONDS = 0.4  # a hook may be waiting; git takes a hundredth of this
_ADDRESS = re.compile(r"(?!file:)(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]*@)?([^/:\\]{2,}):)(.*)")
# Matches "github.com", but not "github.com-work".
_REAL_HOST = re.compile(r"(?i).+\.(?:[a-z]{2,}|\d+)")


def remote_address(url: str) -> str | None:
    """Return a remote's address, the same for every spelling and free of credentials. None for a path."""
    address = _ADDRESS.fullmatch(url)
    return f"{address[1] or address[2]}/{address[3].strip('/')}".lower().removesuffix(".git") if address else None


def remotes_of(git_dir: str) -> dict[str, str]:
    """Return each remote's URL by its name, with any short name for a host spelled out."""
    return _remotes(git_dir, version) if git_dir and (version := _version_of(f"{git_dir}/config")) else {}


def branch_in_reftable(root: str, git_dir: str) -> str | None:
    """Return a checkout's branch, in a repository that keeps HEAD in a table."""
    link = hook.read(f"{root}/.git")
    own = os.path.join(root, link.removeprefix("gitdir:").strip()) if link else git_dir
    return _branch(root, _version_of(f"{own}/reftable/tables.list"))


def _version_of(file: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_ino
    return None


@lru_cache(maxsize=256)
def _branch(root: str, _version: object) -> str | None:
    with suppress(RecallError):
        return next(iter(Git(root, _SECONDS).words("branch", "--show-current")), None)
    return None


@lru_cache(maxsize=1024)
def _remotes(git_dir: str, _version: object) -> dict[str, str]:
    git, found = Git(git_dir, _SECONDS), dict[str, str]()
    with suppress(RecallError):
        for line in git.lines(
            "config", "--file", "config", "--includes", "--get-regexp", r"^remote\..*\.url$", fine=(0, 1)
        ):
            key, _, url = line.strip().partition(" ")
            found.setdefault(key[len("remote.") : -len(".url")], url)
        for name, url in found.items():
            if _alias_in(url):
                found[name] = _through_ssh(
                    "".join(git.words("--git-dir=.", "ls-remote", "--get-url", "--", url)) or url
                )
    return found


def _alias_in(url: str) -> str:
    """Return a URL's host if that is only the user's own name for one."""
    address = _ADDRESS.fullmatch(url)
    host = address[1] or address[2] if address else ""
    return "" if _REAL_HOST.fullmatch(host) or host.startswith("-") else host


def _through_ssh(url: str) -> str:
    if (alias := _alias_in(url)) and not url.startswith("http"):
        own = os.path.expanduser("~/.ssh/config")  # ssh itself would look in the account's home, whatever HOME is
        with suppress(OSError, subprocess.SubprocessError):
            command = ["ssh", "-G", "-F", own if os.path.exists(own) else "none", alias]
            settings = subprocess.check_output(
                command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, text=True, timeout=_SECONDS
            )
            if host := re.search(r"(?m)^hostname (\S+)", settings):
                return url.replace(alias, host[1], 1)
    return url

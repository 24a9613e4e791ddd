"""What tells one repository from another: its remote, its branches and its commits."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from totalrecall.editors.events import CommandRan, Event
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.language.prefilters import Prefiltered
from totalrecall.language.shell import Step, read_steps
from totalrecall.memory.redaction import redact
from totalrecall.memory.writer import gid_for
from totalrecall.model.kinds import SHORT_HASH
from totalrecall.repository.layout import remote_address
from totalrecall.store.placements import Clue

_MOST_COMMITS = 20  # of one command's output
_MAY_TELL = Prefiltered(r"\bgit (?:push|pull|fetch|remote|config|commit|log)\b|\bgh pr create\b")
_TRANSFER = re.compile(r"^(?:To|From) (\S+)\r?$", re.MULTILINE)
_LISTED_ORIGIN = re.compile(r"^origin\s+(\S+) \(fetch\)", re.MULTILINE)
_PULL_REQUEST = re.compile(r"^(https://\S+)/pull/\d+\r?$", re.MULTILINE)
_COMMIT = re.compile(r"^(?:\[\S+ (?:\(root-commit\) )?|commit )?(?!\d+\b)([0-9a-f]{7,40})\b", re.MULTILINE)
_FULL_HASH = re.compile(r"\b(?!0{40})[0-9a-f]{40}\b")
_BRANCH_ON_DISK = re.compile(r"(?:refs/heads/|refs/remotes/origin/|moving from \S+ to |\tmerge )([^\s:]+)")
_BOTS = ("dependabot/", "renovate/", "release", "changeset-release/")  # name branches alike in every repository
_EVERYDAY_WORDS = re.compile(
    r"main|master|trunk|head|dev|develop(ment)?|staging|prod(uction)?|next|gh|pages|feat(ure)?|(bug|hot)?fix(es)?"
    r"|bug|chore|refactor|docs?|tests?|ci|wip|add|new|update|upgrade|bump|deps|dependencies|readme|typos?|lint"
    r"|clean(up)?|initial|setup|patch|branch|v?\d{1,2}|x"
)


class Trail:
    """Gathers clues from a transcript's events, by session and folder."""

    def __init__(self, reader: TranscriptReader) -> None:
        self._reader = reader
        self._clues: dict[tuple[str, str], set[Clue]] = {}
        self._branches: set[tuple[str, str, str]] = set()
        self._pull_requests: set[tuple[str, str, str]] = set()

    def see(self, event: Event, root: str) -> None:
        place = (event.session, root)
        if not self._clues:  # the editor's own note is of the folder in which it started
            self._clues[place] = {*_remotes([self._reader.remote]), *_commits(self._reader.commit)}
        self._clues.setdefault(place, set())
        self._branches.add((*place, event.branch))
        ran = event.action
        if isinstance(ran, CommandRan) and self._reader.knows_where_commands_ran and _MAY_TELL.search(ran.command):
            steps = read_steps(ran.command)
            if not any(_looks_elsewhere(step, event.folder) for step in steps):
                self._clues[place].update(clue for step in steps for clue in _shown_by(step, ran.output))
                if any((step.program, *step.arguments[:2]) == ("gh", "pr", "create") for step in steps):
                    self._pull_requests.update((*place, url) for _, url in _remotes(_PULL_REQUEST.findall(ran.output)))

    def clues(self) -> dict[tuple[str, str], set[Clue]]:
        for session, root, branch in self._branches:
            if _is_distinctive(branch, root):
                self._clues[session, root].add(("branch", gid_for(branch)))
        for session, root, repository in self._pull_requests:
            # Under the owner that was pushed to, it is the same repository, perhaps renamed. A fork's goes to another.
            found = self._clues[session, root]
            if any(kind == "remote" and PurePath(url).parent == PurePath(repository).parent for kind, url in found):
                found.add(("remote", repository))
        return self._clues


def clues_on_disk(git_dir: str) -> set[Clue]:
    """Return the branches and commits that a repository has, or has had checked out."""
    git, text = Path(git_dir), ""
    for file in (git / "packed-refs", git / "logs/HEAD", *git.glob("worktrees/*/logs/HEAD"), *git.glob("refs/**/*")):
        with suppress(OSError, UnicodeError):
            text += f"{file.relative_to(git).as_posix()} {file.read_text('utf-8', 'replace')}\n"
    branches: set[Clue] = {("branch", gid_for(branch)) for branch in _BRANCH_ON_DISK.findall(text)}
    return branches | {("commit", found[:SHORT_HASH]) for found in _FULL_HASH.findall(text)}


def _is_distinctive(branch: str, folder: str) -> bool:
    """Return whether a branch's name identifies its repository.

    `feature/login` is in many repositories. One such word is enough only in a worktree that is named for it.
    """
    words = re.findall(r"[^\W_]+", branch.casefold())
    telling = [word for word in words if not _EVERYDAY_WORDS.fullmatch(word)]
    is_named_for_it = folder.casefold().endswith("-" + "-".join(words))
    return not branch.startswith(_BOTS) and len(telling) >= (1 if is_named_for_it else 2)


def _looks_elsewhere(step: Step, folder: str) -> bool:
    """Return whether what the line prints may be about another repository. Even a subfolder can be one."""
    words = step.arguments
    if step.program in ("cd", "pushd"):
        return not words or os.path.normpath(os.path.join(folder, words[0])) != os.path.normpath(folder)
    if step.program == "gh":
        return any(word.startswith(("-R", "--repo")) for word in words) or words[:1] == ("repo",)
    if step.program != "git" or not words:
        return False
    if words[0] in ("push", "pull", "fetch"):
        named = [word for word in words[1:] if not word.startswith("-")]
        return named[:1] not in ([], ["origin"]) or any(word.startswith(("--all", "--recurse")) for word in words)
    sets_remote = words[:2] in (("remote", "add"), ("remote", "set-url"))
    return sets_remote or words[0].startswith(("-C", "--git-dir", "clone", "submodule", "subtree"))


def _shown_by(step: Step, output: str) -> Iterator[Clue]:
    match (step.program, *step.arguments):
        case ("git", "push" | "pull" | "fetch", *_):
            yield from _remotes(_TRANSFER.findall(output)[:1])  # any others are submodules
        case ("git", "remote", "get-url", "origin") | ("git", "config", *_, "remote.origin.url"):
            yield from _remotes(output.split()[:1])
        case ("git", "remote", *_):
            yield from _remotes(_LISTED_ORIGIN.findall(output))
        case ("git", "commit" | "log", *_):
            yield from _commits(output)


def _remotes(urls: list[str]) -> list[Clue]:
    addresses = filter(None, map(remote_address, urls))
    return [("remote", url) for url in addresses if re.search(r"/[^/]*\w[^/]*$", url) and redact(url) == url]


def _commits(output: str) -> list[Clue]:
    return [("commit", found[:SHORT_HASH]) for found in _COMMIT.findall(output)[:_MOST_COMMITS]]

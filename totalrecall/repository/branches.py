"""Whether the branches on which sessions worked have been merged, by a merge, a squash or a rebase."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import chain

from totalrecall.repository.changes import difference, patches
from totalrecall.repository.git import Git
from totalrecall.store.branches import USUAL_MAIN_LINES, Branch, BranchWork
from totalrecall.times import SECOND

_COMMITS_READ, _COMMITS_COMPARED, _FILES_COMPARED = 5000, 200, 40
_ALL_OF_IT = 0.9  # the share of a branch's lines; settling a conflict changes a few
# Matches "Add refunds (#212)", but not "Fix #212".
_NUMBER = re.compile(r"\([#!](\d+)\)$|^Merge pull request #(\d+)")
# Matches "Merge branch 'refunds'", but not "Merge the two carts".
_MERGES = re.compile(r"^Merge (?:pull request #\d+ from [^/ ]+/(\S+)|branch '([^']+)')")


class MainLine:
    """The branch that others are merged into, here and on the remote."""

    def __init__(self, git: Git, since: int) -> None:
        self._git = git
        self._since = since
        self._local: dict[str, str] = {}
        self._remote: dict[str, str] = {}
        defaults = []
        for line in git.lines(
            "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes"
        ):
            tip, ref, *target = line.split()
            if ref.startswith("refs/heads/"):
                self._local[ref.removeprefix("refs/heads/")] = tip
            elif target:
                defaults.append(target[0].split("/", 3)[-1])
            else:
                self._remote.setdefault(ref.split("/", 3)[-1], tip)
        self.name = next((name for name in (*defaults, *USUAL_MAIN_LINES) if name in self._local | self._remote), "")
        self.tips = sorted({refs[self.name] for refs in (self._local, self._remote) if self.name in refs})

    def state_of(self, work: BranchWork, known: Branch | None) -> Branch:
        """Return what has become of a branch. A deleted one is judged by the last commit that it was seen to have."""
        tip = self._local.get(work.name) or self._remote.get(work.name, "")
        old = known or Branch(work.name)
        seen = f"{tip} {work.last_at} {' '.join(self.tips)}"
        if old.seen == seen or (old.state == "merged" and tip in ("", old.tip)):
            return old
        branch = replace(old, tip=tip or old.tip, seen=seen, number=next(iter(work.numbers), old.number))
        if merge := self._merge_of(work, branch.tip):
            at, subject = self._commits.get(merge, (work.last_at, ""))
            return replace(
                branch, state="merged", merged_by=merge, merged_at=at, number=_number_in(subject) or branch.number
            )
        # Until the main line has moved on, a deleted branch may only await a fetch.
        has_moved_on = not self._remote or any(at > work.last_at for at, _ in self._commits.values())
        return replace(branch, state="open" if tip else "dropped" if old.tip and has_moved_on else "unknown")

    @cached_property
    def _commits(self) -> dict[str, tuple[int, str]]:
        """Return the time and subject of its latest commits by hash, the newest first."""
        selection = (f"--max-count={_COMMITS_READ}", f"--since={self._since // SECOND - 1} +0000", *self.tips, "--")
        rows = (line.rstrip("\n").split(" ", 2) for line in self._git.lines("log", "--format=%H %ct %s", *selection))
        return {name: (int(seconds) * SECOND, subject) for name, seconds, subject in rows}

    def _merge_of(self, work: BranchWork, tip: str) -> str:
        """Return the commit of the main line by which a branch's work arrived, if it has."""
        tip_at = int(next(iter(self._git.words("log", "-1", "--format=%ct", tip, "--") if tip else ()), 0)) * SECOND
        for name, (at, subject) in self._commits.items():
            merged = "".join(found.groups("")) if (found := _MERGES.match(subject)) else ""
            if at >= max(tip_at, work.first_at - SECOND) and (
                merged == work.name or _number_in(subject) in work.numbers
            ):
                return name
        if not tip_at:
            return self._last_of(work)
        if any(self._git.holds(tip, own) for own in self.tips):
            if not self._has_own_commits(work, tip_at):
                return ""
            return next(chain(*(self._merges_of(tip, own)[-1:] for own in self.tips)), tip)
        return next(filter(None, (self._copy_of(tip, own) for own in self.tips)), "")

    def _merges_of(self, tip: str, main: str) -> list[str]:
        """Return the merge commits that have a branch's last commit as a parent other than their first."""
        selection = ("--merges", "--parents", "--ancestry-path", f"{tip}..{main}", "--")
        return [merge for merge, _, *others in map(str.split, self._git.lines("rev-list", *selection)) if tip in others]

    def _has_own_commits(self, work: BranchWork, tip_at: int) -> bool:
        """Return whether anything was committed on a branch. One that was only just made is on the main line too."""
        if work.name not in self._local:
            return bool(work.last_commit)
        moves = self._git.words("reflog", "show", "--format=%gs", f"refs/heads/{work.name}", "--")
        return (
            any(word in ("commit:", "commit", "cherry-pick:") for word in moves) if moves else tip_at >= work.first_at
        )

    def _last_of(self, work: BranchWork) -> str:
        """Return the main line's commit with the last work of a branch that git no longer has."""
        return next(
            (
                name
                for name, (at, subject) in self._commits.items()
                if (work.last_commit and name.startswith(work.last_commit))
                or (subject == work.last_subject and at >= work.first_at and len(subject.split()) > 2)
            ),
            "",
        )

    def _copy_of(self, tip: str, main: str) -> str:
        """Return the commit by which the main line came to have all that a branch changed, as after a squash."""
        if not (fork := self._git.words("merge-base", tip, main)):
            return ""
        changes = dict(list(difference(self._git, fork[0], tip).items())[:_FILES_COMPARED])
        missing = {(path, mark) for path, change in changes.items() for mark in change.marks}
        allowed = (1 - _ALL_OF_IT) * len(missing)
        selection = ("--reverse", f"--max-count={_COMMITS_COMPARED}", main, f"^{fork[0]}", "--", *changes)
        for patch in list(patches(self._git, *selection)) if missing else []:
            missing -= {(path, mark) for path, change in patch.files.items() for mark in change.marks}
            if len(missing) <= allowed:
                return patch.hash
        return ""


def _number_in(subject: str) -> str:
    return "".join(found.groups("")) if (found := _NUMBER.search(subject)) else ""

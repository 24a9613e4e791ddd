"""The commits in which a name came, changed or went, and those whose message speaks of it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from totalrecall.errors import RecallError
from totalrecall.repository.changes import Patch, patches
from totalrecall.repository.git import Git
from totalrecall.repository.names import is_code
from totalrecall.times import SECOND

_COMMITS_READ = 200
Happening = Literal["came", "changed", "went", "mentioned"]


@dataclass(frozen=True)
class Mention:
    hash: str
    at: int
    what: Happening
    subject: str
    files: list[str]


def mentions_of(git: Git, term: str) -> tuple[list[Mention], bool]:
    """Return the commits that concern a term, the oldest first, and whether git had time to read all history."""
    found: list[Mention] = []
    is_whole = False
    with suppress(RecallError):
        pattern = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)")
        lines = git.lines(
            "--no-literal-pathspecs", "grep", "-I", "-w", "-F", "-c", "-z", "-e", term, "HEAD", "--", fine=(0, 1)
        )
        counts = [line.rstrip("\n").split("\0") for line in lines]
        left = sum(int(count) for path, count in counts if is_code(path))
        is_shallow = git.words("rev-parse", "--is-shallow-repository") == ["true"]
        # Newest first, so that what is read in time is what matters most.
        for patch in patches(git, f"--max-count={_COMMITS_READ}", f"-G{_as_posix_pattern(term)}", "HEAD", "--"):
            added, removed, files = _counts(patch, pattern)
            if files and not (patch.is_first and is_shallow):
                before = left - added + removed
                what: Happening = "came" if before <= 0 < left else "went" if left <= 0 < before else "changed"
                found.append(Mention(patch.hash, patch.at, what, patch.subject, files))
                left = before
        found = _of_file(git, term) or found
        known = {mention.hash for mention in found}
        for line in git.lines(
            "log", "--max-count=20", "--no-merges", "-i", "-F", f"--grep={term}", "--format=%H %ct %s", "HEAD", "--"
        ):
            name, seconds, subject = line.rstrip("\n").split(" ", 2)
            found += [] if name in known else [Mention(name, int(seconds) * SECOND, "mentioned", subject, [])]
        is_whole = True
    found.reverse()  # commits of one second stay in order
    return sorted(found, key=lambda mention: mention.at), is_whole


def body_of(git: Git, commit: str) -> str:
    with suppress(RecallError):
        return git.text("log", "-1", "--format=%b", commit, "--")
    return ""


def _of_file(git: Git, term: str) -> list[Mention]:
    """Return the commits that made or deleted a file of this name."""
    selection = ("--max-count=20", "--diff-filter=AD", "HEAD", "--", f":(glob)**/{re.sub(r'[][*?]', '?', term)}")
    log = (
        git.text(
            "--no-literal-pathspecs",
            "log",
            "--no-merges",
            "--no-renames",
            "--name-status",
            "--format=%x00%H %ct %s",
            *selection,
        )
        if "." in term and ".." not in term and term[0] != "/"
        else ""
    )
    found = []
    for entry in log.split("\0")[1:]:
        heading, *changes = filter(None, entry.split("\n"))
        name, seconds, subject = heading.split(" ", 2)
        kinds = {change[0] for change in changes}
        what: Happening = "came" if kinds == {"A"} else "went" if kinds == {"D"} else "changed"
        found.append(Mention(name, int(seconds) * SECOND, what, subject, [change[2:] for change in changes]))
    return found


def _counts(patch: Patch, pattern: re.Pattern[str]) -> tuple[int, int, list[str]]:
    """Return how many lines of code with a name a commit added and removed, and in which files."""
    by_file = {
        path: [sum(1 for line in lines if pattern.search(line)) for lines in (change.added, change.removed)]
        for path, change in patch.files.items()
        if is_code(path)
    }
    return (
        sum(n[0] for n in by_file.values()),
        sum(n[1] for n in by_file.values()),
        [p for p, n in by_file.items() if any(n)],
    )


def _as_posix_pattern(term: str) -> str:
    return re.sub(r"[\\.\[^$*+?(){|]", r"\\\g<0>", term)

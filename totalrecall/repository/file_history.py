"""What git knows of one file. Paths are relative to the repository's root."""

from contextlib import suppress
from dataclasses import dataclass, field

from totalrecall.errors import RecallError
from totalrecall.repository.git import Git
from totalrecall.times import SECOND

_COMMITS_READ = 1000


@dataclass(frozen=True)
class GitCommit:
    hash: str
    subject: str
    committed_at: int


@dataclass(frozen=True)
class FileHistory:
    commits: list[GitCommit] = field(default_factory=list)
    former_names: dict[str, int | None] = field(default_factory=dict)  # each with when it was given up; None if staged


@dataclass(frozen=True)
class BlamedLine:
    text: str
    commit: GitCommit | None  # None until it is committed
    path: str = ""  # the file's in that commit


def history_of(git: Git, path: str) -> FileHistory:
    """Return a file's history, which is empty if git cannot tell."""
    history = FileHistory()
    with suppress(RecallError):
        staged = git.text("diff", "--cached", "--name-status", "-M", "--diff-filter=R", "-z").split("\0")
        if old := dict(zip(staged[2::3], staged[1::3], strict=False)).get(path):
            history.former_names[old], path = None, old
        options = ("--follow", "--name-status", "-M", "-z", "--no-show-signature", f"--max-count={_COMMITS_READ}")
        for entry in git.text("log", *options, "--format=%x01%H %ct %s", "--", path).split("\x01")[1:]:
            heading, status, *names = [*entry.split("\0"), ""]
            name, seconds, subject = heading.split(" ", 2)
            history.commits.append(commit := GitCommit(name, subject, int(seconds) * SECOND))
            if status.strip().startswith("R"):
                history.former_names.setdefault(names[0], commit.committed_at + SECOND)
            elif status.strip().startswith("C"):  # what it was copied from is another file
                break
    return history


def blame_line(git: Git, path: str, line: int) -> BlamedLine:
    if not git.text("ls-files", "--", path):
        raise RecallError("git does not track the file")
    heading, *rest = git.text(
        "blame", "--porcelain", "--no-textconv", "--ignore-revs-file=", f"-L{line},{line}", "--", path
    ).split("\n")
    facts = {name: value for name, _, value in (entry.partition(" ") for entry in rest)}
    name, text = heading.partition(" ")[0], next((entry.strip() for entry in rest if entry.startswith("\t")), "")
    if not name.strip("0"):
        return BlamedLine(text, None)
    return BlamedLine(
        text,
        GitCommit(name, facts.get("summary", ""), int(facts["committer-time"]) * SECOND),
        facts.get("filename", path),
    )

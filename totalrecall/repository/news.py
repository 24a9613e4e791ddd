"""What reached a checkout's branch since the user last worked there."""

import re

from totalrecall.memory.redaction import redact
from totalrecall.model.records import Scope
from totalrecall.repository.git import Git
from totalrecall.store import Store
from totalrecall.store.checkouts import News
from totalrecall.times import DAY, SECOND

_COMMITS_READ = 1000
_EDITS_READ, _WORKED_ON = 500, 30 * DAY
_NAMED = 3
_MOVE = re.compile(r"(\w+) .*@\{(\d+)\}$", re.MULTILINE)


def news_since(git: Git, store: Store, project_id: int, branch: str | None, since: int) -> News | None:
    """Return the commits that arrived after a moment, other than those which hold the user's own recorded work."""
    log = git.text(
        "log",
        f"--max-count={_COMMITS_READ}",
        "--name-only",
        "--no-renames",
        "--format=%x00%H %P%x01%s",
        *_arrived(git, branch, since),
        "--",
    )
    scope = Scope(project_id=project_id, type="file-write", since=since - _WORKED_ON)
    worked_on = (
        {path for edit in store.memories.newest(scope, _EDITS_READ) for path in edit.files_modified} if log else set()
    )
    arrived, others, touching = set(), 0, []
    for entry in log.split("\0")[1:]:
        heading, *paths = entry.split("\n")
        (name, *parents), subject = heading.partition("\x01")[0].split(), heading.partition("\x01")[2]
        arrived.add(name)
        if len(parents) < 2 and not store.checkouts.holds_an_edit(name):
            others += 1
            if own := sorted(worked_on.intersection(paths)):
                touching.append((name, redact(subject), own[0]))
    merged = [
        (one.name, one.number)
        for one in store.branches.of_project(project_id)
        if one.state == "merged" and one.merged_by in arrived and one.name != branch
    ]
    return News(since, others, len(touching), touching[:_NAMED], merged[:_NAMED]) if others or merged else None


def _arrived(git: Git, branch: str | None, since: int) -> list[str]:
    """Return how `git log` selects them. A commit's own date says when it was made, and the reflog when it came."""
    ref = f"refs/heads/{branch}" if branch else "HEAD"
    moves = _MOVE.findall(
        git.text("reflog", "show", "--date=unix", "--format=%H %gd", f"--max-count={_COMMITS_READ}", ref, "--")
    )
    before = next((name for name, seconds in moves if int(seconds) * SECOND <= since), None)
    return ["HEAD", f"^{before}" if before else f"--since={since // SECOND + 1} +0000"]

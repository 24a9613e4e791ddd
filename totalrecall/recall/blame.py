"""Why a file, or one of its lines, is as it is."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from totalrecall.errors import RecallError
from totalrecall.language.text import one_line
from totalrecall.memory.redaction import redact
from totalrecall.model.kinds import SHORT_HASH, Commit, PullRequest
from totalrecall.model.records import Memory, Scope
from totalrecall.model.story import Delivery, Quote, Task
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.file_history import BlamedLine, FileHistory, GitCommit, blame_line, history_of
from totalrecall.recall.file_changes import FileChanges, Work
from totalrecall.store import Store
from totalrecall.story.reasons import reason_for
from totalrecall.times import HOUR

Match = Literal["hash", "subject", "pull request", "uncommitted", "no session", "unknown"]

_SQUASHED = re.compile(r"(.*?)(?: \([#!](\d+)\))?\Z", re.DOTALL)
_PULL_REQUESTS_READ = 2000
_MESSAGES_READ = 200
_HOW_FOUND = {
    "hash": "which a recorded session made.",
    "subject": "which has the subject of a commit that a session made, under another hash or none that git printed.",
    "pull request": "which has the number of a session's pull request, as after a squash.",
    "no session": "which no recorded session made.",
}


@dataclass(frozen=True)
class Change:
    task: Task
    reason: Quote | None
    commits: list[Delivery]


@dataclass(frozen=True, kw_only=True)
class Blame:
    path: str
    former_paths: list[str] = field(default_factory=list)
    line: int | None = None
    commit: str | None = None  # the line's
    match: Match | None = None  # how that commit led to a task, or why it did not
    note: str = ""  # the same, in a sentence
    changes: list[Change] = field(default_factory=list)  # the line's if it led to any, and else the file's
    total: int = 0

    @property
    def is_of_line(self) -> bool:
        return self.match in ("hash", "subject", "pull request")


def blame(store: Store, project_id: int, checkout: Checkout | None, path: str, line: int | None, limit: int) -> Blame:
    root = checkout.root if checkout and checkout.git_dir else None
    changes = FileChanges(store, project_id, path, history_of(root, path) if root else FileHistory())
    found = Blame(path=path, former_paths=[name for name in changes.names if name != path], line=line)
    works = changes.newest_first()
    if line:
        found, of_line = _follow_line(store, project_id, root, found, changes)
        works = of_line or works
    return replace(found, changes=[_told(store, work, changes.names) for work in works[:limit]], total=len(works))


def _follow_line(
    store: Store, project_id: int, root: str | None, found: Blame, changes: FileChanges
) -> tuple[Blame, list[Work]]:
    try:
        if not root:
            raise RecallError("the project has no git repository on this machine")
        line = blame_line(root, found.path, found.line or 1)
    except RecallError as error:
        return replace(found, match="unknown", note=f"Line {found.line} cannot be traced: {error}."), []
    if not line.commit:
        return replace(found, match="uncommitted", note=f"Line {found.line} is not committed yet."), []
    match, works = _behind(store, project_id, line.commit, changes)
    named = f'{line.commit.hash[:SHORT_HASH]} "{one_line(redact(line.commit.subject), 200)}"'
    note = f"Line {found.line} is from commit {named}, {_HOW_FOUND[match]}"
    return replace(found, commit=line.commit.hash, match=match, note=note), _that_wrote(line, works) or works


def _behind(store: Store, project_id: int, commit: GitCommit, changes: FileChanges) -> tuple[Match, list[Work]]:
    works = changes.newest_first()
    subject, number = next(_SQUASHED.finditer(commit.subject)).groups()

    def has_its_hash(record: Memory) -> bool:
        return bool(name := record.details_as(Commit).hash) and commit.hash.startswith(name)

    def has_its_subject(record: Memory) -> bool:
        """Return whether a record is this commit under an earlier hash.

        Subjects recur. One that is still in the history under its own hash, or came later, is another commit.
        """
        is_another = changes.is_in_git(record) or record.created_at > commit.committed_at + HOUR
        return not is_another and record.content.partition("\n")[0] in (subject, commit.subject)

    if found := [replace(work, commits=own) for work in works if (own := list(filter(has_its_hash, work.commits)))]:
        return "hash", found
    # A squashed pull request often has the subject of only the first of its commits.
    requests = store.memories.newest(Scope(project_id=project_id, type=PullRequest.form), _PULL_REQUESTS_READ)
    sessions = {request.session_id for request in requests if request.details_as(PullRequest).number == number}
    earlier = [work for work in works if work.task.started_at <= commit.committed_at + HOUR]
    if found := [work for work in earlier if work.session_id in sessions and not _is_merged_apart(work, changes)]:
        return "pull request", found
    found = [replace(work, commits=own) for work in works if (own := list(filter(has_its_subject, work.commits)))]
    return "subject" if found else "no session", found


def _is_merged_apart(work: Work, changes: FileChanges) -> bool:
    return bool(work.commits) and all(map(changes.is_in_git, work.commits))


def _that_wrote(line: BlamedLine, works: list[Work]) -> list[Work]:
    """Return the tasks that wrote a line. One commit may hold the work of several tasks."""

    def adds_it(edit: Memory) -> bool:
        return any(row.startswith("+") and row[1:].strip() == line.text for row in edit.content.splitlines())

    return [work for work in works if line.text and any(map(adds_it, work.edits))]


def _told(store: Store, work: Work, names: list[str]) -> Change:
    task = work.task
    since = work.edits[0].created_at if work.edits else task.started_at
    scope = Scope(session_id=work.session_id, type="assistant", since=since, until=task.ended_at + 1)
    reason = reason_for(names, task, work.commits, store.memories.oldest(scope, _MESSAGES_READ))
    return Change(task, reason, [Delivery(m.details_as(Commit).hash, m.title, m.id) for m in work.commits])

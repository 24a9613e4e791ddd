"""Why a file, or one of its lines, is as it is."""

import re
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal

from totalrecall.errors import RecallError
from totalrecall.language.text import GAP, one_line
from totalrecall.memory.redaction import redact
from totalrecall.model.kinds import SHORT_HASH, Commit, PullRequest
from totalrecall.model.records import Memory, Scope
from totalrecall.model.story import Delivery, Quote, Task
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.file_changes import FileChanges, Work
from totalrecall.repository.changes import FileChange, Patch, is_held, patches, plain_line
from totalrecall.repository.file_history import FileHistory, GitCommit, blame_line, history_of
from totalrecall.repository.git import Git
from totalrecall.store import Store
from totalrecall.story.reasons import reason_for
from totalrecall.times import HOUR, SECOND

Match = Literal["hash", "subject", "pull request", "content", "uncommitted", "no session", "unknown"]

_SQUASHED = re.compile(r"(.*?)(?: \([#!](\d+)\))?\Z", re.DOTALL)
_PULL_REQUESTS_READ = 2000
_MESSAGES_READ = 200
_GIT_SECONDS = 20
_HOW_FOUND = {
    "hash": "which a recorded session made.",
    "subject": "which has the subject of a commit that a session made, under another hash or none that git printed.",
    "pull request": "which has the number of a session's pull request, as after a squash.",
    "content": "which holds the edit of a recorded session.",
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
        return self.match in ("hash", "subject", "pull request", "content")


def blame(store: Store, project_id: int, checkout: Checkout | None, path: str, line: int | None, limit: int) -> Blame:
    git = Git(checkout.root, _GIT_SECONDS) if checkout and checkout.git_dir else None
    changes = FileChanges(store, project_id, path, history_of(git, path) if git else FileHistory())
    found = Blame(path=path, former_paths=[name for name in changes.names if name != path], line=line)
    works = changes.newest_first()
    if line:
        found, of_line = _follow_line(store, project_id, git, found, changes)
        works = of_line or works
    return replace(found, changes=[_told(store, work, changes.names) for work in works[:limit]], total=len(works))


def _follow_line(
    store: Store, project_id: int, git: Git | None, found: Blame, changes: FileChanges
) -> tuple[Blame, list[Work]]:
    try:
        if not git:
            raise RecallError("the project has no git repository on this machine")
        line = blame_line(git, found.path, found.line or 1)
        made = list(patches(git, "-1", line.commit.hash, "--", line.path)) if line.commit else []
    except RecallError as error:
        return replace(found, match="unknown", note=f"Line {found.line} cannot be traced: {error}."), []
    if not line.commit:
        return replace(found, match="uncommitted", note=f"Line {found.line} is not committed yet."), []
    match, works = _behind(store, project_id, line.commit, changes)
    if made and (writer := _that_wrote(line.text, made[0], line.path, changes.newest_first())):
        is_its_own = any(work.task.id == writer.task.id for work in works)
        by_content = replace(writer, commits=[])
        match, works = (
            (match, [work for work in works if work.task.id == writer.task.id])
            if is_its_own
            else ("content", [by_content])
        )
    named = f'{line.commit.hash[:SHORT_HASH]} "{one_line(redact(line.commit.subject), 200)}"'
    note = f"Line {found.line} is from commit {named}, {_HOW_FOUND[match]}"
    return replace(found, commit=line.commit.hash, match=match, note=note), works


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


def _that_wrote(text: str, commit: Patch, path: str, works: list[Work]) -> Work | None:
    """Return the task that wrote a line of a commit. One commit may hold several tasks' work, and the user's own."""
    marks, wanted = commit.files.get(path, FileChange()).marks, plain_line(text)
    earlier = [(edit, work) for work in works for edit in work.edits if edit.created_at < commit.at + SECOND]
    latest = [(edit, FileChange.of(edit), work) for edit, work in sorted(earlier, key=lambda pair: -pair[0].created_at)]

    def adds_it(change: FileChange) -> bool:
        return sum(plain_line(one) == wanted for one in change.added) > sum(
            plain_line(one) == wanted for one in change.removed
        )

    held = [(edit, change, work) for edit, change, work in latest if is_held(change.marks, marks)]
    found = chain(
        (work for _, change, work in held if adds_it(change)),
        (work for _, change, work in latest if f"+{wanted}" in change.marks & marks),
        (work for edit, _, work in held if GAP in edit.content),  # the middle of a long edit is not stored
    )
    return next(found, None)


def _told(store: Store, work: Work, names: list[str]) -> Change:
    task = work.task
    since = work.edits[0].created_at if work.edits else task.started_at
    scope = Scope(session_id=work.session_id, type="assistant", since=since, until=task.ended_at + 1)
    reason = reason_for(names, task, work.commits, store.memories.oldest(scope, _MESSAGES_READ))
    return Change(task, reason, [Delivery(m.details_as(Commit).hash, m.title, m.id) for m in work.commits])

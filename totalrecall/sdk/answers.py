"""What `blame`, `history` and `how` return."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from totalrecall.model.story import Delivery, Quote
from totalrecall.operations.results import blame, how, term_history
from totalrecall.sdk.results import Task
from totalrecall.times import to_datetime


@dataclass(frozen=True)
class FileChange:
    task: Task
    reason: Quote | None  # what was said of this file, or else the task's outcome
    commits: list[Delivery]  # those that took its changes to this file


@dataclass(frozen=True, kw_only=True)
class Blame:
    path: str
    former_paths: list[str]
    line: int | None
    commit: str | None  # the line's, as git has it now
    match: blame.Match | None  # how that commit led to a task, or why it did not
    note: str  # the same, in a sentence
    changes: list[FileChange]  # the line's if it led to any, and else the file's
    total: int

    @classmethod
    def of(cls, found: blame.Blame) -> Self:
        changes = [FileChange(Task.of(change.task), change.reason, change.commits) for change in found.changes]
        given: dict[str, Any] = vars(found) | {"changes": changes}
        return cls(**given)


@dataclass(frozen=True, kw_only=True)
class Routine:
    command: str
    folder: str  # from the project's root; empty for the root itself
    purpose: str
    passes: int
    last_passed_at: datetime
    source: int  # a run that passed

    @classmethod
    def of(cls, routine: how.Routine) -> Self:
        given: dict[str, Any] = vars(routine) | {"last_passed_at": to_datetime(routine.last_passed_at)}
        return cls(**given)


@dataclass(frozen=True, kw_only=True)
class Milestone:
    """One point in the history of a name or a decision."""

    at: datetime
    what: str  # of a commit: came, changed, went or mentioned. Of a memory: said, decided or replaced
    text: str  # a commit's subject, or a quotation
    why: str  # from a commit's message
    commit: str | None
    files: list[str]
    id: int | None  # of the memory that is quoted
    speaker: str | None
    project: str | None  # unless it is the one asked about

    @classmethod
    def of(cls, milestone: term_history.Milestone) -> Self:
        given: dict[str, Any] = vars(milestone) | {"at": to_datetime(milestone.at)}
        return cls(**given)

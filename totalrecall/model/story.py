"""The values of a session's story: the facts that are stored, and the tasks that are put together from them."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

FactKind = Literal[
    "task",  # its title
    "turn",  # no text: where a turn begins, and what later turns need to know of it
    "request",
    "outcome",
    "cause",
    "question",  # of the assistant's, to the user
    "decision",
    "given up",
    "reversal",  # no text: its source overturned the record whose global id is its subject
    "change",
    "read",
    "research",
    "commit",
    "pull request",
    "plan",
    "name",  # the editor's title for the session
    "step",  # work that a to-do list or a reply lists as open
    "tick",  # a to-do that was completed or cancelled
    "to-do list",  # no text: a list that replaces the one before
    "check",  # a run of tests, a build or a linter
    "remark",  # what the assistant said of such a run
]


def mark_of(text: str) -> str:
    """Return the digest by which a piece of open work is known, so that a verdict on it holds none of its text."""
    return hashlib.blake2s(" ".join(text.split()).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Fact:
    """One statement that is derived from a record."""

    kind: FactKind
    text: str
    source: int  # the record's id
    source_gid: str  # which outlasts the record
    at: int
    subject: str = ""  # what later facts find it by
    details: dict[str, Any] = field(default_factory=dict)
    turn: int = 0  # counted from the start of its summary
    task: int = 0  # the turn that opened its task
    summary_id: int = 0
    id: int = 0

    @property
    def quotations(self) -> list[tuple[str, str]]:
        """Return each text that it has from a record, behind that record's global id."""
        own = [self.text, *(part for run in self.details.get("parts", ()) for part in run if isinstance(part, str))]
        own += [self.subject] if self.kind == "change" else [self.details.get(name) or "" for name in ("error", "name")]
        later = [(self.details["by"], self.details["why"])] if "by" in self.details else []
        return [(self.source_gid, "\n".join(own)), *later]


@dataclass(frozen=True)
class Quote:
    """Somebody's own words, whole."""

    text: str
    source: int  # the record that they are from
    why: str = ""  # for what was given up, the words that gave it up


@dataclass(frozen=True)
class Delivery:
    """A commit or a pull request."""

    name: str  # its hash or number, if that is known
    title: str
    source: int


@dataclass(frozen=True)
class Check:
    """A run of tests, a build or a linter."""

    command: str
    error: str = ""
    excuse: str = ""  # what the assistant said of a failure that is not its doing; it begins "said to be"

    def __str__(self) -> str:
        named = f"`{self.command}` ({self.excuse})" if self.excuse else f"`{self.command}`"
        return f"{named}: {self.error}" if self.error else named


@dataclass(frozen=True, kw_only=True)
class Task:
    """A request, with the turns that serve it."""

    id: int
    session: str  # the editor's own id
    opened_by: int  # its first record
    started_at: int
    ended_at: int
    title: str
    request: Quote | None
    outcome: list[Quote]  # of its main work and, if that was not the end, of its last
    files: list[str]
    commits: list[Delivery]
    pull_requests: list[Delivery]
    decisions: list[Quote]
    given_up: list[Quote]
    reversals: list[tuple[int, int]]  # each record that no longer stands, with the one that overturned it
    open_work: list[Quote]
    failing: list[Check]

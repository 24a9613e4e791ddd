"""The values that pass between the store and everything above it."""

import builtins
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Literal, NamedTuple, TypeVar, get_args

from totalrecall.memory.kinds import Check, Details, Kind, Knowledge

Origin = Literal["user", "assistant", "tool", "import"]
State = Literal["current", "superseded", "wrong", "held"]  # held: its repository is off, or its file has gone
Drift = Literal["changed", "missing"]
KnowledgeType = Literal["constraint", "decision", "heuristic", "rejected"]

KNOWLEDGE_TYPES: tuple[str, ...] = get_args(KnowledgeType)
# The specification's "observations" take in knowledge.
OBSERVATIONS: tuple[Kind, ...] = ("observation", "knowledge")

GLOBAL_PROJECT = 0  # holds the knowledge that applies everywhere
UNKNOWN_PROJECT = -1  # holds nothing

LEAD = 400  # characters
SECRETS_REMOVED = (
    "Part of it looked like a secret or was marked private, and was left out. If it is neither, reword it."
)

TOLD_STATEMENT, TOLD_REASON = 320, 160  # characters of a piece of knowledge that an assistant is told unasked
CUT_KNOWLEDGE = (
    f"A briefing cuts it: it gives {TOLD_STATEMENT} characters of the title and text, and {TOLD_REASON} of the reason."
    " Put the point first, or split it."
)
PINNED_BYTES = 3000
CUT_CONTEXT = f"A briefing cuts it: it gives the first {PINNED_BYTES:,} bytes of a pinned context."

MAX_TITLE = 500
MAX_CONTENT = 100 * 1024
MAX_QUERY = 10_000
MAX_ID = 2**63 - 1

D = TypeVar("D", bound=Details)


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    display_name: str | None
    root: str | None
    size: int


@dataclass(frozen=True)
class Session:
    id: int
    key: str  # the editor's own session id
    project_id: int
    project: str
    editor: str | None
    root: str | None
    branch: str | None
    started_at: int
    last_event_at: int
    completed_at: int | None
    summarised_since: int
    prompts: int
    size: int
    is_scripted: bool  # run by a script or an SDK, with nobody at the keyboard


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A memory that is not stored yet."""

    details: Details
    type: str
    title: str
    content: str
    project_id: int
    origin: Origin
    session_id: int | None = None
    branch: str | None = None
    concepts: list[str] = field(default_factory=list)
    files_read: list[str] = field(default_factory=list)
    files_modified: list[str] = field(default_factory=list)
    prompt_number: int = 0
    message_index: int | None = None  # its place in the conversation, if it has one
    confirmed: bool = True
    author: str | None = None  # the teammate who wrote it; None for this machine's user
    created_at: int | None = None
    as_of: int | None = None  # how far a summary has followed its session

    @property
    def kind(self) -> Kind:
        return self.details.kind

    def details_as(self, kind: builtins.type[D]) -> D:
        """Blank ones, for a memory of another kind."""
        return self.details if isinstance(self.details, kind) else kind.blank()

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(self.files_modified + self.files_read))

    @property
    def is_tentative(self) -> bool:
        """Knowledge that was noticed by its wording alone."""
        return isinstance(self.details, Knowledge) and not self.confirmed and not self.details.explicit

    @property
    def statement(self) -> str:
        """The content, after the title if that adds something."""
        title, content = self.title.strip(), self.content.strip()
        if title.rstrip(".").casefold() in content[:1000].casefold():
            return content
        return title if content.rstrip(".").casefold() in title.casefold() else f"{title.rstrip('.:')}: {content}"

    @property
    def is_cut_in_briefing(self) -> bool:
        if not isinstance(self.details, Knowledge):
            return False
        reason = "" if self.details.reason in self.content else self.details.reason
        return len(" ".join(self.statement.split())) > TOLD_STATEMENT or len(" ".join(reason.split())) > TOLD_REASON

    @property
    def texts(self) -> list[object]:
        """All that redaction applies to."""
        return [self.type, self.title, self.content, self.details.as_dict(), self.concepts, self.files]

    @property
    def full_text(self) -> str:
        """The content, with the prose that is stored beside it."""
        return "\n".join([self.content, *filterfalse(self.content.__contains__, self.details.prose)]).strip()


@dataclass(frozen=True, kw_only=True)
class Memory(Draft):
    id: int
    gid: str
    project: str
    session: str | None
    state: State
    replaced_by: int | None
    created_at: int
    updated_at: int
    as_of: int
    use_count: int
    last_used_at: int | None
    stale: bool
    content_hash: str
    tokens: int
    drift: dict[str, Drift] = field(default_factory=dict)  # by file; filled in by `Freshness`, not stored


class Lead(NamedTuple):
    """The start of a piece of knowledge, which is all that is compared with another."""

    id: int
    created_at: int
    type: str
    title: str
    content: str


@dataclass(frozen=True)
class Saved:
    id: int
    created: bool
    conflicts: list[Memory] = field(default_factory=list)  # knowledge that it seems to contradict
    secrets_removed: bool = False
    cut_in_briefing: bool = False

    def describe(self, advice: str = "") -> str:
        lines = [f"Saved as #{self.id}." if self.created else f"Already saved as #{self.id}."]
        if self.secrets_removed:
            lines.append(SECRETS_REMOVED)
        if self.cut_in_briefing:
            lines.append(CUT_KNOWLEDGE)
        for other in self.conflicts:
            text = " ".join(dict.fromkeys([other.title, other.content[:200]]))
            lines.append(f"It seems to contradict #{other.id}: {' '.join(text.split())}")
        if self.conflicts and advice:
            lines.append(advice)
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Which memories a listing or search looks at."""

    project_id: int | None = None  # None is every project
    with_global: bool = False
    kinds: tuple[Kind, ...] = ()
    type: str | None = None
    since: int | None = None
    until: int | None = None  # exclusive
    session_id: int | None = None
    outside_session: int | None = None
    among: frozenset[int] | None = None  # only the memories with these ids
    history: bool = False  # also what was superseded or marked wrong


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where work stands: the text of a checkpoint."""

    task: str
    progress: str | None = None
    next_steps: str | None = None
    open_questions: str | None = None
    relevant_files: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SnapshotItem:
    id: int
    type: str
    title: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Checkpoint(Progress):
    id: int
    session_id: int
    project: str
    created_at: int
    automatic: bool
    snapshot: list[SnapshotItem]
    reopen_command: str | None = None  # the editor's own; filled in when resuming, not stored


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


@dataclass(frozen=True, kw_only=True)
class Task:
    """A request, with the turns that serve it."""

    id: int = 0  # until it is stored
    session: str = ""  # the editor's own id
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

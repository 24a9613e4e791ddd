"""The values that pass between the store and everything above it."""

import builtins
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from totalrecall.model.kinds import Details, Kind, Knowledge, Message
from totalrecall.model.verdicts import ASSISTANT

Origin = Literal["user", "assistant", "tool", "import"]
State = Literal["current", "superseded", "wrong", "held"]  # held: its repository is off, or its file has gone
Drift = Literal["changed", "missing"]
KnowledgeType = Literal["constraint", "decision", "heuristic", "rejected"]

KNOWLEDGE_TYPES: tuple[str, ...] = get_args(KnowledgeType)
# Each kind of lesson, with the type of knowledge that it is stored as.
LESSON_TYPES = {"preference": "constraint", "pitfall": "heuristic", "fact": "decision"}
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
MAX_SESSION_KEY = 200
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
    prompts: int
    size: int
    is_scripted: bool  # run by a script or an SDK, with nobody at the keyboard
    is_own: bool  # it was recorded on this machine
    is_incomplete: bool  # some of its records were forgotten, or have expired
    story_kept_until: int  # its facts up to this time have outlived records, and cannot be made again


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
        """Return the details as this class, or blank ones for a memory of another kind."""
        return self.details if isinstance(self.details, kind) else kind.blank()

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(self.files_modified + self.files_read))

    @property
    def is_lesson(self) -> bool:
        return self.details_as(Knowledge).lesson

    @property
    def is_only_a_note(self) -> bool:
        """Return whether it is a lesson that the user has neither said nor confirmed."""
        return self.is_lesson and not self.confirmed and self.origin != "user"

    @property
    def is_tentative(self) -> bool:
        """Return whether it is knowledge that was noticed by its wording alone."""
        return isinstance(self.details, Knowledge) and not (self.confirmed or self.details.explicit or self.is_lesson)

    @property
    def statement(self) -> str:
        """Return the content, after the title if that adds something."""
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
        """Return all that redaction applies to."""
        return [self.type, self.title, self.content, self.details.as_dict(), self.concepts, self.files]

    @property
    def full_text(self) -> str:
        """Return the content, with the prose that is stored beside it."""
        return "\n".join([self.content, *filterfalse(self.content.__contains__, self.details.prose)]).strip()


@dataclass(frozen=True, kw_only=True)
class Memory(Draft):
    id: int
    gid: str
    project: str
    session: str | None
    state: State  # this, `confirmed`, `replaced_by` and `reworded_by` follow from its verdicts
    replaced_by: int | None
    created_at: int
    updated_at: int
    as_of: int
    use_count: int
    last_used_at: int | None
    stale: bool
    content_hash: str
    tokens: int
    reworded_by: str | None  # who last changed its text: the user, the assistant, or a teammate's name
    is_copy: bool = False  # it stands in for a record that consolidation folded into it; not stored
    drift: dict[str, Drift] = field(default_factory=dict)  # by file; filled in by `Freshness`, not stored
    # Filled in by `Present`, not stored: the names in it that have gone since, each with its commit.
    removed: dict[str, str] = field(default_factory=dict)
    is_unmerged: bool = False

    @property
    def is_reworded_by_assistant(self) -> bool:
        """Return whether the assistant changed what someone else said. Its words must not then pass as theirs."""
        return self.reworded_by == ASSISTANT and self.origin != "assistant"

    @classmethod
    def unstored(cls, place: int, role: str, content: str) -> "Memory":
        """Return a message of a conversation that is not in the store. Its place stands for its ids and its time."""
        times: dict[str, Any] = dict.fromkeys(("id", "created_at", "updated_at", "as_of"), place)
        nothing: dict[str, Any] = dict.fromkeys(("session", "replaced_by", "last_used_at", "reworded_by"))
        blank: dict[str, Any] = dict.fromkeys(("title", "project", "content_hash"), "") | dict.fromkeys(
            ("use_count", "stale", "tokens"), 0
        )
        return cls(
            details=Message(),
            type=role,
            content=content,
            project_id=UNKNOWN_PROJECT,
            origin="import",
            gid=str(place),
            state="current",
            **times | nothing | blank,
        )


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
    linked: tuple[int, ...] = ()  # the ids of further projects
    kinds: tuple[Kind, ...] = ()
    type: str | None = None
    since: int | None = None
    until: int | None = None  # exclusive
    session_id: int | None = None
    outside_session: int | None = None
    among: frozenset[int] | None = None  # only the memories with these ids
    lessons: bool | None = None  # only lessons, or only what is none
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

    @classmethod
    def of(cls, memory: Memory) -> "SnapshotItem":
        return cls(memory.id, memory.type, memory.title, memory.content[:200])


@dataclass(frozen=True, kw_only=True)
class Checkpoint(Progress):
    id: int
    session_id: int
    project: str
    created_at: int
    automatic: bool
    snapshot: list[SnapshotItem]
    reopen_command: str | None = None  # the editor's own; filled in when resuming, not stored

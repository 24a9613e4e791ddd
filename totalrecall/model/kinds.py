"""What each kind of memory holds beside its title and content. Pydantic gives and reads the stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

from totalrecall.errors import InvalidInput

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Kind = Literal["observation", "knowledge", "prompt", "message", "summary", "context"]
Outcome = Literal["passed", "failed", "ran", "unfinished", ""]  # ran: the editor did not say how it ended
Occasion = Literal["", "answer", "refusal", "queued"]
PlanStatus = Literal["proposed", "approved", "rejected"]
TodoState = Literal["pending", "in_progress", "completed", "cancelled"]

SUMMARY_FIELDS = ("request", "investigated", "learned", "completed", "next_steps", "notes")
# What tools did and printed. It is found by keyword, and seldom answers a question.
TOOL_TYPES = ("command", "file-read", "file-write", "research", "todos", "title")
SHORT_HASH = 7  # characters of a commit's hash, which git prints at many lengths

_SEARCHED = {"searched": True}


@dataclass(frozen=True, kw_only=True)
class Details:
    kind: ClassVar[Kind]
    form: ClassVar[str] = ""  # tells the classes of one kind apart

    @property
    def prose(self) -> list[str]:
        """Return the texts that are searched together with the content. Lists come last."""
        values = [getattr(self, name) for name in self._searched_fields()]
        texts = [value for value in values if value and isinstance(value, str)]
        return texts + [item for value in values if isinstance(value, tuple) for item in value if item]

    @property
    def is_searched(self) -> bool:
        """Return False for bookkeeping, which only repeats what other memories say."""
        return True

    def as_dict(self) -> dict[str, Any]:
        """Return the stored form: JSON values, without those that are at their default."""
        stored: dict[str, Any] = self._adapter().dump_python(self, mode="json", exclude_defaults=True)
        return {"form": self.form} | stored if self.form else stored

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Read the stored form. A value of None counts as left out."""
        given = {name: value for name, value in stored.items() if value is not None}
        return cast(Self, cls._adapter().validate_python(given))

    @classmethod
    @cache
    def blank(cls) -> Self:
        return cls()

    @classmethod
    @cache
    def _adapter(cls) -> "TypeAdapter[Any]":
        from pydantic import TypeAdapter  # late, as `totalrecall --help` has no time for it

        return TypeAdapter(cls)

    @classmethod
    @cache
    def _searched_fields(cls) -> list[str]:
        return [entry.name for entry in fields(cls) if entry.metadata.get("searched")]


@dataclass(frozen=True, kw_only=True)
class Prompt(Details):
    """What the person at the keyboard wrote."""

    kind = "prompt"

    # An answer to a question with choices, the reason for refusing a tool, or a prompt typed during a turn.
    occasion: Occasion = ""
    about: str = field(default="", metadata=_SEARCHED)  # the question, or what was refused


@dataclass(frozen=True, kw_only=True)
class Message(Details):
    """What anyone else wrote. The assistant's last message in a turn is its reply."""

    kind = "message"

    sender: str = ""  # for another agent or a hook, whose messages have the type `system`


@dataclass(frozen=True, kw_only=True)
class Described(Details):
    """What observations and knowledge have in common."""

    subtitle: str = field(default="", metadata=_SEARCHED)
    narrative: str = field(default="", metadata=_SEARCHED)
    facts: str = field(default="", metadata=_SEARCHED)
    category: str = ""  # worked out by the writer


@dataclass(frozen=True, kw_only=True)
class Observation(Described):
    kind = "observation"

    folded: tuple[str, ...] = ()  # the global ids of those that consolidation merged into it
    originals: tuple[tuple[int, int], ...] = ()  # the time and tokens that each of those had, and lastly its own

    @property
    def times(self) -> int:
        """Return how many records it stands for."""
        return 1 + len(self.folded)


@dataclass(frozen=True, kw_only=True)
class CommandRun(Observation):
    form = "command"
    command: str = ""
    outcome: Outcome = ""
    error: str | None = None  # the line that best explains a failure
    folder: str = ""  # where a line without a `cd` ran, unless that was the project's root


@dataclass(frozen=True, kw_only=True)
class Commit(Observation):
    """Its title is the subject, its content the whole message, and its `files_read` what it committed."""

    form = "commit"

    hash: str = field(default="", metadata=_SEARCHED)


@dataclass(frozen=True, kw_only=True)
class PullRequest(Observation):
    form = "pull-request"

    number: str = ""
    is_untitled: bool = False  # only linked, or edited without its title
    url: str = field(default="", metadata=_SEARCHED)


@dataclass(frozen=True, kw_only=True)
class Plan(Observation):
    """Its title is its first heading. One that the user hands over as a prompt is approved."""

    form = "plan"

    status: PlanStatus = "proposed"


@dataclass(frozen=True)
class Todo:
    text: str  # empty where an editor reports only a new state
    state: TodoState
    id: str = ""


@dataclass(frozen=True, kw_only=True)
class TodoList(Observation):
    form = "todos"

    items: tuple[Todo, ...] = ()
    is_update: bool = False  # of the items with these ids; otherwise it replaces the list
    only_ticks: bool = False  # it has no item that the list before it lacked

    @property
    def is_searched(self) -> bool:
        return not self.only_ticks


@dataclass(frozen=True, kw_only=True)
class Compaction(Observation):
    """The summary that the assistant wrote for itself when its context was full."""

    form = "compaction"


@dataclass(frozen=True, kw_only=True)
class SessionTitle(Observation):
    """The editor's own name for the session."""

    form = "title"

    is_users: bool = False

    @property
    def is_searched(self) -> bool:
        return self.is_users


@dataclass(frozen=True, kw_only=True)
class EditorNote(Observation):
    """A note that an editor keeps for itself in a file. Its subtitle is the note's description."""

    form = "editor-note"

    editor: str = ""


def is_note_of(editor: str, details: Details) -> bool:
    """Return whether that editor reads it by itself."""
    return isinstance(details, EditorNote) and details.editor == editor


@dataclass(frozen=True, kw_only=True)
class Grounds(Details):
    """What a person can say of a piece of knowledge. Saving, editing, showing and sharing all follow these fields."""

    reason: str = field(default="", metadata=_SEARCHED)
    alternatives: tuple[str, ...] = field(default=(), metadata=_SEARCHED)
    severity: str = field(default="", metadata={"choices": ("hard", "soft")})
    context: str = field(default="", metadata=_SEARCHED)
    confidence: str = field(default="", metadata={"choices": ("high", "medium", "low")})
    # Its cues, beside its files. lessons/cues.py says how each is matched.
    commands: tuple[str, ...] = field(default=(), metadata=_SEARCHED)
    errors: tuple[str, ...] = field(default=(), metadata=_SEARCHED)
    topics: tuple[str, ...] = field(default=(), metadata=_SEARCHED)


@dataclass(frozen=True, kw_only=True)
class Knowledge(Grounds, Described):
    kind = "knowledge"

    description: str = field(default="", metadata=_SEARCHED)  # from a team's file
    pinned: bool = False
    lesson: bool = False  # it is told on its cues, and briefed only if it is among the strongest
    explicit: bool = False  # of what was noticed: its speaker asked for it to be kept, or said that it is to last


KNOWLEDGE_FIELDS = tuple(entry.name for entry in fields(Grounds))
KNOWLEDGE_LISTS = tuple(entry.name for entry in fields(Grounds) if entry.default == ())
KNOWLEDGE_CHOICES = {entry.name: entry.metadata["choices"] for entry in fields(Grounds) if "choices" in entry.metadata}


@dataclass(frozen=True, kw_only=True)
class Summary(Details):
    """The specification's six fields, as someone wrote them."""

    kind = "summary"
    request: str = ""
    investigated: str = ""
    learned: str = ""
    completed: str = ""
    next_steps: str = ""
    notes: str = ""
    scripted: bool = False  # a script ran its session


@dataclass(frozen=True, kw_only=True)
class Story(Summary):
    """A summary that follows its session. Its six fields are never stored: they are rendered from its facts."""

    form = "story"


@dataclass(frozen=True, kw_only=True)
class Context(Details):
    kind = "context"

    source: str = ""  # local, global or remote
    version: str = ""
    category: str = ""
    description: str = field(default="", metadata=_SEARCHED)
    repository: str = ""
    platforms: tuple[str, ...] = ()  # where it has been used from this machine
    pinned: bool = False
    ml: dict[str, Any] | None = None  # RecCall's artifacts, which `contexts.model.MLArtifacts` describes


_CLASSES: list[type[Details]] = [
    *(Observation, CommandRun, Commit, PullRequest, Plan, TodoList, Compaction, SessionTitle, EditorNote),
    *(Knowledge, Prompt, Message, Summary, Story, Context),
]
_BY_FORM = {(details.kind, details.form): details for details in _CLASSES}


def details_from(kind: Kind, stored: Mapping[str, Any]) -> Details:
    """Read the stored form of a memory's details."""
    if (details := _BY_FORM.get((kind, str(stored.get("form", ""))))) is None:
        raise InvalidInput("form", f"is not one that a memory of kind {kind} can have.")
    return details.from_dict(stored)

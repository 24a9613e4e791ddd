"""What each kind of memory holds beside its title and content.

`as_dict` and `details_from` give and take the released form, which the database, exports, the hub and the API
all use. Its digests are compared between releases, so what goes in must come out the same.
Release 0.1.0 takes a field that it does not know from the hub only if it is text or a boolean.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, ClassVar, Literal, Self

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
_STORED_CHECK = re.compile(r"`(?P<command>.*?)`(?: \((?P<excuse>said to be [a-z ]+)\))?(?:: (?P<error>.+))?", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Details:
    kind: ClassVar[Kind]
    form: ClassVar[str] = ""  # tells the classes of one kind apart, and is the type of such a memory

    # What has no field here, such as a later release's addition. It is passed on as it came.
    unknown: tuple[tuple[str, Any], ...] = ()

    @property
    def prose(self) -> list[str]:
        """The text that is searched together with the content. Lists come last."""
        texts, items = [], list[str]()
        for name in self._searched_fields():
            if not (value := getattr(self, name)):
                continue
            if isinstance(value, str):
                texts.append(value)
            elif isinstance(value, tuple):
                items += filter(None, value)
        return texts + items

    @property
    def is_searched(self) -> bool:
        """False for bookkeeping, which only repeats what other memories say."""
        return True

    def as_dict(self) -> dict[str, Any]:
        stored = dict(self.unknown)
        if self.form:
            stored["form"] = self.form
        for name, default in self.defaults().items():
            if (value := getattr(self, name)) != default:
                stored[name] = list(value) if isinstance(value, tuple) else value
        return stored

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        defaults, known, unknown = cls.defaults(), {}, []
        for name, value in stored.items():
            typed = tuple(value) if isinstance(value, list) else value
            if name in defaults and value is not None and typed != defaults[name]:
                known[name] = typed
            elif value is not None and (name, value) != ("form", cls.form or None):
                unknown.append((name, value))
        details = object.__new__(cls)  # a frozen dataclass's own __init__ takes longer than reading the row
        vars(details).update(known, unknown=tuple(unknown))
        return details

    @classmethod
    @cache
    def blank(cls) -> Self:
        return cls()

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        return {entry.name: entry.default for entry in fields(cls) if entry.name != "unknown"}

    @classmethod
    @cache
    def _searched_fields(cls) -> list[str]:
        return [entry.name for entry in fields(cls) if entry.metadata.get("searched")]


@dataclass(frozen=True, kw_only=True)
class Attributed(Details):
    """What is told with its speaker."""

    reworded_by_assistant: bool = False


@dataclass(frozen=True, kw_only=True)
class Prompt(Attributed):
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
    originals: str = ""  # JSON: the time and tokens that each of those had, and lastly its own

    @property
    def times(self) -> int:
        """How many records it stands for."""
        return 1 + len(self.folded)


@dataclass(frozen=True, kw_only=True)
class CommandRun(Observation):
    command: str = ""
    outcome: Outcome = ""
    error: str | None = None  # the line that best explains a failure
    folder: str = ""  # where a line without a `cd` ran, unless that was the project's root


@dataclass(frozen=True, kw_only=True)
class Fix(Observation):
    signature: str = ""  # the same for every occurrence of the error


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

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"items": json.dumps(list(map(vars, self.items)), ensure_ascii=False)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return super().from_dict({**stored, "items": [Todo(**item) for item in json.loads(stored.get("items", "[]"))]})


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
    """Whether that editor reads it by itself."""
    return isinstance(details, EditorNote) and details.editor == editor


@dataclass(frozen=True, kw_only=True)
class Grounds(Details):
    """What a person can say of a piece of knowledge. Saving, editing, showing and sharing all follow these fields."""

    reason: str = field(default="", metadata=_SEARCHED)
    alternatives: tuple[str, ...] = field(default=(), metadata=_SEARCHED)
    severity: str = field(default="", metadata={"choices": ("hard", "soft")})
    context: str = field(default="", metadata=_SEARCHED)
    confidence: str = field(default="", metadata={"choices": ("high", "medium", "low")})


@dataclass(frozen=True, kw_only=True)
class Knowledge(Grounds, Described, Attributed):
    kind = "knowledge"

    description: str = field(default="", metadata=_SEARCHED)  # from a team's file
    pinned: bool = False
    overrides: str = ""  # the global ids of global rules that do not hold in its project, with spaces between
    explicit: bool = False  # of what was noticed: its speaker asked for it to be kept, or said that it is to last


KNOWLEDGE_FIELDS = tuple(Grounds.defaults())
KNOWLEDGE_LISTS = tuple(name for name, default in Grounds.defaults().items() if default == ())
KNOWLEDGE_CHOICES = {entry.name: entry.metadata["choices"] for entry in fields(Grounds) if "choices" in entry.metadata}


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
class Summary(Details):
    kind = "summary"

    request: str = ""
    investigated: str = ""
    learned: str = ""
    completed: str = ""
    open_work: str = ""
    notes: str = ""
    last_request: str = ""
    delivered: str = ""  # commits and ticked to-dos, a line each, which close earlier sessions' open work
    passing: tuple[Check, ...] = ()
    failing: tuple[Check, ...] = ()
    scripted: bool = False  # a script ran its session
    edited: bool = False  # by the user, after which its session no longer rewrites it

    @property
    def next_steps(self) -> str:
        """The specification's field, which tells of both open work and failing checks."""
        return "\n".join(filter(None, [self.open_work, *(f"Still failing: {check}" for check in self.failing)]))

    def with_fields(self, texts: Mapping[str, str]) -> Self:
        """With some of the specification's six fields replaced, and without what was worked out for those."""
        changes: dict[str, Any] = dict(texts)
        if "next_steps" in changes:
            changes |= {"open_work": changes.pop("next_steps"), "failing": ()}
        if "request" in changes:
            changes["last_request"] = ""
        return replace(self, **changes)

    def as_dict(self) -> dict[str, Any]:
        stored = {}
        for name, value in super().as_dict().items():
            stored[name] = list(map(str, value)) if name in ("passing", "failing") else value
        stored.pop("open_work", None)
        return stored | {"next_steps": self.next_steps} if self.next_steps else stored

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The released form has each check as one string, and the failing ones again as the last of `next_steps`."""
        rest = dict(stored)
        passing, failing = _checks(rest.get("passing")), _checks(rest.get("failing"))
        steps, repeated = rest.get("next_steps") or "", cls(failing=failing).next_steps
        if failing and (steps == repeated or (steps.endswith(f"\n{repeated}") and steps != f"\n{repeated}")):
            rest["failing"], steps = failing, steps.removesuffix(repeated).removesuffix("\n")
            del rest["next_steps"]
        elif steps:
            del rest["next_steps"]
        unreadable = [name for name in ("passing", "failing") if isinstance(rest.get(name), list)]
        if passing:
            rest["passing"] = passing
            unreadable.remove("passing")
        kept_as_it_came = tuple((name, rest.pop(name)) for name in unreadable)
        summary = super().from_dict(rest | {"open_work": steps or None})
        return replace(summary, unknown=summary.unknown + kept_as_it_came) if kept_as_it_came else summary


def _checks(stored: list[str] | None) -> tuple[Check, ...]:
    """None at all, unless each can be read."""
    found = [match for text in stored or [] if (match := _STORED_CHECK.fullmatch(text))]
    return tuple(Check(**match.groupdict("")) for match in found) if len(found) == len(stored or []) else ()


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


_BY_KIND = {details.kind: details for details in (Observation, Knowledge, Prompt, Message, Summary, Context)}
_BY_FORM = {
    details.form: details for details in (Commit, PullRequest, Plan, TodoList, Compaction, SessionTitle, EditorNote)
}


def details_from(kind: Kind, stored: Mapping[str, Any]) -> Details:
    if kind == "observation" and stored.get("form") in _BY_FORM:
        return _BY_FORM[stored["form"]].from_dict(stored)
    if kind == "observation" and "command" in stored:
        return CommandRun.from_dict(stored)
    if kind == "observation" and "signature" in stored:
        return Fix.from_dict(stored)
    return _BY_KIND[kind].from_dict(stored)

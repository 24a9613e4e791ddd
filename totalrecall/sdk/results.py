"""What the SDK returns. The CLI's `--json` and the worker's own routes use the same shapes."""

from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from typing import Any, Literal, Self

from totalrecall.language.text import CHARACTERS_PER_TOKEN
from totalrecall.model import records, story
from totalrecall.model.kinds import SUMMARY_FIELDS, Kind
from totalrecall.model.records import Drift, Memory, Origin, State
from totalrecall.model.story import Check, Delivery, Quote
from totalrecall.operations.results import Hit, Mode, Question, git_labels, speaker_of
from totalrecall.operations.reviewing import LoggedInjection
from totalrecall.operations.sessions import DescribedSession
from totalrecall.times import to_datetime, to_iso

REPEAT = -1


def jsonable(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):  # most values; the checks below cost more
        return value
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return jsonable(unfolded(value)) if is_dataclass(value) or isinstance(value, datetime) else value


def unfolded(value: Any) -> Any:
    """Return a time or a dataclass as JSON has it, one level deep."""
    if isinstance(value, datetime):
        return to_iso(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


@dataclass(frozen=True, kw_only=True)
class Stored:
    """What every kind of memory has."""

    id: int
    kind: Kind
    type: str
    title: str
    content: str
    project: str
    session: str | None
    created_at: datetime
    created_at_epoch: int
    state: State
    drift: dict[str, Drift]  # the files tied to it that have changed or gone since

    @classmethod
    def _of(cls, memory: Memory, **given: Any) -> Self:
        """Build a result, taking each field that is not given from the memory's attribute of that name."""
        given |= {"created_at": to_datetime(memory.created_at), "created_at_epoch": memory.created_at}
        given |= {"updated_at": to_datetime(memory.updated_at)} if issubclass(cls, Entry) else {}
        return cls(**{f.name: getattr(memory, f.name) for f in fields(cls) if f.name not in given}, **given)


@dataclass(frozen=True, kw_only=True)
class Entry(Stored):
    """One memory of any kind, whole."""

    origin: Origin
    author: str | None  # the teammate who wrote it; None for this machine's user
    branch: str | None
    confirmed: bool
    updated_at: datetime
    reworded_by: str | None
    replaced_by: int | None
    stale: bool
    use_count: int
    concepts: list[str]
    files_read: list[str]
    files_modified: list[str]
    details: dict[str, Any]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls._of(memory, details=memory.details.as_dict())


@dataclass(frozen=True, kw_only=True)
class Edited(Entry):
    secrets_removed: bool = False
    cut_in_briefing: bool = False

    @classmethod
    def after(cls, memory: Memory, secrets_removed: bool) -> Self:
        details, is_cut = memory.details.as_dict(), memory.is_cut_in_briefing
        return cls._of(memory, details=details, secrets_removed=secrets_removed, cut_in_briefing=is_cut)


@dataclass(frozen=True, kw_only=True)
class Observation(Entry):
    text: str  # the specification's name for the content
    subtitle: str | None
    narrative: str | None
    facts: str | None

    @classmethod
    def of(cls, memory: Memory) -> Self:
        prose = {name: getattr(memory.details, name, None) or None for name in ("subtitle", "narrative", "facts")}
        return cls._of(memory, text=memory.content, details=memory.details.as_dict(), **prose)


@dataclass(frozen=True, kw_only=True)
class Summary(Stored):
    request: str | None
    investigated: str | None
    learned: str | None
    completed: str | None
    next_steps: str | None
    notes: str | None
    files_modified: list[str]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls._of(memory, **{name: getattr(memory.details, name, None) or None for name in SUMMARY_FIELDS})


@dataclass(frozen=True, kw_only=True)
class SearchResult(Stored):
    score: float
    source: Mode
    signals: dict[str, float]
    passage: str  # the part of it that matches best, whole
    speaker: str
    task: str | None  # the title of the task that it belongs to
    reversed_by: int | None  # a later memory that overturns it
    labels: list[str]  # from git: a name in it that has been removed, or that its branch is not merged

    @classmethod
    def of(cls, hit: Hit) -> Self:
        return cls._of(
            hit.memory,
            score=hit.score,
            source=hit.source,
            signals=hit.signals,
            passage=hit.passage.text,
            speaker=speaker_of(hit.memory),
            task=hit.task.title if hit.task else None,
            reversed_by=hit.reversed_by,
            labels=git_labels(hit.memory),
        )


@dataclass(frozen=True)
class Matches:
    observations: list[Observation]
    summaries: list[Summary]


@dataclass(frozen=True, kw_only=True)
class Prompt(Stored):
    content_session_id: str | None
    prompt_number: int
    prompt_text: str

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls._of(memory, content_session_id=memory.session, prompt_text=memory.content)


@dataclass(frozen=True, kw_only=True)
class Message(Stored):
    content_session_id: str | None
    role: str
    message_index: int

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls._of(
            memory, content_session_id=memory.session, role="user" if memory.kind == "prompt" else memory.type
        )


@dataclass(frozen=True)
class Context:
    project: str
    relevant_observations: list[Observation]
    relevant_summaries: list[Summary]
    recent_prompts: list[Prompt]


@dataclass(frozen=True)
class SmartContext:
    project: str
    items: list[SearchResult]
    summaries: list[Summary]
    token_budget: int
    tokens_used: int


@dataclass(frozen=True, kw_only=True)
class Session:
    id: int
    content_session_id: str
    project: str
    status: Literal["active", "completed"]
    editor: str | None
    branch: str | None
    user_prompt: str  # its first
    started_at: datetime
    completed_at: datetime | None
    is_scripted: bool = False  # a script ran it, with nobody at the keyboard
    title: str = ""  # that of its summary

    @classmethod
    def of(cls, described: DescribedSession) -> Self:
        session = described.session
        return cls(
            id=session.id,
            content_session_id=session.key,
            project=session.project,
            status="active" if session.completed_at is None else "completed",
            editor=session.editor,
            branch=session.branch,
            user_prompt=described.first_prompt,
            started_at=to_datetime(session.started_at),
            completed_at=None if session.completed_at is None else to_datetime(session.completed_at),
            is_scripted=bool(session.is_scripted),
            title=described.title,
        )


@dataclass(frozen=True, kw_only=True)
class Checkpoint(records.Progress):
    id: int
    session_id: int
    project: str
    created_at: datetime
    context_snapshot: list[records.SnapshotItem]
    reopen_command: str | None = None  # the editor's own, if it has one

    @classmethod
    def of(cls, checkpoint: records.Checkpoint) -> Self:
        given: dict[str, Any] = vars(checkpoint) | {"created_at": to_datetime(checkpoint.created_at)}
        del given["automatic"]
        return cls(context_snapshot=given.pop("snapshot"), **given)


@dataclass(frozen=True, kw_only=True)
class Task:
    """A request, with the turns that served it. Each quotation has the id of its `source`."""

    id: int
    session: str
    started_at: datetime
    ended_at: datetime
    title: str
    request: Quote | None
    outcome: list[Quote]
    files: list[str]
    commits: list[Delivery]
    pull_requests: list[Delivery]
    decisions: list[Quote]
    given_up: list[Quote]
    open_work: list[Quote]
    failing: list[Check]

    @classmethod
    def of(cls, task: story.Task) -> Self:
        times = {"started_at": to_datetime(task.started_at), "ended_at": to_datetime(task.ended_at)}
        given: dict[str, Any] = {f.name: getattr(task, f.name) for f in fields(cls)} | times
        return cls(**given)


class StoredId(int):
    """An id that also says whether redaction changed what was given, and whether a briefing will cut it."""

    secrets_removed: bool
    cut_in_briefing: bool

    @classmethod
    def of(cls, saved: records.Saved, *, hides_repeat: bool = False) -> Self:
        result = cls(REPEAT if hides_repeat and not saved.created else saved.id)
        result.secrets_removed = saved.secrets_removed
        result.cut_in_briefing = saved.cut_in_briefing
        return result


class KnowledgeId(StoredId):
    """An id, or -1 for a repeat, that also carries what the entry seems to contradict."""

    conflicts: list[Entry]

    @classmethod
    def of(cls, saved: records.Saved, *, hides_repeat: bool = True) -> Self:
        result = super().of(saved, hides_repeat=hides_repeat)
        result.conflicts = list(map(Entry.of, saved.conflicts))
        return result


@dataclass(frozen=True)
class ReviewItem:
    about: Literal["unconfirmed", "conflict"]
    memory: Entry
    older: Entry | None  # in a conflict, what it seems to contradict

    @classmethod
    def of(cls, question: Question) -> Self:
        return cls(question.about, Entry.of(question.memory), Entry.of(question.older) if question.older else None)


@dataclass(frozen=True)
class InjectedMemory:
    id: int
    score: float | None  # None where a rule chose it, not a search


@dataclass(frozen=True, kw_only=True)
class Injection:
    session_id: int
    session: str
    trigger: str
    created_at: datetime
    bytes: int
    tokens: int
    memories: list[InjectedMemory]

    @classmethod
    def of(cls, logged: LoggedInjection) -> Self:
        return cls(
            session_id=logged.session_id,
            session=logged.session,
            trigger=logged.trigger,
            created_at=to_datetime(logged.created_at),
            bytes=logged.bytes,
            tokens=logged.bytes // CHARACTERS_PER_TOKEN,
            memories=[InjectedMemory(*item) for item in logged.scores.items()],
        )

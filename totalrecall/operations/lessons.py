"""Saving lessons, listing them, and reading past sessions for them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, NotFound
from totalrecall.language.text import count, estimate_tokens
from totalrecall.lessons.choosing import Chooser
from totalrecall.lessons.digests import WHAT_TO_KEEP, Digest, mark_read, unread_digests
from totalrecall.lessons.saving import MAX_TEXT, NewLesson
from totalrecall.lessons.saving import SavedLesson as SavedLesson
from totalrecall.memory.session_names import is_number, session_named
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import LESSON_TYPES, Memory, Origin, Scope, Session
from totalrecall.operations.declaring import About, an_id, field_names, refuse_unknown
from totalrecall.operations.filters import InProject
from totalrecall.recall.block import without_our_tags
from totalrecall.store.lessons import Telling
from totalrecall.times import describe_day, to_datetime

LEARN_PROMPT = "learn-from-past-sessions"
HOW_TO_LEARN = (
    f'Tell your assistant "learn from past sessions", or use the prompt {LEARN_PROMPT} (in Claude Code:'
    f" /mcp__totalrecall__{LEARN_PROMPT})."
)
_KINDS = {name: kind for kind, name in LESSON_TYPES.items()} | {"rejected": "pitfall"}
_Cues = Sequence[str] | None
_TOKENS_BESIDE_A_PAGE = 350  # its instructions, and the calls that save its lessons


@dataclass(frozen=True, kw_only=True)
class SaveLesson:
    """Save a lesson as the assistant's note, or strengthen the one that says the same."""

    project: str
    session: str | None = None  # the editor's own id, or our number
    kind: Annotated[str, About(choices=tuple(LESSON_TYPES))]
    text: Annotated[str, About("What to do or know, briefly, with exact commands and names.", longest=MAX_TEXT)]
    commands: Annotated[_Cues, About("How a shell command begins: 'gh pr create'.")] = None
    files: Annotated[_Cues, About("Paths or globs.")] = None
    errors: Annotated[_Cues, About("A few exact words of the error.")] = None
    topics: Annotated[_Cues, About("Words that a request would have.")] = None
    replaces: Annotated[int | None, an_id("A lesson that is now wrong.")] = None

    @classmethod
    def from_json(cls, given: object, project: str, session: str | None) -> "SaveLesson":
        """Return the operation for a JSON object, once it has been checked."""
        if not isinstance(given, dict):
            raise InvalidInput("lesson", "must be an object with a kind and a text.")
        refuse_unknown(given, NewLesson)
        fields: dict[str, Any] = {"kind": "", "text": ""} | given
        return cls(project=project, session=session, **vars(NewLesson(**fields).checked()))

    def run(self, core: Core) -> SavedLesson:
        lesson = NewLesson(**{name: getattr(self, name) for name in field_names(NewLesson)}).checked()
        project = core.projects.ensure(self.project)
        session = self._session(core) if self.session else None
        if session and session.project_id != project.id:
            raise InvalidInput("session", f"belongs to the project {session.project}. Save its lessons from there.")
        return core.lessons.save(lesson, project, session, core.indexer.query_vector(lesson.text))

    def _session(self, core: Core) -> Session:
        try:
            return session_named(core.store, self.session or "")
        except NotFound:  # a script's own id, or one whose events are still on their way
            if is_number(self.session or ""):
                raise
            return core.save.session(self.project, self.session or "")


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """A lesson, with where it was learned and how often it has been told."""

    id: int
    kind: str
    text: str
    commands: list[str]
    files: list[str]
    errors: list[str]
    topics: list[str]
    origin: Origin  # the assistant saved it, the user said it, or a tool's failure showed it
    confirmed: bool
    project: str
    session: str | None
    session_id: int | None
    turn: int
    created_at: datetime
    updated_at: datetime
    sessions: int  # in which it was learned
    told: int  # in so many sessions
    last_told_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class ListLessons(InProject):
    """List lessons, the strongest first. Rules that were noticed and wait for a review come last."""

    limit: Annotated[int, About(low=1, high=10_000)] = 10_000
    with_rules: bool = True

    def run(self, core: Core) -> list[Lesson]:
        store, project_id = core.store, self.project_id(core)
        scope = Scope(project_id=project_id, kinds=("knowledge",))
        found = store.memories.newest(replace(scope, lessons=True), -1)
        if project_id is not None:
            scores = {one.id: one.score for one in Chooser(store, project_id).for_briefing()}
            found.sort(key=lambda lesson: -scores[lesson.id])
        rules = store.memories.unconfirmed(replace(scope, lessons=False), -1) if self.with_rules else []
        found = (found + rules)[: self.limit]
        ids = [memory.id for memory in found]
        sessions, tellings = {one.id: one.sessions for one in store.lessons.strengths(ids)}, store.lessons.tellings(ids)
        return [_lesson(memory, sessions[memory.id], tellings.get(memory.id, [])) for memory in found]


def _lesson(memory: Memory, sessions: int, tellings: list[Telling]) -> Lesson:
    cues = memory.details_as(Knowledge)
    return Lesson(
        id=memory.id,
        kind=_KINDS[memory.type],
        text=memory.statement,
        commands=list(cues.commands),
        files=memory.files,
        errors=list(cues.errors),
        topics=list(cues.topics),
        origin=memory.origin,
        confirmed=memory.confirmed,
        project=memory.project,
        session=memory.session,
        session_id=memory.session_id,
        turn=memory.prompt_number,
        created_at=to_datetime(memory.created_at),
        updated_at=to_datetime(memory.updated_at),
        sessions=sessions,
        told=len(tellings),
        last_told_at=to_datetime(tellings[-1].at) if tellings else None,
    )


def tellings_of(core: Core, ids: list[int]) -> dict[int, list[Telling]]:
    """Return the first time that each session was told each of these lessons, the oldest first."""
    return core.store.lessons.tellings(ids)


@dataclass(frozen=True, kw_only=True)
class MergeLessons:
    """Retire one lesson in favour of another, which gains its cues and its session."""

    id: int
    into: int

    def run(self, core: Core) -> None:
        core.lessons.merge(self.id, self.into)


@dataclass(frozen=True, kw_only=True)
class ReadPastSessions:
    """Say what reading the unread sessions would take, or give their next page."""

    project: str
    done: Annotated[str | None, About("'start', then what each page names. Leave out for the cost.", longest=100)] = (
        None
    )

    def run(self, core: Core) -> str:
        project_id, now = core.projects.id_of(self.project), core.clock()
        if self.done and self.done.strip().lower() != "start":
            mark_read(core.store, self.done, project_id, now)
        pages = unread_digests(core.store, project_id, now)
        if not (page := next(pages, None)):
            return "Every past session has been read. Tell the user what you saved; `totalrecall lessons` lists it."
        if not self.done:
            return _describe_cost([page, *pages])
        session = page.session
        return "\n".join(
            [
                f"Session {session.id}, {describe_day(session.started_at, now)}. {WHAT_TO_KEEP}",
                f"<totalrecall>\n{without_our_tags(page.text)}\n</totalrecall>",
                f"Newer sessions came first, and are right where they differ. Save its lessons with save_lesson and"
                f' session "{session.id}". Then call read_past_sessions with done "{page.mark}".',
            ]
        )


def _describe_cost(pages: list[Digest]) -> str:
    by_session = Counter[int]()
    for page in pages:
        by_session[page.session.id] += estimate_tokens(page.text) + _TOKENS_BESIDE_A_PAGE
    tokens = list(by_session.values())
    newest = f", of which the newest ten take {sum(tokens[:10]):,}" if len(tokens) > 10 else ""
    return (
        f"Unread: {count(len(tokens), 'past session')} in {count(len(pages), 'page')}, about {sum(tokens):,} tokens"
        f'{newest}. Tell the user this first. Unless they object, call again with done "start". It can stop at any'
        " page, and resumes there."
    )

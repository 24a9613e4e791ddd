"""Finding sessions, and resuming one."""

from dataclasses import dataclass, replace
from typing import Annotated

from totalrecall.core import Core
from totalrecall.editors import EDITORS
from totalrecall.memory.checks import check_text, project_paths
from totalrecall.memory.redaction import redact
from totalrecall.memory.session_names import session_named, session_starting, session_with_id
from totalrecall.memory.writer import SNAPSHOT_SIZE
from totalrecall.model.records import OBSERVATIONS, Checkpoint, Memory, Progress, Scope, Session
from totalrecall.model.story import Task
from totalrecall.operations.declaring import SESSION_HELP, About, a_session
from totalrecall.operations.filters import InProject
from totalrecall.operations.writing import Save
from totalrecall.store import Store
from totalrecall.story.reading import tasks_of_session
from totalrecall.story.standing import still_open, written_steps
from totalrecall.story.summaries import checkpoint_of
from totalrecall.times import MINUTE, Moment

_SUMMARIES_READ = 20
_STILL_LIVE = 15 * MINUTE


@dataclass(frozen=True)
class DescribedSession:
    session: Session
    first_prompt: str
    title: str  # empty until it has a summary
    reopen_command: str | None


def describe_session(core: Core, session: Session) -> DescribedSession:
    memories = core.store.memories
    first, summary = memories.oldest(Scope(session_id=session.id, type="prompt"), 1), memories.summary_of(session.id)
    return DescribedSession(
        session, first[0].content if first else "", summary.title if summary else "", _reopen_command(session)
    )


@dataclass(frozen=True, kw_only=True)
class ListSessions(InProject):
    """List the sessions that were active last."""

    limit: Annotated[int, About(low=1, high=1000)] = 50

    def run(self, core: Core) -> list[DescribedSession]:
        found = core.store.sessions.page(Scope(project_id=self.project_id(core)), None, self.limit)
        return [describe_session(core, one) for one in found]


@dataclass(frozen=True, kw_only=True)
class FindSession:
    """Find a session by our number for it, the editor's own id, or the start of that."""

    session: int | str

    def run(self, core: Core) -> DescribedSession:
        return describe_session(core, session_with_id(core.store, self.session))


@dataclass(frozen=True, kw_only=True)
class ReadConversation:
    """Return a session's prompts and replies, or nothing if no session has this key."""

    key: str

    def run(self, core: Core) -> list[Memory]:
        check_text("session", self.key)
        sessions, key = core.store.sessions, redact(self.key)
        session = sessions.with_key(key)
        # Only an editor's ids are shortened: a script's "run-1" is not the start of its "run-10".
        if not session and any(other.editor for other in sessions.with_key_starting(key, 5)):
            session = session_starting(core.store, key)
        return core.store.memories.conversation(session.id) if session else []


@dataclass(frozen=True, kw_only=True)
class OpenSession(Save):
    def run(self, core: Core) -> DescribedSession:
        return describe_session(core, core.save.session(self.project, self.session or "", self.created_at))


@dataclass(frozen=True, kw_only=True)
class CompleteSession:
    session: int | str

    def run(self, core: Core) -> None:
        session = session_with_id(core.store, self.session)
        core.store.sessions.complete(session, max(core.clock(), session.last_event_at))


@dataclass(frozen=True, kw_only=True)
class SaveCheckpoint:
    """Store a checkpoint, with a snapshot of the project's last observations."""

    session: int | str
    progress: Progress
    created_at: Moment | None = None

    def run(self, core: Core) -> int:
        session, store = session_with_id(core.store, self.session), core.store
        files = project_paths(
            "relevant_files", self.progress.relevant_files, core.projects.ensure(session.project).root
        )
        with store.transaction():
            store.changes.add("checkpoint", "created", session.id, session.key)
            latest = store.memories.newest(Scope(project_id=session.project_id, kinds=OBSERVATIONS), SNAPSHOT_SIZE)
            return core.writer.checkpoint(
                session.id, replace(self.progress, relevant_files=files), latest, core.save.time_of(self.created_at)
            )


def _reopen_command(session: Session) -> str | None:
    return next((editor.reopen_command(session.key) for editor in EDITORS if editor.name == session.editor), None)


@dataclass(frozen=True, kw_only=True)
class Resume(InProject):
    """Return the latest checkpoint of one session, or else of the project."""

    session_id: Annotated[int | str | None, a_session()] = None
    asking_session: str | None = None  # the editor's own id

    def run(self, core: Core) -> Checkpoint | None:
        if self.session_id is not None:
            scope = Scope(session_id=session_with_id(core.store, self.session_id).id)
        else:
            # The asker's own checkpoint would only say that it has asked to resume.
            asker = core.store.sessions.with_key(self.asking_session) if self.asking_session else None
            scope = Scope(project_id=self.project_id(core), outside_session=asker.id if asker else None)
        return _latest_checkpoint(core.store, scope) or _latest_checkpoint(
            core.store, replace(scope, outside_session=None)
        )


def _latest_checkpoint(store: Store, scope: Scope) -> Checkpoint | None:
    """Return the last that was saved, or if work has gone on since, one that is rendered from that."""
    if scope.session_id:
        saved, summaries = (
            store.checkpoints.latest_of_session(scope.session_id),
            store.memories.summaries_of(scope.session_id)[::-1],
        )
    else:
        saved = store.checkpoints.latest_of_project(scope.project_id, scope.outside_session)
        summaries = _latest_summaries(store, scope)
    story = next((m for m in summaries if m.state == "current" and store.facts.latest(m.id, "turn", 1)), None)
    checkpoint = checkpoint_of(store, story) if story and not (saved and saved.created_at >= story.as_of) else saved
    if not checkpoint or not (session := store.sessions.get(checkpoint.session_id)):
        return None
    if checkpoint is saved:
        steps = written_steps(checkpoint.next_steps or "", checkpoint.created_at)
        if (left := still_open(store, steps, session.project_id, session.key)) != steps:
            checkpoint = replace(checkpoint, next_steps="\n".join(step.text for step in left) or None)
    return replace(checkpoint, reopen_command=_reopen_command(session))


def _latest_summaries(store: Store, scope: Scope) -> list[Memory]:
    """Return a project's latest summaries, with those of people before those of scripts."""
    return [
        summary
        for scripted in (False, True)
        for summary in store.memories.summaries(scope, _SUMMARIES_READ, with_scripted=scripted)
    ]


@dataclass(frozen=True, kw_only=True)
class ListTasks(InProject):
    """List a session's tasks in order, each with the work that is still open."""

    session: Annotated[str | None, About(f"{SESSION_HELP} By default the project's latest.", blank_is_unset=True)] = (
        None
    )

    def run(self, core: Core) -> list[Task]:
        core.ask_git(self.project)
        if self.session is not None:
            session_id: int | None = session_named(core.store, self.session).id
        else:
            latest = _latest_summaries(core.store, Scope(project_id=self.project_id(core), history=True))
            session_id = next((m.session_id for m in latest if core.store.facts.latest(m.id, "task", 1)), None)
        return tasks_of_session(core.store, session_id) if session_id else []


def live_session(core: Core, project: str, expected: str | None) -> str | None:
    """Return the editor's id for the session that is going on. The one `expected` has ended after a /clear."""
    recent = core.store.sessions.recent(core.projects.id_of(project), 20)
    going = [session for session in recent if session.editor and session.completed_at is None]
    named = [session for session in going if session.key == expected]
    live = [session for session in going if session.last_event_at > core.clock() - _STILL_LIVE]
    return next((session.key for session in named + live), None)

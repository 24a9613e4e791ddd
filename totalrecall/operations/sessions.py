"""Finding sessions, and resuming one."""

from dataclasses import dataclass, replace
from typing import Annotated

from totalrecall.core import Core
from totalrecall.editors import EDITORS
from totalrecall.memory.kinds import Summary
from totalrecall.memory.records import Checkpoint, Memory, Scope, Session, Task
from totalrecall.memory.session_names import session_named
from totalrecall.operations.declaring import SESSION_HELP, About, a_session
from totalrecall.operations.filters import InProject
from totalrecall.story.open_work import without_what_was_finished, without_work_done_since
from totalrecall.story.ticks import unticked_lines
from totalrecall.times import MINUTE

_STILL_LIVE = 15 * MINUTE


@dataclass(frozen=True, kw_only=True)
class ListSessions(InProject):
    """Those that were active last."""

    limit: Annotated[int, About(low=1, high=1000)] = 50

    def run(self, core: Core) -> list[Session]:
        return core.store.sessions.recent(self.project_id(core), self.limit)


def reopen_command_of(session: Session) -> str | None:
    return next((editor.reopen_command(session.key) for editor in EDITORS if editor.name == session.editor), None)


def _steps_of(summary: Memory) -> set[str]:
    return set(summary.details_as(Summary).next_steps.splitlines())


@dataclass(frozen=True, kw_only=True)
class Resume(InProject):
    """The latest checkpoint of one session, or else of the project."""

    session_id: Annotated[int | str | None, a_session()] = None
    asking_session: str | None = None  # the editor's own id

    def run(self, core: Core) -> Checkpoint | None:
        checkpoint = self._latest(core)
        if not checkpoint or not (session := core.store.sessions.get(checkpoint.session_id)):
            return checkpoint
        if summary := core.store.memories.summary_of(session.id):
            finished = _steps_of(summary) - _steps_of(without_what_was_finished(core.store, summary))
            told = summary.details_as(Summary)
            written = told.next_steps if told.edited and checkpoint.automatic else checkpoint.next_steps
            steps = unticked_lines(core.store, summary.id, written or "").split("\n")
            still_open = "\n".join(step for step in steps if step not in finished)
            checkpoint = replace(checkpoint, next_steps=still_open or None)
        return replace(checkpoint, reopen_command=reopen_command_of(session))

    def _latest(self, core: Core) -> Checkpoint | None:
        checkpoints = core.store.checkpoints
        if self.session_id is not None:
            return checkpoints.latest_of_session(core.save.session_with_id(self.session_id).id)
        project_id = self.project_id(core)
        # The asker's own checkpoint would only say that it has asked to resume.
        asker = core.store.sessions.with_key(self.asking_session) if self.asking_session else None
        of_another = checkpoints.latest_of_project(project_id, outside_session=asker.id) if asker else None
        return of_another or checkpoints.latest_of_project(project_id)


@dataclass(frozen=True, kw_only=True)
class ListTasks(InProject):
    """In order, and without the open work that later sessions have done."""

    session: Annotated[str | None, About(f"{SESSION_HELP} By default the project's latest.", blank_is_unset=True)] = (
        None
    )

    def run(self, core: Core) -> list[Task]:
        if self.session is not None:
            session_id: int | None = find_session(core, self.session).id
        else:
            memories, scope = core.store.memories, Scope(project_id=self.project_id(core))
            latest = memories.summaries(scope, 20, with_scripted=False) + memories.summaries(scope, 20)
            session_id = next((m.session_id for m in latest if core.store.tasks.of_summary(m.id)), None)
        session = core.store.sessions.get(session_id or 0)
        return without_work_done_since(core.store, session) if session else []


def find_session(core: Core, reference: str | int) -> Session:
    return session_named(core.store, reference)


def live_session(core: Core, project: str, expected: str | None) -> str | None:
    """The editor's id for the session that is going on. The one `expected` has ended after a /clear."""
    recent = ListSessions(project=project, limit=20).run(core)
    going = [session for session in recent if session.editor and session.completed_at is None]
    named = [session for session in going if session.key == expected]
    live = [session for session in going if session.last_event_at > core.clock() - _STILL_LIVE]
    return next((session.key for session in named + live), None)


def last_folder_of(core: Core, editor: str) -> str | None:
    latest = core.store.sessions.latest_in(editor)
    return latest.root if latest else None

"""Finding sessions, and resuming one."""

from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, NotFound
from totalrecall.language.text import well_formed
from totalrecall.memory.records import Checkpoint, Scope, Session, Task
from totalrecall.operations.declaring import About, an_id
from totalrecall.operations.filters import InProject
from totalrecall.story.open_work import without_work_done_since
from totalrecall.times import MINUTE

SESSION_HELP = "The session's number, or the editor's own id for it, or the start of that."
_STILL_LIVE = 15 * MINUTE


@dataclass(frozen=True, kw_only=True)
class ListSessions(InProject):
    """Those that were active last."""

    limit: Annotated[int, About(low=1, high=1000)] = 50

    def run(self, core: Core) -> list[Session]:
        return core.store.sessions.recent(self.project_id(core), self.limit)


@dataclass(frozen=True, kw_only=True)
class Resume(InProject):
    """The latest checkpoint of one session, or else of the project."""

    session_id: Annotated[int | None, an_id()] = None
    asking_session: str | None = None  # the editor's own id

    def run(self, core: Core) -> Checkpoint | None:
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
            latest = core.store.memories.summaries(Scope(project_id=self.project_id(core)), 20)
            session_id = next((m.session_id for m in latest if core.store.tasks.of_summary(m.id)), None)
        session = core.store.sessions.get(session_id or 0)
        return without_work_done_since(core.store, session) if session else []


def find_session(core: Core, reference: str | int) -> Session:
    """By the editor's own id, by our number, or by the start of the editor's id."""
    sessions, key = core.store.sessions, well_formed(str(reference)).strip()
    found = sessions.with_key(key) or (sessions.get(int(key)) if key.isdecimal() and len(key) < 18 else None)
    # A short number is one of ours that does not exist, however many of the editors' ids begin with it.
    may_be_a_start = key and not (key.isdecimal() and len(key) < 6)
    candidates = [found] if found else sessions.with_key_starting(key, 5) if may_be_a_start else []
    if len(candidates) > 1:
        raise InvalidInput("session", f"{key!r} could be {' or '.join(s.key for s in candidates)}. Give more of it.")
    if not candidates:
        raise NotFound(f"Session {key[:100]} was not found. `totalrecall sessions` lists them.")
    return candidates[0]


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

"""The reads that only the dashboard makes. Looking is not using, so none of them counts as a use."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.memory.kinds import Kind
from totalrecall.memory.records import OBSERVATIONS, Memory, Project, Scope, Session, Task
from totalrecall.operations.exchanging import projects_on_hub
from totalrecall.operations.reviewing import LoggedInjection

_CAUSES: dict[str, Kind] = {"prompt": "prompt", "file": "observation", "failure": "observation"}


@dataclass(frozen=True)
class Lineage:
    sources: list[int]  # what it was made from
    predecessors: list[int]  # what it replaced


@dataclass(frozen=True)
class Steps:
    records: list[Memory]
    earlier: Memory | None  # the one just before them
    later: Memory | None


@dataclass(frozen=True)
class HubState:
    shared: int
    last_sync: int | None
    error: str | None


def look_at(core: Core, memory_id: int) -> Memory:
    """With its drift. An id that was folded into another memory leads to that."""
    memories = core.store.memories
    return core.freshness.checked([memories.require(memories.heir_of(memory_id))])[0]


def memories_with_ids(core: Core, ids: Iterable[int]) -> list[Memory]:
    return core.store.memories.get_many(ids)


def lineage_of(core: Core, memory: Memory) -> Lineage:
    return Lineage(core.store.memories.sources(memory.id), core.store.memories.predecessors(memory.id))


def newest(core: Core, scope: Scope, limit: int) -> list[Memory]:
    return core.store.memories.newest(scope, limit)


def retired(core: Core, scope: Scope, limit: int, offset: int) -> list[Memory]:
    """Memories of any kind that were superseded or marked wrong."""
    return core.store.memories.in_history(replace(scope, kinds=()), limit, offset)


def sessions_before(core: Core, scope: Scope, session_id: int | None, limit: int) -> list[Session]:
    sessions = core.store.sessions
    return sessions.page(scope, sessions.get(session_id) if session_id else None, limit)


def summary_of(core: Core, session: Session) -> Memory | None:
    return core.store.memories.summary_of(session.id)


def tasks_of(core: Core, session: Session) -> list[Task]:
    return core.store.tasks.of_session(session.id)


def steps_around(core: Core, session: Session, sought: Memory | None, most: int) -> Steps:
    """A long session is read in fixed stretches. This is the one that holds what is sought, or else the first."""
    scope = Scope(session_id=session.id, kinds=("prompt", "message", *OBSERVATIONS), history=True)
    before: Memory | None = None
    while True:
        found = core.store.memories.oldest(scope, most + 1, after=(before.created_at, before.id) if before else None)
        later = found.pop() if len(found) > most else None
        if not (later and sought and (sought.created_at, sought.id) >= (later.created_at, later.id)):
            return Steps(found, before, later)
        before = found[-1]


def cause_of(core: Core, told: LoggedInjection) -> Memory | None:
    """The event that was answered, which is stored with the same time."""
    if told.trigger not in _CAUSES:
        return None
    at = told.created_at
    scope = Scope(session_id=told.session_id, kinds=(_CAUSES[told.trigger],), since=at, until=at + 1)
    return next(iter(newest(core, scope, 1)), None)


def projects_by_last_work(core: Core, scope: Scope) -> list[Project]:
    """Each one's size is what it holds of the scope's type and period."""

    def last_worked_on(project: Project) -> int:
        return max((session.last_event_at for session in core.store.sessions.recent(project.id, 1)), default=0)

    sizes = core.store.analytics.by_project(replace(scope, project_id=None))
    projects = sorted(core.store.projects.all(), key=last_worked_on, reverse=True)
    return [replace(project, size=sizes.get(project.id, 0)) for project in projects]


def count_stored(core: Core, scope: Scope) -> int:
    return sum(core.store.analytics.by_kind(scope).values())


def count_folded(core: Core, scope: Scope) -> int:
    """The repeats that consolidation has taken into other memories."""
    return core.store.analytics.count(scope) - count_stored(core, scope)


def is_empty(core: Core) -> bool:
    return not core.store.memories.total()


def count_prompts(core: Core, scope: Scope) -> int:
    return core.store.analytics.by_kind(scope).get("prompt", 0)


def count_by_type(core: Core, scope: Scope) -> list[tuple[str, int]]:
    """The commonest first, and without contexts."""
    return core.store.analytics.by_type(replace(scope, kinds=(*OBSERVATIONS, "prompt", "message", "summary")))


def last_capture_from(core: Core, editor: str) -> int | None:
    return core.store.sessions.last_capture(editor)


def hub_state(core: Core) -> HubState:
    state = core.store.state
    return HubState(projects_on_hub(core), state.get("hub.last_sync"), state.get("hub.failure"))

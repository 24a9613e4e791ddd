"""The reads that only the dashboard makes. Looking is not using, so none of them counts as a use."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.model.kinds import Kind
from totalrecall.model.records import GLOBAL_PROJECT, OBSERVATIONS, Memory, Project, Scope, Session
from totalrecall.operations.reading import as_shown
from totalrecall.operations.reviewing import LoggedInjection
from totalrecall.operations.sessions import DescribedSession, describe_session
from totalrecall.repository.present import Present
from totalrecall.store.working_time import PAUSE
from totalrecall.story.standing import open_work
from totalrecall.story.summaries import rendered
from totalrecall.times import YEAR_3000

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


def lineage_of(core: Core, memory: Memory) -> Lineage:
    return Lineage(core.store.memories.sources(memory.id), core.store.memories.predecessors(memory.id))


def steps_around(core: Core, session: Session, sought: Memory | None, most: int) -> Steps:
    """Return one page of a long session's steps: the page that holds what is sought, or else the first."""
    scope = Scope(session_id=session.id, kinds=("prompt", "message", *OBSERVATIONS), history=True)
    before: Memory | None = None
    while True:
        found = core.store.memories.oldest(scope, most + 1, after=(before.created_at, before.id) if before else None)
        later = found.pop() if len(found) > most else None
        if not (later and sought and (sought.created_at, sought.id) >= (later.created_at, later.id)):
            return Steps(found, before, later)
        before = found[-1]


def cause_of(core: Core, told: LoggedInjection) -> Memory | None:
    """Return the event that was answered, which is stored with the same time."""
    if told.trigger not in _CAUSES:
        return None
    at = told.created_at
    scope = Scope(session_id=told.session_id, kinds=(_CAUSES[told.trigger],), since=at, until=at + 1)
    return next(iter(core.store.memories.newest(scope, 1)), None)


def retired_page(core: Core, project_id: int | None, limit: int, offset: int) -> list[Memory]:
    """Return memories of any kind that were superseded or marked wrong."""
    return as_shown(core, core.store.memories.in_history(Scope(project_id=project_id, with_global=True), limit, offset))


@dataclass(frozen=True)
class SessionCard:
    described: DescribedSession
    summary: Memory | None
    minutes: float
    files_changed: int
    is_failing: bool


def session_card(core: Core, session: Session) -> SessionCard:
    store, summary = core.store, core.store.memories.summary_of(session.id)
    changed = {fact.subject for _, fact in store.facts.of_sessions([session.id], ("change",))}
    is_failing = any(item.check for one in store.memories.summaries_of(session.id) for item in open_work(store, one))
    minutes = core.reports.minutes_worked(session.id)
    return SessionCard(
        describe_session(core, session), summary and rendered(store, summary), minutes, len(changed), is_failing
    )


def session_cards(core: Core, scope: Scope, before_id: int | None, limit: int) -> list[SessionCard]:
    sessions = core.store.sessions
    return [session_card(core, one) for one in sessions.page(scope, sessions.get(before_id or 0), limit)]


@dataclass(frozen=True)
class Sidebar:
    projects: list[Project]  # by when they were last worked on; each one's size is what it holds of the scope
    everywhere: int
    memories: int
    folded: int  # the repeats that consolidation has merged into other memories
    types: list[tuple[str, int]]  # contexts as one, and then the commonest


def sidebar_counts(core: Core, scope: Scope) -> Sidebar:
    analytics = core.store.analytics

    def last_worked_on(project: Project) -> int:
        return max((session.last_event_at for session in core.store.sessions.recent(project.id, 1)), default=0)

    sizes, stored = analytics.by_project(replace(scope, project_id=None)), sum(analytics.by_kind(scope).values())
    projects = [
        replace(one, size=sizes.get(one.id, 0))
        for one in sorted(core.store.projects.all(), key=last_worked_on, reverse=True)
    ]
    types = analytics.by_type(replace(scope, type=None, kinds=(*OBSERVATIONS, "prompt", "message", "summary")))
    if contexts := analytics.count(replace(scope, type=None, kinds=("context",))):
        types.insert(0, ("context", contexts))
    return Sidebar(projects, sum(sizes.values()), stored, analytics.count(scope) - stored, types)


def with_labels(core: Core, session: Session, records: list[Memory]) -> list[Memory]:
    """Return a session's records, with what git says against those that were said."""
    present = Present(core.store, session.project_id, session.root)
    return [present.labelled(one) if one.kind != "observation" or one.type == "plan" else one for one in records]


def pauses_of(core: Core, session: Session) -> list[tuple[int, int | None]]:
    """Return the pauses of capture during a session, and the last one before it if its start went unrecorded."""
    end = session.completed_at or session.last_event_at + PAUSE
    pauses = [(since, until) for since, until in core.pause.intervals() if session.is_own and since <= end]
    was_briefed = core.store.injections.times(session.id, ["start"])
    before = [
        pause for pause in pauses if session.started_at - PAUSE < pause[1] < session.started_at and not was_briefed
    ]
    during = [pause for pause in pauses if pause[1] >= session.started_at]
    return [(since, until if until < YEAR_3000 else None) for since, until in before[-1:] + during]


def overrides_among(core: Core, entries: list[Memory], project_id: int | None) -> list[dict[str, object]]:
    """Return each global rule among some entries that a project's own rule overrides, with that rule."""
    return [
        {"id": entry.id, "by": own.id, "project": own.project}
        for entry in entries
        if entry.project_id == GLOBAL_PROJECT
        for verdict in core.store.verdicts.on(entry.gid, "overridden")
        if (own := core.store.memories.with_gid(verdict.other)) and own.state == "current"
        if project_id in (None, own.project_id)
    ]


def days_with_work(core: Core, project_id: int | None, days: int) -> list[dict[str, object]]:
    """Return each day's observations and prompts."""
    scope, counts = core.reports.last_days(project_id, days), defaultdict[str, Counter[str]](Counter)
    counted: dict[str, tuple[Kind, ...]] = {"observations": OBSERVATIONS, "prompts": ("prompt",)}
    for name, kinds in counted.items():
        for day, _, number in core.store.analytics.by_day(replace(scope, kinds=kinds)):
            counts[day][name] += number
    return [{"date": day} | {name: counts[day][name] for name in counted} for day in sorted(counts)]

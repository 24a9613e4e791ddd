"""What happened lately, and what is left of it: the reads behind the dashboard's Home."""

from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import Memory, Scope, Session
from totalrecall.model.story import Task
from totalrecall.recall.collisions import Collision, Collisions
from totalrecall.recall.live_sessions import Working
from totalrecall.recall.reader import Reader
from totalrecall.search.echoes import RetiredClaims
from totalrecall.story.reading import task_titled, tasks_during
from totalrecall.story.standing import open_work
from totalrecall.story.tasks import standing_decisions
from totalrecall.story.workstreams import Workstream, workstreams_of
from totalrecall.times import DAY

RECENT_DAYS = 14
_SUMMARIES_READ = 200
_DECISIONS_READ = 100
_FILES_COMPARED, _WORKSTREAM_DAYS = 30, 7


@dataclass(frozen=True)
class Step:
    """A piece of open work, or a check that was left failing."""

    text: str
    summary: Memory
    mark: str
    source: int | None  # the record that says it
    is_failure: bool
    is_excused: bool  # a failure that was put down to something other than the work
    is_done: bool


@dataclass(frozen=True)
class Decision:
    text: str
    memory: Memory  # a piece of knowledge, or what was said in a session
    reason: str = ""


def tasks_before(core: Core, scope: Scope, task_id: int | None, limit: int) -> list[tuple[Task, Session]]:
    """Return a page of tasks, each with its session. The last to end comes first."""
    store, titles = core.store, core.store.facts.tasks_by_end(scope, task_id, limit)
    summaries = {summary.id: summary for summary in store.memories.get_many(title.summary_id for title in titles)}
    sessions = {id: store.sessions.get(summary.session_id or 0) for id, summary in summaries.items()}
    return [
        (task_titled(store, title, session.key), session) for title in titles if (session := sessions[title.summary_id])
    ]


def recent_summaries(core: Core, project_id: int | None) -> list[Memory]:
    """Return the summaries of the last days of work, however long ago that was."""
    latest = core.store.memories.summaries(Scope(project_id=project_id), 1)
    since = min(latest[0].as_of if latest else 0, core.clock()) - RECENT_DAYS * DAY
    return core.store.memories.summaries(Scope(project_id=project_id, since=since), _SUMMARIES_READ)


def open_steps(core: Core, summaries: list[Memory]) -> list[Step]:
    """Return the sessions' open work, with what was ticked off, so that a tick can be undone."""
    steps: dict[tuple[int, str], Step] = {}
    for summary in summaries:
        for item in open_work(core.store, summary, with_ticked=True):
            is_excused = bool(item.check and item.check.excuse)
            step = Step(item.text, summary, item.mark, item.source, bool(item.check), is_excused, item.is_ticked)
            steps.setdefault((summary.project_id, item.check.command if item.check else item.mark), step)
    return list(steps.values())


def decisions_beside(core: Core, project_id: int | None, summaries: list[Memory]) -> list[Decision]:
    """Return the decisions from the days of these summaries that still stand, newest first."""
    memories = core.store.memories
    since = min(summaries[0].as_of if summaries else core.clock(), core.clock()) - RECENT_DAYS * DAY
    scope = Scope(project_id=project_id, with_global=True, kinds=("knowledge",), since=since)
    found = [
        Decision(entry.statement, entry, entry.details_as(Knowledge).reason)
        for name in ("decision", "rejected")
        for entry in memories.newest(replace(scope, type=name), _DECISIONS_READ)
        if entry.confirmed
    ]
    for summary in sorted(summaries, key=lambda memory: memory.project_id):  # the claims of one project are cached
        for fact in standing_decisions(core.store.facts.of_kinds(summary.id, ("decision", "given up"))):
            if fact.at >= since and (said := memories.get(fact.source)):
                found.append(Decision(RetiredClaims.of(core.store, summary.project_id).labelled(fact.text), said))
    return sorted(found, key=lambda decision: decision.memory.created_at, reverse=True)


@dataclass(frozen=True)
class Clash:
    """A file that a live session and another one have both changed."""

    path: str
    project: str
    session_id: int
    other: Collision


def clashes_among(core: Core, working: list[Working]) -> list[Clash]:
    found: dict[tuple[str, frozenset[object]], Clash] = {}
    for one in working:
        if session := core.store.sessions.get(one.session_id):
            reader = Reader(
                project_id=session.project_id,
                project=one.project,
                root=one.folder,
                branch=one.branch,
                session_id=session.id,
            )
            collisions = Collisions(core.store, reader, core.clock())
            for other in (other for path in one.files[:_FILES_COMPARED] for other in collisions.at(path)):
                branch = other.edits[0].branch
                pair = frozenset((one.branch, branch) if branch != one.branch else (session.id, other.session.id))
                found.setdefault((other.path, pair), Clash(other.path, one.project, session.id, other))
    return list(found.values())


def recent_workstreams(core: Core, project_id: int | None, summaries: list[Memory]) -> list[Workstream]:
    """Return the workstreams of the last week of work, the latest first."""
    since = min(summaries[0].as_of if summaries else 0, core.clock()) - _WORKSTREAM_DAYS * DAY
    scope = Scope(project_id=project_id, since=since)
    return workstreams_of(core.store, tasks_during(core.store, scope, with_open_work=False))


def latest_lessons(core: Core, project_id: int | None, limit: int) -> list[Memory]:
    return core.store.memories.newest(Scope(project_id=project_id, kinds=("knowledge",), lessons=True), limit)

"""What happened lately, and what is left of it: the reads behind the dashboard's Home."""

from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.memory.kinds import Knowledge, PullRequest, Summary
from totalrecall.memory.records import Memory, Scope, Session, Task
from totalrecall.search.retired import Retired
from totalrecall.story import ticks
from totalrecall.story.open_work import not_taken_up
from totalrecall.times import DAY

RECENT_DAYS = 14
_SUMMARIES_READ = 200
_DECISIONS_READ = 100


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
    """The last to end first."""
    tasks = core.store.tasks.page(scope, task_id, limit)
    sessions = {key: core.store.sessions.with_key(key) for key in {task.session for task in tasks}}
    return [(task, session) for task in tasks if (session := sessions[task.session])]


def address_of(core: Core, pull_request_id: int) -> str:
    record = core.store.memories.get(pull_request_id)
    return record.details_as(PullRequest).url if record else ""


def recent_summaries(core: Core, project_id: int | None) -> list[Memory]:
    """Those of the last days of work, however long ago that was."""
    latest = core.store.memories.summaries(Scope(project_id=project_id), 1)
    since = min(latest[0].as_of if latest else 0, core.clock()) - RECENT_DAYS * DAY
    return core.store.memories.summaries(Scope(project_id=project_id, since=since), _SUMMARIES_READ)


def open_steps(core: Core, summaries: list[Memory]) -> list[Step]:
    """With those that were ticked off, so that a tick can be undone."""
    steps = []
    for summary, rest in not_taken_up(summaries):
        if not rest.next_steps:
            continue
        done, tasks = ticks.marks_in(core.store, summary.id), core.store.tasks.of_summary(summary.id)
        sources = {quote.text: quote.source for task in tasks for quote in task.open_work}
        lines = [(line, None) for line in rest.open_work.split("\n") if line]
        for line, check in [*lines, *((Summary(failing=(check,)).next_steps, check) for check in rest.failing)]:
            text, mark, is_excused = str(check or line), ticks.mark_of(line), bool(check and check.excuse)
            steps.append(Step(text, summary, mark, sources.get(line), bool(check), is_excused, mark in done))
    return steps


def tick_off(core: Core, summary_id: int, mark: str, *, is_done: bool) -> None:
    ticks.tick(core.store, summary_id, mark, is_done=is_done)


def decisions_beside(core: Core, project_id: int | None, summaries: list[Memory]) -> list[Decision]:
    """Those saved or made in the days of these summaries that still stand, newest first."""
    memories = core.store.memories
    since = min(summaries[0].as_of if summaries else core.clock(), core.clock()) - RECENT_DAYS * DAY
    scope = Scope(project_id=project_id, with_global=True, kinds=("knowledge",), since=since)
    found = [
        Decision(entry.statement, entry, entry.details_as(Knowledge).reason)
        for name in ("decision", "rejected")
        for entry in memories.newest(replace(scope, type=name), _DECISIONS_READ)
        if entry.confirmed
    ]
    for summary in sorted(summaries, key=lambda memory: memory.project_id):  # `Retired` caches one project
        for quote in (quote for task in core.store.tasks.of_summary(summary.id) for quote in task.decisions):
            stands = Retired.of(core.store, summary.project_id).remove_from(quote.text) == quote.text
            if stands and (said := memories.get(quote.source)) and said.created_at >= since:
                found.append(Decision(quote.text, said))
    return sorted(found, key=lambda decision: decision.memory.created_at, reverse=True)

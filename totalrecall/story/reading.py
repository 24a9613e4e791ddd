"""Reading sessions' tasks from their facts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from totalrecall.model.kinds import SHORT_HASH
from totalrecall.model.records import MAX_ID, Memory, Scope
from totalrecall.model.story import Check, Delivery, Fact, FactKind, Quote, Task
from totalrecall.store import Store
from totalrecall.story.checks import follow_checks
from totalrecall.story.standing import open_work
from totalrecall.story.tasks import request_in, task_from

_HEADLINE: tuple[FactKind, ...] = ("task", "request", "commit", "pull request")
_CHECKS_READ = 100
_CORRECTIONS: tuple[FactKind, ...] = ("given up", "reversal")


def tasks_of(store: Store, summary: Memory, last: int = -1, *, with_open_work: bool = True) -> list[Task]:
    """Return a summary's tasks, or only its `last` few, each with the work that is still open in it."""
    if not (titles := store.facts.latest(summary.id, "task", last)):
        return []
    facts = store.facts.of_turns(summary.id, titles[0].turn)
    corrections = [fact for fact in facts if fact.kind in _CORRECTIONS]
    items = open_work(store, summary) if with_open_work else []
    tasks = []
    for number, own in groupby(facts, key=lambda fact: fact.task):
        task = task_from(list(own), summary.session or "", [fact for fact in corrections if fact.task > number])
        task = _with_landings(store, task)
        # What someone wrote into the summary belongs to its last task.
        open_here = [item for item in items if (titles[-1].turn if item.task is None else item.task) == number]
        steps = [Quote(item.text, item.source or summary.id) for item in open_here if not item.check]
        tasks.append(replace(task, open_work=steps, failing=[item.check for item in open_here if item.check]))
    return tasks


def tasks_of_session(store: Store, session_id: int) -> list[Task]:
    """Return all of a session's tasks. That a summary was marked wrong says nothing against them."""
    return [task for summary in store.memories.summaries_of(session_id) for task in tasks_of(store, summary)]


def task_titled(store: Store, title: Fact, session: str, *, in_brief: bool = False) -> Task:
    """Return the task that a fact titles, without its open work. `in_brief`, it has only its request and deliveries."""
    following = store.facts.earliest(title.summary_id, "task", 1, title.turn + 1)
    turns = (title.turn, following[0].turn - 1 if following else MAX_ID)
    if in_brief:
        return _with_landings(store, task_from(store.facts.of_kinds(title.summary_id, _HEADLINE, *turns), session, []))
    later = store.facts.of_kinds(title.summary_id, _CORRECTIONS, turns[1] + 1) if following else []
    return _with_landings(store, task_from(store.facts.of_turns(title.summary_id, *turns), session, later))


def _with_landings(store: Store, task: Task) -> Task:
    """Give a task that made no commit itself those that hold its edits. They have no title."""
    landings = [] if task.commits else store.checkouts.landings(task.session, task.started_at, task.ended_at)
    return (
        replace(task, commits=[Delivery(name[:SHORT_HASH], "", edit) for name, _, edit in landings])
        if landings
        else task
    )


def task_at(store: Store, record: Memory, *, in_brief: bool = False) -> Task | None:
    """Return the task that a record belongs to."""
    for summary in reversed(store.memories.summaries_of(record.session_id) if record.session_id else []):
        if title := store.facts.last_before(summary.id, "task", record.created_at + 1):
            return task_titled(store, title, record.session or "", in_brief=in_brief)
    return None


def tasks_during(store: Store, scope: Scope, *, with_open_work: bool = True) -> Iterator[tuple[Memory, list[Task]]]:
    """Yield each summary of a scope's period, the latest first, with those of its tasks that were under way then."""
    since, until = scope.since or 0, scope.until or MAX_ID
    for summary in store.memories.summaries(replace(scope, until=None, history=True), -1):
        if (first := store.facts.earliest(summary.id, "task", 1)) and first[0].at >= until:
            continue
        tasks = tasks_of(store, summary, with_open_work=with_open_work)
        yield summary, [task for task in tasks if task.ended_at >= since and task.started_at < until]


def subjects_of_tasks(store: Store, session_ids: Iterable[int]) -> Iterator[tuple[int, int, str]]:
    """Yield the session and the start of each task of some sessions, with its title and request as one text."""
    facts = store.facts.of_sessions(session_ids, ("task", "request"))
    for (session_id, _, _), placed in groupby(facts, key=lambda pair: (pair[0], pair[1].summary_id, pair[1].task)):
        title, *requests = (fact for _, fact in placed)
        yield session_id, title.at, f"{title.text} {request.text if (request := request_in(requests)) else ''}"


def passing_checks(store: Store, summary: Memory) -> list[Check]:
    """Return the last few checks that passed in a summary's session."""
    return follow_checks(store.facts.latest(summary.id, "check", _CHECKS_READ))[0]

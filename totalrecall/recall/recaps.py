"""What a briefing reads of earlier sessions, and in which order."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property

from totalrecall.model.kinds import Story, Summary
from totalrecall.model.records import Memory, Scope
from totalrecall.model.story import Check, Task
from totalrecall.store import Store
from totalrecall.story.reading import passing_checks, tasks_of
from totalrecall.story.standing import OpenItem, open_work
from totalrecall.times import HOUR

_SUMMARIES_READ = 30
_TASKS_READ = 30


@dataclass(eq=False)
class Recap:
    """A summary, with the parts of its story. Each is read only if it is needed."""

    store: Store
    summary: Memory

    @property
    def written(self) -> Summary:
        """Return its six fields. They are empty unless someone wrote them."""
        return self.summary.details_as(Summary)

    @property
    def is_scripted(self) -> bool:
        return self.written.scripted

    @cached_property
    def tasks(self) -> list[Task]:
        """Return its last tasks. What someone wrote into the summary overrules them."""
        return tasks_of(self.store, self.summary, _TASKS_READ) if isinstance(self.summary.details, Story) else []

    @cached_property
    def open_work(self) -> list[OpenItem]:
        return open_work(self.store, self.summary)

    @cached_property
    def outcomes(self) -> list[str]:
        return [quote.text for task in self.tasks for quote in task.outcome] or self.written.completed.splitlines()

    @cached_property
    def learned(self) -> list[str]:
        causes = self.store.facts.latest(self.summary.id, "cause", 5) if self.tasks else []
        return [fact.text for fact in causes] or self.written.learned.splitlines()

    @cached_property
    def passing(self) -> list[Check]:
        return passing_checks(self.store, self.summary)

    @property
    def did_work(self) -> bool:
        return bool(
            self.summary.files_modified
            or self.open_work
            or self.learned
            or self.passing
            or any(task.decisions for task in self.tasks)
            or sum(map(len, self.outcomes)) > 150
        )

    @property
    def says_something(self) -> bool:
        is_story = isinstance(self.summary.details, Story)
        has_outcome = self.store.facts.latest(self.summary.id, "outcome", 1) if is_story else self.written.completed
        return bool(has_outcome or self.did_work)


def recent_recaps(store: Store, scope: Scope, branch: str | None, now: int) -> list[Recap]:
    """Return a project's latest sessions that say something, with those of this branch first."""
    summaries = _latest(store, scope, now)
    if scripted := [summary for summary in summaries if summary.details_as(Summary).scripted]:
        summaries = store.memories.summaries(scope, _SUMMARIES_READ, with_scripted=False) + scripted
    # An imported session can have a summary for each turn, of which the last covers the rest.
    newest = {summary.session_id: summary for summary in reversed(summaries)}
    recent = [
        Recap(store, m) for m in summaries if m.origin != "import" or not m.session_id or newest[m.session_id] is m
    ]
    told = [recap for recap in recent if recap.says_something] or recent[:1]
    if not branch or not any(recap.summary.branch == branch for recap in told):
        return told
    return sorted(told, key=lambda recap: recap.summary.branch not in (None, branch))


def _latest(store: Store, scope: Scope, now: int) -> list[Memory]:
    """Return summaries by time. Once a clock has been put back, those of the future go by their order of arrival."""
    latest, soon = store.memories.summaries(scope, _SUMMARIES_READ), now + HOUR
    if not latest or latest[0].as_of < soon:
        return latest
    past = store.memories.summaries(replace(scope, until=soon), _SUMMARIES_READ)
    future = sorted(
        (summary for summary in latest if summary not in past and summary.as_of >= soon), key=lambda m: -m.id
    )
    return list(heapq.merge(past, future, key=lambda m: -m.id))

"""What was finished, decided and left open in a period. Each quotation counts on the day of its source."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from totalrecall.language.text import one_line
from totalrecall.model.kinds import Story, Summary
from totalrecall.model.records import Memory, Scope
from totalrecall.model.story import Delivery, Quote, Task
from totalrecall.store import Store
from totalrecall.story.headlines import adds_to, headline_of
from totalrecall.story.reading import tasks_during
from totalrecall.story.standing import open_work
from totalrecall.story.tasks import given_up_line
from totalrecall.story.workstreams import Workstream, workstreams_of
from totalrecall.times import SECOND, YEAR_3000, local_day

_LONGEST = 800  # characters, which only text that was saved by hand exceeds


@dataclass(frozen=True)
class Work:
    """A task, or a summary that was written by hand."""

    title: str
    outcome: list[str]
    project: str
    day: str
    session_id: int | None
    memory_id: int  # where it begins
    commits: list[Delivery] = field(default_factory=list)
    pull_requests: list[Delivery] = field(default_factory=list)
    workstream: str | None = None  # its title

    def told(self) -> tuple[str, list[str]]:
        """Return a title, and what else there is to say.

        The outcome takes the place of a title that was cut from it.
        """
        if self.outcome and self.outcome[0].startswith(self.title.rstrip(".…")):
            return self.outcome[0], self.outcome[1:]
        return self.title, [text for text in self.outcome if adds_to(self.title, text)]


@dataclass(frozen=True)
class Statement:
    text: str
    project: str
    day: str
    memory_id: int  # where it was said
    label: Literal["", "Given up", "Left failing"] = ""

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True)
class Stream:
    """A workstream, as far as it was worked on in a period."""

    title: str
    project: str
    day: str  # of its last work
    state: str
    branch: str | None
    pull_request: str | None
    label: str  # those three in words
    tasks: int
    commits: int
    memory_id: int  # where its last task begins


@dataclass(frozen=True)
class Digest:
    workstreams: list[Stream] = field(default_factory=list)
    finished: list[Work] = field(default_factory=list)  # committed or merged
    decided: list[Statement] = field(default_factory=list)
    left_open: list[Statement] = field(default_factory=list)
    worked_on: list[Work] = field(default_factory=list)  # the rest
    learned: list[Statement] = field(default_factory=list)


def story_of(store: Store, scope: Scope) -> Digest:
    """Return a period's story.

    The latest day comes first, except that pull requests and then commits lead, and failing checks come last.
    """
    told = _Teller(store, scope).tell()
    return Digest(
        workstreams=told.workstreams,
        finished=sorted(
            told.finished, key=lambda work: (bool(work.pull_requests), bool(work.commits), work.day), reverse=True
        ),
        decided=_distinct(told.decided),
        left_open=sorted(_distinct(told.left_open), key=lambda statement: statement.label),
        worked_on=sorted(told.worked_on, key=lambda work: work.day, reverse=True),
        learned=_distinct(told.learned),
    )


def _distinct(statements: list[Statement]) -> list[Statement]:
    first: dict[tuple[str, str], Statement] = {}
    for statement in sorted(statements, key=lambda statement: statement.day, reverse=True):
        first.setdefault((statement.project, statement.text), statement)
    return list(first.values())


def _lines(text: str) -> list[str]:
    return [one_line(line, _LONGEST) for line in text.split("\n") if line.strip()]


def _day(at: int) -> str:
    return local_day(at).isoformat()


def _sources(task: Task) -> Iterable[int]:
    cited: list[Quote | Delivery] = [*task.outcome, *task.decisions, *task.given_up, *task.open_work]
    return (part.source for part in [*cited, *task.commits, *task.pull_requests])


def _stream(whole: Workstream) -> Stream:
    return Stream(
        **{name: getattr(whole, name) for name in ("title", "project", "state", "branch", "pull_request", "label")},
        day=_day(whole.ended_at),
        tasks=len(whole.tasks),
        commits=len({commit.name or commit.source for task in whole.tasks for commit in task.commits}),
        memory_id=whole.tasks[0].opened_by,
    )


class _Teller:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._scope, self._story = store, scope, Digest()
        self._period = range(scope.since or 0, scope.until or YEAR_3000)
        self._summaries = list(tasks_during(store, scope))
        tasks = [task for _, tasks in self._summaries for task in tasks]
        self._streams = workstreams_of(store, self._summaries)
        self._stream_of = {task.id: stream for stream in self._streams for task in stream.tasks}
        self._said_at = store.memories.times_of(source for task in tasks for source in _sources(task))
        self._knowledge = store.memories.newest(replace(scope, kinds=("knowledge",), history=True), -1)
        # A session repeats the knowledge that came of it, also what has been replaced since.
        self._known = {one_line(entry.content, _LONGEST) for entry in self._knowledge}

    def tell(self) -> Digest:
        self._story.workstreams.extend(map(_stream, self._streams))
        for entry in self._knowledge:
            if entry.state == "current":
                self._tell_knowledge(entry)
        for summary, tasks in self._summaries:
            if isinstance(summary.details, Story):
                for task in reversed(tasks):
                    self._tell_work(summary, task)
                    self._tell_statements(summary, task)
                self._tell_causes(summary)
            elif summary.state == "current" and summary.as_of in self._period:
                self._tell_summary(summary)
        return self._story

    def _tell_knowledge(self, entry: Memory) -> None:
        said = Statement(one_line(entry.statement, _LONGEST), entry.project, _day(entry.created_at), entry.id)
        if entry.is_lesson or entry.type not in ("decision", "rejected"):
            self._story.learned.append(said)
        else:
            self._story.decided.append(replace(said, label="Given up") if entry.type == "rejected" else said)

    def _time_of(self, part: Quote | Delivery, task: Task) -> int:
        return self._said_at.get(part.source, task.ended_at)  # retention may have taken its source

    def _tell_work(self, summary: Memory, task: Task) -> None:
        outcome = [quote for quote in task.outcome if self._time_of(quote, task) in self._period]
        commits, pull_requests = (
            [delivery for delivery in deliveries if self._time_of(delivery, task) in self._period]
            for deliveries in (task.commits, task.pull_requests)
        )
        last = task.ended_at
        if last not in self._period:
            scope = replace(self._scope, session_id=summary.session_id, since=max(task.started_at, self._period.start))
            if not (records := self._store.memories.newest(scope, 1)):
                return  # it was paused throughout
            last = records[0].created_at
        title, texts = headline_of(task), [quote.text for quote in outcome]
        day, opened_by = _day(last), task.opened_by
        work = Work(title, texts, summary.project, day, summary.session_id, opened_by, commits, pull_requests)
        stream = self._stream_of.get(task.id)
        is_merged = bool(task.files and stream and stream.merged_at and stream.merged_at + SECOND > task.started_at)
        is_dropped = stream is not None and stream.state == "dropped"
        told = self._story.finished if is_merged or (commits and not is_dropped) else self._story.worked_on
        told.append(replace(work, workstream=stream.title if stream else None))

    def _tell_statements(self, summary: Memory, task: Task) -> None:
        def stated(quotes: list[Quote]) -> list[Statement]:
            dated = [(quote, self._time_of(quote, task)) for quote in quotes]
            return [Statement(q.text, summary.project, _day(at), q.source) for q, at in dated if at in self._period]

        story = self._story
        story.decided.extend(stated([quote for quote in task.decisions if quote.text not in self._known]))
        given_up = [replace(quote, text=given_up_line(quote)) for quote in task.given_up]
        story.decided.extend(replace(said, label="Given up") for said in stated(given_up))
        story.left_open.extend(stated(task.open_work))
        if task.ended_at in self._period:
            story.left_open.extend(
                Statement(str(check), summary.project, _day(task.ended_at), summary.id, "Left failing")
                for check in task.failing
            )

    def _tell_causes(self, summary: Memory) -> None:
        """Add the last cause that each task named. Earlier ones were often guesses."""
        named = (fact for fact in self._store.facts.of_kinds(summary.id, ("cause",)) if fact.at in self._period)
        causes = {fact.task: fact for fact in named}.values()
        self._story.learned.extend(Statement(fact.text, summary.project, _day(fact.at), fact.source) for fact in causes)

    def _tell_summary(self, summary: Memory) -> None:
        """Add a summary that someone wrote. It overrules any tasks that it has."""
        story, day, rest = self._story, _day(summary.as_of), summary.details_as(Summary)

        def stated(lines: list[str]) -> list[Statement]:
            return [Statement(line, summary.project, day, summary.id) for line in lines if line not in self._known]

        outcome = _lines(rest.completed) + _lines(rest.notes)
        work = Work(summary.title, outcome, summary.project, day, summary.session_id, summary.id)
        (story.finished if rest.completed else story.worked_on).append(work)
        story.learned.extend(stated(_lines(rest.learned)))
        story.left_open.extend(stated([one_line(item.text, _LONGEST) for item in open_work(self._store, summary)]))

"""Figures and reports over a span of the user's local days."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from totalrecall.errors import InvalidInput
from totalrecall.language.text import CHARACTERS_PER_TOKEN, one_line
from totalrecall.memory.kinds import Summary
from totalrecall.memory.records import OBSERVATIONS, Scope
from totalrecall.recall.entries import gist
from totalrecall.store import Store
from totalrecall.story.open_work import still_open
from totalrecall.times import MINUTE, Clock, Moment, day_start, local_day, parse_period

PERIOD_DAYS = {"weekly": 7, "monthly": 30}
_HOTSPOTS = 10
_SUMMARIES_READ = 200


@dataclass(frozen=True)
class Period:
    start: str
    end: str
    days: int
    label: str


@dataclass(frozen=True)
class Overview:
    observations: int
    summaries: int
    sessions: int
    prompts: int
    knowledge_count: int
    stale_count: int


@dataclass(frozen=True)
class TokenEstimates:
    """At four bytes a token. Nothing here says what a session would have cost without them."""

    captured: int
    injected: int


@dataclass(frozen=True)
class DayCount:
    day: str
    count: int


@dataclass(frozen=True)
class ActiveDay:
    date: str
    count: int
    projects: list[str]


@dataclass(frozen=True)
class TypeCount:
    type: str
    count: int


@dataclass(frozen=True)
class FileCount:
    file: str
    count: int


@dataclass(frozen=True)
class SessionStats:
    total: int
    completed: int
    avg_duration_minutes: float


@dataclass(frozen=True)
class Report:
    project: str | None
    period: Period
    overview: Overview
    timeline: list[DayCount]
    type_distribution: list[TypeCount]
    session_stats: SessionStats
    top_learnings: list[str]
    completed_tasks: list[str]
    next_steps: list[str]
    file_hotspots: list[FileCount]
    estimated_tokens: TokenEstimates

    @property
    def is_empty(self) -> bool:
        return not (self.overview.observations or self.overview.summaries or self.overview.prompts)


def _lines(texts: Iterable[str]) -> list[str]:
    return [one_line(line, 400) for text in texts for line in text.split("\n") if line.strip()]


def _distinct(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(lines))


class Reports:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._analytics = store.analytics
        self._clock = clock

    def last_days(self, project_id: int | None, days: int) -> Scope:
        """Today, and the days before it."""
        today = local_day(self._clock())
        first, after = today - timedelta(days=days - 1), today + timedelta(days=1)
        return Scope(project_id=project_id, since=day_start(first), until=day_start(after))

    def overview(self, scope: Scope) -> Overview:
        kinds = defaultdict(int, self._analytics.by_kind(scope))
        return Overview(
            observations=kinds["observation"] + kinds["knowledge"],
            summaries=kinds["summary"],
            sessions=self.sessions(scope).total,
            prompts=kinds["prompt"],
            knowledge_count=kinds["knowledge"],
            stale_count=self._analytics.stale(scope),
        )

    def tokens(self, scope: Scope) -> TokenEstimates:
        injected = self._analytics.injected_bytes(scope) // CHARACTERS_PER_TOKEN
        return TokenEstimates(self._analytics.captured_tokens(scope), injected)

    def sessions(self, scope: Scope) -> SessionStats:
        total, completed, length = self._analytics.sessions(scope)
        return SessionStats(total, completed, round(length / MINUTE, 1))

    def types(self, scope: Scope) -> list[TypeCount]:
        return [TypeCount(*row) for row in self._analytics.by_type(replace(scope, kinds=OBSERVATIONS))]

    def active_days(self, scope: Scope) -> list[ActiveDay]:
        days: dict[str, dict[str, int]] = defaultdict(dict)
        for day, project, count in self._analytics.by_day(replace(scope, kinds=OBSERVATIONS)):
            days[day][project] = count
        return [ActiveDay(day, sum(counts.values()), list(counts)) for day, counts in days.items()]

    def timeline(self, scope: Scope) -> list[DayCount]:
        return [DayCount(day.date, day.count) for day in self.active_days(scope)]

    def report(
        self,
        project_id: int | None,
        period: str = "weekly",
        start: Moment | None = None,
        end: Moment | None = None,
        fields: tuple[str, str] = ("from", "to"),
    ) -> Report:
        """With only one of `start` and `end`, the other is today, or a period before the end."""
        scope, described = self._span(project_id, period, start, end, fields)
        memories = self._store.memories
        summaries = memories.summaries(scope, _SUMMARIES_READ)
        told = [memory.details_as(Summary) for memory in summaries]
        knowledge = memories.newest(replace(scope, kinds=("knowledge",), history=True), _SUMMARIES_READ)
        # A summary repeats the knowledge of its session, also what has been replaced since.
        stated = {one_line(entry.content, 400) for entry in knowledge}
        learned = [gist(entry, 400) for entry in knowledge if entry.state == "current"]
        learned += [line for line in _lines(summary.learned for summary in told) if line not in stated]
        project = self._store.projects.get(project_id) if project_id is not None else None
        return Report(
            project=project.name if project else None,
            period=described,
            overview=self.overview(scope),
            timeline=self.timeline(scope),
            type_distribution=self.types(scope),
            session_stats=self.sessions(scope),
            top_learnings=_distinct(learned),
            completed_tasks=_distinct(
                _lines([summary.completed for summary in told] + [summary.notes for summary in told])
            ),
            next_steps=_distinct(_lines(rest.next_steps for _, rest in still_open(self._store, summaries))),
            file_hotspots=[
                FileCount(*row) for row in self._analytics.hotspots(replace(scope, kinds=OBSERVATIONS), _HOTSPOTS)
            ],
            estimated_tokens=self.tokens(scope),
        )

    def _span(
        self, project_id: int | None, period: str, start: Moment | None, end: Moment | None, fields: tuple[str, str]
    ) -> tuple[Scope, Period]:
        if (days := PERIOD_DAYS.get(str(period).lower())) is None:
            raise InvalidInput("period", f"must be {' or '.join(PERIOD_DAYS)}.")
        since, until = parse_period(start, end, fields)
        last: date = local_day(max(self._clock(), since or 0) if until is None else until - 1)
        first = last - timedelta(days=days - 1) if since is None else local_day(since)
        label = period.capitalize() if start is None and end is None else "Custom"
        scope = Scope(project_id=project_id, since=day_start(first), until=day_start(last + timedelta(days=1)))
        return scope, Period(first.isoformat(), last.isoformat(), (last - first).days + 1, label)

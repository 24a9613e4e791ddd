"""Figures and reports over a span of the user's local days."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from statistics import fmean

from totalrecall.errors import InvalidInput
from totalrecall.language.text import CHARACTERS_PER_TOKEN
from totalrecall.model.records import OBSERVATIONS, Scope
from totalrecall.store import Store
from totalrecall.times import MINUTE, Clock, Moment, day_start, local_day, parse_period
from totalrecall.upkeep.report_story import Digest, Statement, story_of

PERIOD_DAYS = {"weekly": 7, "monthly": 30}
_HOTSPOTS = 10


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
    project: str | None = None  # in a report on every project


@dataclass(frozen=True)
class SessionStats:
    total: int
    completed: int
    avg_duration_minutes: float  # of work within the period, without pauses


@dataclass(frozen=True)
class Report:
    project: str | None
    period: Period
    overview: Overview
    timeline: list[DayCount]
    type_distribution: list[TypeCount]
    session_stats: SessionStats
    file_hotspots: list[FileCount]
    estimated_tokens: TokenEstimates
    story: Digest
    # The story again, as the original program's three lists.
    top_learnings: list[str]
    completed_tasks: list[str]
    next_steps: list[str]

    @property
    def is_empty(self) -> bool:
        has_records = self.overview.observations or self.overview.summaries or self.overview.prompts
        return not has_records and self.story == Digest()


def _distinct(lines: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(lines))


def _next_step(said: Statement) -> str:
    return f"Still failing: {said.text}" if said.label else said.text


class Reports:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._analytics = store.analytics
        self._clock = clock

    def last_days(self, project_id: int | None, days: int) -> Scope:
        """Return today, and the days before it."""
        today = local_day(self._clock())
        first, after = today - timedelta(days=days - 1), today + timedelta(days=1)
        return Scope(project_id=project_id, since=day_start(first), until=day_start(after))

    def overview(self, scope: Scope) -> Overview:
        """Return what is stored, in which a consolidated entry is one."""
        kinds = defaultdict(int, self._analytics.by_kind(scope))
        return Overview(
            observations=kinds["observation"] + kinds["knowledge"],
            summaries=kinds["summary"],
            sessions=self._store.working_time.count(scope)[0],
            prompts=kinds["prompt"],
            knowledge_count=kinds["knowledge"],
            stale_count=self._analytics.stale(scope),
        )

    def tokens(self, scope: Scope) -> TokenEstimates:
        injected = self._analytics.injected_bytes(scope) // CHARACTERS_PER_TOKEN
        return TokenEstimates(self._analytics.captured_tokens(scope), injected)

    def sessions(self, scope: Scope) -> SessionStats:
        lengths = [length for length in self._store.working_time.lengths(scope) if length]
        return SessionStats(*self._store.working_time.count(scope), round(fmean(lengths or [0]) / MINUTE, 1))

    def minutes_worked(self, session_id: int) -> float:
        return sum(self._store.working_time.lengths(Scope(session_id=session_id))) / MINUTE

    def types(self, scope: Scope, *, with_folded: bool = True) -> list[TypeCount]:
        counts = self._analytics.by_type(replace(scope, kinds=OBSERVATIONS), with_folded=with_folded)
        return [TypeCount(*row) for row in counts]

    def hotspots(self, scope: Scope) -> list[FileCount]:
        spots = self._analytics.hotspots(replace(scope, kinds=("observation",)), _HOTSPOTS)
        return [FileCount(path, count, project if scope.project_id is None else None) for path, count, project in spots]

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
        *,
        with_story: bool = True,
    ) -> Report:
        """Return a report. With only one of `start` and `end`, the other is today, or a period before the end."""
        scope, described = self._span(project_id, period, start, end, fields)
        story, types = story_of(self._store, scope) if with_story else Digest(), self.types(scope)
        project = self._store.projects.get(project_id) if project_id is not None else None
        return Report(
            project=project.name if project else None,
            period=described,
            overview=replace(self.overview(scope), observations=sum(each.count for each in types)),
            timeline=self.timeline(scope),
            type_distribution=types,
            session_stats=self.sessions(scope),
            file_hotspots=self.hotspots(scope),
            estimated_tokens=self.tokens(scope),
            story=story,
            top_learnings=_distinct(map(str, story.decided + story.learned)),
            completed_tasks=_distinct(line for work in story.finished + story.worked_on for line in work.outcome),
            next_steps=_distinct(map(_next_step, story.left_open)),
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

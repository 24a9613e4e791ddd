"""The weekly notification: from Monday morning on, about the week before."""

from datetime import date, timedelta

from totalrecall.language.text import count
from totalrecall.memory.records import Scope
from totalrecall.store import Store
from totalrecall.times import HOUR, day_start, local_day
from totalrecall.upkeep.reports import Reports

TITLE = "Weekly report"
_MORNING = 9 * HOUR
_REPORTED_UNTIL = "job.weekly.until"


def _monday_of(at: int) -> date:
    day = local_day(at)
    return day - timedelta(days=day.weekday())


def post_weekly_report(store: Store, reports: Reports, now: int) -> None:
    """After a long absence there is one report: of the last unreported week in which anything happened."""
    this_week = _monday_of(now - _MORNING)
    until = day_start(this_week)
    since = store.state.get(_REPORTED_UNTIL) or day_start(this_week - timedelta(days=7))
    latest = store.memories.newest(Scope(since=since, until=until), 1)
    announcement = _announce(reports, _monday_of(latest[0].created_at)) if latest else None
    with store.transaction():
        store.state.set(_REPORTED_UNTIL, until)
        if announcement:
            store.notices.post(TITLE, *announcement)


def _announce(reports: Reports, first: date) -> tuple[str, str]:
    """The notification's text, and the page that it opens."""
    last = first + timedelta(days=6)
    overview = reports.report(None, start=first, end=last).overview
    figures = [count(overview.sessions, "session"), count(overview.observations, "observation")]
    if overview.knowledge_count:
        figures.append(count(overview.knowledge_count, "piece of knowledge", "pieces of knowledge"))
    body = f"{first.day} {first:%b} to {last.day} {last:%b}: {', '.join(figures)}."
    return body, f"/report?from={first}&to={last}"

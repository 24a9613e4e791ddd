"""The weekly notification: from Monday morning on, about the week before."""

from dataclasses import replace
from datetime import date, timedelta

from totalrecall.language.text import count, one_line
from totalrecall.model.records import Scope
from totalrecall.store import Store
from totalrecall.store.notices import Notice
from totalrecall.times import HOUR, day_start, local_day
from totalrecall.upkeep.report_formats import headline
from totalrecall.upkeep.reports import Report, Reports

TITLE = "Weekly report"
_MORNING = 9 * HOUR
_REPORTED_UNTIL = "job.weekly.until"
_ANNOUNCED = "job.weekly.announced"
_QUOTED = 48  # characters, so that three fit in what a notification shows


def _monday_of(at: int) -> date:
    day = local_day(at)
    return day - timedelta(days=day.weekday())


def post_weekly_report(store: Store, reports: Reports, now: int) -> None:
    """Post the weekly report.

    After a long absence there is one report: of the last unreported week in which anything happened.
    """
    this_week = _monday_of(now - _MORNING)
    until = day_start(this_week)
    since = store.state.get(_REPORTED_UNTIL) or day_start(this_week - timedelta(days=7))
    latest = store.memories.newest(Scope(since=since, until=until), 1)
    monday = _monday_of(latest[0].created_at) if latest else None
    report = _week(reports, monday) if monday else None
    with store.transaction():
        store.state.set(_REPORTED_UNTIL, until)
        if report:
            store.state.set(_ANNOUNCED, report.period.start)
            store.notices.post(TITLE, _counts(report), f"/report?from={report.period.start}&to={report.period.end}")


def with_quotations(store: Store, reports: Reports, notice: Notice) -> Notice:
    """Add quotations to a notice as it is shown, so that a waiting notice holds nothing that could be forgotten."""
    if notice.title != TITLE or not (monday := store.state.get(_ANNOUNCED)):
        return notice
    report = _week(reports, date.fromisoformat(monday))
    first = date.fromisoformat(monday)
    week = Scope(since=day_start(first), until=day_start(first + timedelta(days=7)))
    merged = [stream.title for stream in report.story.workstreams if stream.state == "merged"]
    firsts = {
        "Merged": merged,
        "Finished": [work.title for work in report.story.finished if work.workstream not in merged],
        "Learned": [
            lesson.statement for lesson in store.memories.newest(replace(week, kinds=("knowledge",), lessons=True), 1)
        ],
        "Decided": [said.text for said in report.story.decided if not said.label],
        "Open": list(map(str, report.story.left_open)),
    }
    quoted = [f"{name}: {one_line(texts[0], _QUOTED)}" for name, texts in firsts.items() if texts]
    return replace(notice, body="\n".join([_counts(report), *quoted[:3]]))


def _week(reports: Reports, monday: date) -> Report:
    return reports.report(None, start=monday, end=monday + timedelta(days=6))


def _counts(report: Report) -> str:
    first, last = map(date.fromisoformat, (report.period.start, report.period.end))
    activity = f"{count(report.overview.sessions, 'session')}, {count(report.overview.observations, 'observation')}"
    return f"{first.day} {first:%b} to {last.day} {last:%b}: {headline(report.story) or activity}."

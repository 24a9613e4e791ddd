"""What the report and analytics views show."""

from typing import Any

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.operations.dashboard import days_with_work
from totalrecall.operations.models import takes
from totalrecall.operations.reading import ListMemories
from totalrecall.operations.results import Report, Statement, Stream, Work, as_markdown, headline
from totalrecall.operations.upkeep import MakeReport
from totalrecall.times import local_day
from totalrecall.worker.api.common import InProject, caught_up, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.state import core

_HEATMAP_DAYS = 400

api = APIBlueprint("ui_reports", __name__, url_prefix="/ui", doc_ui=False)


@takes(MakeReport)
class Days(InProject):
    pass


def _figures(report: Report, project: str | None) -> dict[str, Any]:
    latest = ListMemories(project=project, limit=1).run(core()).data
    return {
        "period": report.period,
        "is_empty": report.is_empty,
        "last_worked": local_day(latest[0].created_at).isoformat() if latest else None,
        "overview": report.overview,
        "minutes": report.session_stats.avg_duration_minutes,
        "timeline": report.timeline,
        "types": report.type_distribution,
        "hotspots": report.file_hotspots,
    }


def _entry(entry: Stream | Work | Statement) -> dict[str, Any]:
    if isinstance(entry, Stream):
        return vars(entry) | {"title": pieces.line(entry.title)}
    if isinstance(entry, Statement):
        return vars(entry) | {"text": pieces.line(entry.text)}
    title, outcome = entry.told()
    return vars(entry) | {"title": pieces.line(title), "outcome": list(map(pieces.line, outcome))}


@api.get("/figures")
def figures(query: Days) -> Response:
    return respond(_figures(query.build(MakeReport).run(caught_up(), with_story=False), query.project))


@api.get("/heatmap")
def heatmap(query: InProject) -> Response:
    return respond(days_with_work(core(), query.project_id, _HEATMAP_DAYS))


@api.get("/report")
def report(query: Days) -> Response:
    made = query.build(MakeReport).run(caught_up())
    story = {name: list(map(_entry, entries)) for name, entries in vars(made.story).items()}
    told = {"headline": headline(made.story), "story": story, "markdown": as_markdown(made)}
    return respond(_figures(made, query.project) | told)

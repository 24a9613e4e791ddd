"""Routes for figures and reports. Days are the user's local days."""

from dataclasses import replace
from typing import Any, Literal

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.memory.records import Scope
from totalrecall.operations.models import takes
from totalrecall.operations.upkeep import MakeReport, commonest_concepts, observations_in_last_days
from totalrecall.upkeep.report_formats import as_markdown, as_text
from totalrecall.upkeep.report_json import CamelCase, Counts, ReportJson, ReportOverview, SessionFigures
from totalrecall.upkeep.reports import ActiveDay, DayCount, TypeCount
from totalrecall.worker.api.common import ByProject, InProject, blueprint, caught_up, respond, returns
from totalrecall.worker.state import core

api = blueprint("analytics")


class TokenEconomics(CamelCase):
    discovery_tokens: int = Field(description="An estimate of the tokens captured.")
    read_tokens: int = Field(description="An estimate of the tokens injected.")
    savings: None = Field(default=None, description="Never claimed.")
    reduction_pct: None = Field(default=None, description="Never claimed.")
    estimated: bool = True


class ProjectStats(Counts):
    token_economics: TokenEconomics


class Overview(ProjectStats, ReportOverview):
    observations_today: int
    observations_this_week: int


class Days(InProject):
    days: int = Field(30, ge=1, le=365)


class Months(InProject):
    months: int = Field(6, ge=1, le=24)


class Heatmap(BaseModel):
    days: list[ActiveDay]


class Top(InProject):
    limit: int = Field(50, ge=1, le=200)


class ConceptCount(BaseModel):
    concept: str
    count: int


@takes(MakeReport)
class ReportRequest(InProject):
    format: Literal["json", "markdown", "md", "text"] = "json"


def _figures(project_id: int | None) -> dict[str, Any]:
    scope = Scope(project_id=project_id)
    tokens = core().reports.tokens(scope)
    economics = TokenEconomics(discovery_tokens=tokens.captured, read_tokens=tokens.injected)
    return vars(core().reports.overview(scope)) | {"token_economics": economics}


@api.get("/api/stats/<path:project>", responses={200: ProjectStats})
def project_stats(path: ByProject) -> Response:
    """A project's totals."""
    return respond(ProjectStats(**_figures(path.project_id)))


@api.get("/api/analytics/overview", responses={200: Overview})
def overview(query: InProject) -> Response:
    """Totals, with today and the last seven days."""
    today, week = (observations_in_last_days(core(), query.project_id, days) for days in (1, 7))
    return respond(Overview(**_figures(query.project_id), observations_today=today, observations_this_week=week))


@api.get("/api/analytics/timeline", responses=returns(list[DayCount], "DayCounts"))
def activity(query: Days) -> Response:
    """Observations per day."""
    return respond(core().reports.timeline(core().reports.last_days(query.project_id, query.days)))


@api.get("/api/analytics/types", responses=returns(list[TypeCount], "TypeCounts"))
def types(query: InProject) -> Response:
    """Observations per type."""
    return respond(core().reports.types(Scope(project_id=query.project_id)))


@api.get("/api/analytics/sessions", responses={200: SessionFigures})
def session_figures(query: InProject) -> Response:
    """How many sessions there were, and how long they took."""
    return respond(SessionFigures.model_validate(core().reports.sessions(Scope(project_id=query.project_id))))


@api.get("/api/analytics/heatmap", responses={200: Heatmap})
def heatmap(query: Months) -> Response:
    """Observations per day, with the projects that were active."""
    scope = replace(core().reports.last_days(query.project_id, round(query.months * 30.5)), until=None)
    return respond(Heatmap(days=core().reports.active_days(scope)))


@api.get("/api/concepts", responses=returns(list[ConceptCount], "ConceptCounts"))
def concepts(query: Top) -> Response:
    """The commonest concepts."""
    counted = commonest_concepts(core(), query.project_id, query.limit)
    return respond([ConceptCount(concept=concept, count=count) for concept, count in counted])


@api.get("/api/report", responses={200: ReportJson})
def report(query: ReportRequest) -> Response:
    """The last 7 or 30 days, or any dates. Markdown and text are sent as such."""
    made = query.build(MakeReport).run(caught_up())
    if query.format == "json":
        return respond(ReportJson.model_validate(made))
    if query.format == "text":
        return Response(as_text(made), mimetype="text/plain")
    return Response(as_markdown(made), mimetype="text/markdown")

"""Routes for figures and reports. Days are the user's local days."""

from typing import Any, Literal

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.operations.figures import Figures
from totalrecall.operations.models import Request, takes
from totalrecall.operations.results import ActiveDay, DayCount, TypeCount, as_markdown, as_text
from totalrecall.operations.upkeep import MakeReport
from totalrecall.operations.wire import CamelCase, Counts, ReportJson, ReportOverview, SessionFigures
from totalrecall.worker.api.common import ByProject, InProject, blueprint, caught_up, respond, returns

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


def _totals(query: Request) -> dict[str, Any]:
    totals = query.build(Figures).totals(caught_up())
    economics = TokenEconomics(discovery_tokens=totals.tokens.captured, read_tokens=totals.tokens.injected)
    return vars(totals) | vars(totals.overview) | {"token_economics": economics}


@api.get("/api/stats/<path:project>", responses={200: ProjectStats})
def project_stats(path: ByProject) -> Response:
    """A project's totals."""
    return respond(ProjectStats(**_totals(path)))


@api.get("/api/analytics/overview", responses={200: Overview})
def overview(query: InProject) -> Response:
    """Totals, with today and the last seven days."""
    return respond(Overview(**_totals(query)))


@api.get("/api/analytics/timeline", responses=returns(list[DayCount], "DayCounts"))
def activity(query: Days) -> Response:
    """Observations per day."""
    return respond([DayCount(day.date, day.count) for day in query.build(Figures).active_days(caught_up(), query.days)])


@api.get("/api/analytics/types", responses=returns(list[TypeCount], "TypeCounts"))
def types(query: InProject) -> Response:
    """Observations per type."""
    return respond(query.build(Figures).types(caught_up()))


@api.get("/api/analytics/sessions", responses={200: SessionFigures})
def session_figures(query: InProject) -> Response:
    """How many sessions there were, and how long they took."""
    return respond(SessionFigures.model_validate(query.build(Figures).sessions(caught_up())))


@api.get("/api/analytics/heatmap", responses={200: Heatmap})
def heatmap(query: Months) -> Response:
    """Observations per day, with the projects that were active."""
    return respond(Heatmap(days=query.build(Figures).active_days(caught_up(), round(query.months * 30.5))))


@api.get("/api/concepts", responses=returns(list[ConceptCount], "ConceptCounts"))
def concepts(query: Top) -> Response:
    """The commonest concepts."""
    counted = query.build(Figures).concepts(caught_up(), query.limit)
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

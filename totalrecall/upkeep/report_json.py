"""A report as JSON, with the original program's camelCase keys."""

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from totalrecall.upkeep.reports import DayCount, FileCount, Period, TokenEstimates, TypeCount


class CamelCase(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, from_attributes=True)


class Counts(CamelCase):
    observations: int
    summaries: int
    sessions: int
    prompts: int


class ReportOverview(Counts):
    knowledge_count: int
    stale_count: int


class SessionFigures(CamelCase):
    total: int
    completed: int
    avg_duration_minutes: float


class ReportJson(CamelCase):
    project: str | None
    period: Period
    overview: ReportOverview
    timeline: list[DayCount]
    type_distribution: list[TypeCount]
    session_stats: SessionFigures
    top_learnings: list[str]
    completed_tasks: list[str]
    next_steps: list[str]
    file_hotspots: list[FileCount]
    estimated_tokens: TokenEstimates

"""A report as JSON, with the original program's camelCase keys."""

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from totalrecall.model.story import Delivery
from totalrecall.upkeep.reports import DayCount, Period, TokenEstimates, TypeCount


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


class Hotspot(CamelCase):
    file: str
    count: int
    project: str | None = Field(None, description="In a report on every project.", exclude_if=lambda name: not name)


class WorkJson(CamelCase):
    title: str
    outcome: list[str]
    project: str
    day: str
    session_id: int | None
    memory_id: int
    commits: list[Delivery]
    pull_requests: list[Delivery]
    workstream: str | None


class StreamJson(CamelCase):
    title: str
    project: str
    day: str
    state: str
    branch: str | None
    pull_request: str | None
    tasks: int
    commits: int
    memory_id: int


class StatementJson(CamelCase):
    label: str
    text: str
    project: str
    day: str
    memory_id: int


class StoryJson(CamelCase):
    workstreams: list[StreamJson]
    finished: list[WorkJson]
    decided: list[StatementJson]
    left_open: list[StatementJson]
    worked_on: list[WorkJson]
    learned: list[StatementJson]


class ReportJson(CamelCase):
    project: str | None
    period: Period
    story: StoryJson
    overview: ReportOverview
    timeline: list[DayCount]
    type_distribution: list[TypeCount]
    session_stats: SessionFigures
    top_learnings: list[str]
    completed_tasks: list[str]
    next_steps: list[str]
    file_hotspots: list[Hotspot]
    estimated_tokens: TokenEstimates

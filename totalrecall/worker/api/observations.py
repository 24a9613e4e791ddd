"""Routes that list and add observations, knowledge, summaries and prompts."""

from collections.abc import Callable
from typing import Literal

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.exchange.legacy.rows import ObservationRow, PromptRow, Row, SummaryRow
from totalrecall.memory.kinds import KNOWLEDGE_FIELDS, SUMMARY_FIELDS, Kind
from totalrecall.memory.records import MAX_TITLE, OBSERVATIONS, KnowledgeType, Memory, Scope
from totalrecall.upkeep.report_json import CamelCase
from totalrecall.worker.api.common import Created, Filtered, Id, OptionalText, blueprint, respond
from totalrecall.worker.state import core

api = blueprint("observations")


class Paging(Filtered):
    cursor: OptionalText
    offset: Id = 0
    limit: int = Field(20, ge=1, le=200)


class ObservationPaging(Paging):
    limit: int = Field(50, ge=1, le=200)


class Page(BaseModel):
    next_cursor: str | None
    has_more: bool


class ObservationPage(Page):
    data: list[ObservationRow]


class SummaryPage(Page):
    data: list[SummaryRow]


class PromptPage(Page):
    data: list[PromptRow]


class NewNote(CamelCase):
    project: str
    title: str = Field(max_length=MAX_TITLE)
    content: str
    type: str = "research"
    concepts: list[str] | str | None = None


class NewObservation(NewNote):
    content: str = ""
    type: str = "manual"
    files: list[str] | None = None
    memory_session_id: OptionalText


class NewKnowledge(BaseModel):
    project: str
    knowledge_type: KnowledgeType
    title: str = Field(max_length=MAX_TITLE)
    content: str
    concepts: list[str] | None = None
    files: list[str] | None = None
    severity: Literal["hard", "soft"] | None = None
    alternatives: list[str] | None = None
    reason: str | None = None
    context: str | None = None
    confidence: Literal["high", "medium", "low"] | None = None
    supersedes: Id | None = None
    scope: Literal["project", "global"] = "project"


class CreatedKnowledge(Created):
    knowledge_type: KnowledgeType
    conflicts: list[ObservationRow] = Field(description="Entries that it seems to contradict.")


class NewSummary(CamelCase):
    project: str
    session_id: OptionalText
    request: str | None = None
    investigated: str | None = None
    learned: str | None = None
    completed: str | None = None
    next_steps: str | None = None
    notes: str | None = None


class Ids(BaseModel):
    ids: list[Id] = Field(min_length=1, max_length=100)


class Observations(BaseModel):
    observations: list[ObservationRow]


def _page(query: Paging, kinds: tuple[Kind, ...], row: Callable[[Memory], Row]) -> Response:
    scope: Scope = query.scope(kinds=kinds)
    page = core().reading.page(scope, query.limit, query.cursor, query.offset)
    rows = [row(memory).model_dump() for memory in page.data]
    response = respond({"data": rows, "next_cursor": page.next_cursor, "has_more": page.has_more})
    if not query.cursor:
        response.headers["X-Total-Count"] = str(core().store.memories.count(scope))
    return response


@api.get("/api/observations", responses={200: ObservationPage})
def list_observations(query: ObservationPaging) -> Response:
    """Observations and knowledge, newest first."""
    return _page(query, OBSERVATIONS, ObservationRow.of)


@api.get("/api/summaries", responses={200: SummaryPage})
def list_summaries(query: Paging) -> Response:
    """Summaries, newest first."""
    return _page(query, ("summary",), SummaryRow.of)


@api.get("/api/prompts", responses={200: PromptPage})
def list_prompts(query: Paging) -> Response:
    """Prompts, newest first."""
    return _page(query, ("prompt",), PromptRow.of)


@api.post("/api/observations", responses={200: Created})
def add_observation(body: NewObservation) -> Response:
    """Add an observation. Its files count as modified."""
    fields = body.model_dump(exclude={"files", "memory_session_id"})
    return respond(
        Created.of(core().save.observation(**fields, files_modified=body.files, session=body.memory_session_id))
    )


@api.post("/api/memory/save", responses={200: Created})
def save_memory(body: NewNote) -> Response:
    """Add a note."""
    return respond(Created.of(core().save.observation(**body.model_dump())))


@api.post("/api/knowledge", responses={200: CreatedKnowledge})
def add_knowledge(body: NewKnowledge) -> Response:
    """Add a constraint, decision, heuristic or rejected idea."""
    metadata = body.model_dump(include=set(KNOWLEDGE_FIELDS))
    saved = core().save.knowledge(**body.model_dump(exclude=set(KNOWLEDGE_FIELDS)), metadata=metadata)
    return respond(
        CreatedKnowledge.of(
            saved, knowledge_type=body.knowledge_type, conflicts=list(map(ObservationRow.of, saved.conflicts))
        )
    )


@api.post("/api/summaries", responses={200: Created})
def add_summary(body: NewSummary) -> Response:
    """Add a session's summary."""
    fields = body.model_dump(include=set(SUMMARY_FIELDS))
    return respond(Created.of(core().save.summary(body.project, fields, session=body.session_id)))


@api.post("/api/observations/batch", responses={200: Observations})
def get_observations(body: Ids) -> Response:
    """Memories by id. Unknown ids are left out."""
    return respond(Observations(observations=list(map(ObservationRow.of, core().reading.open(body.ids)))))

"""Routes that list and add observations, knowledge, summaries and prompts."""

from collections.abc import Callable

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.model.kinds import Kind
from totalrecall.model.records import OBSERVATIONS, KnowledgeType, Memory
from totalrecall.operations.models import Request, takes
from totalrecall.operations.reading import ListMemories, Open
from totalrecall.operations.results import choose
from totalrecall.operations.wire import CamelCase, ObservationRow, PromptRow, Row, SummaryRow
from totalrecall.operations.writing import SaveKnowledge, SaveObservation, SaveSummary
from totalrecall.worker.api.common import Created, InProject, OptionalText, blueprint, caught_up, respond
from totalrecall.worker.state import core

api = blueprint("observations")


@takes(ListMemories, defaults={"limit": 20}, highest={"limit": 200})
class Paging(InProject):
    pass


@takes(ListMemories, highest={"limit": 200})
class ObservationPaging(InProject):
    pass


class Page(BaseModel):
    next_cursor: str | None
    has_more: bool


class ObservationPage(Page):
    data: list[ObservationRow]


class SummaryPage(Page):
    data: list[SummaryRow]


class PromptPage(Page):
    data: list[PromptRow]


class Note(CamelCase, Request):
    project: str
    concepts: list[str] | str | None = None  # the original also took them with commas between


@takes(SaveObservation, only=("title", "content", "type"), defaults={"type": "research"})
class NewNote(Note):
    pass


@takes(
    SaveObservation,
    only=("title", "content", "type", "files_modified"),
    spelled={"files_modified": "files"},
    defaults={"content": ""},
)
class NewObservation(Note):
    memory_session_id: OptionalText


@takes(SaveKnowledge)
class NewKnowledge(Request):
    project: str


class CreatedKnowledge(Created):
    knowledge_type: KnowledgeType
    conflicts: list[ObservationRow] = Field(description="Entries that it seems to contradict.")


@takes(SaveSummary)
class NewSummary(CamelCase, Request):
    project: str
    session_id: OptionalText


@takes(Open)
class Ids(Request):
    pass


class Observations(BaseModel):
    observations: list[ObservationRow]


def _page(query: Request, kinds: tuple[Kind, ...], row: Callable[[Memory], Row]) -> Response:
    listing = query.build(ListMemories, kinds=kinds)
    page = listing.run(caught_up())
    rows = [row(memory).model_dump() for memory in page.data]
    response = respond({"data": rows, "next_cursor": page.next_cursor, "has_more": page.has_more})
    if not listing.cursor:
        response.headers["X-Total-Count"] = str(listing.total(core()))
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
    return respond(Created.of(body.build(SaveObservation, session=body.memory_session_id).run(core())))


@api.post("/api/memory/save", responses={200: Created})
def save_memory(body: NewNote) -> Response:
    """Add a note."""
    return respond(Created.of(body.build(SaveObservation).run(core())))


@api.post("/api/knowledge", responses={200: CreatedKnowledge})
def add_knowledge(body: NewKnowledge) -> Response:
    """Add a constraint, decision, heuristic or rejected idea."""
    save = body.build(SaveKnowledge)
    saved = save.run(core())
    conflicts = list(map(ObservationRow.of, saved.conflicts))
    return respond(
        CreatedKnowledge.of(saved, knowledge_type=choose("knowledge_type", save.knowledge_type), conflicts=conflicts)
    )


@api.post("/api/summaries", responses={200: Created})
def add_summary(body: NewSummary) -> Response:
    """Add a session's summary."""
    return respond(Created.of(body.build(SaveSummary, session=body.session_id).run(core())))


@api.post("/api/observations/batch", responses={200: Observations})
def get_observations(body: Ids) -> Response:
    """Memories by id. Unknown ids are left out."""
    return respond(Observations(observations=list(map(ObservationRow.of, body.build(Open).run(core())))))

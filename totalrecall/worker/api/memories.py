"""Routes for memories of every kind."""

from flask import Response
from pydantic import BaseModel, ConfigDict, Field

from totalrecall.memory.forgetting import Forgotten
from totalrecall.memory.records import MAX_QUERY, MAX_TITLE
from totalrecall.sdk.results import Entry, SearchResult
from totalrecall.search.ranking import Mode
from totalrecall.search.reading import Page
from totalrecall.worker.api.common import ById, Filtered, OptionalText, blueprint, respond, returns
from totalrecall.worker.state import core

api = blueprint("memories")


class Listing(Filtered):
    cursor: OptionalText
    limit: int = Field(50, ge=1, le=200)


class EntryPage(BaseModel):
    data: list[Entry]
    next_cursor: str | None
    has_more: bool


class SearchRequest(Filtered):
    query: str = Field(max_length=MAX_QUERY)
    mode: Mode = "hybrid"
    limit: int = Field(20, ge=1, le=100)


class Changes(BaseModel):
    """Only the fields given change. Each kind of memory takes those that it was stored with."""

    model_config = ConfigDict(extra="forbid")
    title: str | None = Field(None, max_length=MAX_TITLE)
    content: str | None = None
    type: str | None = None
    concepts: list[str] | None = None
    files: list[str] | None = None
    subtitle: str | None = None
    narrative: str | None = None
    facts: str | None = None
    reason: str | None = None
    alternatives: list[str] | None = None
    severity: str | None = None
    context: str | None = None
    confidence: str | None = None
    request: str | None = None
    investigated: str | None = None
    learned: str | None = None
    completed: str | None = None
    next_steps: str | None = None
    notes: str | None = None
    pinned: bool | None = Field(None, description="Pinned knowledge comes first in a briefing.")


class Forgetting(BaseModel):
    with_sources: bool = Field(False, description="Also forget the messages that it came from.")


@api.get("/api/memories", responses={200: EntryPage})
def list_memories(query: Listing) -> Response:
    """Memories of every kind, newest first."""
    page = core().reading.page(query.scope(), query.limit, query.cursor)
    return respond(Page(list(map(Entry.of, page.data)), page.next_cursor, page.has_more))


@api.post("/api/memories/search", responses=returns(list[SearchResult], "SearchResults"))
def search_memories(body: SearchRequest) -> Response:
    """Search every kind of memory. The query travels in the body, so it can be long."""
    hits = core().search.find(body.query, body.scope(with_global=True), body.limit, body.mode)
    return respond(list(map(SearchResult.of, hits)))


@api.get("/api/memories/<id>", responses=returns(Entry, "Memory"))
def get_memory(path: ById) -> Response:
    """One memory, whole."""
    return respond(Entry.of(core().reading.open_one(path.id)))


@api.patch("/api/memories/<id>", responses=returns(Entry, "Memory"))
def update_memory(path: ById, body: Changes) -> Response:
    """Correct a memory."""
    return respond(Entry.of(core().editing.update(path.id, body.model_dump())))


@api.delete("/api/memories/<id>", responses=returns(Forgotten, "ForgottenMemories"))
def forget_memory(path: ById, query: Forgetting) -> Response:
    """Erase a memory, and everything made from it."""
    return respond(core().forgetting.forget(path.id, with_sources=query.with_sources))

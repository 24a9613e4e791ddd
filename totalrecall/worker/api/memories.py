"""Routes for memories of every kind."""

from flask import Response
from pydantic import Field

from totalrecall.recall.search import Mode
from totalrecall.records import MAX_QUERY, Scope
from totalrecall.sdk.results import Entry, SearchResult
from totalrecall.worker.api.common import InProject, OptionalText, blueprint, respond, returns
from totalrecall.worker.state import core

api = blueprint("memories")


class Latest(InProject):
    limit: int = Field(50, ge=1, le=200)


class SearchRequest(InProject):
    query: str = Field(max_length=MAX_QUERY)
    type: OptionalText
    mode: Mode = "hybrid"
    limit: int = Field(20, ge=1, le=100)
    history: bool = Field(False, description="Also what was superseded or marked wrong.")


@api.get("/api/memories", responses=returns(list[Entry], "Entries"))
def list_memories(query: Latest) -> Response:
    """The newest memories of every kind."""
    return respond(list(map(Entry.of, core().store.memories.newest(Scope(project_id=query.project_id), query.limit))))


@api.post("/api/memories/search", responses=returns(list[SearchResult], "SearchResults"))
def search_memories(body: SearchRequest) -> Response:
    """Search every kind of memory. The query travels in the body, so it can be long."""
    core().catch_up()
    scope = Scope(project_id=body.project_id, with_global=True, type=body.type, history=body.history)
    return respond(list(map(SearchResult.of, core().search.find(body.query, scope, body.limit, body.mode))))

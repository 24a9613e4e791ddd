"""Routes for memories of every kind."""

from flask import Response
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from totalrecall.operations.forgetting import Forget, ForgetMany
from totalrecall.operations.models import Request, takes
from totalrecall.operations.reading import ListMemories, Open, Page
from totalrecall.operations.results import Forgotten, Sweep
from totalrecall.operations.searching import Answer, Search
from totalrecall.operations.writing import Edit
from totalrecall.sdk.results import Edited, Entry, SearchResult
from totalrecall.worker.api.common import (
    ById,
    InProject,
    blueprint,
    caught_up,
    respond,
    returns,
)
from totalrecall.worker.state import core

api = blueprint("memories")


@takes(ListMemories, without=("offset",), highest={"limit": 200})
class Listing(InProject):
    pass


class EntryPage(BaseModel):
    data: list[Entry]
    next_cursor: str | None
    has_more: bool


@takes(Search)
class SearchRequest(InProject):
    pass


@takes(Edit, without=("id",))
class Changes(Request):
    """Only the fields given change. Each kind of memory takes those that it was stored with."""

    model_config = ConfigDict(extra="forbid")

    base_updated_at: AwareDatetime | None = Field(
        None, strict=False, description="Its `updated_at` as it was read. If it has changed: 409."
    )


@takes(Forget, without=("id",))
class Forgetting(Request):
    pass


@takes(Answer)
class AnswerRequest(InProject):
    pass


class Quoted(BaseModel):
    text: str


@takes(ForgetMany)
class ForgettingMany(Request):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would erase more


@api.get("/api/memories", responses={200: EntryPage})
def list_memories(query: Listing) -> Response:
    """Memories of every kind, newest first."""
    page = query.build(ListMemories).run(caught_up())
    return respond(Page(list(map(Entry.of, page.data)), page.next_cursor, page.has_more))


@api.post("/api/memories/search", responses=returns(list[SearchResult], "SearchResults"))
def search_memories(body: SearchRequest) -> Response:
    """Search every kind of memory. The query travels in the body, so it can be long."""
    hits = body.build(Search).run(caught_up())
    return respond(list(map(SearchResult.of, hits)))


@api.post("/api/memories/answer", responses={200: Quoted})
def answer(body: AnswerRequest) -> Response:
    """The same search, with its best passages quoted as the MCP tool and the command line give them."""
    return respond(Quoted(text=body.build(Answer).quoted(caught_up())))


@api.get("/api/memories/<id>", responses=returns(Entry, "Memory"))
def get_memory(path: ById) -> Response:
    """One memory, whole."""
    return respond(Entry.of(Open(ids=[path.id]).one(core())))


@api.patch("/api/memories/<id>", responses=returns(Edited, "EditedMemory"))
def update_memory(path: ById, body: Changes) -> Response:
    """Correct a memory."""
    edit = body.build(Edit, id=path.id)
    return respond(Edited.after(edit.run(core(), unless_changed_since=body.base_updated_at), edit.removes_secrets))


@api.delete("/api/memories/<id>", responses=returns(Forgotten, "ForgottenMemories"))
def forget_memory(path: ById, query: Forgetting) -> Response:
    """Erase a memory, and everything made from it."""
    return respond(query.build(Forget, id=path.id).run(core()))


@api.post("/api/memories/forget", responses=returns(Sweep, "SweptMemories"))
def forget_memories(body: ForgettingMany) -> Response:
    """Show what passes all the filters given; with `confirm`, erase it."""
    return respond(body.build(ForgetMany).run(core()))

"""Routes for what assistants were told, and for the user's verdicts on it."""

from flask import Response
from pydantic import Field

from totalrecall.operations.models import Request, takes
from totalrecall.operations.results import WrittenDown
from totalrecall.operations.reviewing import Judge, ListInjections, ListQuestions, WriteDown
from totalrecall.sdk.results import Entry, Injection, ReviewItem
from totalrecall.worker.api.common import ById, InProject, OptionalText, blueprint, caught_up, respond, returns
from totalrecall.worker.state import core

api = blueprint("review")


@takes(ListInjections, defaults={"limit": 50})
class InjectionQuery(InProject):
    pass


@takes(Judge, without=("id",))
class Judgement(Request):
    project: OptionalText = Field(None, description="Where a global rule is kept, if it conflicts in several projects.")


@takes(WriteDown, without=("id",))
class Destination(Request):
    pass


@api.get("/api/injections", responses=returns(list[Injection], "Injections"))
def injections(query: InjectionQuery) -> Response:
    """What assistants were told, newest first."""
    return respond(list(map(Injection.of, query.build(ListInjections).run(caught_up()))))


@api.get("/api/review", responses=returns(list[ReviewItem], "ReviewItems"))
def review_items(query: InProject) -> Response:
    """Unconfirmed knowledge, and pairs that seem to contradict each other."""
    return respond(list(map(ReviewItem.of, query.build(ListQuestions).run(caught_up()))))


@api.post("/api/memories/<id>/review", responses=returns(Entry, "Memory"))
def judge(path: ById, body: Judgement) -> Response:
    """Confirm a memory, mark it wrong, restore it, or settle its conflicts."""
    return respond(Entry.of(body.build(Judge, id=path.id).run(core())))


@api.post("/api/memories/<id>/write-down", responses=returns(WrittenDown, "WrittenDown"))
def write_down(path: ById, body: Destination) -> Response:
    """Add confirmed knowledge to the repository's CLAUDE.md or AGENTS.md."""
    return respond(body.build(WriteDown, id=path.id).run(core()))

"""Routes for what assistants were told, and for the user's verdicts on it."""

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.memory.reviewing import Verdict
from totalrecall.sdk.results import Entry, Injection, ReviewItem
from totalrecall.worker.api.common import ById, Id, InProject, blueprint, respond, returns
from totalrecall.worker.state import core

api = blueprint("review")


class Told(InProject):
    session_id: Id | None = None
    limit: int = Field(50, ge=1, le=1000)


class Judgement(BaseModel):
    verdict: Verdict


@api.get("/api/injections", responses=returns(list[Injection], "Injections"))
def injections(query: Told) -> Response:
    """What assistants were told, newest first."""
    logged = core().store.injections.latest(query.project_id, query.session_id, query.limit)
    return respond(list(map(Injection.of, logged)))


@api.get("/api/review", responses=returns(list[ReviewItem], "ReviewItems"))
def review_items(query: InProject) -> Response:
    """Unconfirmed knowledge, and pairs that seem to contradict each other."""
    return respond(list(map(ReviewItem.of, core().reviewing.questions(query.project_id))))


@api.post("/api/memories/<id>/review", responses=returns(Entry, "Memory"))
def judge(path: ById, body: Judgement) -> Response:
    """Confirm a memory, mark it wrong, restore it, or settle its conflicts."""
    return respond(Entry.of(core().reviewing.judge(path.id, body.verdict)))

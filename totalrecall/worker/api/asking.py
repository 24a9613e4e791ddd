"""Routes that answer a developer's questions."""

from flask import Response

from totalrecall.operations.asking import BlameFile, ListRoutines, TraceTerm
from totalrecall.operations.models import takes
from totalrecall.operations.results import Standup
from totalrecall.operations.upkeep import MakeStandup
from totalrecall.sdk.answers import Blame, Milestone, Routine
from totalrecall.worker.api.common import ByProject, InProject, blueprint, caught_up, respond, returns

api = blueprint("questions")


@takes(BlameFile)
class BlameQuery(ByProject):
    pass


@takes(ListRoutines)
class HowQuery(ByProject):
    pass


@api.get("/api/blame", responses=returns(Blame, "FileBlame"))
def blame(query: BlameQuery) -> Response:
    """The tasks that changed a file or a line, with the reason given."""
    return respond(Blame.of(query.build(BlameFile).run(caught_up())))


@api.get("/api/how", responses=returns(list[Routine], "Routines"))
def how(query: HowQuery) -> Response:
    """The commands that have passed in a project."""
    return respond(list(map(Routine.of, query.build(ListRoutines).run(caught_up()))))


@takes(TraceTerm)
class HistoryQuery(ByProject):
    pass


@api.get("/api/history", responses=returns(list[Milestone], "Milestones"))
def history(query: HistoryQuery) -> Response:
    """When a name or a decision came, changed and went, from commits and sessions."""
    return respond(list(map(Milestone.of, query.build(TraceTerm).run(caught_up()).milestones)))


@api.get("/api/standup", responses=returns(Standup, "Standup"))
def standup(query: InProject) -> Response:
    """What was done yesterday and today, and what is blocked."""
    return respond(query.build(MakeStandup).run(caught_up()))

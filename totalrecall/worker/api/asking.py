"""Routes that answer a developer's questions."""

from flask import Response

from totalrecall.operations.asking import BlameFile, ListRoutines
from totalrecall.operations.models import takes
from totalrecall.sdk.answers import Blame, Routine
from totalrecall.worker.api.common import ByProject, blueprint, caught_up, respond, returns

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

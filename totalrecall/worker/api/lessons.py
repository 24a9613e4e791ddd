"""Routes for lessons."""

from flask import Response
from pydantic import Field

from totalrecall.operations.lessons import Lesson, ListLessons, SavedLesson, SaveLesson
from totalrecall.operations.models import Request, takes
from totalrecall.worker.api.common import InProject, OptionalText, blueprint, caught_up, respond, returns

api = blueprint("lessons")


@takes(ListLessons)
class LessonQuery(InProject):
    pass


@takes(SaveLesson)
class LessonBody(Request):
    project: str
    session: OptionalText = Field(None, description="The editor's own id for the session that learned it.")


@api.get("/api/lessons", responses=returns(list[Lesson], "Lessons"))
def lessons(query: LessonQuery) -> Response:
    """Lessons, the strongest first."""
    return respond(query.build(ListLessons).run(caught_up()))


@api.post("/api/lessons", responses=returns(SavedLesson, "SavedLesson"))
def save_lesson(body: LessonBody) -> Response:
    """Save a lesson as the assistant's note, or strengthen the one that says the same."""
    return respond(body.build(SaveLesson).run(caught_up()))

"""What the lessons view shows."""

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel

from totalrecall.operations.lessons import HOW_TO_LEARN, ListLessons, MergeLessons, tellings_of
from totalrecall.operations.worth import worth_of_last
from totalrecall.worker.api.common import Id, InProject, caught_up, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.state import core

_PAGE, _TELLINGS, _DAYS = 100, 5, 7

api = APIBlueprint("ui_lessons", __name__, url_prefix="/ui", doc_ui=False)


class LessonsPage(InProject):
    unconfirmed: bool = False
    offset: Id = 0


class Merging(BaseModel):
    id: Id
    into: Id


@api.get("/lessons")
def lessons(query: LessonsPage) -> Response:
    """The newest come first, as an order by strength would move a lesson that has just been confirmed."""
    found = sorted(query.build(ListLessons, with_rules=False).run(caught_up()), key=lambda lesson: -lesson.id)
    waiting = [lesson for lesson in found if not lesson.confirmed]
    chosen = (waiting if query.unconfirmed else found)[query.offset :]
    tellings = tellings_of(core(), [lesson.id for lesson in chosen[:_PAGE]])
    return respond(
        {
            "lessons": [
                vars(one) | {"pieces": pieces.line(one.text), "tellings": tellings.get(one.id, [])[-_TELLINGS:]}
                for one in chosen[:_PAGE]
            ],
            "next": query.offset + _PAGE if len(chosen) > _PAGE else None,
            "total": len(found),
            "waiting": len(waiting),
            "week": worth_of_last(core(), query.project_id, _DAYS),
            "how_to_learn": HOW_TO_LEARN,
        }
    )


@api.post("/lessons/merge")
def merge(body: Merging) -> Response:
    MergeLessons(id=body.id, into=body.into).run(core())
    return respond({"success": True})

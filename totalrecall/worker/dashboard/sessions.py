"""What the session views show."""

from typing import Any, Literal

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel

from totalrecall.editors import EDITORS
from totalrecall.language.text import CHARACTERS_PER_TOKEN, one_line
from totalrecall.memory.kinds import Kind, Summary
from totalrecall.memory.records import Session
from totalrecall.operations import dashboard
from totalrecall.operations.github_links import addresses_by_label
from totalrecall.operations.reviewing import ListInjections, LoggedInjection
from totalrecall.operations.sessions import Resume
from totalrecall.sdk.results import Entry
from totalrecall.worker.api.common import ById, Filtered, Id, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.memories import list_entry
from totalrecall.worker.state import core

_SESSIONS = 30
_STEPS = 200
_INJECTIONS = 200
_EDITORS = {editor.name: editor.label for editor in EDITORS}

api = APIBlueprint("ui_sessions", __name__, url_prefix="/ui", doc_ui=False)


class SessionsPage(Filtered):
    before: Id | None = None


class Tab(BaseModel):
    tab: Literal["summary", "timeline", "conversation", "injected"] = "summary"
    after: Id | None = None


def _described(session: Session) -> dict[str, Any]:
    summary = dashboard.summary_of(core(), session)
    details = summary.details_as(Summary) if summary else Summary()
    return vars(session) | {
        "editor": _EDITORS.get(session.editor or "", session.editor),
        "title": summary.title if summary else one_line(core().reading.first_prompt(session), 120),
        "outcome": one_line(details.completed, 240),
        "minutes": core().reports.minutes_worked(session.id),
        "is_failing": bool(details.failing),
    }


def _injection(told: LoggedInjection) -> dict[str, Any]:
    found = {memory.id: list_entry(memory) for memory in dashboard.memories_with_ids(core(), told.scores)}
    cause = dashboard.cause_of(core(), told)
    return {
        "trigger": told.trigger,
        "created_at": told.created_at,
        "tokens": told.bytes // CHARACTERS_PER_TOKEN,
        "cause": list_entry(cause) if cause else None,
        "memories": [{"id": key, "score": score, "memory": found.get(key)} for key, score in told.scores.items()],
    }


def _steps(session: Session, query: Tab) -> dict[str, Any]:
    said: tuple[Kind, ...] = ("prompt", "message")
    kinds = said if query.tab == "conversation" else (*said, "observation", "knowledge")
    found = dashboard.steps_after(core(), session, kinds, query.after, _STEPS + 1)
    steps = [
        vars(list_entry(step)) | ({"markdown": pieces.markdown(step.content)} if query.tab == "conversation" else {})
        for step in found[:_STEPS]
    ]
    return {"steps": steps, "next": found[_STEPS - 1].id if len(found) > _STEPS else None}


@api.get("/sessions")
def sessions(query: SessionsPage) -> Response:
    scope = query.scope()
    found = dashboard.sessions_before(core(), scope, query.before, _SESSIONS + 1)
    return respond(
        {
            "stats": core().reports.sessions(scope),
            "prompts": dashboard.count_prompts(core(), scope),
            "sessions": list(map(_described, found[:_SESSIONS])),
            "next": found[_SESSIONS - 1].id if len(found) > _SESSIONS else None,
        }
    )


@api.get("/sessions/<id>")
def one_session(path: ById, query: Tab) -> Response:
    session = core().save.session_with_id(path.id)
    summary = dashboard.summary_of(core(), session)
    shown: dict[str, Any] = {"session": _described(session), "summary": summary and Entry.of(summary)}
    shown["github"] = addresses_by_label(core(), session=session.key)
    if query.tab == "summary":
        shown["checkpoint"] = Resume(session_id=session.id).run(core())
    elif query.tab == "injected":
        told = ListInjections(session_id=session.id, limit=_INJECTIONS).run(core())
        shown["injections"] = list(map(_injection, reversed(told)))
    else:
        shown |= _steps(session, query)
    return respond(shown)

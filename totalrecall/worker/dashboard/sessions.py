"""What the session and briefing views show."""

from typing import Any, Literal

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel

from totalrecall.editors import EDITORS
from totalrecall.language.text import CHARACTERS_PER_TOKEN, estimate_tokens, one_line
from totalrecall.memory.kinds import Kind, Summary
from totalrecall.memory.records import Memory, Scope, Session
from totalrecall.sdk.results import Entry
from totalrecall.store.injections import Injection
from totalrecall.worker.api.common import ById, Filtered, Id, InProject, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.memories import github_links, listed
from totalrecall.worker.state import core

_SESSIONS = 30
_STEPS = 200
_INJECTIONS = 200
_CAUSES: dict[str, Kind] = {"prompt": "prompt", "file": "observation", "failure": "observation"}
_EDITORS = {editor.name: editor.label for editor in EDITORS}

api = APIBlueprint("ui_sessions", __name__, url_prefix="/ui", doc_ui=False)


class SessionsPage(Filtered):
    before: Id | None = None


class Tab(BaseModel):
    tab: Literal["summary", "timeline", "conversation", "injected"] = "summary"
    after: Id | None = None


def _summary_of(session: Session) -> Memory | None:
    return next(iter(core().store.memories.newest(Scope(session_id=session.id, kinds=("summary",)), 1)), None)


def _described(session: Session) -> dict[str, Any]:
    summary = _summary_of(session)
    details = summary.details_as(Summary) if summary else Summary()
    return vars(session) | {
        "editor": _EDITORS.get(session.editor or "", session.editor),
        "title": summary.title if summary else one_line(core().reading.first_prompt(session), 120),
        "outcome": one_line(details.completed, 240),
        "is_failing": bool(details.failing),
    }


def _injection(told: Injection) -> dict[str, Any]:
    memories = core().store.memories
    found = {memory.id: listed(memory) for memory in memories.get_many(told.scores)}
    causes = []
    if told.trigger in _CAUSES:  # the event that was answered is stored with the same time
        kind, at = _CAUSES[told.trigger], told.created_at
        causes = memories.newest(Scope(session_id=told.session_id, kinds=(kind,), since=at, until=at + 1), 1)
    return {
        "trigger": told.trigger,
        "created_at": told.created_at,
        "tokens": told.bytes // CHARACTERS_PER_TOKEN,
        "cause": listed(causes[0]) if causes else None,
        "memories": [{"id": key, "score": score, "memory": found.get(key)} for key, score in told.scores.items()],
    }


def _steps(session: Session, query: Tab) -> dict[str, Any]:
    said: tuple[Kind, ...] = ("prompt", "message")
    kinds = said if query.tab == "conversation" else (*said, "observation", "knowledge")
    last = core().store.memories.get(query.after) if query.after else None
    scope = Scope(session_id=session.id, kinds=kinds, history=True)
    found = core().store.memories.oldest(scope, _STEPS + 1, after=(last.created_at, last.id) if last else None)
    steps = [
        vars(listed(step)) | ({"markdown": pieces.markdown(step.content)} if query.tab == "conversation" else {})
        for step in found[:_STEPS]
    ]
    return {"steps": steps, "next": found[_STEPS - 1].id if len(found) > _STEPS else None}


@api.get("/sessions")
def sessions(query: SessionsPage) -> Response:
    scope, table = query.scope(), core().store.sessions
    found = table.page(scope, table.get(query.before) if query.before else None, _SESSIONS + 1)
    return respond(
        {
            "stats": core().reports.sessions(scope),
            "prompts": core().store.analytics.by_kind(scope).get("prompt", 0),
            "sessions": list(map(_described, found[:_SESSIONS])),
            "next": found[_SESSIONS - 1].id if len(found) > _SESSIONS else None,
        }
    )


@api.get("/sessions/<id>")
def one_session(path: ById, query: Tab) -> Response:
    store, session = core().store, core().save.session_with_id(path.id)
    summary = _summary_of(session)
    shown: dict[str, Any] = {"session": _described(session), "summary": summary and Entry.of(summary)}
    shown["github"] = github_links(session=session.key)
    if query.tab == "summary":
        shown["checkpoint"] = store.checkpoints.latest_of_session(session.id)
    elif query.tab == "injected":
        shown["injections"] = list(map(_injection, store.injections.latest(None, session.id, _INJECTIONS)[::-1]))
    else:
        shown |= _steps(session, query)
    return respond(shown)


@api.get("/briefing")
def briefing(query: InProject) -> Response:
    """With no project, that of the latest session."""
    core().catch_up()
    store, settings = core().store, core().config.settings
    names = [session.project for session in store.sessions.recent(None, 1)] + [p.name for p in store.projects.all()]
    project = query.project or next(iter(names), "any")
    block = core().briefing_block(project)
    text = block.render()
    return respond(
        {
            "is_on": settings.recall_at_start,
            "project": project,
            "text": text,
            "bytes": len(text.encode()),
            "tokens": estimate_tokens(text),
            "budget": block.capacity // CHARACTERS_PER_TOKEN,
            "memories": list(map(listed, core().freshness.checked(store.memories.get_many(block.scores)))),
        }
    )

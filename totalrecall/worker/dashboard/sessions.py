"""What the session views show."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel, Field

from totalrecall.editors import EDITORS
from totalrecall.errors import NotFound
from totalrecall.language.text import CHARACTERS_PER_TOKEN, one_line
from totalrecall.model.kinds import SUMMARY_FIELDS, Summary
from totalrecall.model.records import MAX_QUERY, Memory, Session
from totalrecall.model.story import Task
from totalrecall.operations import dashboard
from totalrecall.operations.figures import Figures
from totalrecall.operations.github_links import addresses_by_label
from totalrecall.operations.reading import look_at
from totalrecall.operations.results import headline_of
from totalrecall.operations.reviewing import ListInjections, LoggedInjection
from totalrecall.operations.sessions import FindSession, ListTasks, Resume
from totalrecall.worker.api.common import ById, Filtered, Id, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.conversation import Conversation
from totalrecall.worker.dashboard.memories import list_entry
from totalrecall.worker.state import core

_SESSIONS = 30
_STEPS = 1000
_INJECTIONS = 200
_EDITORS = {editor.name: editor.label for editor in EDITORS}

api = APIBlueprint("ui_sessions", __name__, url_prefix="/ui", doc_ui=False)


class SessionsPage(Filtered):
    before: Id | None = None


class Place(BaseModel):
    tab: Literal["conversation", "summary", "injected"] = "conversation"
    at: Id | None = None
    words: str = Field("", max_length=MAX_QUERY)


def _described(card: dashboard.SessionCard) -> dict[str, Any]:
    session, told = card.described.session, card.summary.details_as(Summary) if card.summary else Summary()
    return vars(session) | {
        "editor": _EDITORS.get(session.editor or "", session.editor),
        "title": pieces.line(card.described.title or one_line(card.described.first_prompt, 120)),
        "outcome": pieces.line(one_line(told.completed, 240)),
        "minutes": card.minutes,
        "is_failing": card.is_failing,
    }


def _injection(told: LoggedInjection) -> dict[str, Any]:
    found = {memory.id: list_entry(memory) for memory in look_at(*told.scores).run(core())}
    cause = dashboard.cause_of(core(), told)
    return {
        "id": told.id,
        "trigger": told.trigger,
        "created_at": told.created_at,
        "tokens": told.bytes // CHARACTERS_PER_TOKEN,
        "cause": list_entry(cause) if cause else None,
        "memories": [{"id": key, "score": score, "memory": found.get(key)} for key, score in told.scores.items()],
    }


def _task(task: Task) -> dict[str, Any]:
    return {
        "id": task.opened_by,
        "title": pieces.line(headline_of(task)),
        "started_at": task.started_at,
        "files": len(task.files),
        "commits": len(task.commits),
        "pull_requests": [request.name for request in task.pull_requests if request.name],
    }


def _conversation(session: Session, place: Place, told: list[LoggedInjection]) -> dict[str, Any]:
    sought = None
    with suppress(NotFound):  # a link may outlive what it leads to
        sought = look_at(place.at).one(core()) if place.at else None
    sought = sought if sought and sought.session_id == session.id else None
    steps, tasks = dashboard.steps_around(core(), session, sought, _STEPS), ListTasks(session=session.key).run(core())
    if steps.earlier:
        told = [injection for injection in told if injection.created_at >= steps.records[0].created_at]
    if steps.later:
        told = [injection for injection in told if injection.created_at < steps.later.created_at]
    return {
        "tasks": list(map(_task, tasks)),
        "chapters": Conversation(sought.id if sought else None, place.words).by_task(
            dashboard.with_labels(core(), session, steps.records), tasks, told
        ),
        "sought": sought and sought.id,
        "earlier": steps.earlier and steps.earlier.id,
        "later": steps.later and steps.later.id,
    }


def _statements(text: str) -> list[pieces.Piece]:
    """Return a summary's field as pieces. Each line of a summary is a quotation of its own, and so a paragraph."""
    return pieces.markdown(text if "```" in text else text.replace("\n", "\n\n"))


def _overview(session: Session, summary: Memory | None) -> dict[str, Any]:
    def drawn(record: object, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: _statements(text) for name in names if (text := getattr(record, name))}

    shown: dict[str, Any] = {}
    if summary:
        shown["summary"] = drawn(summary.details, SUMMARY_FIELDS) | {
            "id": summary.id,
            "files": list(summary.files_modified),
            "investigated": summary.details_as(Summary).investigated,  # paths and patterns, which are no Markdown
        }
    if checkpoint := Resume(session_id=session.id).run(core()):
        said = list(shown.get("summary", {}).values())
        if checkpoint.automatic:  # its steps are the summary's, less those that are done by now
            checkpoint = replace(checkpoint, next_steps=None)
        parts = drawn(checkpoint, ("task", "progress", "next_steps", "open_questions"))
        parts["files"] = list(checkpoint.relevant_files)
        unsaid = {name: part for name, part in parts.items() if part not in said}
        if any(unsaid.values()):
            shown["checkpoint"] = unsaid | {"created_at": checkpoint.created_at}
    return shown


@api.get("/sessions")
def sessions(query: SessionsPage) -> Response:
    found, figures = dashboard.session_cards(core(), query.scope(), query.before, _SESSIONS + 1), query.build(Figures)
    return respond(
        {
            "stats": figures.sessions(core()),
            "prompts": figures.totals(core()).overview.prompts,
            "sessions": list(map(_described, found[:_SESSIONS])),
            "next": found[_SESSIONS - 1].described.session.id if len(found) > _SESSIONS else None,
        }
    )


@api.get("/sessions/<id>")
def one_session(path: ById, query: Place) -> Response:
    session = FindSession(session=path.id).run(core()).session
    card = dashboard.session_card(core(), session)
    shown: dict[str, Any] = {
        "session": _described(card),
        "files_changed": card.files_changed,
        "reopen_command": card.described.reopen_command,
        "pauses": dashboard.pauses_of(core(), session),
        "github": addresses_by_label(core(), session=session.key),
    }
    if query.tab == "summary":
        return respond(shown | _overview(session, card.summary))
    told = ListInjections(session_id=session.id, limit=_INJECTIONS).run(core())[::-1]
    shown["injections"] = list(map(_injection, told))
    if query.tab == "conversation":
        shown |= _conversation(session, query, told)
    return respond(shown)

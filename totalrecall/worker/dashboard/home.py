"""What Home shows, and the ticking off of open work."""

from typing import Any

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel

from totalrecall.language.text import sentences
from totalrecall.model.kinds import PullRequest
from totalrecall.model.records import Memory, Session
from totalrecall.model.story import Delivery, Task
from totalrecall.operations import overview
from totalrecall.operations.reading import look_at
from totalrecall.operations.results import Workstream, adds_to, headline_of
from totalrecall.operations.reviewing import ListQuestions, TickOff
from totalrecall.operations.sessions import FindSession
from totalrecall.operations.system import ListWorking
from totalrecall.operations.upkeep import MakeStandup
from totalrecall.sdk.results import Entry
from totalrecall.worker.api.common import Filtered, Id, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.state import core

_TASKS = 50
_RULES, _LESSONS = 3, 4

api = APIBlueprint("ui_home", __name__, url_prefix="/ui", doc_ui=False)


class HomePage(Filtered):
    before: Id | None = None


class Tick(BaseModel):
    summary: Id
    mark: str
    done: bool


def told(task: Task) -> dict[str, Any]:
    """Describe a task in a line or two, neither of which repeats the other."""
    headline = headline_of(task) or "Untitled work"
    said = (sentence for quote in task.outcome for sentence in sentences(quote.text))
    outcome = " ".join(text for text in said if adds_to(headline, text))
    return {
        "id": task.id,
        "title": pieces.line(headline),
        "outcome": pieces.line(outcome),
        "opened_by": task.opened_by,
        "started_at": task.started_at,
        "ended_at": task.ended_at,
        "commits": task.commits,
        "pull_requests": [vars(request) | {"url": _address_of(request)} for request in task.pull_requests],
    }


def _address_of(request: Delivery) -> str:
    return "".join(record.details_as(PullRequest).url for record in look_at(request.source).run(core()))


def _task(task: Task, session: Session) -> dict[str, Any]:
    left_something = task.files or task.commits or task.pull_requests or task.decisions
    return told(task) | {
        "project": session.project,
        "session_id": session.id,
        "files": task.files,
        "is_scripted": bool(session.is_scripted),
        "is_minor": not left_something,
    }


def _place(memory: Memory) -> dict[str, Any]:
    return {"id": memory.id, "project": memory.project, "session_id": memory.session_id, "at": memory.as_of}


def _step(step: overview.Step) -> dict[str, Any]:
    return vars(step) | {"text": pieces.line(step.text), "summary": _place(step.summary)}


def _decision(decision: overview.Decision) -> dict[str, Any]:
    memory = decision.memory
    return _place(memory) | {
        "text": pieces.line(decision.text),
        "reason": pieces.line(decision.reason),
        "is_saved": memory.kind == "knowledge",
        "is_rejection": memory.type == "rejected",
    }


def _clash(clash: overview.Clash) -> dict[str, Any]:
    edit = clash.other.edits[0]
    return vars(clash) | {"other": _place(edit) | {"branch": edit.branch, "is_live": clash.other.is_live}}


def _workstream(stream: Workstream) -> dict[str, Any]:
    last = stream.tasks[0]
    return vars(stream) | {
        "title": pieces.line(stream.title),
        "tasks": len(stream.tasks),
        "session_id": FindSession(session=last.session).run(core()).session.id,
        "opened_by": last.opened_by,
    }


@api.get("/home")
def home(query: HomePage) -> Response:
    scope = query.scope()
    tasks = overview.tasks_before(core(), scope, query.before, _TASKS + 1)
    summaries = overview.recent_summaries(core(), scope.project_id)
    questions = query.build(ListQuestions).run(core())
    rules = [question.memory for question in reversed(questions) if not (question.older or question.memory.is_lesson)]
    working, streams = (
        query.build(ListWorking).run(core()),
        overview.recent_workstreams(core(), scope.project_id, summaries),
    )
    lessons = overview.latest_lessons(core(), scope.project_id, _LESSONS)
    return respond(
        {
            "working": [vars(one) | {"task": pieces.line(one.task), "line": ""} for one in working],
            "clashes": list(map(_clash, overview.clashes_among(core(), working))),
            "workstreams": list(map(_workstream, streams)),
            "lessons": [
                _place(one) | {"text": pieces.line(one.statement), "confirmed": one.confirmed} for one in lessons
            ],
            "standup": query.build(MakeStandup).run(core()).text if summaries else "",
            "tasks": [_task(*entry) for entry in tasks[:_TASKS]],
            "next_ended_at": tasks[_TASKS][0].ended_at if len(tasks) > _TASKS else None,
            "last_work_at": summaries[0].as_of if summaries else None,
            "recent_days": overview.RECENT_DAYS,
            "steps": list(map(_step, overview.open_steps(core(), summaries))),
            "decisions": list(map(_decision, overview.decisions_beside(core(), scope.project_id, summaries))),
            "rules": [{"memory": Entry.of(rule), "text": pieces.line(rule.statement)} for rule in rules[:_RULES]],
            "rules_waiting": len(rules),
            "conflicts": sum(bool(question.older) for question in questions),
        }
    )


@api.put("/open-work")
def tick_off(body: Tick) -> Response:
    TickOff(summary_id=body.summary, mark=body.mark, is_done=body.done).run(core())
    return respond({"success": True})

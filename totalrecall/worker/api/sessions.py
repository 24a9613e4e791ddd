"""Routes for sessions, their checkpoints and their conversations."""

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.errors import NotFound
from totalrecall.model.records import Checkpoint
from totalrecall.operations.declaring import SESSION_HELP
from totalrecall.operations.models import takes
from totalrecall.operations.sessions import (
    DescribedSession,
    FindSession,
    ListSessions,
    ListTasks,
    ReadConversation,
    Resume,
)
from totalrecall.operations.wire import CheckpointRow, MessageRow, SessionRow
from totalrecall.sdk.results import Task
from totalrecall.worker.api.common import ByProject, InProject, blueprint, caught_up, respond, returns
from totalrecall.worker.state import core

api = blueprint("sessions")


class BySession(BaseModel):
    id: str = Field(description=SESSION_HELP)


class ResumedCheckpoint(CheckpointRow):
    reopen_command: str | None = Field(None, description="The editor's own command for reopening the session.")


class ByEditorsId(BaseModel):
    contentSessionId: str


@takes(ListTasks)
class OfSession(InProject):
    pass


class Messages(BaseModel):
    messages: list[MessageRow]


class SessionMessages(Messages):
    session: SessionRow


def _row(described: DescribedSession) -> SessionRow:
    return SessionRow.of(described.session, described.first_prompt)


def _messages(session_key: str) -> list[MessageRow]:
    return list(map(MessageRow.of, ReadConversation(key=session_key).run(core())))


def _checkpoint(checkpoint: Checkpoint | None) -> Response:
    if checkpoint is None:
        raise NotFound("There is no checkpoint yet.")
    return respond(ResumedCheckpoint.of(checkpoint).model_copy(update={"reopen_command": checkpoint.reopen_command}))


@api.get("/api/sessions", responses=returns(list[SessionRow], "Sessions"))
def list_sessions(query: InProject) -> Response:
    """The 50 sessions that were active last."""
    return respond(list(map(_row, query.build(ListSessions).run(caught_up()))))


@api.get("/api/tasks", responses=returns(list[Task], "Tasks"))
def list_tasks(query: OfSession) -> Response:
    """The tasks of a session, by default the project's latest."""
    return respond(list(map(Task.of, query.build(ListTasks).run(caught_up()))))


@api.get("/api/sessions/<id>/checkpoint", responses={200: ResumedCheckpoint})
def session_checkpoint(path: BySession) -> Response:
    """A session's latest checkpoint."""
    return _checkpoint(Resume(session_id=path.id).run(core()))


@api.get("/api/checkpoint", responses={200: ResumedCheckpoint})
def project_checkpoint(query: ByProject) -> Response:
    """A project's latest checkpoint."""
    return _checkpoint(query.build(Resume).run(caught_up()))


@api.get("/api/sessions/<id>/messages", responses={200: SessionMessages})
def conversation(path: BySession) -> Response:
    """A session with its prompts and replies."""
    found = FindSession(session=path.id).run(core())
    return respond(SessionMessages(session=_row(found), messages=_messages(found.session.key)))


@api.get("/api/session-messages/<path:contentSessionId>", responses={200: Messages})
def messages(path: ByEditorsId) -> Response:
    """Prompts and replies, by the editor's own session id."""
    return respond(Messages(messages=_messages(path.contentSessionId)))

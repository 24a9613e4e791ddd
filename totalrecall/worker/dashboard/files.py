"""What a file's page shows."""

from typing import Any

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import Field

from totalrecall.model.kinds import Observation
from totalrecall.model.records import Memory
from totalrecall.operations import file_page
from totalrecall.operations.asking import BlameFile
from totalrecall.operations.results import Change
from totalrecall.operations.sessions import FindSession
from totalrecall.sdk.results import Entry
from totalrecall.worker.api.common import ByProject, caught_up, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.bodies import change_of
from totalrecall.worker.dashboard.home import told
from totalrecall.worker.state import core

_TASKS = 100
_EDITS = 50

api = APIBlueprint("ui_files", __name__, url_prefix="/ui", doc_ui=False)


class FilePage(ByProject):
    path: str
    line: int | None = Field(None, ge=1, le=999_999_999)


def _change(change: Change) -> dict[str, Any]:
    """Describe a change with the file's own commits and reason, in place of the whole task's."""
    return told(change.task) | {
        "session_id": FindSession(session=change.task.session).run(core()).session.id,
        "outcome": pieces.line(change.reason.text if change.reason else ""),
        "commits": change.commits,
    }


def _edit(edit: Memory) -> dict[str, Any]:
    lines = change_of(edit)
    return {
        "id": edit.id,
        "title": edit.title,
        "times": edit.details_as(Observation).times,
        "at": edit.created_at,
        "session_id": edit.session_id,
        "diff": lines,
        "text": "" if lines else edit.content,
    }


@api.get("/file")
def one_file(query: FilePage) -> Response:
    place = f"{query.path}:{query.line}" if query.line else query.path
    blame = BlameFile(project=query.project, path=place, limit=_TASKS).run(caught_up())
    project_id, names = query.project_id or 0, [blame.path, *blame.former_paths]
    edits = file_page.edits_of(core(), project_id, names, _EDITS + 1)
    return respond(
        {
            "path": blame.path,
            "former_paths": blame.former_paths,
            "note": blame.note,
            "is_of_line": blame.is_of_line,
            "changes": list(map(_change, blame.changes)),
            "total": blame.total,
            "knowledge": list(map(Entry.of, file_page.knowledge_of(core(), project_id, names))),
            "edits": list(map(_edit, edits[:_EDITS])),
            "has_more_edits": len(edits) > _EDITS,
        }
    )

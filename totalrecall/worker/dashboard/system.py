"""What the sidebar and the health view show, and the switches there."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel

from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.errors import InvalidInput, RecallError
from totalrecall.memory.records import OBSERVATIONS, Project
from totalrecall.plugins.catalogue import Catalogue
from totalrecall.upkeep import jobs
from totalrecall.version import __version__
from totalrecall.worker.access import is_signed_in
from totalrecall.worker.api.common import Filtered, respond
from totalrecall.worker.dashboard.memories import inbox
from totalrecall.worker.state import core

_TYPES = 16
_BACKUPS = 7

# The rest can hold secrets, open the worker up, or delete.
Switchable = Literal[
    "recall.briefing",
    "recall.prompts",
    "recall.files",
    "recall.failures",
    "context.tokens",
    "embeddings.enabled",
    "backup.enabled",
    "backup.maxKeep",
]

api = APIBlueprint("ui_system", __name__, url_prefix="/ui", doc_ui=False)


class Setting(BaseModel):
    key: Switchable
    value: bool | int | str


class Pausing(BaseModel):
    paused: bool


def _last_worked_on(project: Project) -> int:
    return max((session.last_event_at for session in core().store.sessions.recent(project.id, 1)), default=0)


def _editor(editor: Editor) -> dict[str, object] | None:
    last_capture, is_connected = core().store.sessions.last_capture(editor.name), editor.is_connected()
    if not (last_capture or is_connected or editor.is_present()):
        return None
    steps = [] if last_capture else editor.steps_for_user()
    with suppress(RecallError):  # with settings that cannot be read, it does not count as connected
        steps = editor.obstacles() or steps
    return {
        "name": editor.name,
        "label": editor.label,
        "connected": is_connected,
        "last_capture": last_capture,
        "steps": steps,
    }


@api.get("/access")
def access() -> Response:
    """Open to all, so that a page without the token meets no error."""
    if not is_signed_in():
        return respond({"signed_in": False})
    labels = [(project.name, project.display_name) for project in core().store.projects.all() if project.display_name]
    return respond({"signed_in": True, "is_empty": not core().store.memories.total(), "labels": labels})


@api.get("/sidebar")
def sidebar(query: Filtered) -> Response:
    scope, store, status = query.scope(), core().store, core().health.status()
    types = store.analytics.by_type(replace(scope, kinds=(*OBSERVATIONS, "prompt", "message", "summary")))
    return respond(
        {
            "projects": sorted(store.projects.all(), key=_last_worked_on, reverse=True),
            "types": [{"type": name, "count": count} for name, count in types[:_TYPES]],
            "overview": core().reports.overview(scope),
            "tokens": core().reports.tokens(scope),
            "inbox": sum(map(len, inbox(scope.project_id).values())),
            "paused": status.paused,
            "problems": len(status.problems),
        }
    )


@api.get("/health")
def health() -> Response:
    store, settings = core().store, core().config.settings.by_key()
    backups = core().backups.all()[:_BACKUPS]
    return respond(
        {
            "status": core().health.status(),
            "editors": list(filter(None, map(_editor, EDITORS))),
            "jobs": jobs.records(core().store),
            "backups": [{"name": one.path.name, "created_at": one.created_at, "size": one.size} for one in backups],
            "settings": {key: settings[key] for key in get_args(Switchable)},
            "plugins": Catalogue(core()).all(is_running=True),
            "hub": {
                "shared": len(store.hub.shares()),
                "last_sync": store.state.get("hub.last_sync"),
                "error": store.state.get("hub.failure"),
            },
            "model": core().embedder.name,
            "version": __version__,
        }
    )


@api.put("/settings")
def change_setting(body: Setting) -> Response:
    if core().config.set(body.key, body.value) != core().config.settings.by_key()[body.key]:
        raise InvalidInput(body.key, "was saved, but an environment variable of the worker overrides it.")
    return respond({"success": True})


@api.put("/pause")
def pause(body: Pausing) -> Response:
    (core().pause.begin if body.paused else core().pause.end)()
    return respond({"success": True})

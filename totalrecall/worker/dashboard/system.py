"""What the sidebar and the health view show, and the switches there."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel, Field

from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.errors import InvalidInput, RecallError
from totalrecall.operations import dashboard
from totalrecall.operations.upkeep import job_records, list_projects
from totalrecall.plugins.catalogue import Catalogue
from totalrecall.recall.block import size_warning
from totalrecall.times import local_zone
from totalrecall.version import __version__
from totalrecall.worker.access import is_signed_in
from totalrecall.worker.api.common import Filtered, respond
from totalrecall.worker.dashboard.memories import inbox
from totalrecall.worker.state import core, worker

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


class Challenge(BaseModel):
    challenge: str = Field(pattern="^[0-9a-f]{32}$")


def _editor(editor: Editor) -> dict[str, object] | None:
    last_capture, is_connected = dashboard.last_capture_from(core(), editor.name), editor.is_connected()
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


def _setting_warnings() -> dict[str, str | None]:
    return {"context.tokens": size_warning(core().config.settings.context_tokens)}


@api.get("/proof")
def proof(query: Challenge) -> Response:
    """Open to all. The address is the one that the worker listens on, whatever `Host` says."""
    address = worker().address
    return respond(worker().proofs.answer(query.challenge, address.url if address else ""))


@api.get("/access")
def access() -> Response:
    """Open to all, so that a page without the token meets no error."""
    if not is_signed_in():
        return respond({"signed_in": False})
    labels = [(project.name, project.display_name) for project in list_projects(core()) if project.display_name]
    return respond({"signed_in": True, "is_empty": dashboard.is_empty(core()), "labels": labels, "zone": local_zone()})


@api.get("/sidebar")
def sidebar(query: Filtered) -> Response:
    scope, status = query.scope(), core().health.status()
    types = dashboard.count_by_type(core(), replace(scope, type=None))
    return respond(
        {
            "projects": dashboard.projects_by_last_work(core(), scope),
            "everywhere": dashboard.count_stored(core(), replace(scope, project_id=None)),
            "memories": dashboard.count_stored(core(), scope),
            "folded": dashboard.count_folded(core(), scope),
            "types": [{"type": name, "count": count} for name, count in types[:_TYPES]],
            "overview": core().reports.overview(scope),
            "tokens": core().reports.tokens(scope),
            "inbox": sum(map(len, inbox(scope.project_id).values())),
            "paused": status.paused,
            "progress": status.progress,
            "problems": len(status.problems),
        }
    )


@api.get("/health")
def health() -> Response:
    settings = core().config.settings.by_key()
    backups = core().backups.all()[:_BACKUPS]
    return respond(
        {
            "status": core().health.status(),
            "editors": list(filter(None, map(_editor, EDITORS))),
            "jobs": job_records(core()),
            "backups": [
                {"name": one.path.name, "created_at": one.created_at, "size": one.stats.get("memories", one.size)}
                for one in backups
            ],
            "settings": {key: settings[key] for key in get_args(Switchable)},
            "warnings": _setting_warnings(),
            "plugins": Catalogue(core()).all(is_running=True),
            "hub": dashboard.hub_state(core()),
            "model": core().embedder.name,
            "version": __version__,
        }
    )


@api.put("/settings")
def change_setting(body: Setting) -> Response:
    if core().config.set(body.key, body.value) != core().config.settings.by_key()[body.key]:
        raise InvalidInput(body.key, "was saved, but an environment variable of the worker overrides it.")
    return respond({"warning": _setting_warnings().get(body.key)})


@api.put("/pause")
def pause(body: Pausing) -> Response:
    (core().pause.begin if body.paused else core().pause.end)()
    return respond({"success": True})

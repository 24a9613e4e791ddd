"""What the sidebar and the health view show, and the switches there."""

import os
from contextlib import suppress
from typing import Literal, get_args

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from pydantic import BaseModel, Field

from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.errors import InvalidInput, RecallError
from totalrecall.operations import dashboard
from totalrecall.operations.figures import Figures
from totalrecall.operations.projects import ListProjects
from totalrecall.operations.reading import ListMemories
from totalrecall.operations.results import size_warning
from totalrecall.operations.searching import embeddings
from totalrecall.operations.system import ReadStatus, set_paused, state_of_upkeep
from totalrecall.operations.upkeep import backups_in
from totalrecall.plugins.catalogue import Catalogue
from totalrecall.times import local_zone
from totalrecall.version import __version__
from totalrecall.worker.access import is_signed_in
from totalrecall.worker.api.common import Filtered, respond
from totalrecall.worker.dashboard.memories import inbox
from totalrecall.worker.state import core, worker

_TYPES = 16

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


def _editor(editor: Editor, last_capture: int | None) -> dict[str, object] | None:
    is_connected = editor.is_connected()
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
    projects, is_empty = ListProjects().run(core()), not ListMemories(history=True, limit=1).run(core()).data
    labels = [(project.name, project.display_name) for project in projects if project.display_name]
    return respond({"signed_in": True, "is_empty": is_empty, "labels": labels, "zone": local_zone()})


@api.get("/sidebar")
def sidebar(query: Filtered) -> Response:
    counts, totals = dashboard.sidebar_counts(core(), query.scope()), query.build(Figures).totals(core())
    status = ReadStatus(pid=os.getpid()).run(core())
    return respond(
        vars(counts)
        | {
            "types": [{"type": name, "count": count} for name, count in counts.types[:_TYPES]],
            "overview": totals.overview,
            "tokens": totals.tokens,
            "inbox": sum(map(len, inbox(query.project).values())),
            "paused": status.paused,
            "progress": status.progress,
            "problems": len(status.problems),
        }
    )


@api.get("/health")
def health() -> Response:
    settings = core().config.settings.by_key()
    backups = backups_in(core().home).all()
    upkeep = state_of_upkeep(core())
    return respond(
        {
            "status": ReadStatus(pid=os.getpid()).run(core()),
            "editors": list(filter(None, (_editor(editor, upkeep.last_capture[editor.name]) for editor in EDITORS))),
            "jobs": upkeep.jobs,
            "backups": [
                {"name": one.path.name, "created_at": one.created_at, "size": one.stats.get("memories", one.size)}
                for one in backups
            ],
            "settings": {key: settings[key] for key in get_args(Switchable)},
            "warnings": _setting_warnings(),
            "plugins": Catalogue(core()).all(is_running=True),
            "hub": upkeep.hub,
            "model": embeddings(core()).model,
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
    set_paused(core().home, is_paused=body.paused)
    return respond({"success": True})

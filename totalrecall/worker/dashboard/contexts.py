"""What a context's page shows. Looking is not using, so nothing counts."""

from typing import Any

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.operations.contexts import Library
from totalrecall.worker.api.common import OptionalText, respond
from totalrecall.worker.api.contexts import Between, Identified
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.state import core

api = APIBlueprint("ui_contexts", __name__, url_prefix="/ui", doc_ui=False)


class Versions(Between):
    version: OptionalText  # the one to read; by default the latest


@api.get("/contexts/<id>")
def one_context(path: Identified, query: Versions) -> Response:
    context = Library(core()).get(None, path.id)
    lines = query.old and pieces.diff(context.content_at(query.old), context.content_at(query.new or context.version))
    unshown: Any = {"ml": {"embedding", "original_messages"}, "version_history": {"__all__": {"content"}}}
    shown = context.model_dump(mode="json", by_alias=True, exclude=unshown)
    content = context.content_at(query.version or context.version)
    return respond({"context": shown, "markdown": pieces.markdown(content), "diff": lines})

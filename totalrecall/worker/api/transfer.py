"""Routes for export and import."""

import io
from dataclasses import replace

from flask import Response, request
from pydantic import BaseModel

from totalrecall.editors.kit.payloads import decoded, mapping
from totalrecall.errors import InvalidInput
from totalrecall.operations.exchanging import Export, Import
from totalrecall.operations.models import takes
from totalrecall.operations.wire import BadRecord, CamelCase
from totalrecall.worker.api.common import InProject, blueprint, caught_up, respond
from totalrecall.worker.state import core

api = blueprint("export")

_TYPES = {"json": "application/json", "jsonl": "application/x-ndjson"}


@takes(Export, defaults={"format": "json"})
class Exporting(InProject):
    pass


class Importing(BaseModel):
    dry_run: bool = False


class Imported(CamelCase):
    success: bool = True
    dry_run: bool
    imported: int
    skipped: int
    errors: int
    total: int
    by_type: dict[str, dict[str, int]]
    error_details: list[BadRecord]


@api.get("/api/export")
def export(query: Exporting) -> Response:
    """Memories as JSON or Markdown, by default of the last 30 days, or as JSONL, by default all of them."""
    export = query.build(Export)
    if not (export.days or export.start or export.end or export.format == "jsonl"):
        export = replace(export, days=30)
    return Response(export.run(caught_up()), mimetype=_TYPES.get(export.format, "text/markdown"))


@api.post("/api/import", responses={200: Imported})
def import_lines(query: Importing) -> Response:
    """Take in JSONL: the body itself, or the `content` of a JSON body."""
    data = request.get_data()
    wrapper = mapping(decoded(data.decode("utf-8-sig", "replace"))) if request.is_json else {}
    if "content" in wrapper and "_type" not in wrapper:
        data = wrapper["content"].encode(errors="replace") if isinstance(wrapper["content"], str) else b""
    if data.strip() in (b"", b"{}"):
        raise InvalidInput("content", "must be the text of a JSONL export.")
    dry_run = query.dry_run or bool(wrapper.get("dry_run") or wrapper.get("dryRun"))
    return respond(Imported(**vars(Import(dry_run=dry_run).run(core(), io.BytesIO(data)))))

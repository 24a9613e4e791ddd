"""Routes for export and import."""

import io
from dataclasses import replace
from typing import Literal

from flask import Response, request
from pydantic import BaseModel, Field

from totalrecall.editors.kit.payloads import decoded, mapping
from totalrecall.errors import InvalidInput
from totalrecall.exchange.archive.exporting import Export
from totalrecall.exchange.archive.importing import BadRecord
from totalrecall.upkeep.report_json import CamelCase
from totalrecall.worker.api.common import Filtered, blueprint, respond
from totalrecall.worker.state import core

api = blueprint("export")

_TYPES = {"json": "application/json", "jsonl": "application/x-ndjson"}


class Exporting(Filtered):
    format: Literal["json", "jsonl", "markdown", "md"] = "json"
    days: int | None = Field(None, ge=1, le=365, description="With no dates, 30; but JSONL then has everything.")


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
    """Memories as JSON, as Markdown, or as JSONL, which carries everything."""
    if query.project:
        core().projects.require(query.project)
    scope = query.scope()
    days = query.days or (None if query.start or query.end or query.format == "jsonl" else 30)
    if days:
        scope = replace(scope, since=max(scope.since or 0, core().reports.last_days(None, days).since or 0))
    pieces = Export(core().store, scope, core().clock()).text(query.format, days)
    return Response(pieces, mimetype=_TYPES.get(query.format, "text/markdown"))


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
    with core().importer(dry_run=dry_run) as importer:
        return respond(Imported(**vars(importer.lines(io.BytesIO(data)))))

"""What search shows: each result's best passage, under its own title or that of its task."""

import re
from contextlib import suppress

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.errors import NotFound
from totalrecall.language.text import one_line
from totalrecall.model.records import Memory
from totalrecall.operations.asking import TraceTerm
from totalrecall.operations.reading import look_at
from totalrecall.operations.results import Hit, git_labels, headline_of, highlighted, speaker_of
from totalrecall.operations.searching import Search
from totalrecall.worker.api.common import ByProject, caught_up, respond
from totalrecall.worker.api.memories import SearchRequest
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.bodies import is_printed, markdown_of
from totalrecall.worker.state import core

_TITLE = 140
_PRINTED_LINES = 4
_PRINTED_LINE = 300
_TABLE_RULE = re.compile(r"^\|[ :|-]+$", re.MULTILINE)

api = APIBlueprint("ui_searching", __name__, url_prefix="/ui", doc_ui=False)


@api.post("/search")
def search(body: SearchRequest) -> Response:
    """`#8443` is first an id. A bare number is first text, such as a port."""
    asked = body.build(Search)
    found = [_shown(hit, asked.query) for hit in asked.run(caught_up())]
    if number := re.fullmatch(r"(#?)([0-9]{1,15})", asked.query.strip()):
        with suppress(NotFound):
            named = _shown(Hit(look_at(int(number[2])).one(core()), 1, "keyword", {}), "") | {"source": "id"}
            others = [hit for hit in found if hit["id"] != named["id"]]
            if number[1]:
                found = [named, *others]
            elif others == found:
                found.append(named)
    return respond(found)


class Term(ByProject):
    term: str


@api.get("/history")
def history(query: Term) -> Response:
    found = TraceTerm(project=query.project, term=query.term).run(caught_up())
    points = [
        vars(point) | {"text": pieces.line(point.text), "why": pieces.line(point.why)} for point in found.milestones
    ]
    return respond({"milestones": points, "note": found.note})


def _shown(hit: Hit, words: str) -> dict[str, object]:
    memory = hit.memory
    was_said = memory.kind in ("prompt", "message")
    title = one_line((headline_of(hit.task) if hit.task else "") if was_said else memory.title, _TITLE)
    fields = {name: getattr(memory, name) for name in ("id", "kind", "type", "project", "session_id", "created_at")}
    return fields | {
        "title": pieces.plain(title, words) if is_printed(memory) else pieces.line(title, words),
        "passage": _passage(memory, hit.passage.text, hit.passage.is_code, words),
        "source": hit.source,
        "speaker": speaker_of(memory),
        "labels": git_labels(memory),
        "reversed_by": hit.reversed_by,
    }


def _passage(memory: Memory, text: str, is_code: bool, words: str) -> dict[str, object]:
    heading, _, rest = text.partition("\n")
    if heading.lstrip("# ") == memory.title and memory.kind not in ("prompt", "message"):  # it stands above
        text = rest.strip("\n")
    if not text:
        return {}
    if is_printed(memory) or (is_code and "```" not in text):
        lines = [line[:_PRINTED_LINE] for line in text.splitlines() if line.strip()]
        first = next((place for place, line in enumerate(lines) if len(highlighted(line, words)) > 1), 0)
        return {"text": highlighted("\n".join(lines[first : first + _PRINTED_LINES]), words)}
    if text.startswith("|") and not _TABLE_RULE.search(text):  # rows that were cut off from their heading
        columns = max(text.partition("\n")[0].count("|") - 1, 1)
        text = f"{'| ' * columns}|\n{'|-' * columns}|\n{text}"
    return {"markdown": markdown_of(memory, text, words)}

"""What the comparison view shows."""

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.model.records import Memory
from totalrecall.operations.reading import ListMemories, look_at
from totalrecall.worker.api.common import Id, InProject, caught_up, respond
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.bodies import change_of
from totalrecall.worker.dashboard.memories import list_entry
from totalrecall.worker.dashboard.pieces import DiffLine
from totalrecall.worker.state import core

_OFFERED = 15

api = APIBlueprint("ui_comparing", __name__, url_prefix="/ui", doc_ui=False)


class Pair(InProject):
    old: Id | None = None
    new: Id | None = None


@api.get("/compare")
def compare(query: Pair) -> Response:
    old, new = (None if memory_id is None else look_at(memory_id).one(core()) for memory_id in (query.old, query.new))
    shown = {"old": old and list_entry(old), "new": new and list_entry(new)}
    if old and new:
        if old.id == new.id and query.old != query.new:
            return respond(shown | {"folded": change_of(old) or _unchanged(old.content)})
        return respond(shown | _difference(old, new))
    chosen = old or new
    alike = ListMemories(
        project=chosen.project if chosen else query.project, type=chosen.type if chosen else "summary", limit=_OFFERED
    )
    others = [other for other in alike.run(caught_up()).data if not chosen or other.id != chosen.id]
    return respond(shown | {"candidates": list(map(list_entry, others))})


def _difference(old: Memory, new: Memory) -> dict[str, object]:
    """Return the difference between two memories.

    Two edits are each shown as what they changed. What they left is compared only where they meet.
    """
    first, second = change_of(old), change_of(new)
    if not (first and second):
        return {"diff": pieces.diff(_compared(old), _compared(new))}
    meet = old.files_modified == new.files_modified and _changed(first) & _changed(second)
    return {"edits": [first, second], "diff": pieces.diff(_left_by(first), _left_by(second)) if meet else None}


def _changed(change: list[DiffLine]) -> set[str]:
    """Return the changed lines, without the lines that stand all over a file, such as a closing bracket."""
    texts = ("".join(line.text) for line in change if line.sign in "+-")
    return {text for text in texts if any(map(str.isalnum, text))}


def _left_by(change: list[DiffLine]) -> str:
    return "\n".join("".join(line.text) for line in change if line.sign in "+ ")


def _unchanged(text: str) -> list[DiffLine]:
    return [DiffLine(" ", [line]) for line in text.splitlines()]


def _compared(memory: Memory) -> str:
    text = _left_by(change) if (change := change_of(memory)) else memory.full_text
    has_own_title = memory.title.removesuffix("...") not in memory.content
    return f"{memory.title}\n{text}" if has_own_title else text

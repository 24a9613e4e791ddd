"""What the comparison view shows."""

from difflib import SequenceMatcher
from itertools import groupby

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.model.records import Memory
from totalrecall.operations import file_page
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
    asked = {"old": query.old, "new": query.new}
    found = {
        side: next(iter(look_at(number).run(core())), None) for side, number in asked.items() if number is not None
    }
    old, new = found.get("old"), found.get("new")
    shown = {
        "old": old and list_entry(old),
        "new": new and list_entry(new),
        "missing": [side for side in found if not found[side]],
    }
    if old and new:
        if old.id == new.id and query.old != query.new:
            return respond(shown | {"folded": change_of(old) or _unchanged(old.content)})
        return respond(shown | _difference(old, new))
    chosen = old or new
    alike = ListMemories(
        project=chosen.project if chosen else query.project, type=chosen.type if chosen else "summary", limit=_OFFERED
    )
    same_file = file_page.edits_of(core(), chosen.project_id, chosen.files_modified, _OFFERED) if chosen else []
    same_file = [edit for edit in same_file if chosen and edit.type == chosen.type]
    others = {
        other.id: other for other in [*same_file, *alike.run(caught_up()).data] if not chosen or other.id != chosen.id
    }
    return respond(shown | {"candidates": list(map(list_entry, others.values()))})


def _difference(old: Memory, new: Memory) -> dict[str, object]:
    """Return the difference between two memories.

    Two edits are each shown as what they changed. What they left is compared only where they meet.
    """
    first, second = change_of(old), change_of(new)
    if not (first and second):
        return {"diff": pieces.diff(_compared(old), _compared(new))}
    is_in_order = (old.created_at, old.id) < (new.created_at, new.id)
    texts = _where_they_meet(*((first, second) if is_in_order else (second, first)))
    if not texts or old.files_modified != new.files_modified:
        return {"edits": [first, second], "diff": None}
    return {"edits": [first, second], "diff": pieces.diff(*(texts if is_in_order else texts[::-1]))}


def _where_they_meet(earlier: list[DiffLine], later: list[DiffLine]) -> tuple[str, str] | None:
    """Return what an edit left, and the same lines after a later one. An edit shows only a part of its file."""
    removed = [_texts(change, "-") for change in (earlier, later)]
    if removed[0] == removed[1] and (removed[0] or {line.sign for line in [*earlier, *later]} == {"+"}):
        return "\n".join(_texts(earlier, "+")), "\n".join(_texts(later, "+"))  # two versions of one text
    lines, above = _texts(earlier, "+ "), ""
    for is_change, group in groupby(later, lambda line: line.sign in "+-"):
        run = list(group)
        if not is_change:
            above = "".join(_texts(run[-1:], " "))
        elif gone := _texts(run, "-"):
            start, _, size = SequenceMatcher(None, lines, gone, autojunk=False).find_longest_match()
            if any(map(str.isalnum, "".join(lines[start : start + size]))):  # a closing bracket stands all over a file
                lines[start : start + size] = _texts(run, "+")
        elif any(map(str.isalnum, above)) and above in lines:
            lines[lines.index(above) + 1 : lines.index(above) + 1] = _texts(run, "+")
    return (_left_by(earlier), "\n".join(lines)) if lines != _texts(earlier, "+ ") else None


def _texts(change: list[DiffLine], signs: str) -> list[str]:
    return ["".join(line.text) for line in change if line.sign in signs]


def _left_by(change: list[DiffLine]) -> str:
    return "\n".join(_texts(change, "+ "))


def _unchanged(text: str) -> list[DiffLine]:
    return [DiffLine(" ", [line]) for line in text.splitlines()]


def _compared(memory: Memory) -> str:
    text = _left_by(change) if (change := change_of(memory)) else memory.full_text
    has_own_title = memory.title.removesuffix("...") not in memory.content
    return f"{memory.title}\n{text}" if has_own_title else text

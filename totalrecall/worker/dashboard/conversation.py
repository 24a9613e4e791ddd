"""A session's records as a conversation: by task, with what was said standing out and the work between folded."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from totalrecall.editors.kit.wrappers import human_text
from totalrecall.language.text import one_line
from totalrecall.model.kinds import CommandRun, Observation, Plan, Prompt, SessionTitle, Todo, TodoList
from totalrecall.model.records import Memory
from totalrecall.model.story import Task
from totalrecall.operations.results import git_labels, speaker_of
from totalrecall.operations.reviewing import LoggedInjection
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.dashboard.bodies import body_of

_REMARK = 400  # characters; a longer message stands out even in the middle of the work
_LONG = 1500
_IN_A_ROW = 300
_DOCUMENTS = ("plan", "compaction")
_MILESTONES = ("commit", "pull-request")

Shown = dict[str, Any]


def _typed(record: Memory) -> str:
    """Return what the user wrote in it."""
    return human_text(record.content) if record.kind == "prompt" or record.type == "user" else ""


def _turns(records: list[Memory]) -> Iterator[list[Memory]]:
    starts = [place for place, record in enumerate(records) if not place or _typed(record)]
    return (records[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))


def _plan_told_once(turn: list[Memory]) -> list[Memory]:
    """Return a turn's records with its plan only once.

    A plan that the user handed over is stored beside the prompt that holds it. What follows it is the editor's.
    """
    first, *rest = turn
    plan = next((record.content for record in rest if isinstance(record.details, Plan)), "")
    lead = first.content.partition(plan)[0].strip() if plan else ""
    return [replace(first, content=lead or first.content), *rest]


class Conversation:
    def __init__(self, sought: int | None, words: str) -> None:
        """Prepare to show a conversation. The record that is sought is given whole, with the words marked."""
        self._sought = sought
        self._words = words
        self._todos: dict[str, Todo] = {}

    def by_task(self, records: list[Memory], tasks: list[Task], told: list[LoggedInjection]) -> list[Shown]:
        starts = [(task.started_at, task.opened_by) for task in tasks[1:]]
        steps = [record for record in records if not isinstance(record.details, SessionTitle)]
        waiting = sorted(told, key=lambda injection: injection.created_at)
        chapters = []
        for place, served in groupby(steps, lambda step: bisect_right(starts, (step.created_at, step.id))):
            parts: list[Shown] = []
            for part in (part for turn in _turns(list(served)) for part in self._parts(turn)):
                while waiting and waiting[0].created_at < part["at"]:
                    parts.append({"look": "told", "id": waiting.pop(0).id})
                parts.append(part)
            chapters.append({"task": tasks[place].opened_by if tasks else None, "parts": parts})
        if chapters:
            parts += [{"look": "told", "id": injection.id} for injection in waiting]
        return chapters

    def _parts(self, turn: list[Memory]) -> Iterator[Shown]:
        last_of_type = {record.type: record.id for record in turn}
        steps = [self._step(record, record.id == last_of_type[record.type]) for record in _plan_told_once(turn)]
        for is_work, alike in groupby(steps, lambda step: step["look"] in ("call", "remark")):
            run = list(alike)
            if not is_work:
                yield from run
            elif any(step["look"] == "call" for step in run):
                yield {"look": "work", "id": run[0]["id"], "at": run[0]["at"], "steps": run}
            else:
                yield from (step | {"look": "reply"} for step in run)

    def _step(self, record: Memory, is_last: bool) -> Shown:
        """Describe a step. `is_last` says that it is the last of its type in its turn."""
        words = self._words if record.id == self._sought else ""
        step: Shown = {
            "id": record.id,
            "at": record.created_at,
            "kind": record.kind,
            "type": record.type,
            "project": record.project,
        }
        step |= {"is_retired": record.state != "current", "labels": git_labels(record), "removed": list(record.removed)}
        if typed := _typed(record):
            about = pieces.line(record.details_as(Prompt).about)
            return step | {"look": "prompt", "about": about} | _text(typed, words)
        if record.type == "assistant":
            look = "reply" if is_last or len(record.content) > _REMARK else "remark"
            return step | {"look": look, "markdown": pieces.markdown(record.content, words)}
        if record.type in _DOCUMENTS:
            status = record.details.status if isinstance(record.details, Plan) else None
            return step | {"look": "document", "status": status} | _text(record.content, words)
        if isinstance(record.details, TodoList):
            self._follow(record.details)
            if is_last and self._todos:
                items = [{"text": pieces.line(todo.text, words), "state": todo.state} for todo in self._todos.values()]
                return step | {"look": "todos", "items": items}
        title = one_line(record.title, _IN_A_ROW)
        return step | {
            "look": "milestone" if record.type in _MILESTONES or record.kind == "knowledge" else "call",
            "title": f"{speaker_of(record)}: {title}" if record.kind == "message" else title,
            "times": record.details_as(Observation).times,
            "has_failed": record.details_as(CommandRun).outcome == "failed",
            "body": body_of(record, words) if record.id == self._sought else None,
        }

    def _follow(self, change: TodoList) -> None:
        if not change.is_update:
            self._todos = {}
        for todo in change.items:
            name = todo.id or todo.text
            known = self._todos[name].text if name in self._todos else f"To-do {name}"
            self._todos[name] = Todo(todo.text or known, todo.state)


def _text(text: str, words: str) -> Shown:
    return {"markdown": pieces.markdown(text, words), "is_long": len(text) > _LONG}

"""Notes of what was written for a purpose: plans, to-do lists, compaction summaries and titles."""

import re

from totalrecall.capture.observations import Note
from totalrecall.editors.events import Compacted, Planned, PullRequestLinked, Titled, TodosChanged, Writing
from totalrecall.editors.kit.wrappers import without_wrappers
from totalrecall.language.text import count, one_line
from totalrecall.memory.labels import concepts_of
from totalrecall.memory.redaction import redact_captured
from totalrecall.model.kinds import Compaction, Observation, Plan, PullRequest, SessionTitle, Todo, TodoList
from totalrecall.model.records import MAX_CONTENT

_TITLE = 160
_TODOS, _TODO_BYTES = 100, 500
_HEADING = re.compile(r"^#{1,6} +(\S.*)", re.MULTILINE)
_HANDED_OVER = re.compile(
    r"Implement the following plan:\s*(\S.*?)(?:\nIf you need specific details from before exiting plan mode.*)?",
    re.DOTALL,
)
_BOXES = {
    "pending": "- [ ] {}",
    "in_progress": "- [ ] {} (in progress)",
    "completed": "- [x] {}",
    "cancelled": "- [-] {} (cancelled)",
}


def note_of(writing: Writing) -> Note:
    match writing:
        case Planned():
            text = _clean(writing.text)
            heading = _HEADING.search(text)
            return _note(Plan(status=writing.status), heading[1] if heading else text, text)
        case TodosChanged():
            return _todo_list(writing)
        case Compacted():
            return _note(Compaction(), "Summary of the conversation so far", _clean(writing.text))
        case Titled():
            return _note(SessionTitle(is_users=writing.is_users), _clean(writing.text), "")
        case PullRequestLinked():
            details = PullRequest(number=writing.number, url=_clean(writing.url, 1000), is_untitled=True)
            return _note(details, f"Pull request {writing.number}", "")


def notes_in_prompt(prompt: str) -> dict[str, Note]:
    """Return the notes that a prompt holds, keyed by the suffix of their keys."""
    plan = _HANDED_OVER.fullmatch(prompt)
    return {"plan": note_of(Planned(plan[1], "approved"))} if plan else {}


def _todo_list(change: TodosChanged) -> Note:
    todos = tuple(
        Todo(" ".join(_clean(todo.text, _TODO_BYTES).split()), todo.state, todo.id[:100])
        for todo in change.items[:_TODOS]
    )
    lines = [_BOXES[todo.state].format(todo.text or f"To-do {todo.id}") for todo in todos]
    title = f"To-do list of {count(len(todos), 'item')}"
    if change.is_update:
        title = "; ".join(f"To-do {todo.id}: {todo.text or todo.state.replace('_', ' ')}" for todo in todos) or title
    details = TodoList(items=todos, is_update=change.is_update, only_ticks=not any(todo.text for todo in todos))
    return _note(details, title, "\n".join(lines))


def _note(details: Observation, title: str, content: str) -> Note:
    title = one_line(title, _TITLE) or details.form
    return Note(details.form, title, content, details, concepts=concepts_of(content, []))


def _clean(text: str, limit: int = MAX_CONTENT) -> str:
    return redact_captured(without_wrappers(text), limit).strip()

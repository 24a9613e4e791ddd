"""Readers for what passes between the assistant and the user through tools: plans, to-do lists and questions."""

import re

from totalrecall.editors.events import Action, Compacted, Planned, Prompted, TodosChanged
from totalrecall.editors.kit.payloads import Json, decoded, items, mapping, string, text_of
from totalrecall.editors.kit.tools import Call
from totalrecall.model.kinds import Todo, TodoState

_STATES: dict[str, TodoState] = {
    "in_progress": "in_progress",
    "completed": "completed",
    "done": "completed",
    "cancelled": "cancelled",
    "deleted": "cancelled",
}
_CHECKBOX = re.compile(r"^ *[-*] \[([ xX])\] +(\S.*)", re.MULTILINE)
_NUMBERED_ANSWER = re.compile(r"^\d+\. ", re.MULTILINE)
_SUMMARY_OPENS = re.compile(r"^Summary:\s|<summary>", re.MULTILINE)
_SUMMARY_ENDS = re.compile(
    r"</summary>\s*\Z|^(?:If you need specific details from before compaction"
    r"|(?:Please c|C)ontinue the conversation from|Recent messages are preserved)",
    re.MULTILINE,
)
_PREAMBLE = re.compile(r"\A(?:This session is being continued from|Another language model started to solve).*\n")


def todo(item: Json) -> Todo:
    text = string(item, "content", "subject", "step", "title", "description")
    state = _STATES.get(string(item, "status").lower().replace("-", "_"), "pending")
    return Todo(text, state, str(item.get("id") or ""))


def checklist(markdown: str) -> list[Action]:
    todos = [Todo(text, "pending" if box == " " else "completed") for box, text in _CHECKBOX.findall(markdown)]
    return [TodosChanged(tuple(todos))] if todos else []


def todo_list(call: Call) -> list[Action]:
    listed = next((call.given[name] for name in ("todos", "plan", "todoList") if name in call.given), None)
    if not isinstance(listed := decoded(listed), list):
        return []
    return [TodosChanged(tuple(todo(mapping(item)) for item in listed), is_update=call.given.get("merge") is True)]


def proposal(call: Call) -> list[Action]:
    """Return a plan as proposed, for editors that do not say what became of it."""
    return [Planned(text, "proposed")] if (text := string(call.given, "plan", "response")).strip() else []


def answers(call: Call) -> list[Action]:
    """Return each answer with its question, whether they come by question, by its id, by its place or as a numbered
    list.
    """
    asked = [mapping(question) for question in items(decoded(call.given.get("questions")))]
    given = mapping(mapping(decoded(call.result)).get("answers"))
    numbered = _NUMBERED_ANSWER.split(text_of(call.result))[1:]
    found: list[Action] = []
    for place, question in enumerate(asked):
        text = string(question, "question", "prompt")
        answer = given.get(text) or given.get(string(question, "id")) or given.get(str(place))
        if not given and len(numbered) == len(asked):
            answer = numbered[place]
        if words := text_of(mapping(answer).get("answers") or answer).strip():
            found.append(Prompted(words, "answer", text))
    return found


def compacted(text: str) -> list[Action]:
    """Return the summary alone, without the editor's framing or the analysis in which the model prepared it."""
    text = _PREAMBLE.sub("", text.rpartition("</analysis>")[2])
    text = _SUMMARY_ENDS.split(_SUMMARY_OPENS.split(text, maxsplit=1)[-1], maxsplit=1)[0].strip()
    return [Compacted(text)] if text else []

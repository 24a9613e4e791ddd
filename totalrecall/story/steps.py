"""The steps that a turn lists as open or ticks off. Whether one is still open is for `standing` to say."""

import re
from collections.abc import Callable

from totalrecall.language.prose import Sentence
from totalrecall.language.text import one_line
from totalrecall.model.kinds import TodoList
from totalrecall.model.story import Fact, FactKind, mark_of
from totalrecall.story.turns import Turn, fact_from
from totalrecall.story.wording import LONGEST_QUOTATION

# Matches "Next steps" and "Not done yet:", but not "Steps taken".
OPEN_HEADING = re.compile(
    r"(?i)(?:(?:suggested|recommended|what(?:'s| is)?|work|items?|still) )*"
    r"(?:next(?: steps?| up)?|remain(?:s|ing)(?: (?:work|tasks?|steps?|items?|to do))?|to[- ]?dos?|follow-?ups?"
    r"|left(?: to do| open)?|open(?: (?:items|work|points))?|outstanding|deferred"
    r"|not (?:yet )?(?:done|implemented)(?: yet)?"
    r"|(?:what )?you(?:'ll| still)? need to do(?: next)?)\W*(?:\(.*\)\W*)?"
)


def is_open(sentence: Sentence) -> bool:
    """Return whether a sentence is listed under a heading such as "Next steps", or has that as its label."""
    label, colon, rest = sentence.text.partition(": ")
    is_listed = sentence.listed and OPEN_HEADING.fullmatch(sentence.heading)
    return bool(is_listed or (colon and rest and OPEN_HEADING.fullmatch(label))) and not sentence.text.endswith("?")


def listed_steps(turn: Turn) -> list[Fact]:
    """Return the steps that a turn's reply lists as open."""
    texts = [sentence.text.rstrip(":") for sentence in turn.reply_prose if is_open(sentence)]
    return [fact_from(turn.reply, "step", text, mark_of(text)) for text in texts] if turn.reply else []


def to_do_facts(turn: Turn, earlier_text: Callable[[str], str]) -> list[Fact]:
    """Return a turn's last whole to-do list, and the last state of each to-do.

    An editor may name a to-do by its id alone. `earlier_text` finds what an earlier turn called it.
    """
    whole: list[Fact] = []
    states: dict[str, Fact] = {}
    for record in turn.records:
        if not isinstance(todos := record.details, TodoList):
            continue
        if not todos.is_update:
            whole = [fact_from(record, "to-do list")]
            states = {name: fact for name, fact in states.items() if fact.kind == "tick"}
        for todo in todos.items:
            name = todo.id if todos.is_update else todo.text
            if text := todo.text or (states[name].text if name in states else earlier_text(name)):
                kind: FactKind = "step" if todo.state in ("pending", "in_progress") else "tick"
                states[name] = fact_from(
                    record,
                    kind,
                    text,
                    mark_of(one_line(text, LONGEST_QUOTATION)),
                    is_to_do=True,
                    item=todo.id * todos.is_update,
                    is_cancelled=todo.state == "cancelled",
                )
    return [*whole, *states.values()]

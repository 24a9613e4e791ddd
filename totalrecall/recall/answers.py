"""A search's results as a reply: the best passages, whole, each under who said it, when, and in which task."""

import re
from dataclasses import replace

from totalrecall.language.text import one_line
from totalrecall.model.kinds import SHORT_HASH, Message, Plan
from totalrecall.model.records import GLOBAL_PROJECT, Memory
from totalrecall.recall.pages import standing
from totalrecall.search.hits import Hit, best_passages
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import is_prose, title_beside
from totalrecall.times import describe_day

DEFAULT_SIZE = 4000  # characters
_TITLE = 48
_PADDING = re.compile(r"(?<=\S ) +(?=\|)|(?<=---)-+(?=[ :]*\|)")


def speaker_of(memory: Memory) -> str:
    """Return who wrote a prompt or a message, or the type of any other memory."""
    if memory.kind == "prompt":
        return "user"
    if memory.kind == "context":
        return "context"
    if isinstance(memory.details, Plan) and memory.details.status != "approved":
        return f"{memory.details.status} plan"
    return one_line(memory.details_as(Message).sender or memory.type, 40)


def label(hit: Hit, now: int, home: int | None, *, place: str = "") -> str:
    """Return who said it, when and in which task. Any project but `home` is named."""
    memory, task = hit.memory, hit.task
    facts = [f"#{memory.id} {speaker_of(memory)}", describe_day(memory.as_of, now) + place]
    if home is None or memory.project_id not in (home, GLOBAL_PROJECT):
        facts.append(f"{'' if home is None else 'in '}{one_line(memory.project, 60)}")
    if title := title_beside(memory) or (task.title if task else ""):
        facts.append(f'"{one_line(title, 120 if title_beside(memory) else _TITLE)}"')
    notes = [f"commit {commit.name[:SHORT_HASH]}" for commit in (task.commits[-1:] if task else []) if commit.name]
    notes += ["a plan, not a record of what was done"] if isinstance(memory.details, Plan) else []
    notes += standing(memory)
    if hit.reversed_by and memory.state == "current":
        notes.append(f"later reversed by #{hit.reversed_by}")
    return ", ".join(facts) + (f" ({'; '.join(notes)})" if notes else "")


def quotation(passages: list[Scored]) -> str:
    """Quote passages in the order in which they were written."""
    lines: list[str] = []
    for before, scored in zip([None, *passages], passages, strict=False):
        if before and before.place + 1 < scored.place:
            lines.append("...")
        lines += filter(str.strip, _PADDING.sub("", scored.passage.text).splitlines())
    return "\n".join(f"> {line}" for line in lines)


def reply(hits: list[Hit], now: int, size: int, home: int | None) -> str:
    """Return the reply to a search. Passages are taken best first while they fit. The first is always given."""
    taken: dict[int, list[Scored]] = {}
    labels = {hit.memory.id: label(hit, now, home) for hit in hits}
    room = size - len(_left_out(len(hits)))
    for hit, scored in best_passages(hits):
        shown = _shown(hit.memory, scored)
        cost = len(quotation([shown])) + 1 + (6 if hit.memory.id in taken else len(labels[hit.memory.id]) + 1)
        if cost <= room or not taken:
            taken.setdefault(hit.memory.id, []).append(shown)
            room -= cost
    given = [hit.memory.id for hit in hits if hit.memory.id in taken]
    entries = [f"{labels[id]}\n{quotation(sorted(taken[id], key=lambda scored: scored.place))}" for id in given]
    return "\n".join([*entries, _left_out(len(hits) - len(given))]).strip()


def _shown(memory: Memory, scored: Scored) -> Scored:
    """Return what is shown of a passage: of a diff or a command's output, only the opening."""
    if is_prose(memory):
        return scored
    return replace(scored, passage=replace(scored.passage, text="\n".join(scored.passage.text.splitlines()[:6])))


def _left_out(number: int) -> str:
    return f"{number} more did not fit, or only repeat these." if number else ""

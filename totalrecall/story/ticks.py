"""The user's word that open work is done. It is kept apart from the summary, so that it outlasts a rebuild."""

import hashlib
from dataclasses import replace

from totalrecall.errors import NotFound
from totalrecall.memory.kinds import Summary
from totalrecall.memory.records import Memory
from totalrecall.store import Store


def mark_of(step: str) -> str:
    """A digest, so that forgetting a step leaves none of its text here."""
    return hashlib.blake2s(" ".join(step.split()).encode(), digest_size=8).hexdigest()


def marks_in(store: Store, summary_id: int) -> set[str]:
    return set(store.state.get(f"ticked_off.{summary_id}") or ())


def tick(store: Store, summary_id: int, mark: str, *, is_done: bool) -> None:
    """`mark` stands for one line of the summary's next steps."""
    with store.transaction():
        steps = store.memories.require(summary_id).details_as(Summary).next_steps.split("\n")
        if mark not in map(mark_of, filter(None, steps)):
            raise NotFound(f"Summary #{summary_id} no longer has that open work. Reload the page.")
        marks = marks_in(store, summary_id)
        store.state.set(f"ticked_off.{summary_id}", sorted(marks | {mark} if is_done else marks - {mark}))


def unticked_lines(store: Store, summary_id: int, steps: str) -> str:
    marks = marks_in(store, summary_id)
    return "\n".join(step for step in steps.split("\n") if mark_of(step) not in marks)


def unticked(store: Store, summary_id: int, summary: Summary) -> Summary:
    """Without the open work and failing checks that were ticked off."""
    if not summary.next_steps or not (marks := marks_in(store, summary_id)):
        return summary
    failing = (check for check in summary.failing if mark_of(Summary(failing=(check,)).next_steps) not in marks)
    return replace(summary, open_work=unticked_lines(store, summary_id, summary.open_work), failing=tuple(failing))


def as_it_stands(store: Store, memory: Memory) -> Memory:
    """Any memory but a summary is left as it is."""
    if not isinstance(memory.details, Summary):
        return memory
    return replace(memory, details=unticked(store, memory.id, memory.details))

"""What a consolidated entry keeps of the records that were folded into it."""

from collections.abc import Sized
from dataclasses import replace

from totalrecall.model.kinds import Observation
from totalrecall.model.records import Memory


def title_prefix(folded: Sized) -> str:
    return f"[consolidated x{len(folded) + 1}] "


def own_title(memory: Memory) -> str:
    return memory.title.removeprefix(title_prefix(memory.details_as(Observation).folded))


def originals_of(memory: Memory) -> tuple[tuple[int, int], ...]:
    """Return the time and tokens of each record that a memory stands for, its own last."""
    details = memory.details_as(Observation)
    return details.originals or (*((memory.created_at, 0) for _ in details.folded), (memory.created_at, memory.tokens))


def unfolded(memories: list[Memory]) -> list[Memory]:
    """Return records in time order, with a copy of a consolidated one wherever a record that it took in stood."""
    found = []
    for memory in memories:
        if memory.details_as(Observation).folded:
            merged = replace(memory, title=own_title(memory))
            found += [*(replace(merged, is_copy=True, created_at=at) for at, _ in originals_of(memory)[:-1]), merged]
        else:
            found.append(memory)
    return sorted(found, key=lambda memory: memory.created_at)

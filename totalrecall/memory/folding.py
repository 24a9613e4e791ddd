"""What a consolidated entry keeps of the records that were folded into it."""

import json
from collections.abc import Sized
from contextlib import suppress
from dataclasses import replace

from totalrecall.memory.kinds import Observation
from totalrecall.memory.records import Memory


def title_prefix(folded: Sized) -> str:
    return f"[consolidated x{len(folded) + 1}] "


def own_title(memory: Memory) -> str:
    return memory.title.removeprefix(title_prefix(memory.details_as(Observation).folded))


def originals_of(memory: Memory) -> list[list[int]]:
    """The time and tokens of each record that it stands for, its own last."""
    details = memory.details_as(Observation)
    with suppress(ValueError):
        return list(json.loads(details.originals))
    return [*([memory.created_at, 0] for _ in details.folded), [memory.created_at, memory.tokens]]


def unfolded(memories: list[Memory]) -> list[Memory]:
    """In time order, with a copy of each heir where a record that it took in stood. A copy has its id, negated."""
    found = []
    for memory in memories:
        if memory.details_as(Observation).folded:
            heir = replace(memory, title=own_title(memory))
            found += [*(replace(heir, id=-heir.id, created_at=at) for at, _ in originals_of(memory)[:-1]), heir]
        else:
            found.append(memory)
    return sorted(found, key=lambda memory: memory.created_at)

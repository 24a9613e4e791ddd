"""Reading memories by id, by time and page by page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.memory.kinds import Kind
from totalrecall.memory.records import MAX_ID, Memory
from totalrecall.operations.declaring import About, MemoryId
from totalrecall.operations.filters import Filters
from totalrecall.search.reading import MAX_PAGE, Page


@dataclass(frozen=True, kw_only=True)
class Open:
    """In the order asked for, and without the unknown ones. This counts as using them."""

    ids: Annotated[Sequence[MemoryId], About(shortest=1, longest=100)]

    def run(self, core: Core) -> list[Memory]:
        return core.reading.open(list(self.ids))

    def not_among(self, core: Core, opened: list[Memory]) -> list[int]:
        """The ids that led nowhere. One that was folded into another memory leads to that."""
        found = {memory.id for memory in opened}
        return [memory_id for memory_id in self.ids if core.store.memories.heir_of(memory_id) not in found]


@dataclass(frozen=True, kw_only=True)
class Timeline:
    anchor: MemoryId
    depth_before: Annotated[int, About(low=0, high=50)] = 5
    depth_after: Annotated[int, About(low=0, high=50)] = 5

    def run(self, core: Core) -> list[Memory]:
        return core.reading.timeline(self.anchor, self.depth_before, self.depth_after)


@dataclass(frozen=True, kw_only=True)
class ListMemories(Filters):
    """Newest first."""

    limit: Annotated[int, About(low=1, high=MAX_PAGE)] = 50
    cursor: Annotated[str | None, About("The next_cursor of the page before.", blank_is_unset=True)] = None
    offset: Annotated[int, About(low=0, high=MAX_ID)] = 0
    kinds: tuple[Kind, ...] = ()

    def run(self, core: Core) -> Page[Memory]:
        return core.reading.page(self.scope(core, kinds=self.kinds), self.limit, self.cursor, self.offset)

    def total(self, core: Core) -> int:
        """On all pages."""
        return core.store.memories.count(self.scope(core, kinds=self.kinds))


def find_memory(core: Core, memory_id: int) -> Memory | None:
    """This does not count as using it."""
    return core.store.memories.get(memory_id)


def require_memory(core: Core, memory_id: int) -> Memory:
    """This does not count as using it."""
    return core.store.memories.require(memory_id)

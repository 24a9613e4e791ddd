"""Reading memories by id, by time and page by page."""

import base64
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, zip_longest
from typing import Annotated, Generic, TypeVar

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, StoreUnavailable
from totalrecall.memory.checks import check_number
from totalrecall.model.kinds import Kind
from totalrecall.model.records import MAX_ID, OBSERVATIONS, Memory, Scope
from totalrecall.operations.declaring import About, MemoryId
from totalrecall.operations.filters import Filters
from totalrecall.repository.present import Present
from totalrecall.search.passages import is_conversation
from totalrecall.store.memories import Position
from totalrecall.story.summaries import rendered
from totalrecall.story.wording import is_passing_remark

MAX_PAGE = 1000
_NEARBY = 16  # messages on each side
_LABEL = 30  # characters

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    data: list[T]
    next_cursor: str | None
    has_more: bool


def as_shown(core: Core, memories: Iterable[Memory]) -> list[Memory]:
    """Return memories as a reader gets them: with their files' drift, git's labels, and summaries rendered."""
    present = cache(partial(Present, core.store))
    shown = core.freshness.checked([rendered(core.store, memory) for memory in memories])
    return [present(memory.project_id).labelled(memory) for memory in shown]


@dataclass(frozen=True, kw_only=True)
class Open:
    """Read memories in the order asked for, without the unknown ones."""

    ids: Annotated[Sequence[MemoryId], About(shortest=1, longest=100)]
    is_a_use: bool = True  # only looking, as the dashboard does, is none

    def run(self, core: Core) -> list[Memory]:
        for memory_id in self.ids:
            check_number("ids", memory_id, low=-1)  # a store method's answer for a repeat
        ids = list(map(core.store.memories.present_id_of, self.ids))
        with suppress(StoreUnavailable):  # a count is not worth failing a read for
            if self.is_a_use:
                core.writer.count_use(ids)
        return as_shown(core, core.store.memories.get_many(ids))

    def one(self, core: Core) -> Memory:
        """Return the first, or say that it is not there."""
        return next(iter(self.run(core)), None) or core.store.memories.require(self.ids[0])

    def not_among(self, core: Core, opened: list[Memory]) -> list[int]:
        """Return the ids that led nowhere. One that was merged into another memory leads to that."""
        found = {memory.id for memory in opened}
        return [memory_id for memory_id in self.ids if core.store.memories.present_id_of(memory_id) not in found]


def look_at(*ids: int) -> Open:
    return Open(ids=ids, is_a_use=False)


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """List a memory among what was said and done around it, oldest first.

    One that has no session stands among the observations of its project.
    """

    anchor: MemoryId
    depth_before: Annotated[int, About(low=0, high=50)] = 5
    depth_after: Annotated[int, About(low=0, high=50)] = 5

    def run(self, core: Core) -> list[Memory]:
        check_number("anchor", self.anchor)
        check_number("depth_before", self.depth_before, 0, MAX_PAGE)
        check_number("depth_after", self.depth_after, 0, MAX_PAGE)
        memories = core.store.memories
        anchor = rendered(core.store, memories.require(memories.present_id_of(self.anchor)))
        scope, here = Scope(project_id=anchor.project_id, kinds=OBSERVATIONS), (anchor.created_at, anchor.id)
        if anchor.session_id:
            scope = Scope(session_id=anchor.session_id, kinds=(*OBSERVATIONS, "prompt", "message"))
        earlier = memories.newest(scope, self.depth_before, before=here)
        return [*reversed(earlier), anchor, *memories.oldest(scope, self.depth_after, after=here)]


@dataclass(frozen=True, kw_only=True)
class ListMemories(Filters):
    """List memories, newest first. A memory's place never changes, so pages neither skip nor repeat."""

    limit: Annotated[int, About(low=1, high=MAX_PAGE)] = 50
    cursor: Annotated[str | None, About("The next_cursor of the page before.", blank_is_unset=True)] = None
    offset: Annotated[int, About(low=0, high=MAX_ID)] = 0
    kinds: tuple[Kind, ...] = ()
    with_global: bool = False
    lessons: bool | None = None  # only lessons, or only what is none

    def run(self, core: Core) -> Page[Memory]:
        check_number("limit", limit := self.limit, 1, MAX_PAGE)
        scope = replace(self.scope(core, kinds=self.kinds, with_global=self.with_global), lessons=self.lessons)
        before = _position(self.cursor) if self.cursor else None
        found = core.store.memories.newest(scope, limit + 1, before=before, offset=0 if before else self.offset)
        has_more = len(found) > limit
        return Page(as_shown(core, found[:limit]), _cursor_after(found[limit - 1]) if has_more else None, has_more)

    def total(self, core: Core) -> int:
        """Count those on all pages."""
        return core.store.memories.count(self.scope(core, kinds=self.kinds))


def talk_around(core: Core, memory: Memory, characters: int) -> list[Memory]:
    """Return the whole prompts and messages nearest to a record that fit, in order, without passing remarks."""
    if not is_conversation(memory) or memory.kind == "summary":
        return []
    scope, here = Scope(session_id=memory.session_id, kinds=("prompt", "message")), (memory.created_at, memory.id)
    later = core.store.memories.oldest(scope, _NEARBY, after=here)
    earlier = core.store.memories.newest(scope, _NEARBY, before=here)
    taken = []
    for other in filter(None, chain.from_iterable(zip_longest(later, earlier))):
        is_passing = other.type == "assistant" and is_passing_remark(other.content)
        if not is_passing and (size := len(other.content.encode()) + _LABEL) <= characters:
            taken.append(other)
            characters -= size
    return sorted(taken, key=lambda other: (other.created_at, other.id))


def _cursor_after(memory: Memory) -> str:
    return base64.urlsafe_b64encode(f"{memory.created_at}:{memory.id}".encode()).decode().rstrip("=")


def _position(cursor: str) -> Position:
    with suppress(ValueError, TypeError):
        if found := re.fullmatch(rb"(-?\d{1,18}):(\d{1,18})", base64.urlsafe_b64decode(cursor + "==")):
            return int(found[1]), int(found[2])
    raise InvalidInput("cursor", "must be the next_cursor of an earlier page.")

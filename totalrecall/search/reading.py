"""Reading memories by id, by time and page by page."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Generic, TypeVar

from totalrecall.errors import InvalidInput, StoreUnavailable
from totalrecall.memory.checks import check_number, check_text
from totalrecall.memory.kinds import Kind
from totalrecall.memory.records import OBSERVATIONS, Memory, Scope, Session
from totalrecall.memory.redaction import redact
from totalrecall.memory.session_names import session_starting
from totalrecall.memory.writer import Writer
from totalrecall.projects.freshness import Freshness
from totalrecall.search.engine import Search
from totalrecall.search.passage_ranking import is_conversation
from totalrecall.search.ranking import Hit
from totalrecall.search.signals import Standpoint, boost, signals_of
from totalrecall.store import Store
from totalrecall.store.memories import Position
from totalrecall.story.wording import is_passing_remark
from totalrecall.times import Clock

MAX_PAGE = 1000
_CONSIDERED = 200
_NEARBY = 16  # messages on each side
_LABEL = 30  # characters

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    data: list[T]
    next_cursor: str | None
    has_more: bool


@dataclass(frozen=True)
class Selection:
    items: list[Hit]
    summaries: list[Memory]
    tokens: int


def _cursor_after(memory: Memory) -> str:
    return base64.urlsafe_b64encode(f"{memory.created_at}:{memory.id}".encode()).decode().rstrip("=")


def _position(cursor: str) -> Position:
    with suppress(ValueError, TypeError):
        if found := re.fullmatch(rb"(-?\d{1,18}):(\d{1,18})", base64.urlsafe_b64decode(cursor + "==")):
            return int(found[1]), int(found[2])
    raise InvalidInput("cursor", "must be the next_cursor of an earlier page.")


class Reading:
    def __init__(self, store: Store, writer: Writer, search: Search, freshness: Freshness, clock: Clock) -> None:
        self._freshness = freshness
        self._store = store
        self._writer = writer
        self._search = search
        self._clock = clock

    def open(self, ids: list[int]) -> list[Memory]:
        """Asking for a memory by its id is what counts as using it."""
        for memory_id in ids:
            check_number("ids", memory_id, low=-1)  # a store method's answer for a repeat
        ids = [self._store.memories.heir_of(memory_id) for memory_id in ids]
        with suppress(StoreUnavailable):  # a count is not worth failing a read for
            self._writer.count_use(ids)
        return self._freshness.checked(self._store.memories.get_many(ids))

    def open_one(self, memory_id: int) -> Memory:
        return next(iter(self.open([memory_id])), None) or self._store.memories.require(memory_id)

    def talk_around(self, memory: Memory, characters: int) -> list[Memory]:
        """The whole prompts and messages nearest to a record that fit, in order. Passing remarks are left out."""
        if not is_conversation(memory) or memory.kind == "summary":
            return []
        scope, here = Scope(session_id=memory.session_id, kinds=("prompt", "message")), (memory.created_at, memory.id)
        later = self._store.memories.oldest(scope, _NEARBY, after=here)
        earlier = self._store.memories.newest(scope, _NEARBY, before=here)
        taken = []
        for other in filter(None, chain.from_iterable(zip_longest(later, earlier))):
            is_passing = other.type == "assistant" and is_passing_remark(other.content)
            if not is_passing and (size := len(other.content.encode()) + _LABEL) <= characters:
                taken.append(other)
                characters -= size
        return sorted(taken, key=lambda other: (other.created_at, other.id))

    def page(self, scope: Scope, limit: int, cursor: str | None = None, offset: int = 0) -> Page[Memory]:
        """Newest first. A memory's place never changes, so pages neither skip nor repeat."""
        check_number("limit", limit, 1, MAX_PAGE)
        before = _position(cursor) if cursor else None
        found = self._store.memories.newest(scope, limit + 1, before=before, offset=0 if cursor else offset)
        has_more = len(found) > limit
        return Page(
            self._freshness.checked(found[:limit]), _cursor_after(found[limit - 1]) if has_more else None, has_more
        )

    def timeline(self, anchor_id: int, before: int, after: int) -> list[Memory]:
        """The anchor among what was said and done around it in its session, oldest first.

        For one that has no session, among the observations of its project.
        """
        check_number("anchor", anchor_id)
        check_number("depth_before", before, 0, MAX_PAGE)
        check_number("depth_after", after, 0, MAX_PAGE)
        anchor = self._store.memories.require(self._store.memories.heir_of(anchor_id))
        scope, here = Scope(project_id=anchor.project_id, kinds=OBSERVATIONS), (anchor.created_at, anchor.id)
        if anchor.session_id:
            scope = Scope(session_id=anchor.session_id, kinds=(*OBSERVATIONS, "prompt", "message"))
        earlier = self._store.memories.newest(scope, before, before=here)
        return [*reversed(earlier), anchor, *self._store.memories.oldest(scope, after, after=here)]

    def recent(self, project_id: int | None, kinds: tuple[Kind, ...], limit: int) -> list[Memory]:
        return self.page(Scope(project_id=project_id, kinds=kinds), limit).data

    def first_prompt(self, session: Session) -> str:
        first = self._store.memories.oldest(Scope(session_id=session.id, kinds=("prompt",)), 1)
        return first[0].content if first else ""

    def title_of(self, session: Session) -> str:
        """Empty until it has a summary."""
        summary = self._store.memories.summary_of(session.id)
        return summary.title if summary else ""

    def conversation(self, session_key: str) -> list[Memory]:
        check_text("session", session_key)
        session = self._store.sessions.with_key(redact(session_key))
        # Only an editor's ids are shortened: a script's "run-1" is not the start of its "run-10".
        if not session and any(s.editor for s in self._store.sessions.with_key_starting(redact(session_key), 5)):
            session = session_starting(self._store, redact(session_key))
        return self._store.memories.conversation(session.id) if session else []

    def select(self, project_id: int | None, query: str | None, limit: int, tokens: int, knowledge: bool) -> Selection:
        """The observations most worth a budget of tokens: by relevance, or with no query, by their signals."""
        check_number("limit", limit, 1, MAX_PAGE)
        check_number("token_budget", tokens, 1)
        scope = Scope(project_id=project_id, with_global=True, kinds=OBSERVATIONS if knowledge else ("observation",))
        ranked = self._search.find(query, scope, limit) if query else []
        found = {hit.memory.id for hit in ranked}
        ranked += [hit for hit in self._by_signals(scope) if hit.memory.id not in found]
        left = tokens
        items: list[Hit] = []
        summaries: list[Memory] = []
        for hit in ranked:
            if len(items) < limit and hit.memory.tokens <= left:
                items.append(hit)
                left -= hit.memory.tokens
        for summary in self._store.memories.summaries(Scope(project_id=project_id), 3):
            if summary.tokens <= left:
                summaries.append(summary)
                left -= summary.tokens
        return Selection(items, summaries, tokens - left)

    def _by_signals(self, scope: Scope) -> list[Hit]:
        standpoint = Standpoint(self._clock(), scope.project_id)
        kinds = (replace(scope, kinds=(kind,)) for kind in scope.kinds)
        hits = []
        for memory in (memory for one in kinds for memory in self._store.memories.newest(one, _CONSIDERED)):
            signals = signals_of(memory, standpoint) | {"fts5": 0.0, "semantic": 0.0}
            hits.append(Hit(memory, boost(signals) / 10, "keyword", signals))  # below any match for a query
        return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.id))

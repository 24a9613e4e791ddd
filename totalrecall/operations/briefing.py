"""What an assistant is given without searching: the answer to a hook, a briefing, and the specification's context."""

import os
import time
from dataclasses import dataclass, replace

from totalrecall.capture.envelope import Envelope
from totalrecall.core import Core
from totalrecall.editors.events import Event, FileRead, FileWritten, ToolFailed, ToolUse
from totalrecall.language.text import estimate_tokens
from totalrecall.memory.checks import check_number
from totalrecall.model.records import OBSERVATIONS, UNKNOWN_PROJECT, Memory, Scope
from totalrecall.operations.filters import InProject
from totalrecall.operations.reading import MAX_PAGE, as_shown
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.block import Block, warning_block
from totalrecall.recall.moments import Response
from totalrecall.recall.reader import Reader
from totalrecall.search.hits import Hit
from totalrecall.search.signals import Standpoint, boost, signals_of

_CONSIDERED = 200
_LEAST_DRAIN_SECONDS = 0.2  # even when the hook has gone, so that its session can be told later
_SHARE_FOR_DRAINING = 0.42  # of the time left, as an answer that lacks the newest events is better than none


@dataclass(frozen=True, kw_only=True)
class AnswerHook:
    """Return what the hook that spooled a record should print."""

    record: bytes
    deadline: float  # when the hook stops waiting, on the monotonic clock

    def run(self, core: Core) -> str:
        seconds = max(_SHARE_FOR_DRAINING * (self.deadline - time.monotonic()), _LEAST_DRAIN_SECONDS)
        with core.store.db.waiting_at_most(seconds / 2):
            envelope = Envelope.open(self.record)
            editor, event_name = envelope.sender
            # What the editor would not pass on must not count as told.
            role = (editor.roles | editor.borrowed_roles).get(event_name, "")
            events = envelope.events() if role.startswith(("ask", "brief")) else []
            # Cues need nothing of the newest events, and tool calls are too many to wait for their storing.
            can_skip = events and all(isinstance(event.action, ToolUse | ToolFailed) for event in events)
            can_skip = can_skip and not any(_may_collide(core, event) for event in events)
            trouble = None if can_skip and core.store.sessions.with_key(events[0].session) else core.drain(seconds)
            responses = (
                core.moments.respond(
                    event,
                    envelope.checkout(event),
                    envelope.project,
                    lambda: core.health.problems(trouble) + envelope.mode_problems,
                    paused=core.pause.is_on,
                    is_attended=envelope.is_attended,
                    briefed_late=editor.briefed_late,
                    deadline=self.deadline,
                )
                for event in events
            )
            response = next(filter(None, responses), Response())
            return envelope.answer(response.text, response.line)


def _may_collide(core: Core, event: Event) -> bool:
    """Return whether another session may have changed an event's file so lately that it is not stored yet."""
    action = event.action
    return isinstance(action, FileRead | FileWritten) and core.spool.may_hold(
        os.path.basename(action.path), event.session
    )


def warning_for_hook(record: bytes, warning: str) -> str:
    """Return what a hook should print when the store cannot be opened."""
    return Envelope.open(record).answer(warning_block(warning))


@dataclass(frozen=True, kw_only=True)
class Brief:
    """Return what a new session in a project would be told."""

    project: str
    most_tokens: int | None = None

    def run(self, core: Core) -> Block:
        core.ask_git(self.project)
        known = core.projects.find(self.project)
        folder = self.project if os.path.isabs(self.project) else core.projects.folder_of(known) if known else None
        checkout = Checkout.at(folder) if folder else None
        reader = Reader(
            project_id=known.id if known else UNKNOWN_PROJECT,
            project=core.projects.name_of(self.project),
            root=checkout.root if checkout else None,
            branch=checkout.branch if checkout else None,
            package=checkout.package_at(folder) if checkout and folder else "",
            linked=core.projects.linked_to(known.id if known else UNKNOWN_PROJECT, folder),
        )
        tokens = core.config.settings.context_tokens
        return core.briefing.compose(
            reader,
            min(tokens, self.most_tokens or tokens),
            core.health.problems(),
            invites=core.config.settings.ask_for_lessons,
        )


@dataclass(frozen=True)
class Chosen:
    items: list[Hit]
    summaries: list[Memory]
    tokens: int


@dataclass(frozen=True, kw_only=True)
class ChooseContext(InProject):
    """Choose the observations most worth a budget of tokens: by relevance, or with no query, by their signals."""

    query: str | None
    limit: int
    tokens: int
    with_knowledge: bool

    def run(self, core: Core) -> Chosen:
        check_number("limit", self.limit, 1, MAX_PAGE)
        check_number("token_budget", self.tokens, 1)
        kinds = OBSERVATIONS if self.with_knowledge else OBSERVATIONS[:1]
        scope = Scope(project_id=self.project_id(core), with_global=True, kinds=kinds)
        ranked = core.search.find(self.query, scope, self.limit) if self.query else []
        found = {hit.memory.id for hit in ranked}
        ranked += [hit for hit in _by_signals(core, scope) if hit.memory.id not in found]
        left, items, summaries = self.tokens, list[Hit](), list[Memory]()
        for hit in ranked:
            if len(items) < self.limit and hit.memory.tokens <= left:
                items.append(hit)
                left -= hit.memory.tokens
        for summary in as_shown(core, core.store.memories.summaries(Scope(project_id=scope.project_id), 3)):
            if (tokens := estimate_tokens(summary.title + summary.content)) <= left:
                summaries.append(summary)
                left -= tokens
        return Chosen(items, summaries, self.tokens - left)


def _by_signals(core: Core, scope: Scope) -> list[Hit]:
    standpoint, hits = Standpoint(core.clock(), scope.project_id), []
    for memory in (
        m for kind in scope.kinds for m in core.store.memories.newest(replace(scope, kinds=(kind,)), _CONSIDERED)
    ):
        signals = signals_of(memory, standpoint) | {"fts5": 0.0, "semantic": 0.0}
        hits.append(Hit(memory, boost(signals) / 10, "keyword", signals))  # below any match for a query
    return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.id))

"""The moments at which an assistant is told something, and the record of what it was told."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from totalrecall.capture.observations import describe
from totalrecall.editors.events import (
    CommandRan,
    Event,
    FileRead,
    FileWritten,
    Prompted,
    SessionStarted,
    SubagentStarted,
)
from totalrecall.errors import StoreUnavailable
from totalrecall.language.text import well_formed
from totalrecall.memory.paths import relative_path
from totalrecall.memory.redaction import redact_captured
from totalrecall.model.records import MAX_QUERY, UNKNOWN_PROJECT
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.recall.block import Block
from totalrecall.recall.briefing import Briefing, Reader
from totalrecall.recall.reminders import Reminders
from totalrecall.settings import Config
from totalrecall.store import Store

_TO_ARRIVE_SECONDS = 0.03


class Moments:
    def __init__(
        self, store: Store, projects: ProjectDirectory, briefing: Briefing, reminders: Reminders, config: Config
    ) -> None:
        self._store = store
        self._projects = projects
        self._briefing = briefing
        self._reminders = reminders
        self._config = config

    def respond(
        self,
        event: Event,
        checkout: Checkout,
        project: str,
        warnings: Callable[[], list[str]],
        *,
        paused: bool,
        briefed_late: bool,
        deadline: float,
    ) -> str:
        """Return what to tell an assistant at an event. After `deadline`, on the monotonic clock, nobody listens."""
        reader = self._reader(event, checkout, project)
        recorded_for = None if paused else reader.session_id
        # Without a record of what was said, anything but a briefing would be said again and again.
        if recorded_for is None and not isinstance(event.action, SessionStarted | SubagentStarted):
            return ""
        moments = [event]
        injections = self._store.injections
        if recorded_for and not event.agent and injections.is_due_a_briefing(recorded_for, has_no_start=briefed_late):
            moments.insert(0, replace(event, action=SessionStarted()))
        for moment in moments:
            trigger, block = self._compose(moment, reader, warnings)
            if text := block.render() if block else "":
                break
        if not (recorded_for and (text or reader.compacted)):
            return text
        with suppress(StoreUnavailable), self._store.transaction():  # the answer matters more than its record
            if reader.compacted:
                injections.mark_compacted(recorded_for)
            if block and text and time.monotonic() < deadline - _TO_ARRIVE_SECONDS:
                injections.add(recorded_for, event.agent, trigger, event.at, len(text.encode()), block.scores)
            elif text and isinstance(moment.action, SessionStarted):
                injections.note_missed_briefing(recorded_for, event.at)
        return text

    def _compose(self, event: Event, reader: Reader, warnings: Callable[[], list[str]]) -> tuple[str, Block | None]:
        settings, root = self._config.settings, reader.root or ""
        relative = partial(relative_path, root=root, folder=event.folder)
        match event.action:
            case SessionStarted() if settings.recall_at_start:
                trigger = "compaction" if reader.compacted else "start"
                return trigger, self._briefing.compose(reader, settings.context_tokens, warnings())
            case SubagentStarted() if settings.recall_at_start:
                return "subagent", self._briefing.compose(reader, settings.context_tokens, [], knowledge_only=True)
            case Prompted(text) if settings.recall_at_prompt:
                return "prompt", self._reminders.for_prompt(reader, redact_captured(text, MAX_QUERY))
            case FileRead(path) | FileWritten(path) if settings.recall_at_file:
                return "file", self._reminders.for_file(reader, relative(well_formed(path)))
            case CommandRan() if settings.recall_at_failure:
                return "failure", self._reminders.for_failure(reader, describe(event.action, relative, root))
        return "", None

    def _reader(self, event: Event, checkout: Checkout, named: str) -> Reader:
        session = self._store.sessions.with_key(event.session)
        if session:
            about = self._projects.last_worked_below(session) or session
            project = self._store.projects.get(about.project_id)
            checkout = self._projects.checkout_of(about, checkout)
        else:  # capture is paused, or behind
            project = self._projects.find(named) if named else self._projects.recognise(checkout)
        compacted = isinstance(event.action, SessionStarted) and event.action.compacted
        return Reader(
            project_id=project.id if project else UNKNOWN_PROJECT,
            project=project.name if project else self._projects.name_of(checkout.root),
            root=checkout.root,
            branch=checkout.branch or (session.branch if session else None),
            session_id=session.id if session else None,
            editor=event.editor,
            compacted=compacted,
            told=self._store.injections.told(session.id, event.agent) if session and not compacted else frozenset(),
        )

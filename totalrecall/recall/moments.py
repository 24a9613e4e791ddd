"""The moments at which an assistant is told something, and the record of what it was told."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from totalrecall.capture.shell_files import files_changed, files_shown
from totalrecall.capture.shell_places import placed_steps
from totalrecall.editors.events import (
    CommandRan,
    Event,
    FileRead,
    FileWritten,
    Prompted,
    SessionStarted,
    SubagentStarted,
    ToolFailed,
)
from totalrecall.errors import StoreUnavailable
from totalrecall.language.commands import Command
from totalrecall.language.text import keep_ends, printable, well_formed
from totalrecall.lessons import asking
from totalrecall.lessons.choosing import CUE_TRIGGERS
from totalrecall.lessons.cues import Situation
from totalrecall.memory.paths import relative_path
from totalrecall.memory.redaction import redact_captured
from totalrecall.model.records import MAX_QUERY, UNKNOWN_PROJECT, Scope, Session
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.recall.block import Block
from totalrecall.recall.briefing import Briefing
from totalrecall.recall.entries import gist
from totalrecall.recall.reader import Reader
from totalrecall.recall.reminders import Reminders
from totalrecall.settings import Config
from totalrecall.store import Store
from totalrecall.times import MINUTE

_TO_ARRIVE_SECONDS = 0.03


_OUTPUT_READ = 6000  # bytes

_TO_CLEAR = MINUTE  # at most, from the end of one session to the start of the next
_LINES_SHOWN = 3  # to the person, in one session


@dataclass(frozen=True)
class Response:
    text: str = ""  # for the assistant
    line: str = ""  # for the person, where the editor can show one

    def __bool__(self) -> bool:
        return bool(self.text or self.line)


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
        is_attended: bool,
        briefed_late: bool,
        deadline: float,
    ) -> Response:
        """Return what to tell an assistant at an event. After `deadline`, on the monotonic clock, nobody listens."""
        session = self._store.sessions.with_key(event.session)
        reader = self._reader(event, session, checkout, project)
        recorded_for = None if paused else reader.session_id
        # Without a record of what was said, anything but a briefing would be said again and again.
        if recorded_for is None and not isinstance(event.action, SessionStarted | SubagentStarted):
            return Response()
        is_attended = is_attended and not (event.agent or (session and session.is_scripted))
        may_ask = is_attended and not paused and self._config.settings.ask_for_lessons
        moments = [event]
        injections = self._store.injections
        if recorded_for and not event.agent and injections.is_due_a_briefing(recorded_for, has_no_start=briefed_late):
            moments.insert(0, replace(event, action=SessionStarted()))
        for moment in moments:
            trigger, block = self._compose(moment, reader, warnings, may_ask)
            if text := block.render() if block else "":
                break
        occasion = _occasion_of(moment) if may_ask else None
        asks = bool(recorded_for and occasion and asking.is_time_to_ask(self._store, recorded_for, occasion))
        line = self._line(event, reader, block if trigger in CUE_TRIGGERS else None) if is_attended else ""
        if not (recorded_for and (text or asks or reader.compacted)):
            return Response(text, line)
        with suppress(StoreUnavailable), self._store.transaction():  # the answer matters more than its record
            is_in_time = time.monotonic() < deadline - _TO_ARRIVE_SECONDS
            if reader.compacted:
                injections.mark_compacted(recorded_for)
            if block and text and is_in_time:
                injections.add(recorded_for, event.agent, trigger, event.at, len(text.encode()), block.scores)
            elif text and isinstance(moment.action, SessionStarted):
                injections.note_missed_briefing(recorded_for, event.at)
            if asks and is_in_time:
                injections.add(recorded_for, "", asking.TRIGGER, event.at, len(asking.ASK), {})
        return Response(f"{text}\n{asking.ASK}".lstrip() if asks else text, line)

    def _line(self, event: Event, reader: Reader, cued: Block | None) -> str:
        """Return a line for the person: a lesson that is being recalled, or one that the last turn taught us."""
        store, session_id = self._store, reader.session_id or 0
        lessons = (
            [memory for memory in store.memories.get_many(cued.scores) if memory.is_lesson]
            if cued and cued.scores
            else []
        )
        if lessons and len(store.injections.times(session_id, CUE_TRIGGERS)) < _LINES_SHOWN:
            return f"Total Recall recalled #{lessons[0].id}: {gist(lessons[0], 100)}"
        if isinstance(event.action, Prompted):
            before = store.memories.newest(Scope(session_id=session_id, type="prompt", until=event.at), 1)
            if learned := store.lessons.of_session(session_id, before[0].created_at + 1 if before else 0):
                more = f" (and {len(learned) - 1} more)" if len(learned) > 1 else ""
                return f"Total Recall learned #{learned[-1].id}: {gist(learned[-1], 100)}{more}"
        return ""

    def _compose(
        self, event: Event, reader: Reader, warnings: Callable[[], list[str]], invites: bool
    ) -> tuple[str, Block | None]:
        settings, root = self._config.settings, reader.root or ""
        relative = partial(relative_path, root=root, folder=event.folder)
        match event.action:
            case SessionStarted() if settings.recall_at_start:
                trigger = "compaction" if reader.compacted else "start"
                return trigger, self._briefing.compose(reader, settings.context_tokens, warnings(), invites=invites)
            case SubagentStarted() if settings.recall_at_start:
                return "subagent", self._briefing.compose(reader, settings.context_tokens, [], knowledge_only=True)
            case Prompted(text) if settings.recall_at_prompt:
                return "prompt", self._reminders.for_prompt(reader, redact_captured(text, MAX_QUERY))
            case FileRead(path) | FileWritten(path) if settings.recall_at_file:
                return "file", self._reminders.on_cue(reader, Situation(paths=(relative(well_formed(path)),)))
            case CommandRan() as ran if settings.recall_at_failure:
                return "command" if ran.passed else "failure", self._reminders.on_cue(
                    reader, _after(ran, relative if settings.recall_at_file else None)
                )
            case ToolFailed(error) if settings.recall_at_failure:
                return "failure", self._reminders.on_cue(
                    reader, Situation(output=keep_ends(well_formed(error), _OUTPUT_READ))
                )
        return "", None

    def _reader(self, event: Event, session: Session | None, checkout: Checkout, named: str) -> Reader:
        if session:
            about = self._projects.last_worked_below(session) or session
            project = self._store.projects.get(about.project_id)
            checkout = self._projects.checkout_of(about, checkout)
        else:  # capture is paused, or behind
            project = self._projects.find(named) if named else self._projects.recognise(checkout)
        compacted = isinstance(event.action, SessionStarted) and event.action.compacted
        cleared = isinstance(event.action, SessionStarted) and event.action.cleared
        return Reader(
            project_id=project.id if project else UNKNOWN_PROJECT,
            project=project.name if project else self._projects.name_of(checkout.root),
            root=checkout.root,
            branch=checkout.branch or (session.branch if session else None),
            package=checkout.package_at(event.folder) if isinstance(event.action, SessionStarted) else "",
            linked=self._projects.linked_to(project.id if project else UNKNOWN_PROJECT, checkout.root),
            follows=self._store.terminals.before_clearing(session.id, event.at - _TO_CLEAR)
            if session and cleared
            else None,
            session_id=session.id if session else None,
            editor=event.editor,
            agent=event.agent,
            compacted=compacted,
            told=self._store.injections.told(session.id, event.agent) if session and not compacted else frozenset(),
        )


def _after(ran: CommandRan, relative: Callable[[str], str] | None) -> Situation:
    """Return the situation after a command. A pipe can hide a failure, so the output of a pass is read too."""
    line = keep_ends(printable(ran.command), _OUTPUT_READ)
    shows_files = ran.passed and Command.parse(line).shows_files
    output = "" if shows_files else printable(keep_ends(well_formed(ran.output), _OUTPUT_READ))
    if relative is None:
        return Situation(line, output)
    steps = placed_steps(line, relative)
    return Situation(line, output, (*files_changed(steps, relative), *files_shown(steps, relative)))


def _occasion_of(event: Event) -> asking.Occasion | None:
    """Return what an event is as a pause in the work, or None if it is none at which to ask for lessons."""
    match event.action:
        case Prompted():
            return "prompt"
        case CommandRan(line, _, passed) if passed is not False:
            steps = Command.steps(keep_ends(printable(line), _OUTPUT_READ))
            if any(step.delivers for step in steps):
                return "delivery"
            return (
                "check"
                if any(s.is_check for s in steps)
                else "other"
                if all(s.only_looks for s in steps)
                else "success"
            )
        case FileRead() | FileWritten():
            return "other"
    return None

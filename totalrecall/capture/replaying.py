"""One transcript's events on their way into the store: what is left out, what is recorded, and what follows."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial

from totalrecall.capture.keys import Replay, spoken
from totalrecall.capture.pausing import is_unrecorded
from totalrecall.capture.preparing import Prepared
from totalrecall.capture.recorder import Recorder
from totalrecall.capture.transcripts import past_checkout_at
from totalrecall.capture.withholding import Withholding
from totalrecall.editors.events import Event, Prompted
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.errors import StoreUnavailable
from totalrecall.memory.failures import describe_failure
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.clues import Trail
from totalrecall.store import Store
from totalrecall.times import DAY

_UNPLACED = "imported"  # the project of transcripts that name no folder

log = logging.getLogger(__name__)


@dataclass
class HistoryReport:
    files: int = 0
    unchanged: int = 0  # files, since they were last read
    excluded: int = 0  # events, in an excluded folder, during a pause, or with TOTALRECALL_MODE=off
    sessions: int = 0  # that gained something
    events: int = 0  # that were new
    notes: int = 0  # of the editor's own, that were added, updated or removed
    bad_lines: int = 0
    first_bad_lines: list[str] = field(default_factory=list)  # of each file that has any
    not_transcripts: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


@dataclass
class Run:
    """One reading of some files."""

    excluded: tuple[str, ...]
    pauses: list[tuple[int, int]]
    project: str = ""
    session: str = ""
    is_live: bool = False
    report: HistoryReport = field(default_factory=HistoryReport)
    sessions: set[int] = field(default_factory=set)
    excluded_folders: set[str] = field(default_factory=set)
    checkout_at: Callable[[str], Checkout] = field(default_factory=lambda: lru_cache(256)(past_checkout_at))


class Replaying:
    def __init__(self, store: Store, recorder: Recorder, run: Run, reader: TranscriptReader) -> None:
        self._store = store
        self._recorder = recorder
        self._run = run
        self._reader = reader
        self._withholding = Withholding(store)
        self._replay = Replay(reader.has_times)
        self._trail = Trail(reader)
        self._original_is_stored: bool | None = None
        self._is_unrecorded = cache(partial(is_unrecorded, store.home))
        self.changed: dict[int, int] = {}  # by session, the time from which its story is out of date

    def store(self, events: Iterable[Event], ready: Iterable[Prepared]) -> Iterator[None]:
        """Record a transcript's events, some of which may be `ready`. Yields where a batch may end."""
        # By identity, so that an event which is changed on its way is prepared again.
        run, prepared = self._run, {id(one.event): one for one in ready}
        for event in (replace(event, session=run.session) if run.session else event for event in events):
            try:
                self._record(event, prepared.get(id(event)))
            except StoreUnavailable:
                raise
            except Exception as error:  # one event's fault does not end the import
                log.warning("%s: an event was skipped: %s", self._reader.path, describe_failure(error))
                run.report.bad_lines += 1
                self._withholding.note_gap()  # it may have been one to leave out
            yield
        if not run.project:
            self._recorder.placing.learn(self._trail)

    def _record(self, event: Event, prepared: Prepared | None) -> None:
        run, checkout = self._run, self._run.checkout_at(event.folder)
        if self._is_left_out(event, checkout) or (event.is_copy and self._has_original(event)):
            return
        self._trail.see(event, checkout.root)
        project = run.project or ("" if event.folder else _UNPLACED)
        if recorded := self._recorder.record(
            prepared or Prepared(event, checkout.root), checkout, project, self._replay
        ):
            recorded.note_in(self.changed)
            run.sessions.add(recorded.session_id)
            run.report.events += len(recorded.drafts)
            run.report.sessions = len(run.sessions)

    def _is_left_out(self, event: Event, checkout: Checkout) -> bool:
        run = self._run
        if self._is_unrecorded(event.session):
            run.report.excluded += 1
            return True
        if (run.pauses and self._was_paused(event)) or self._recorder.is_excluded(event, checkout, run.excluded):
            run.report.excluded += 1
            run.excluded_folders.add(checkout.root)
            self._withholding.note_gap()
            return True
        return self._withholding.applies_to(event)

    def _has_original(self, copied: Event) -> bool:
        """Return whether the session that another editor has copied is stored already. Its first prompt tells."""
        if self._original_is_stored is None and isinstance(copied.action, Prompted):
            self._original_is_stored = self._store.sessions.other_editor_has(spoken(copied.action.text), copied.editor)
        return self._original_is_stored is not False

    def _was_paused(self, event: Event) -> bool:
        since = event.at
        if not self._reader.has_times:  # any of it may be from the pause
            session = self._store.sessions.with_key(event.session)
            since = min(session.started_at if session else since, since) - (0 if self._run.is_live else DAY)
        return any(start <= event.at and since <= end for start, end in self._run.pauses)

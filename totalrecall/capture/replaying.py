"""One transcript's events on their way into the store: what is left out, what is recorded, and what follows."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from totalrecall.capture.drafts import Sketch
from totalrecall.capture.keys import Replay
from totalrecall.capture.recorder import Recorded, Recorder
from totalrecall.capture.spool import describe_failure
from totalrecall.capture.transcripts import past_checkout_at
from totalrecall.capture.withholding import Withholding
from totalrecall.editors.events import Event, Rewound
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.errors import InvalidInput, StoreUnavailable
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.clues import Trail
from totalrecall.store import Store
from totalrecall.story.derived import VERSION
from totalrecall.story.deriving import Deriver
from totalrecall.times import DAY

_UNPLACED = "imported"  # the project of transcripts that name no folder
_STRETCH = 200  # events that are stored in one go; a hook that runs meanwhile waits for them

log = logging.getLogger(__name__)


@dataclass
class HistoryReport:
    files: int = 0
    unchanged: int = 0  # files, since they were last read
    excluded: int = 0  # events, in an excluded folder or during a pause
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
    is_unasked: bool = False  # so it takes only what was taken before
    report: HistoryReport = field(default_factory=HistoryReport)
    sessions: set[int] = field(default_factory=set)
    excluded_folders: set[str] = field(default_factory=set)
    checkout_at: Callable[[str], Checkout] = field(default_factory=lambda: lru_cache(256)(past_checkout_at))


class Parts(NamedTuple):
    store: Store
    recorder: Recorder
    deriver: Deriver


class Replaying:
    def __init__(
        self, parts: Parts, run: Run, reader: TranscriptReader, withholding: Withholding, *, is_outdated: bool
    ) -> None:
        self._store, self._recorder, self._deriver = parts
        self._run = run
        self._reader = reader
        self._withholding = withholding
        self._replay = Replay(reader.has_times, is_outdated)
        self._trail = Trail(reader)
        self._revised: set[int] = set()
        self.touched: set[int] = set()  # the sessions whose summaries are now due

    def store(self, events: Iterable[Event], sketches: Iterable[tuple[Event, Sketch]]) -> Iterator[None]:
        """Yields where a batch may end."""
        # By identity, so that an event which is changed on its way loses its sketch.
        run, sketch_of = self._run, {id(event): sketch for event, sketch in sketches}
        for stretch in _stretches(replace(event, session=run.session) if run.session else event for event in events):
            sketched = [(event, sketch_of.get(id(event))) for event in stretch]
            with self._recorder.in_one_go(sketched):
                outcomes = [(event, self._record(event, sketch)) for event, sketch in sketched]
            for event, recorded in outcomes:
                if recorded:
                    self._follow(event, recorded)
            yield
        if not run.project:
            self._recorder.placing.learn(self._trail)
        for session_id in self._revised:
            self._derive_again(session_id)

    def _record(self, event: Event, sketch: Sketch | None) -> Recorded | None:
        """An error that left the stretch half done would lose the writes that are waiting."""
        try:
            checkout = self._run.checkout_at(event.folder)
            if self._is_left_out(event, checkout):
                return None
            self._trail.see(event, checkout.root)
            project = self._run.project or ("" if event.folder else _UNPLACED)
            return self._recorder.record_next(event, checkout, project, self._replay, sketch)
        except Exception as error:
            self._note_failure(error)
            self._withholding.note_gap()  # it may have been one to leave out
            return None

    def _is_left_out(self, event: Event, checkout: Checkout) -> bool:
        run = self._run
        if (run.pauses and self._was_paused(event)) or self._recorder.is_excluded(event, checkout, run.excluded):
            run.report.excluded += 1
            run.excluded_folders.add(checkout.root)
            self._withholding.note_gap()
            return True
        return self._withholding.applies_to(event)

    def _follow(self, event: Event, recorded: Recorded) -> None:
        try:
            for record in recorded.records:
                self._deriver.follow(record)
        except Exception as error:
            self._note_failure(error)
        self.touched.add(recorded.session_id)
        if isinstance(event.action, Rewound):  # at once, or its rules would hide the next prompt's
            self._derive_again(recorded.session_id)
        elif recorded.has_revised:
            self._revised.add(recorded.session_id)
        self._run.sessions.add(recorded.session_id)
        self._run.report.events += len(recorded.records)
        self._run.report.sessions = len(self._run.sessions)

    def _derive_again(self, session_id: int) -> None:
        self._store.derivations.claim_session(session_id, VERSION)
        self._deriver.rederive(session_id)

    def _was_paused(self, event: Event) -> bool:
        since = event.at
        if not self._reader.has_times:  # any of it may be from the pause
            session = self._store.sessions.with_key(event.session)
            since = min(session.started_at if session else since, since) - (0 if self._run.is_live else DAY)
        return any(start <= event.at and since <= end for start, end in self._run.pauses)

    def _note_failure(self, error: Exception) -> None:
        """One event's fault does not end the import. The store's does."""
        if isinstance(error, StoreUnavailable):
            raise error
        log.warning("%s: an event was skipped: %s", self._reader.path, describe_failure(error))
        self._run.report.bad_lines += 1


def _stretches(events: Iterable[Event]) -> Iterator[list[Event]]:
    """One ends at a rewind, which must be followed before the next event is recorded."""
    stretch: list[Event] = []
    try:
        for event in events:
            stretch.append(event)
            if len(stretch) == _STRETCH or isinstance(event.action, Rewound):
                yield stretch
                stretch = []
    except (InvalidInput, OSError):  # what a damaged file has given so far is kept
        yield stretch
        raise
    yield stretch

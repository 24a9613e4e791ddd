"""Emptying the folder that hooks write to. Each event is stored exactly once, or set aside."""

import logging
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from totalrecall import hook
from totalrecall.capture.envelope import Envelope, redact_unparsed
from totalrecall.capture.pausing import Pause, is_unrecorded
from totalrecall.capture.preparing import Prepared
from totalrecall.capture.recorder import Recorder
from totalrecall.editors.events import Compacted, Event, Replied, SessionEnded
from totalrecall.errors import InvalidInput, StoreUnavailable, explain_os_error
from totalrecall.files import write_atomically
from totalrecall.home import Home
from totalrecall.memory.failures import describe_failure
from totalrecall.settings import Config
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver
from totalrecall.times import MINUTE, SECOND

_BATCH_SECONDS = 0.1  # other writers wait about this long at most
_ABANDONED_SECONDS = 3600

_LOOKED_AT, _OPENING = 16, 4096  # events, and the bytes of each
# When the transcript is read for what hooks missed: after a turn, or when a turn has gone quiet without ending.
_AFTER_A_TURN, _AFTER_SILENCE = 2 * SECOND, MINUTE

log = logging.getLogger(__name__)


def events_in(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".event"))
    except OSError:
        return []


class Spool:
    def __init__(self, home: Home, store: Store, recorder: Recorder, deriver: Deriver, config: Config) -> None:
        self._config = config
        self._home = home
        self._store = store
        self._recorder = recorder
        self._deriver = deriver
        self._lock = FileLock(home.spool_lock)

    def drain(self, seconds: float) -> int:
        """Store waiting events, oldest first, for about this long. Returns how many were handled."""
        deadline = time.monotonic() + seconds
        handled = 0
        while events_in(self._home.spool) and (left := deadline - time.monotonic()) > 0:
            try:
                with self._lock.acquire(timeout=left, poll_interval=0.005):
                    handled += self._drain_batch()
            except Timeout:
                break
            except OSError as error:
                raise StoreUnavailable(explain_os_error(error, self._home.spool)) from error
        return handled

    def may_hold(self, name: str, apart_from: str) -> bool:
        """Return whether a waiting event names a file, and is of another session than this one."""
        for waiting in events_in(self._home.spool)[-_LOOKED_AT:]:
            text = hook.read(str(self._home.spool / waiting), _OPENING)
            if name in text and apart_from not in text:
                return True
        return False

    def retry_set_aside(self) -> None:
        """Give events that failed another chance, and clear away what a killed hook half wrote."""
        with self._lock:
            self._forget_drained()
            for name in events_in(self._home.set_aside):
                (self._home.set_aside / name).replace(self._home.spool / name)
        for part in self._home.spool.glob("*.part"):
            with suppress(FileNotFoundError):
                if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
                    part.unlink()

    def discard_set_aside(self, holds: Callable[[str], bool]) -> None:
        """Delete the set-aside events that hold a forgotten text, or trying them again would bring it back."""
        for file in self._home.set_aside.glob("[0-9]*"):
            text = file.read_text("utf-8", "replace")
            if holds(text) or holds(re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text)):
                file.unlink()

    def _forget_drained(self) -> None:
        for name in self._store.drained.names():
            (self._home.spool / name).unlink(missing_ok=True)

    def _drain_batch(self) -> int:
        self._forget_drained()  # a crash can come between a commit and the deletions after it
        waiting = events_in(self._home.spool)
        if not waiting:
            return 0
        stored: list[str] = []
        changed: dict[int, int] = {}
        handled = 0
        with self._store.transaction():
            deadline = time.monotonic() + _BATCH_SECONDS
            for name in waiting:
                record = (self._home.spool / name).read_bytes()
                try:
                    self._ingest(record, changed)
                    stored.append(name)
                except StoreUnavailable:
                    raise  # not this event's fault: the whole batch stays in the spool
                except Exception as error:
                    self._set_aside(name, record, error)
                handled += 1
                if time.monotonic() > deadline:
                    break
            for session_id, since in changed.items():
                self._derive(session_id, since)
            self._store.drained.replace(stored)
        self._forget_drained()
        return handled

    def _ingest(self, record: bytes, changed: dict[int, int]) -> None:
        envelope = Envelope.open(record)
        if envelope.probe:
            self._store.state.set(f"probe.{envelope.editor}.{envelope.event_name}", envelope.probe)
        for event in envelope.events():
            checkout = envelope.checkout(event)
            self._store.sessions.note_capture(event.editor, event.at)
            if self._recorder.is_excluded(event, checkout, self._config.exclusions()):
                continue
            if isinstance(event.action, Compacted) and self._may_have_gaps(event):
                continue  # the transcript shows whether the summary tells of them
            with self._store.transaction():
                if recorded := self._recorder.record(Prepared(event, checkout.root), checkout, envelope.project):
                    recorded.note_in(changed)
                    if envelope.process:
                        self._store.terminals.note_process(recorded.session_id, envelope.process)
                    if files := [path for draft in recorded.drafts for path in draft.files_modified]:
                        self._recorder.placing.follow_edits(recorded.session_id, files)
            if envelope.transcript:
                wait = _AFTER_A_TURN if isinstance(event.action, Replied | SessionEnded) else _AFTER_SILENCE
                self._store.transcripts.expect(envelope.transcript, event.session, event.at + wait)

    def _may_have_gaps(self, event: Event) -> bool:
        session = self._store.sessions.with_key(event.session)
        if (
            session is None
            or self._config.exclusions()
            or session.is_incomplete
            or is_unrecorded(self._home, event.session)
        ):
            return True
        return any(end >= session.started_at for _, end in Pause(self._home).intervals())

    def _derive(self, session_id: int, since: int) -> None:
        try:
            with self._store.transaction():
                self._deriver.update(session_id, since)
        except StoreUnavailable:
            raise
        except Exception as error:  # the events are worth keeping without it
            log.error("Session %d could not be summarised: %s", session_id, describe_failure(error))

    def _set_aside(self, name: str, record: bytes, error: Exception) -> None:
        try:
            safe = Envelope.open(record).redacted()
        except InvalidInput:
            safe = redact_unparsed(record).encode()
        # Malformed input will never parse, so it is kept under a name that is not retried.
        kept_as = Path(name).with_suffix(".unreadable" if isinstance(error, InvalidInput) else ".event")
        write_atomically(self._home.set_aside / kept_as, safe)
        (self._home.spool / name).unlink()
        self._store.state.set("capture.last_failure", describe_failure(error))
        log.error("Event %s was set aside: %s", name, describe_failure(error))

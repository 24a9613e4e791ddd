"""Transcripts that `setup` has left for the worker to import. The list is in the store, so it outlasts a restart."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from totalrecall.capture.history import History
from totalrecall.capture.replaying import HistoryReport
from totalrecall.capture.survey import Glance
from totalrecall.home import Home
from totalrecall.hook import is_locked
from totalrecall.progress import BackgroundWork
from totalrecall.store import Store

_SIZES = "import.sizes"  # by path, in the order of reading
_PROGRESS = "import.progress"  # the share that is read, and the seconds left
_SHARE_FOR_A_PACE = 0.02


class TurnWanted(Exception):
    """The user has started an import of their own."""


class Backlog:
    def __init__(self, home: Home, store: Store, history: History) -> None:
        self._home = home
        self._store = store
        self._history = history

    @property
    def is_being_read(self) -> bool:
        return is_locked(str(self._home.import_lock))

    @contextmanager
    def turn_to_read(self) -> Iterator[None]:
        """Wait for this import's turn to read.

        One import runs at a time. That of the backlog ends when another waits.
        """
        reading = FileLock(self._home.import_lock)
        with FileLock(self._home.import_queue_lock):
            reading.acquire()
        try:
            yield
        finally:
            reading.release()

    def replace(self, glances: list[Glance]) -> None:
        with self._store.transaction():
            self._store.state.set(_SIZES, {str(glance.path): glance.size for glance in glances})
            self._store.state.set(_PROGRESS, [0, None] if glances else None)

    def progress(self) -> BackgroundWork | None:
        """Return how far the import of the backlog has come, or None if nothing waits."""
        if (noted := self._store.state.get(_PROGRESS)) is None:
            return None
        return BackgroundWork.of("importing", noted[0], noted[1] if self.is_being_read else None)

    def read(self) -> HistoryReport:
        with self.turn_to_read():
            sizes, files = self._store.state.get(_SIZES), self.unread()
            total, left = sum(sizes.values()) or 1, sum(sizes[str(file)] for file in files)
            started, left_at_start = time.monotonic(), left

            def note(file: Path) -> None:
                nonlocal left
                if is_locked(str(self._home.import_queue_lock)):
                    raise TurnWanted
                left -= sizes[str(file)]
                done = left_at_start - left
                seconds = (time.monotonic() - started) * left / done if done > _SHARE_FOR_A_PACE * total else None
                self._store.state.set(_PROGRESS, [1 - left / total, seconds])

            report = self._history.read(files, on_file=note, with_helpers=True)
            self.replace([])
            return report

    def unread(self) -> list[Path]:
        return self._history.unread([Path(name) for name in self._store.state.get(_SIZES)])

"""What the worker does unasked, between its jobs: empty the spool, read transcripts, and embed."""

import math
import os
import time
from collections.abc import Callable
from functools import partial

from totalrecall.capture.spool import events_in
from totalrecall.core import Core
from totalrecall.repository.watching import PATIENT_SECONDS
from totalrecall.service.footprint import give_back_memory
from totalrecall.service.studying import study_if_due

_SPOOL_SECONDS, _QUIET_SPOOL_SECONDS = 0.2, 0.5
_TRANSCRIPT_SECONDS = 1
_EMBED_SECONDS, _QUIET_EMBED_SECONDS = 0.5, 2
_SHARE_OF_QUIET = 0.1
_MODEL_LOOK_SECONDS = 10
_MODEL_DOWNLOAD_SECONDS = 3600
_EMBED_BATCH = 256
_WARM_SECONDS = 2
_FOR_A_SEARCH_SECONDS = 0.001  # between steps of warming, so that one which waits gets its turn
_NOTES_SECONDS = 30
_REPOSITORY_SECONDS = 2


def chores_of(core: Core) -> dict[str, Callable[[], float]]:
    """Return each chore's step, by name. A step returns how many seconds to rest after it."""
    return {
        "capture": _Capturing(core).step,
        "embedding": _Embedding(core).step,
        "transcripts": partial(_read_transcripts, core),
        "repositories": partial(_watch_repositories, core),
        "notes": partial(_follow_notes, core),
        "studying": partial(study_if_due, core),
        "warming": _Warming(core).step,
    }


def has_history_waiting(core: Core) -> bool:
    return core.backlog.progress() is not None


def _read_transcripts(core: Core) -> float:
    """Fill in from the transcripts that are due.

    A long transcript is read less often, so that this takes a small share of one core.
    """
    if events_in(core.home.spool):  # hooks go first, as they know more
        return _TRANSCRIPT_SECONDS
    started = time.monotonic()
    return 10 * (time.monotonic() - started) if core.history.fill_in() else _TRANSCRIPT_SECONDS


def _follow_notes(core: Core) -> float:
    core.editor_notes.follow()
    return _NOTES_SECONDS


def _watch_repositories(core: Core) -> float:
    if not core.backlog.is_being_read:  # each batch of an import would have all commits read again
        core.ask_git(None, PATIENT_SECONDS)
    return _REPOSITORY_SECONDS


class Pace:
    """How long to rest between looks for work. The longer there has been none, the longer the rest."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest, self._longest = shortest, longest
        self._quiet = 0.0

    def note_work(self) -> None:
        self._quiet = 0

    def next_rest(self) -> float:
        rest = min(max(self._quiet * _SHARE_OF_QUIET, self._shortest), self._longest)
        self._quiet += rest
        return rest


class _Capturing:
    def __init__(self, core: Core) -> None:
        self._spool = core.spool
        self._has_retried = False
        self._pace = Pace(_SPOOL_SECONDS, _QUIET_SPOOL_SECONDS)

    def step(self) -> float:
        if not self._has_retried:
            self._spool.retry_set_aside()
            self._has_retried = True
        if not self._spool.drain(1):
            return self._pace.next_rest()
        self._pace.note_work()
        return _SPOOL_SECONDS / 4  # after a full batch, this lets a writer in another process have its turn


class _Warming:
    def __init__(self, core: Core) -> None:
        self._search = core.search
        self._was_behind = False

    def step(self) -> float:
        is_warm = self._search.keep_warm()
        if is_warm and self._was_behind:  # filling the copy has outgrown many arrays
            give_back_memory()
        self._was_behind = not is_warm
        return _WARM_SECONDS if is_warm else _FOR_A_SEARCH_SECONDS


class _Embedding:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._pace = Pace(_EMBED_SECONDS, _QUIET_EMBED_SECONDS)
        # Trying would load the model's runtime, and hold its memory, for a download that this switch forbids.
        self._next_download = math.inf if os.environ.get("HF_HUB_OFFLINE") == "1" else 0.0

    def step(self) -> float:
        indexer = self._core.indexer
        if indexer.is_ready:
            # An import has the cores first, as keyword search waits for it.
            if self._core.backlog.is_being_read or not indexer.embed_waiting(_EMBED_BATCH):
                return self._pace.next_rest()
            self._pace.note_work()
            give_back_memory()
            return 0
        if not indexer.start() and time.monotonic() >= self._next_download:
            self._next_download = time.monotonic() + _MODEL_DOWNLOAD_SECONDS
            indexer.start(download=True)
        if indexer.is_ready:
            self._core.store.vectors.forgive_failures()
            give_back_memory()
        return 0 if indexer.is_ready else _MODEL_LOOK_SECONDS

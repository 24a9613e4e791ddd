"""What the worker does unasked: empty the spool, embed, and run jobs."""

import math
import os
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.schedulers.base import BaseScheduler

from totalrecall.capture.spool import events_in
from totalrecall.operations.searching import retry_failed_embeddings
from totalrecall.service.schedule import jobs_of
from totalrecall.worker.footprint import give_back_memory
from totalrecall.worker.state import Worker

_FIRST_TICK_SECONDS = 10  # the session that started the worker comes first
_TICK_SECONDS = 60
_SPOOL_SECONDS, _QUIET_SPOOL_SECONDS = 0.2, 0.5
_TRANSCRIPT_SECONDS = 1
_EMBED_SECONDS, _QUIET_EMBED_SECONDS = 0.5, 2
_SHARE_OF_QUIET = 0.1
_MODEL_LOOK_SECONDS = 10
_MODEL_DOWNLOAD_SECONDS = 3600
_LONGEST_PAUSE_SECONDS = 30
_EMBED_BATCH = 256
_WARM_SECONDS = 2
_FOR_A_SEARCH_SECONDS = 0.001  # between steps of warming, so that one which waits gets its turn
_NOTES_SECONDS = 30
_CLOCK_SECONDS = 10
_OUTDATED_SECONDS = 30  # a restored backup can bring old sessions at any time


def start_threads(worker: Worker, scheduler: BaseScheduler) -> list[threading.Thread]:
    steps = {
        "capture": _Capturing(worker).step,
        "embedding": _Embedding(worker).step,
        "upgrading": partial(_rebuild_outdated, worker),
        "transcripts": partial(_read_transcripts, worker),
        "notes": partial(_follow_notes, worker),
        "warming": _Warming(worker).step,
        "children": worker.children.step,
        "clock": partial(_follow_clock, scheduler),
    }
    threads = [
        threading.Thread(target=_repeat, args=(worker, name, step), name=name, daemon=True)
        for name, step in steps.items()
    ]
    for thread in threads:
        thread.start()
    return threads


def start_jobs(worker: Worker) -> BaseScheduler:
    """One tick runs whatever is overdue. A job of APScheduler's own would forget the time spent switched off."""
    jobs = jobs_of(worker.core)

    def tick() -> None:
        try:
            # A job would take half a history for the whole.
            jobs.run_due(lambda: worker.stopping.is_set() or worker.core.backlog.is_being_read)
        except Exception as error:
            worker.report("jobs", error)
        give_back_memory()

    scheduler = BackgroundScheduler(timezone=UTC)
    first = datetime.now(UTC) + timedelta(seconds=_FIRST_TICK_SECONDS)
    scheduler.add_job(tick, "interval", seconds=_TICK_SECONDS, next_run_time=first, misfire_grace_time=None)
    scheduler.start()
    return scheduler


def _follow_clock(scheduler: BaseScheduler) -> float:
    """The scheduler goes by the wall clock, and would wait out however far that has been set back."""
    now = datetime.now(UTC)
    for job in scheduler.get_jobs():
        if job.next_run_time > now + timedelta(seconds=_TICK_SECONDS):
            job.modify(next_run_time=now)
    return _CLOCK_SECONDS


def _repeat(worker: Worker, name: str, step: Callable[[], float]) -> None:
    """`step` says how long to rest after it. Failures are reported, and tried again ever more slowly."""
    rest = 0.0
    while not worker.stopping.wait(rest):
        try:
            rest = step()
        except Exception as error:
            worker.report(name, error)
            rest = min(max(2 * rest, 1), _LONGEST_PAUSE_SECONDS)


def _read_transcripts(worker: Worker) -> float:
    """A long transcript is read less often, so that this takes a small share of one core."""
    if events_in(worker.core.home.spool):  # hooks go first, as they know more
        return _TRANSCRIPT_SECONDS
    started = time.monotonic()
    return 10 * (time.monotonic() - started) if worker.core.history.fill_in() else _TRANSCRIPT_SECONDS


def _follow_notes(worker: Worker) -> float:
    worker.core.editor_notes.follow()
    return _NOTES_SECONDS


def _rebuild_outdated(worker: Worker) -> float:
    """At half pace, which leaves capture and recall their turn."""
    started = time.monotonic()
    has_worked = [worker.core.history.read_next_outdated(), worker.core.rebuilding.next_outdated()]
    return time.monotonic() - started if any(has_worked) else _OUTDATED_SECONDS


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
    def __init__(self, worker: Worker) -> None:
        self._spool = worker.core.spool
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
    def __init__(self, worker: Worker) -> None:
        self._search = worker.core.search
        self._was_behind = False

    def step(self) -> float:
        is_warm = self._search.keep_warm()
        if is_warm and self._was_behind:  # filling the copy has outgrown many arrays
            give_back_memory()
        self._was_behind = not is_warm
        return _WARM_SECONDS if is_warm else _FOR_A_SEARCH_SECONDS


class _Embedding:
    def __init__(self, worker: Worker) -> None:
        self._core = worker.core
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
            retry_failed_embeddings(self._core)
            give_back_memory()
        return 0 if indexer.is_ready else _MODEL_LOOK_SECONDS

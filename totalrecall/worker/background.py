"""The worker's threads, which repeat its chores and run its jobs."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.schedulers.base import BaseScheduler

from totalrecall.service.chores import chores_of
from totalrecall.service.footprint import give_back_memory
from totalrecall.service.schedule import run_due_jobs
from totalrecall.worker.api.doors import prepare_doors
from totalrecall.worker.state import Worker

_FIRST_TICK_SECONDS = 10  # the session that started the worker comes first
_DOORS_SECONDS = 2
_TICK_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 30
_CLOCK_SECONDS = 10


def start_threads(worker: Worker, scheduler: BaseScheduler) -> list[threading.Thread]:
    steps = chores_of(worker.core) | {"children": worker.children.step, "clock": partial(_follow_clock, scheduler)}
    threads = [
        threading.Thread(target=_repeat, args=(worker, name, step), name=name, daemon=True)
        for name, step in steps.items()
    ]
    for thread in threads:
        thread.start()
    preparing = threading.Timer(_DOORS_SECONDS, prepare_doors)
    preparing.daemon = True
    preparing.start()
    return threads


def start_jobs(worker: Worker) -> BaseScheduler:
    """Start a tick that runs whatever is overdue.

    A job of APScheduler's own would forget the time spent switched off.
    """

    def tick() -> None:
        try:
            run_due_jobs(worker.core, worker.stopping.is_set)
        except Exception as error:
            worker.report("jobs", error)
        give_back_memory()

    scheduler = BackgroundScheduler(timezone=UTC)
    first = datetime.now(UTC) + timedelta(seconds=_FIRST_TICK_SECONDS)
    scheduler.add_job(tick, "interval", seconds=_TICK_SECONDS, next_run_time=first, misfire_grace_time=None)
    scheduler.start()
    return scheduler


def _follow_clock(scheduler: BaseScheduler) -> float:
    """Wake the scheduler after the clock has been set back.

    The scheduler goes by the wall clock, and would wait out however far that has been set back.
    """
    now = datetime.now(UTC)
    for job in scheduler.get_jobs():
        if job.next_run_time > now + timedelta(seconds=_TICK_SECONDS):
            job.modify(next_run_time=now)
    return _CLOCK_SECONDS


def _repeat(worker: Worker, name: str, step: Callable[[], float]) -> None:
    """Run a step again and again.

    `step` says how long to rest after it. Failures are reported, and tried again ever more slowly.
    """
    rest = 0.0
    while not worker.stopping.wait(rest):
        try:
            rest = step()
        except Exception as error:
            worker.report(name, error)
            rest = min(max(2 * rest, 1), _LONGEST_PAUSE_SECONDS)

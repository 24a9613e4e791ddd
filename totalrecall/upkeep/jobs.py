"""Running what is overdue. Last runs are kept in the database, so time spent switched off counts."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from totalrecall.errors import RecallError, StoreClosed
from totalrecall.memory.failures import describe_failure
from totalrecall.store import Store
from totalrecall.times import HOUR, Clock

_RETRY = HOUR

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    name: str
    every: int | None  # None while it is turned off
    run: Callable[[], object]
    failure_notice: str = ""  # the title of a notification, for a failure that the user should hear of


@dataclass(frozen=True)
class JobRecord:
    name: str
    last_success: int | None = None
    last_attempt: int | None = None
    error: str | None = None


def records(store: Store) -> list[JobRecord]:
    return [JobRecord(**value) for value in store.state.starting_with("job.run.")]


def clear_failure(store: Store, name: str) -> None:
    if (record := store.state.get(f"job.run.{name}")) and record["error"]:
        store.state.set(f"job.run.{name}", record | {"error": None})


class Jobs:
    def __init__(self, store: Store, schedule: Callable[[], list[Job]], clock: Clock) -> None:
        self._store = store
        self._schedule = schedule
        self._clock = clock

    def run_due(self, should_stop: Callable[[], bool] = bool) -> list[str]:
        """Run each overdue job once, however long overdue, and return their names."""
        known = {record.name: record for record in records(self._store)}
        ran = []
        for job in self._schedule():
            record = known.get(job.name, JobRecord(job.name))
            if job.every is None:
                clear_failure(self._store, job.name)
            elif self._is_due(job, record) and not should_stop():
                self._run(job, record)
                ran.append(job.name)
        return ran

    def _is_due(self, job: Job, record: JobRecord) -> bool:
        if job.every is None or record.last_attempt is None:
            return job.every is not None
        # A last run in the future means that the clock was set back.
        return not 0 <= self._clock() - record.last_attempt < (min(job.every, _RETRY) if record.error else job.every)

    def _run(self, job: Job, before: JobRecord) -> None:
        now = self._clock()
        try:
            job.run()
            record = JobRecord(job.name, now, now)
        except StoreClosed:  # it is still due at the next start
            raise
        except Exception as error:
            reason = str(error) if isinstance(error, RecallError) else describe_failure(error)
            log.error("The %s job failed: %s", job.name, reason)
            record = JobRecord(job.name, before.last_success, now, reason)
        self._store.state.set(f"job.run.{job.name}", vars(record))
        if job.failure_notice and record.error and not before.error:
            self._store.notices.post(job.failure_notice, record.error, "/health")
        elif job.failure_notice and not record.error:
            self._store.notices.withdraw(job.failure_notice)

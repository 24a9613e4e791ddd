"""The jobs that look after a memory, and how often."""

from collections.abc import Callable
from functools import partial

from totalrecall.core import Core
from totalrecall.errors import RecallError
from totalrecall.model.records import Scope
from totalrecall.times import DAY, HOUR, MINUTE
from totalrecall.upkeep.jobs import Job, Jobs
from totalrecall.upkeep.retention import ages_in
from totalrecall.upkeep.weekly import post_weekly_report

_LEFT_UNFOLDED = 7 * DAY
_FOLDED_UNTIL = "job.consolidation.until"
_EXPIRED_AS_OF = "job.retention.as_of"
_MOST_CATCH_UP = 7 * DAY


def jobs_of(core: Core) -> Jobs:
    return Jobs(core.store, partial(_schedule, core), core.clock)


def run_due_jobs(core: Core, is_stopping: Callable[[], bool]) -> None:
    """Run the jobs that are overdue. None runs during an import, as it would take half a history for the whole."""
    jobs_of(core).run_due(lambda: is_stopping() or core.backlog.is_being_read)


def _schedule(core: Core) -> list[Job]:
    settings = core.config.settings
    # An empty store's backup would be of no use, and put off the first real one by a day.
    backup_every = settings.backup_hours * HOUR if settings.backups and core.store.memories.total() else None
    retention_every = settings.retention_hours * HOUR if settings.retention else None
    return [
        Job("capture", MINUTE // 2, partial(_watch_capture, core), "Capture has stopped working"),
        Job("weekly report", 10 * MINUTE, lambda: post_weekly_report(core.store, core.reports, core.clock())),
        # The backup comes before the two jobs that delete.
        Job("backup", backup_every, core.back_up, "Backup failed"),
        Job("purging backups", HOUR, core.purging.purge_unasked),
        Job("retention", retention_every, partial(_expire, core)),
        Job("consolidation", DAY, partial(_consolidate, core)),
        Job("decay", 6 * HOUR, lambda: core.decay.detect_stale(None)),
        Job("embedding backfill", DAY, core.store.vectors.forgive_failures),  # the embedder thread does the rest
        Job("set-aside events", 6 * HOUR, core.spool.retry_set_aside),
        Job("optimisation", DAY, core.store.integrity.optimise),
    ]


def _watch_capture(core: Core) -> None:
    if problems := core.health.problems() + core.health.editor_problems():
        raise RecallError(" ".join(problems))


def _expire(core: Core) -> None:
    """Apply retention.

    A clock that jumps years ahead must not empty the store, so lost time is made up a week at a run.
    """
    settings, now = core.config.checked(), core.clock()
    longest_advance = settings.retention_hours * HOUR + _MOST_CATCH_UP
    as_of = min(now, (core.store.state.get(_EXPIRED_AS_OF) or now) + longest_advance)
    core.retention.apply(ages_in(settings), as_of)
    core.store.state.set(_EXPIRED_AS_OF, as_of)


def _consolidate(core: Core) -> None:
    """Consolidate what hooks captured, once it is a week old."""
    until, done = core.clock() - _LEFT_UNFOLDED, core.store.state.get(_FOLDED_UNTIL)
    core.consolidation.run(Scope(since=min(done, until) - DAY if done else None, until=until), only_captured=True)
    core.store.state.set(_FOLDED_UNTIL, until)

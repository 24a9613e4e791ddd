"""Whether memory is working, and what to do when it is not."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from totalrecall.capture.backlog import Backlog
from totalrecall.capture.pausing import Pause
from totalrecall.capture.spool import events_in
from totalrecall.editors.kit.wiring import chosen_editors, connected_at
from totalrecall.home import Home
from totalrecall.language.text import count
from totalrecall.model.records import Scope
from totalrecall.progress import BackgroundWork
from totalrecall.recall.live_sessions import Working, working_now
from totalrecall.search.indexer import Indexer
from totalrecall.settings import Config
from totalrecall.store import Store
from totalrecall.store.schema import BEGUN_BESIDE
from totalrecall.times import DAY, HOUR, Clock, day_start, local_day, to_datetime
from totalrecall.upkeep import jobs
from totalrecall.upkeep.plugin_records import plugin_records

_SILENCE = 2 * HOUR
_STUCK_SECONDS = 600
_NEWS_SECONDS = 24 * 3600
_LOSS_TOLD_SECONDS = 7 * 24 * 3600
_LEAST_FREE = 1_000_000  # bytes


@dataclass(frozen=True)
class Status:
    running: bool
    url: str | None
    pid: int | None
    spooled: int
    memories: int
    unembedded: int
    today: int
    last_capture: datetime | None
    set_aside: int
    paused: bool
    semantic: bool  # whether search by meaning is available
    model_problem: str | None
    problems: list[str]
    data_dir: str
    progress: BackgroundWork | None
    folded: int  # repeats that consolidation has taken into other memories, and so out of `memories`
    to_review: int  # noticed rules and lessons that wait for the user's word
    working: list[Working]


class Health:
    def __init__(
        self, home: Home, store: Store, config: Config, indexer: Indexer, backlog: Backlog, clock: Clock
    ) -> None:
        self._backlog = backlog
        self._clock = clock
        self._home = home
        self._store = store
        self._config = config
        self._indexer = indexer

    def problems(self, failure: str | None = None) -> list[str]:
        """Return what keeps events from being remembered. The next briefing says so too."""
        return self._config.problems + self.database_problems() + self.spool_problems(failure)

    def database_problems(self) -> list[str]:
        """Say so if the database was begun anew while a backup of an earlier one is still there."""
        backup = self._store.state.get(BEGUN_BESIDE)
        if not (backup and (self._home.backups / backup).exists()):
            return []
        return [
            f"Total Recall's database was missing, and a new one has begun. Run `totalrecall backup restore {backup}`,"
            " or delete that backup if you meant to start afresh."
        ]

    def editor_problems(self) -> list[str]:
        """Return editors whose events no longer reach the hook.

        A briefing proves that they do, so it leaves these out.
        """
        found = []
        pause_ends = [end for _, end in Pause(self._home).intervals()]
        with suppress(FileNotFoundError):
            pause_ends.append(self._home.unrecorded.stat().st_mtime_ns // 1_000_000)
        for editor in chosen_editors(self._home):
            heard = max(
                self._store.sessions.last_capture(editor.name) or 0, connected_at(self._home, editor), *pause_ends
            )
            if (editor.last_used() or 0) > heard + _SILENCE:
                found.append(f"{editor.label} has been used, but nothing was recorded. Run `totalrecall doctor --fix`.")
        return found

    def job_problems(self) -> list[str]:
        failed = (record for record in jobs.records(self._store) if record.error and record.name != "capture")
        return [f"The {record.name} job failed: {record.error}" for record in failed]

    def sharing_problems(self) -> list[str]:
        """Return the problems of plugins and the hub. A laptop that is offline for a while is no problem."""
        now, state = self._clock(), self._store.state
        records = plugin_records(self._home).values()
        failing = (r for r in records if r.error and (r.state == "error" or now - r.failed_at < HOUR))
        found = [f"The plugin {record.name} failed: {record.error}" for record in failing]
        if (failure := state.get("hub.failure")) and now - (state.get("hub.last_sync") or 0) > DAY:
            found.append(f"Sync is failing. {failure}")
        return found

    def spool_problems(self, failure: str | None = None) -> list[str]:
        """Return the spool's problems. `failure` is why the caller has just been unable to store events."""
        home = self._home
        found = []
        now = time.time()
        recent = (now - _written_at(file.name) < _NEWS_SECONDS for file in home.set_aside.glob("*.unreadable"))
        for failed, remedy in (
            (len(events_in(home.set_aside)), "Run `totalrecall doctor --fix` to try again"),
            (sum(recent), "The editor sent malformed input; the .unreadable files can be deleted"),
        ):
            if failed:
                found.append(
                    f"Total Recall could not process {count(failed, 'event')}, kept in {home.set_aside}. {remedy}. "
                    f"Last error: {self._store.state.get('capture.last_failure')}"
                )
        if not os.access(home.spool, os.W_OK):
            found.append(f"Total Recall is recording nothing, as {home.spool} is not writable. Check its permissions.")
        elif shutil.disk_usage(home.spool).free < _LEAST_FREE:
            found.append(f"Total Recall is losing events, as the disk of {home.root} is full. Free some space.")
        with suppress(FileNotFoundError):
            if now - (lost_at := home.lost_events.stat().st_mtime) < _LOSS_TOLD_SECONDS:
                since = f"{datetime.fromtimestamp(lost_at, UTC).astimezone():%d %b, %H:%M}"
                found.append(
                    f"Total Recall lost events from {since} on, as it could not write to the disk. "
                    "Run `totalrecall import-history` to take them from the editors' transcripts."
                )
            else:
                home.lost_events.unlink()
        waiting = events_in(home.spool)
        if failure := failure or self._store.db.write_problem:
            found.append(f"Total Recall is keeping new events until it can store them. {failure}")
        elif waiting and now - _written_at(waiting[0]) > _STUCK_SECONDS:
            found.append(
                f"Total Recall is behind, with {count(len(waiting), 'event')} waiting. Run `totalrecall worker start`."
            )
        return found

    def status(self, url: str | None = None, pid: int | None = None, failure: str | None = None) -> Status:
        last_capture, analytics = self._store.sessions.last_capture(), self._store.analytics
        return Status(
            today=analytics.count(Scope(since=day_start(local_day(self._clock())))),
            last_capture=None if last_capture is None else to_datetime(last_capture),
            running=url is not None,
            url=url,
            pid=pid,
            spooled=len(events_in(self._home.spool)),
            memories=self._store.memories.total(),
            folded=analytics.count(Scope()) - sum(analytics.by_kind(Scope()).values()),
            unembedded=self._store.vectors.backlog(),
            set_aside=len(list(self._home.set_aside.glob("[0-9]*"))),
            to_review=self._store.memories.count_unconfirmed(),
            working=working_now(self._store, self._clock()),
            paused=self._home.paused.exists(),
            semantic=self._indexer.is_ready,
            model_problem=self._indexer.problem,
            problems=self.problems(failure) + self.editor_problems() + self.job_problems() + self.sharing_problems(),
            data_dir=str(self._home.root),
            progress=self._backlog.progress() or self._indexer.progress(),
        )


def _written_at(spool_name: str) -> float:
    nanoseconds = spool_name.partition("-")[0]
    return int(nanoseconds) / 1e9 if nanoseconds.isdecimal() else 0

"""Whether memory is working, and what to do when it is not."""

import os
import time
from dataclasses import dataclass

from totalrecall.capture.spool import events_in
from totalrecall.home import Home
from totalrecall.recall.indexer import Indexer
from totalrecall.settings import Config
from totalrecall.store import Store
from totalrecall.text import count

_STUCK_SECONDS = 600
_NEWS_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Status:
    running: bool
    url: str | None
    pid: int | None
    spooled: int
    memories: int
    unembedded: int
    set_aside: int
    paused: bool
    semantic: bool  # whether search by meaning is available
    model_problem: str | None
    problems: list[str]
    data_dir: str


class Health:
    def __init__(self, home: Home, store: Store, config: Config, indexer: Indexer) -> None:
        self._home = home
        self._store = store
        self._config = config
        self._indexer = indexer

    def problems(self) -> list[str]:
        """What keeps events from being remembered. The next briefing says so too."""
        home = self._home
        found = list(self._config.problems)
        now = time.time()
        recent = (now - _written_at(file.name) < _NEWS_SECONDS for file in home.set_aside.glob("*.unreadable"))
        for failed, remedy in (
            (len(events_in(home.set_aside)), "Run `totalrecall worker restart` to try again"),
            (sum(recent), "The editor sent malformed input; the .unreadable files can be deleted"),
        ):
            if failed:
                found.append(
                    f"Total Recall could not process {count(failed, 'event')}, kept in {home.set_aside}. {remedy}. "
                    f"Last error: {self._store.state.get('capture.last_failure')}"
                )
        if not os.access(home.spool, os.W_OK):
            found.append(f"Total Recall is recording nothing, as {home.spool} is not writable.")
        waiting = events_in(home.spool)
        if waiting and now - _written_at(waiting[0]) > _STUCK_SECONDS:
            found.append(
                f"Total Recall is behind, with {count(len(waiting), 'event')} waiting. Run `totalrecall worker start`."
            )
        return found

    def status(self, url: str | None = None, pid: int | None = None) -> Status:
        return Status(
            running=url is not None,
            url=url,
            pid=pid,
            spooled=len(events_in(self._home.spool)),
            memories=self._store.memories.total(),
            unembedded=self._store.vectors.backlog(),
            set_aside=len(list(self._home.set_aside.glob("[0-9]*"))),
            paused=self._home.paused.exists(),
            semantic=self._indexer.is_ready,
            model_problem=self._indexer.problem,
            problems=self.problems(),
            data_dir=str(self._home.root),
        )


def _written_at(spool_name: str) -> float:
    nanoseconds = spool_name.partition("-")[0]
    return int(nanoseconds) / 1e9 if nanoseconds.isdecimal() else 0

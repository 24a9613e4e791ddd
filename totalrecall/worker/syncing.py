"""Syncs with the hub for as long as the worker runs: `python -m totalrecall.worker.syncing DATA_DIR`.

It is a process of its own, so that neither a first sync nor a server that does not answer slows the worker.
"""

import logging
import os
import sys
import time
from pathlib import Path

from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.operations.hub import Hub
from totalrecall.operations.results import describe_failure
from totalrecall.service.control import when_parent_ends
from totalrecall.service.logs import log_to

_LOOK_SECONDS = 3
_LONGEST_PAUSE_SECONDS = 300

log = logging.getLogger("totalrecall.worker.syncing")


def keep_in_sync(core: Core) -> None:
    """Sync soon after a change here, and at the set interval for changes elsewhere."""
    hub, due, failures = Hub(core), 0.0, 0
    while True:
        try:
            if hub.shared and (time.monotonic() >= due or (not failures and hub.has_news())):
                hub.sync()
                due, failures = time.monotonic() + core.config.settings.hub_seconds, 0
        except Exception as error:
            log.log(logging.DEBUG if failures else logging.WARNING, "Sync failed: %s", describe_failure(error))
            failures += 1
            due = time.monotonic() + min(_LOOK_SECONDS * 2**failures, _LONGEST_PAUSE_SECONDS)
        time.sleep(min(_LOOK_SECONDS, core.config.settings.hub_seconds))


if __name__ == "__main__":
    when_parent_ends(lambda: os._exit(0))  # a sync is safe to interrupt
    home = Home(Path(sys.argv[1]))
    log_to(home.logs / "sync.log", "INFO")
    keep_in_sync(Core(home))

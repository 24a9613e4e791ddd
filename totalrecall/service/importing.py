"""Imports what `setup` has left, and ends: `python -m totalrecall.service.importing DATA_DIR`.

It is a process of its own, so that it takes neither the worker's time nor its memory.
"""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from totalrecall.capture.backlog import TurnWanted
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.language.text import count
from totalrecall.priority import stand_back
from totalrecall.service.control import when_parent_ends
from totalrecall.service.logs import log_to
from totalrecall.upkeep.jobs import Job, Jobs

log = logging.getLogger("totalrecall.service.importing")


def import_backlog(core: Core) -> None:
    with suppress(TurnWanted):  # the worker starts this again
        report = core.backlog.read()
        for problem in report.unreadable:
            log.warning("%s", problem)
        sessions, _ = core.store.sessions.count_and_mean_size(None)
        body = f"{count(sessions, 'session')} can be searched."
        if report.unreadable:
            body += f" {count(len(report.unreadable), 'file')} could not be read: run `totalrecall import-history`."
        core.store.notices.post("Your history is imported", body)


if __name__ == "__main__":
    when_parent_ends(lambda: os._exit(0))  # an import is safe to interrupt
    stand_back()
    home = Home(Path(sys.argv[1]))
    log_to(home.logs / "import.log", "INFO")
    with Core(home) as core:
        job = Job("import", 0, lambda: import_backlog(core), "The import of your history failed")
        Jobs(core.store, lambda: [job], core.clock).run_due()

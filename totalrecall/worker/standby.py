"""Stands in for the worker, briefly: `python -m totalrecall.worker.standby DATA_DIR DEADLINE`, run by the hook.

It empties the spool, answers the record on stdin if there is one, and starts the worker unless
the user has stopped it. It never loads the model. DEADLINE is when the hook stops waiting for
that answer, on the monotonic clock.
"""

import logging
import os
import sys
from pathlib import Path

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, StoreUnavailable
from totalrecall.home import Home
from totalrecall.operations.briefing import AnswerHook, warning_for_hook
from totalrecall.operations.results import describe_failure
from totalrecall.service.control import WorkerControl
from totalrecall.service.logs import log_to

_DRAIN_SECONDS = 60.0

log = logging.getLogger("totalrecall.worker.standby")


def stand_in(home: Home, record: bytes, deadline: float) -> str:
    try:
        with Core(home, creates_folder=False) as core:
            if record:
                return AnswerHook(record=record, deadline=deadline).run(core)
            if trouble := core.drain(_DRAIN_SECONDS):
                log.error("%s", trouble)
    except InvalidInput as error:
        log.warning("No answer was given: %s", describe_failure(error))
    except StoreUnavailable as error:
        log.error("%s", error)
        if record:
            return warning_for_hook(record, f"Total Recall has no memory to offer, and new events are waiting. {error}")
    return ""


def main() -> None:
    home = Home(Path(sys.argv[1]))
    log_to(home.logs / "hook.log", "INFO")
    try:
        sys.stdout.buffer.write(stand_in(home, sys.stdin.buffer.read(), float(sys.argv[2])).encode())
        sys.stdout.buffer.flush()
    except Exception as error:
        log.error("The hook's child failed: %s", describe_failure(error))
    if home.root.is_dir():
        WorkerControl(home).start_on_demand()


if __name__ == "__main__":
    main()
    os._exit(0)  # the hook would wait for the interpreter's teardown

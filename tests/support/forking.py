"""Real processes that start at once: each is forked from one that has imported the product, and done nothing else.

Importing is most of what a worker or a command costs. A test of how a process starts does not use these.
"""

import multiprocessing
import os
import runpy
import sys
import time
from pathlib import Path

from tests.support import eventually
from totalrecall.service.control import WorkerControl

_IMPORTED = (
    *("totalrecall.cli.main", "totalrecall.worker.service", "totalrecall.worker.app", "totalrecall.worker.background"),
    *("click.testing", "fastembed", "httpx", "rich.progress", "rich.table"),
)
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(list(_IMPORTED))


def fork_module(module, *arguments, cwd=None, output=os.devnull):
    """As `python -m MODULE ARGUMENT...` in this test's environment. Returns a `multiprocessing.Process`."""
    details = (module, list(map(str, arguments)), dict(os.environ), cwd or Path.cwd(), output)
    process = _FORKS.Process(target=_become, args=details, daemon=True)
    process.start()
    return process


def _become(module, arguments, environment, cwd, output):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    with open(output, "wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__")


def fork_worker(home):
    """Returns at once."""
    home.create()
    home.stopped.unlink(missing_ok=True)
    return fork_module("totalrecall.worker", cwd=home.root)


def serving_worker(home):
    """Returns its control, once it serves."""
    process, control = fork_worker(home), WorkerControl(home)
    eventually(lambda: control.address() or not process.is_alive())
    assert control.address(), f"the worker did not start; see {home.logs}"
    return control

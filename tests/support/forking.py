"""Real processes that start at once: each is forked from one that has imported the product, and done nothing else.

Importing is most of what a worker or a command costs. A test of how a process starts does not use these.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import time
from pathlib import Path

_IMPORTED = (
    *("totalrecall.cli.main", "totalrecall.worker.service", "totalrecall.worker.app", "totalrecall.worker.background"),
    *("totalrecall.mcp.server", "click.testing", "fastembed", "httpx", "rich.progress", "rich.table"),
)
_FORKS = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")  # only Linux uses it
_FORKS.set_forkserver_preload(list(_IMPORTED))


class Forked:
    """`python -m MODULE ARGUMENT...`, with the methods of a `Popen` that tests and the product call."""

    def __init__(self, module, *arguments, cwd=None, env=None, output=os.devnull):
        details = (module, list(map(str, arguments)), dict(env or os.environ), cwd or Path.cwd(), output)
        self._process = _FORKS.Process(target=_become, args=details, daemon=True)
        self._process.start()

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()

    def kill(self):
        self._process.kill()


class SubprocessThatForksWorkers:
    """Stands in for the `subprocess` module, where the product starts its worker."""

    def __getattr__(self, name):
        return getattr(subprocess, name)

    def Popen(self, command, **options):
        if command[-2:] == ["-m", "totalrecall.worker"]:
            return Forked("totalrecall.worker", cwd=options["cwd"], env=options["env"])
        return subprocess.Popen(command, **options)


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

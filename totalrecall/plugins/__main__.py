"""Runs one plugin for as long as the worker wants it: `python -m totalrecall.plugins DATA_DIR NAME`."""

import os
import sys
import threading
from pathlib import Path

from filelock import FileLock

from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.plugins.host import Host
from totalrecall.service.control import when_parent_ends

home, name, ending = Home(Path(sys.argv[1])), sys.argv[2], threading.Event()
when_parent_ends(ending.set)
with FileLock(home.plugin_records / f"{name}.lock"), Core(home) as core:  # an earlier one may still be leaving
    Host(core, name).run(ending)
os._exit(0)  # a thread that the plugin started must not keep the process

"""Imported by every process of an installation. Kills a process group, once, as it opens a certain file.

A trap is a file in TRAPS that holds a pattern for "MODE PATH", and how many such openings to let pass.
"""

import json
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path


def watch(trap, pattern, to_pass):
    def on_event(event, arguments):
        nonlocal to_pass
        if event == "open" and re.search(pattern, f"{arguments[1]} {arguments[0]}") and (to_pass := to_pass - 1) < 0:
            with suppress(FileNotFoundError):  # another process has sprung it
                trap.unlink()
                os.killpg(0, signal.SIGKILL)

    sys.addaudithook(on_event)


for trap in Path(os.environ["TRAPS"]).iterdir():
    with suppress(FileNotFoundError):
        watch(trap, *json.loads(trap.read_text()))

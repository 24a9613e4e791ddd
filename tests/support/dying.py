"""`python -m tests.support.dying STEP ARGUMENT...` runs the command, and kills it with SIGKILL at that step.

A step is an SQL statement, a stretch of work inside one, or a change to a file. With step 0 the command finishes, and
the last line printed has a letter for each step: `s` for SQL, `c` for a commit, and `f` for a file.
"""

import os
import signal
import sys
from pathlib import Path

import apsw

from totalrecall.cli.main import main
from totalrecall.store import schema

fatal, steps = int(sys.argv.pop(1)), []


def step(letter):
    steps.append(letter)
    if len(steps) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def watch(connection):
    connection.exec_trace = lambda _cursor, sql, _values: step("c" if sql == "COMMIT" else "s") or True
    connection.set_progress_handler(lambda: bool(step("s")), 5000)


apsw.connection_hooks.append(watch)
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "shutil.copyfile") and step("f"))
if extra := os.environ.get("EXTRA_MIGRATION"):
    schema.MIGRATIONS.append(Path(extra))
try:
    main()
finally:
    print("\n" + "".join(steps), flush=True)

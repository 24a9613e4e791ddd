"""The hook as registered, against a bare interpreter through the same shell."""

import json
import shlex
import statistics
import subprocess
import sys
import uuid
from pathlib import Path

from tests.benchmarks.timing import milliseconds, verdict
from tests.support import make_repository
from tests.support.sessions import CLAUDE
from totalrecall.home import Home

RUNS = 100
BARE = f"{shlex.quote(sys.executable)} -I -S -c pass"
TOOL = {"tool_name": "Grep", "tool_input": {"pattern": "total"}, "tool_response": {"content": "ok\n" * 220}}


def registered(home):
    for change in CLAUDE.plan(home):
        change.apply()
    return CLAUDE.registered_hooks()


def compare(label, command, payloads, budget, allowance=lambda payload: 0):
    """Alternating, so that both meet the same load. `allowance` takes the time that the budget adds."""
    runs = []
    for fields in payloads:
        payload = json.dumps(fields | {"tool_use_id": uuid.uuid4().hex}).encode()
        options = {"shell": True, "input": payload, "capture_output": True, "check": True}
        runs.append([*(milliseconds(subprocess.run, line, **options) for line in (BARE, command)), allowance(fields)])
    bare, ours, allowed = (statistics.median(times) for times in zip(*runs, strict=True))
    ratio = (ours - allowed) / bare
    less = f" - {allowed:.1f} ms in the worker" if allowed else ""
    print(f"{label:34} {ours:.1f} ms{less} = {ratio:.2f} x bare, of {bare:.1f} ms {verdict(ratio, budget)}")


def run(folder, options):
    common = {"session_id": "s", "cwd": str(make_repository(folder / "shop"))}
    compare("Capturing hook, no worker", registered(Home.locate())["PostToolUse"], [common | TOOL] * RUNS, 1.3)
    command = shlex.quote(str(Path(sys.executable).with_name("totalrecall")))
    compare("totalrecall --help", f"{command} --help", [{}] * RUNS, 8)

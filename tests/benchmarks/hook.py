"""The hook as registered, against a bare interpreter through the same shell."""

import json
import shlex
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

from tests.support import make_repository
from tests.support.sessions import CLAUDE
from totalrecall.control import WorkerControl
from totalrecall.home import Home

RUNS = 100
BARE = f"{shlex.quote(sys.executable)} -I -S -c pass"


def milliseconds(command, payload):
    started = time.perf_counter()
    subprocess.run(command, shell=True, input=payload, capture_output=True, check=True)
    return 1000 * (time.perf_counter() - started)


def compare(label, command, fields, budget):
    pairs = []
    for _ in range(RUNS):  # alternating, so that both meet the same load
        payload = json.dumps(fields | {"tool_use_id": uuid.uuid4().hex}).encode()
        pairs.append((milliseconds(BARE, payload), milliseconds(command, payload)))
    bare, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    verdict = f"budget {budget}: {'met' if ours <= budget * bare else 'MISSED'}"
    print(f"{label:44} {ours:6.1f} ms / {bare:.1f} ms = {ours / bare:.2f} x bare ({verdict})")


def run(folder, options):
    home = Home.locate()
    for change in CLAUDE.plan(home):
        change.apply()
    hooks, control = CLAUDE.registered_hooks(), WorkerControl(home)
    common = {"session_id": "s", "cwd": str(make_repository(folder / "shop"))}
    tool = common | {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": "ok\n" * 220}}
    compare("Capturing hook, no worker", hooks["PostToolUse"], tool, 1.5)
    control.start()
    try:
        time.sleep(5)  # while it loads the model and catches up
        compare("Capturing hook, worker up", hooks["PostToolUse"], tool, 1.5)
        compare("Session start, with the worker's own time", hooks["SessionStart"], common, 3)
    finally:
        control.stop()
    compare("totalrecall --help", f"{shlex.quote(str(Path(sys.executable).with_name('totalrecall')))} --help", {}, 8)

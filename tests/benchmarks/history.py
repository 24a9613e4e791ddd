"""A new user's first minutes, with all the real sessions: importing them, and an editor that is in use meanwhile."""

import json
import os
import statistics
import subprocess
import sys
import time
import uuid

from tests.benchmarks import hook
from tests.benchmarks.datasets import lay_out_history
from tests.benchmarks.timing import WORKER_PEAK_MEGABYTES, milliseconds, p50_and_p95, peak_megabytes, verdict
from tests.support import cli_json
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl

ATTEMPTS = 3
PARSES = 5  # one takes a second, and a shared core's speed changes from one second to the next


def parse_seconds(files):
    started = time.perf_counter()
    for file in files * PARSES:
        with file.open(encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)
    return (time.perf_counter() - started) / PARSES


def command_seconds(*arguments, cwd=None):
    command = [sys.executable, "-m", "totalrecall", *arguments]
    return (
        milliseconds(subprocess.run, command, cwd=cwd, check=True, stdin=subprocess.DEVNULL, capture_output=True) / 1e3
    )


def use_new_data_folder(folder):
    os.environ["TOTALRECALL_DATA_DIR"] = str(folder / uuid.uuid4().hex)
    return Home.locate()


def by_keyword(files, folder):
    runs, size = [], sum(file.stat().st_size for file in files)
    for _ in range(ATTEMPTS):
        home, before = use_new_data_folder(folder), parse_seconds(files)
        seconds = command_seconds("import-history")
        runs.append((seconds / statistics.mean([before, parse_seconds(files)]), seconds))
    ratio, seconds = statistics.median_low(runs)
    print(f"{len(files)} transcripts, {size / 1e6:.0f} MB, {cli_json('status')['memories']:,} memories")
    print(f"Searchable by keyword: {seconds:.1f} s = {ratio:.1f} x json.loads {verdict(ratio, 20)}")
    print(f"Its attempts: {min(runs)[0]:.1f} to {max(runs)[0]:.1f} x")
    again = command_seconds("import-history") / seconds
    print(f"A second import: 1/{1 / again:.0f} of that {verdict(again, 1 / 20)}")
    print(f"Disk before vectors: {home.database.stat().st_size / size:.2f} MB for each MB of transcript")


def prompt_hook(command, checkout):
    fields = {"session_id": uuid.uuid4().hex, "cwd": str(checkout), "prompt": "Why does the release workflow fail?"}
    time.sleep(0.7)
    return milliseconds(subprocess.run, command, shell=True, input=json.dumps(fields).encode(), capture_output=True)


def through_setup(files, folder):
    home, checkout = use_new_data_folder(folder), folder / "cli"
    control, parsing, started = WorkerControl(home), parse_seconds(files), time.perf_counter()
    seconds = command_seconds("setup", "--yes", cwd=checkout)
    print(f"setup returns after {seconds:.1f} s = {seconds / parsing:.1f} x json.loads {verdict(seconds / parsing, 5)}")
    command, during = hook.registered(home)["UserPromptSubmit"], {"importing": [], "embedding": []}
    try:
        while progress := control.call("GET", "/api/status")["progress"]:
            during[progress["step"]].append(prompt_hook(command, checkout))
        print(f"All is imported and embedded after {time.perf_counter() - started:.0f} s, with a prompt every second")
        at_rest = statistics.median(prompt_hook(command, checkout) for _ in range(20))
        for step, taken in during.items():
            p50, p95 = (time / at_rest for time in p50_and_p95(taken))
            print(f"A prompt's hook while {step}: p50 {p50:.1f} x and p95 {p95:.1f} x its {at_rest:.0f} ms at rest")
        peak = peak_megabytes(control.address().pid)
        print(f"Worker: {peak:.0f} MB at its peak {verdict(peak, WORKER_PEAK_MEGABYTES)}")
    finally:
        control.stop()
    size = sum(file.stat().st_size for file in files)
    print(f"Disk with vectors: {home.database.stat().st_size / size:.2f} MB for each MB of transcript")


def run(folder, options):
    files = lay_out_history(options.data, folder)
    by_keyword(files, folder)
    through_setup(files, folder)

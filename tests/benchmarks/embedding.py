"""How long a worker takes to make imported sessions searchable by meaning, against that of release 0.1.0."""

import os
import shutil
import subprocess
import sys
import time

import psutil

from tests.benchmarks.datasets import lay_out_history
from tests.benchmarks.history import use_new_data_folder
from tests.benchmarks.timing import verdict
from tests.support import CHECKOUT, FIRST_RELEASE, git
from totalrecall.service.control import WorkerControl

EVERY = 6  # session, as that release takes twenty minutes for all


def embed(code, files, folder):
    """The seconds that it took, and those of all cores together."""
    control = WorkerControl(use_new_data_folder(folder))

    def command(*arguments):
        line = [sys.executable, "-P", "-m", "totalrecall", *arguments]
        return subprocess.check_output(line, env=os.environ | {"PYTHONPATH": str(code)})

    command("import-history", *files)
    command("worker", "start")
    pid = control.address().pid
    try:
        while not control.call("GET", "/api/status")["semantic"]:
            time.sleep(0.1)
        started, before = time.perf_counter(), sum(psutil.Process(pid).cpu_times()[:2])
        while control.call("GET", "/api/status")["unembedded"]:
            time.sleep(0.5)
        return time.perf_counter() - started, sum(psutil.Process(pid).cpu_times()[:2]) - before
    finally:
        control.stop()


def run(folder, options):
    git(CHECKOUT, "archive", "-o", folder / "release.zip", FIRST_RELEASE, "totalrecall")
    shutil.unpack_archive(folder / "release.zip", folder / "release")
    files = sorted(lay_out_history(options.data, folder))[::EVERY]
    (then, cores_then), (now, cores_now) = (embed(code, files, folder) for code in (folder / "release", CHECKOUT))
    print(f"{len(files)} sessions: {now:.0f} s / {then:.0f} s = {now / then:.2f} {verdict(now / then, 1 / 5)}")
    print(f"In processor time: {cores_now:.0f} s / {cores_then:.0f} s = {cores_now / cores_then:.2f}")

"""A first sync of 100,000 memories through a local PostgreSQL, and what later ones cost."""

import json
import os
import shutil
import subprocess
import sys

from tests.benchmarks import stores
from tests.support import postgres
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.operations.hub import Hub

SIZE = 100_000
_SYNC = """
import json, time
import totalrecall.exchange.hub.postgres
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.operations.hub import Hub
hub = Hub(Core(Home.locate()))
started = time.perf_counter()
[outcome] = hub.sync()
seconds = time.perf_counter() - started
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(json.dumps([outcome.sent + outcome.received, seconds, int(peak) / 1024]))
"""


def sync(label, home, first=None):
    environment = os.environ | {"TOTALRECALL_DATA_DIR": str(home.root)}
    moved, seconds, peak = json.loads(subprocess.check_output([sys.executable, "-c", _SYNC], env=environment))
    cost = f"1/{first / seconds:,.0f} of the first" if first else f"{moved / seconds:,.0f} a second"
    print(f"{label:24} {moved:7,} memories in {seconds:6.3f} s, {cost}; peak memory {peak:.0f} MB")
    return seconds


def run(folder, options):
    laptop, desktop = Home(folder / "laptop"), Home(folder / "desktop")
    laptop.create()
    shutil.copyfile(stores.of_size(SIZE, folder, options).database, laptop.database)
    with postgres.running() as server, Core(laptop) as first, Core(desktop) as second:
        url = server.new_database()
        for core in (first, second):
            Hub(core).add(url)
            Hub(core).share(stores.PROJECT, knowledge_only=False)
        pushing, pulling = sync("First push", laptop), sync("First pull", desktop)
        for changed in (0, 10, 1000):
            for number in range(changed):
                first.save.observation(stores.PROJECT, type="note", title=f"Note {number} of {changed}", content="")
            sync(f"Push of {changed:,} changes", laptop, pushing)
            sync(f"Pull of {changed:,} changes", desktop, pulling)

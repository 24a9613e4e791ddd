"""An import's memory, with the real sessions once and ten times over."""

import re
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from tests.benchmarks.datasets import lay_out_history
from tests.benchmarks.history import use_new_data_folder
from tests.support import cli_json

_IDS = re.compile(r'("(?:uuid|\w*Uuid|\w*Id|id|\w+_id)": ?")')


def import_measured(folder):
    """Its seconds, and the most megabytes that it and its helpers had together."""
    use_new_data_folder(folder)
    started, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "totalrecall", "import-history"], stdout=subprocess.DEVNULL) as main:
        while main.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(process.memory_info().rss for process in [main, *main.children()]))
            time.sleep(0.2)
    seconds = time.perf_counter() - started
    print(f"{cli_json('status')['memories']:,} memories: {peak / 2**20:.0f} MB at the peak, {seconds:.0f} s")


def run(folder, options):
    files = lay_out_history(options.data, folder)
    import_measured(folder)
    for copy in range(1, 10):
        for file in files:
            file.with_name(f"{copy}-{file.name}").write_text(_IDS.sub(rf"\g<1>{copy}-", file.read_text()))
    import_measured(folder)

"""Importing history until it is searchable by keyword, against `json.loads` over the same lines."""

import json
import re
import statistics
import subprocess
import sys
import time

from totalrecall.capture.transcripts import find_transcripts
from totalrecall.core import Core
from totalrecall.home import Home

BUDGET = 20
_IDS = re.compile(r'("(?:uuid|sessionId|promptId|id|tool_use_id|call_id|turn_id)": ?")')
_PEAK = """
import sys
from totalrecall.cli.main import cli
cli(["import-history", sys.argv[1]], standalone_mode=False)
print(int(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]) // 1024)
"""


def write_copies(data, folder, copies):
    """The public transcripts again and again, each time with ids of their own."""
    folder.mkdir()
    texts = {file: file.read_text() for file in find_transcripts([data / "transcripts/public"])}
    for copy in range(copies):  # a whole set at a time, so that no cache holds a text from its last copy
        for number, (file, text) in enumerate(texts.items()):
            (folder / f"{copy:03}-{number:03}{file.suffix}").write_text(_IDS.sub(rf"\g<1>{copy}-", text))
    return find_transcripts([folder])


def parse_seconds(files):
    started = time.perf_counter()
    for file in files:
        with file.open(encoding="utf-8") as lines:
            for line in lines if file.suffix == ".jsonl" else [lines.read()]:
                if not line.isspace():
                    json.loads(line)
    return time.perf_counter() - started


def run(folder, options):
    files = write_copies(options.data, folder / "twenty", 20)
    ratios = []
    for attempt in range(3):
        before = parse_seconds(files)
        with Core(Home(folder / f"store{attempt}")) as core:
            started = time.perf_counter()
            report = core.history.read(files)
            seconds = time.perf_counter() - started
        ratios.append(seconds / statistics.mean([before, parse_seconds(files)]))
    ratio, size = statistics.median(ratios), sum(file.stat().st_size for file in files) / 1e6
    print(f"{size:.0f} MB, {report.events:,} events in {seconds:.1f} s = {ratio:.1f} x json.loads", end=" ")
    print(f"(budget {BUDGET}: {'met' if ratio <= BUDGET else 'MISSED'})")
    for copies in (5, 50):  # in one file, which is the worst case for memory
        parts = write_copies(options.data, folder / f"parts{copies}", copies)
        with (whole := folder / f"whole{copies}.jsonl").open("w") as file:
            file.writelines(f"{text}\n" for part in parts if '"parentUuid"' in (text := part.read_text()))
        environment = {"HOME": str(folder), "TOTALRECALL_DATA_DIR": str(folder / f"memory{copies}")}
        done = subprocess.run([sys.executable, "-c", _PEAK, whole], env=environment, capture_output=True, text=True)
        print(f"One file of {whole.stat().st_size / 1e6:.0f} MB: peak memory {done.stdout.split()[-1]} MB")

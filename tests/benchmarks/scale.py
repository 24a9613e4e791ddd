"""Every budget that depends on the store's size, against a real worker."""

import http.client
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import closing
from urllib.parse import urlencode

import apsw
import psutil

from tests.benchmarks import datasets, hook, stores
from tests.benchmarks.timing import (
    WORKER_MEGABYTES,
    WORKER_PEAK_MEGABYTES,
    milliseconds,
    p50_and_p95,
    peak_megabytes,
    verdict,
)
from totalrecall import times
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.recall.at_prompt import MOST
from totalrecall.recall.relevance import relevant_to
from totalrecall.search.query import parse
from totalrecall.service.control import WorkerControl
from totalrecall.store.database import vector_extension
from totalrecall.upkeep.jobs import JobRecord

MAIN_SIZE, IDLE_SECONDS = 100_000, 60
FIRST_SECONDS, FIRST_QUERIES, REST_SECONDS = 4, 30, 15
VIEWS = {
    "Home": "/ui/home?",
    "Briefing": "/ui/briefing?",
    "Feed, 500 rows": "/ui/feed?",
    "Feed of a rare type": "/ui/feed?type=decision&",
    "Sessions": "/ui/sessions?",
    "Sidebar": "/ui/sidebar?",
    "Overview": "/api/analytics/overview?",
    "Weekly report": "/api/report?",
    "Heatmap, a year": "/api/analytics/heatmap?months=12&",
}
FILTERS = {
    "in every project": {"project": None},
    "of a common type": {"type": "commit"},
    "of a rare type": {"type": "decision"},
    "in one week": {"from": times.local_day(times.now() - 7 * times.DAY).isoformat()},
    "with history": {"history": True},
}


class Worker:
    def __init__(self, home, first_queries=()):
        with Core(home) as core:  # a large store's first backup and consolidation would run beside every figure
            for job in ("backup", "consolidation", "decay", "optimisation"):
                core.store.state.set(f"job.run.{job}", vars(JobRecord(job, last_attempt=times.now())))
        self.control = WorkerControl(home)
        self.address, self._token = self.control.start(), self.control.token()
        self.process = psutil.Process(self.address.pid)
        self.first_searches, started = [], time.monotonic()
        for query in first_queries:
            time.sleep(max(started + FIRST_SECONDS - time.monotonic(), 0))
            self.first_searches.append(self.search(query))
        while self.process.cpu_percent(2) > 20:  # it loads the model and warms up
            pass
        time.sleep(max(started + REST_SECONDS - time.monotonic(), 0))
        self.at_rest = self.process.memory_info().rss / 2**20

    def call(self, path, body=None):
        with closing(http.client.HTTPConnection(self.address.host, self.address.port)) as link:
            headers = {"X-Worker-Token": self._token, "Content-Type": "application/json"}
            link.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = link.getresponse()
            assert response.status == 200, response.read()
            return response.read()

    def search(self, query, **filters):
        return milliseconds(self.call, "/api/memories/search", {"query": query, "project": stores.PROJECT} | filters)


def plain_way(core, folder):
    """OR of all the words, and a scan of float32 vectors. It is given the query's vector for nothing."""
    plain = apsw.Connection(str(folder / "plain.db"))
    plain.enable_load_extension(True)
    plain.load_extension(vector_extension())
    plain.execute(
        "ATTACH ? AS store; CREATE VIRTUAL TABLE floats USING vec0 (vector float[384])", [str(core.home.database)]
    )
    plain.execute("INSERT INTO floats (rowid, vector) SELECT id, vector FROM store.embeddings")

    def search(query, vector):
        words = " OR ".join(word.expression for word in parse(query).words)
        plain.execute("SELECT rowid FROM store.memory_words(?) ORDER BY rank LIMIT 100", [words]).fetchall()
        plain.execute("SELECT rowid FROM floats WHERE vector MATCH ? AND k = 100", [vector]).fetchall()

    return lambda query: milliseconds(search, query, core.indexer.query_vector(query))


def quality(core, planted, unrelated):
    scope = Scope(project_id=core.projects.id_of(stores.PROJECT), with_global=True)

    def share(questions, find):
        return statistics.mean(
            any(not q.relevant or hit.memory.gid in q.relevant for hit in find(q.text)) for q in questions
        )

    def at_a_prompt(text):
        return relevant_to(text, core.search, scope, core.store.memories.total(), None)[:MOST]

    return {
        "Planted commit in the first five": share(planted, lambda text: core.search.find(text, scope, 5)),
        "Planted commit recalled at a prompt": share(planted, at_a_prompt),
        "Unrelated prompts answered": share(unrelated, at_a_prompt),
    }


def against_the_plain_way(worker, core, queries, folder):
    plain = plain_way(core, folder)
    ours, theirs = map(p50_and_p95, zip(*((worker.search(query), plain(query)) for query in queries), strict=True))
    for name, mine, other, budget in zip(("p50", "p95"), ours, theirs, (1 / 4, 1 / 3), strict=True):
        ratio = mine / other
        print(f"Search {name}: {mine:.1f} ms / {other:.1f} ms the plain way = {ratio:.3f} {verdict(ratio, budget)}")


def hooks_and_footprint(core, queries, folder, options):
    # What hooks and the import add must not stay in a store that is kept.
    core.store.db.erase_log()
    (home := Home(folder / "copy")).create()
    shutil.copyfile(core.home.database, home.database)
    (project := folder / stores.PROJECT).mkdir()
    worker, hooks = Worker(home), hook.registered(home)
    try:

        def sessions(payloads):
            return [{"session_id": uuid.uuid4().hex, "cwd": str(project)} | fields for fields in payloads]

        hook.compare("Capturing hook", hooks["PostToolUse"], sessions([hook.TOOL]) * hook.RUNS, 1.3)
        prompts = sessions({"prompt": query} for query in queries[: hook.RUNS])
        hook.compare("Prompt hook", hooks["UserPromptSubmit"], prompts, 2.5, lambda said: worker.search(said["prompt"]))
        briefing = VIEWS["Briefing"] + urlencode({"project": stores.PROJECT})
        starts = sessions([{}] * hook.RUNS)
        hook.compare(
            "Session start hook", hooks["SessionStart"], starts, 2.5, lambda _: milliseconds(worker.call, briefing)
        )
        time.sleep(15)
        idle, resident = worker.process.cpu_percent(IDLE_SECONDS), worker.process.memory_info().rss / 2**20
        print(f"Worker: {worker.at_rest:.0f} MB resident at rest {verdict(worker.at_rest, WORKER_MEGABYTES)}")
        print(f"Worker: {resident:.0f} MB after searches {verdict(resident, WORKER_MEGABYTES)}")
        print(f"Worker: idle at {idle:.2f}% of a core {verdict(idle, 0.5)}")

        at_rest = p50_and_p95(list(map(worker.search, queries)))
        datasets.unpack_sessions(options.data / "real-sessions/evaluator.tar.xz", folder / "transcripts", project)
        command = [sys.executable, "-m", "totalrecall", "import-history", folder / "transcripts"]
        with subprocess.Popen(
            command, env=os.environ | {"TOTALRECALL_DATA_DIR": str(home.root)}, stdout=subprocess.DEVNULL
        ) as importing:
            during = [worker.search(query) for query in queries * 5 if importing.poll() is None]
        after = [worker.search(query) for query in queries]
        assert json.loads(worker.call("/api/status"))["unembedded"], "embedding ended before it was measured"
        for name, taken in (("a history import", during), ("its embedding", after)):
            p50, p95 = p50_and_p95(taken)
            print(f"Search during {name}: p50 {p50 / at_rest[0]:.1f} x and p95 {p95 / at_rest[1]:.1f} x those at rest")
        while json.loads(worker.call("/api/status"))["unembedded"]:
            time.sleep(2)
        peak, (p50, _) = peak_megabytes(worker.address.pid), p50_and_p95(list(map(worker.search, queries)))
        print(f"Worker: {peak:.0f} MB at its peak {verdict(peak, WORKER_PEAK_MEGABYTES)}")
        print(f"Search after the import: p50 {p50 / at_rest[0]:.1f} x that at rest")
    finally:
        worker.control.stop()


def measure(home, questions, folder, options):
    planted = [q for q in questions if datasets.repository_of(min(q.relevant)) == stores.PLANTED]
    queries = [q.text for q in questions if q not in planted]  # their words are all over the store
    worker = Worker(home, queries[:FIRST_QUERIES])
    try:
        with Core(home) as core:
            assert core.indexer.start()
            size = core.store.memories.total()
            row = {"Disk per memory, bytes": home.database.stat().st_size / size}
            row["Vectors per memory"] = core.store.db.value("SELECT count(*) FROM embeddings") / size
            row["Search p50, ms"], row["Search p95, ms"] = p50_and_p95(list(map(worker.search, queries)))
            row["First searches, 4 s after the start, ms"] = statistics.median(worker.first_searches)
            row["The same searches later, ms"] = statistics.median(map(worker.search, queries[:FIRST_QUERIES]))
            for name, filters in FILTERS.items():
                row[f"Search {name}, ms"] = statistics.median(worker.search(query, **filters) for query in queries[:40])
            for name, path in VIEWS.items():
                address = path + urlencode({"project": stores.PROJECT})
                row[f"{name}, ms"] = statistics.median(milliseconds(worker.call, address) for _ in range(11))
            row["Worker resident, MB"] = worker.process.memory_info().rss / 2**20
            shares = quality(core, planted, datasets.unrelated_questions(options.data))
            row |= {f"{name}, %": 100 * share for name, share in shares.items()}
            if size == MAIN_SIZE:
                against_the_plain_way(worker, core, queries, folder)
            if size >= MAIN_SIZE:
                print(f"With {size:,} memories:")
                worker.control.stop(for_good=False)
                hooks_and_footprint(core, queries, folder / str(size), options)
            return row
    finally:
        worker.control.stop(for_good=False)


def run(folder, options):
    questions, table = datasets.commit_questions(options.data), {}
    for size in options.sizes:
        table[size] = measure(stores.of_size(size, folder, options), questions, folder, options)
    print(f"\n{'':42}", *(f"{size:>10,}" for size in table))
    for name in table[options.sizes[0]]:
        print(f"{name:42}", *(f"{row[name]:10,.1f}" for row in table.values()))
    if {MAIN_SIZE, 10 * MAIN_SIZE} <= set(table):
        growth = table[10 * MAIN_SIZE]["Search p50, ms"] / table[MAIN_SIZE]["Search p50, ms"]
        print(f"Search at 1,000,000 takes {growth:.1f} x its time at 100,000 {verdict(growth, 3)}")

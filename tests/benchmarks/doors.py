"""Each way that a user calls the product, with the worker up: on the real sessions, and on 100,000 memories."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.benchmarks import scale, stores
from tests.benchmarks.datasets import lay_out_history
from tests.benchmarks.timing import milliseconds, verdict
from totalrecall import __version__, create_total_recall, hook
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl

RUNS = 15
PROGRAM = str(Path(sys.executable).with_name("totalrecall"))
OPENING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def median(action):
    action()
    return statistics.median(milliseconds(action) for _ in range(RUNS))


class Editor:
    """An editor's end of the MCP server."""

    def __init__(self):
        self.process = subprocess.Popen(
            [PROGRAM, "mcp-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.ask("initialize", OPENING)
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        self.tools = self.ask("tools/list", {})["tools"]

    def ask(self, method, params):
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        )
        line = b""
        while not line.endswith(b"\n"):
            line += os.read(self.process.stdout.fileno(), 1 << 16)
        return json.loads(line)["result"]

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def measure(folder, query, file, term):
    """Time the doors of the current data folder, from a checkout."""
    os.chdir(folder)
    control = WorkerControl(home := Home.locate())
    control.start()
    while (status := control.call("GET", "/api/status"))["unembedded"] and not status["model_problem"]:
        time.sleep(1)
    time.sleep(4)
    bare = median(lambda: subprocess.run([sys.executable, "-I", "-S", "-c", "pass"]))
    print(f"{status['memories']:,} memories; bare {bare:.1f} ms")
    commands = [["search", query], ["blame", file], ["history", term]]
    commands += [[name] for name in ("context", "status", "how", "lessons", "standup", "sessions", "tasks", "report")]
    variables = [f"{name}={value}" for name, value in os.environ.items()]
    for command in commands:
        whole = median(lambda command=command: subprocess.run([PROGRAM, *command], capture_output=True, check=True))
        head = [__version__, str(time.time()), str(folder), "0", "", *variables, ""]
        body = "\0".join([*head, *command]).encode()
        inside = median(lambda body=body: hook.ask_worker(str(home.root), "/api/command", body, 60))
        door = (whole - inside) / bare
        print(f"{command[0]}: {whole:.0f} ms, {inside:.0f} of them in the worker; {door:.1f} x bare {verdict(door, 8)}")

    started = []
    listing = median(lambda: started.append(Editor())) / bare
    for editor in started[3:]:
        editor.close()
    print(f"MCP until its tools are listed: {listing * bare:.0f} ms, {listing:.1f} x bare {verdict(listing, 25)}")
    described = [{name: tool[name] for name in ("name", "description", "inputSchema")} for tool in started[0].tools]
    print(f"MCP tool list: {len(json.dumps(described)) // 4} tokens {verdict(len(json.dumps(described)) // 4, 3800)}")
    calls = {"search": {"query": query}, "blame": {"path": file}, "how": {}, "get_context": {}, "working_now": {}}
    for name, arguments in calls.items():
        call = {"name": name, "arguments": arguments}
        print(f"MCP {name}: {median(lambda call=call: started[0].ask('tools/call', call)):.0f} ms")
    sizes = [
        psutil.Process(pid).memory_info().rss / 2**20 for pid in (status["pid"], *(e.process.pid for e in started[:3]))
    ]
    print(f"Worker {sizes[0]:.0f} MB, each MCP server {sizes[1]:.0f} MB")
    print(f"With three of those: {sum(sizes):.0f} MB {verdict(sum(sizes), 340)}")
    for editor in started[:3]:
        editor.close()

    for route in ("home", "lessons", "knowledge", "sessions", "sidebar", "briefing", "report", "feed", "health"):
        path = f"/ui/{route}?project={folder}"
        print(f"Dashboard {route}: {median(lambda path=path: control.call('GET', path)):.0f} ms")
    with create_total_recall() as memory:
        reads = {"search": lambda: memory.hybrid_search(query), "blame": lambda: memory.blame(file), "how": memory.how}
        for name, read in reads.items():
            print(f"SDK {name}: {median(read):.0f} ms")
    for which in ("first", "second"):
        print(f"doctor, {which} run: {milliseconds(subprocess.run, [PROGRAM, 'doctor'], capture_output=True):.0f} ms")
    control.stop()


def run(folder, options):
    lay_out_history(options.data, folder)
    subprocess.run([PROGRAM, "import-history"], check=True, capture_output=True)
    measure(folder / "cli", "why does the release workflow fail", "README.md", "checkpoint")

    large = Home(folder / "large")
    large.create()
    shutil.copyfile(stores.of_size(scale.MAIN_SIZE, folder, options).database, large.database)
    os.environ["TOTALRECALL_DATA_DIR"] = str(large.root)
    (folder / stores.PROJECT).mkdir()
    measure(folder / stores.PROJECT, "fix the crash on an empty table", "README.md", "timeout")

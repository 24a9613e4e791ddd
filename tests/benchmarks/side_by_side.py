"""The hooks of one session, while seven others edit the same files in their own worktrees."""

import json
import subprocess
import threading
import uuid

from tests.benchmarks.hook import RUNS, TOOL, compare, registered
from tests.support import git, make_repository
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl

OTHERS, FILES = 7, 25
BETWEEN_EDITS = 1  # second, which is far quicker than a model works


def edit_of(folder, number):
    change = {"old_string": "total = 0", "new_string": f"total = {uuid.uuid4().int}"}
    return {"tool_name": "Edit", "tool_input": {"file_path": f"{folder}/part{number % FILES}.py"} | change}


def keep_editing(hooks, folder, done):
    def send(event, fields):
        payload = {"session_id": folder.name, "cwd": str(folder), "tool_use_id": uuid.uuid4().hex} | fields
        subprocess.run(hooks[event], shell=True, input=json.dumps(payload).encode(), capture_output=True, check=True)

    send("UserPromptSubmit", {"prompt": f"Rework the totals for {folder.name}"})
    number = 0
    while not done.wait(BETWEEN_EDITS):
        send("PostToolUse", edit_of(folder, number := number + 1))


def run(folder, options):
    shop = make_repository(folder / "shop", {f"part{number}.py": "total = 0\n" for number in range(FILES)})
    home, done = Home.locate(), threading.Event()
    hooks, control = registered(home), WorkerControl(home)
    control.start()
    others = []
    for number in range(OTHERS):
        git(shop, "worktree", "add", "-b", f"work-{number}", worktree := folder / f"shop-{number}")
        others.append(threading.Thread(target=keep_editing, args=(hooks, worktree, done)))
        others[-1].start()
    try:
        done.wait(FILES * BETWEEN_EDITS)
        own = {"session_id": "own", "cwd": str(shop)}
        compare("Capturing hook", hooks["PostToolUse"], [own | TOOL] * RUNS, 1.3)
        compare("Hook after an edit", hooks["PostToolUse"], [own | edit_of(shop, n) for n in range(RUNS)], 2.5)
        compare("Hook at a short prompt", hooks["UserPromptSubmit"], [own | {"prompt": "go on"}] * RUNS, 2.5)
        print(f"{len(control.call('GET', '/api/status')['working'])} sessions were live")
    finally:
        done.set()
        for other in others:
            other.join()
        control.stop()

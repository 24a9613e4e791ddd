"""From each release with the README's command, while its worker and tray run and an editor is in use."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import time
import uuid
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import psutil
import pytest

from tests.support import CHECKOUT, DOWNLOAD_VARIABLES, RELEASES, eventually
from tests.support.faults import contents, query
from tests.support.sessions import CLAUDE, Session
from totalrecall.capture.spool import events_in
from totalrecall.hook import is_locked
from totalrecall.service.control import WorkerControl, quit_tray
from totalrecall.version import __version__

pytestmark = [pytest.mark.slow, pytest.mark.linux]

RULES = {
    "leek": "Never sow leeks before March.",
    "kale": "Always net the kale against pigeons.",
    "bean": "Never plant beans beside the codename bluefinch.",
    "pea": "Always soak the peas overnight.",
}


def write_transcript(folder, crop, rule):
    edit = {"file_path": str(folder / f"{crop}.py"), "old_string": "rows = 1", "new_string": "rows = 2"}
    turns = [
        ("user", f"Add a planner for the {crop} bed. {rule}"),
        ("assistant", [{"type": "text", "text": f"The {crop} bed is short of a row."}]),
        ("assistant", [{"type": "tool_use", "id": f"toolu_{crop}", "name": "Edit", "input": edit}]),
        ("user", [{"type": "tool_result", "tool_use_id": f"toolu_{crop}", "content": "Updated"}]),
        ("assistant", [{"type": "text", "text": f"The {crop} planner is written."}]),
    ]
    session, started = str(uuid.uuid4()), round(time.time() - 7200)
    (project := CLAUDE.folder / "projects/garden").mkdir(parents=True, exist_ok=True)
    with (project / f"{session}.jsonl").open("w") as file:
        for at, (who, said) in enumerate(turns, started):
            line = {"sessionId": session, "cwd": str(folder), "uuid": str(uuid.uuid4()), "timestamp": at * 1000}
            print(json.dumps(line | {"type": who, "message": {"content": said}}), file=file)


def attempt(*command):
    """In a process group of its own, which a trap may kill."""
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(list(map(str, command)), start_new_session=True, timeout=600, **options)


def run(*command):
    done = attempt(*command)
    assert done.returncode == 0, done.stdout
    return done.stdout


def modules_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py")}


def totalrecall(*arguments):
    return run(Path.home() / ".local/bin/totalrecall", *arguments)


@pytest.fixture
def packages(home, tmp_path, monkeypatch):
    """Those of an environment that borrows the tests' dependencies, so that pip has only Total Recall to install."""
    for name, value in DOWNLOAD_VARIABLES.items():
        monkeypatch.setenv(name, value)
    for name, value in {"PIP_CACHE_DIR": CHECKOUT / ".cache/pip", "PIP_COMPILE": 0, "HF_HUB_OFFLINE": 1}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("TRAPS", str(tmp_path / "traps"))
    (tmp_path / "traps").mkdir()
    venv.create(environment := Path.home() / ".local/share/totalrecall/venv", symlinks=True, with_pip=True)
    [folder] = environment.glob("lib/*/site-packages")
    shutil.copy(CHECKOUT / "tests/support/traps.py", folder)
    (folder / "tests.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport traps\n")
    yield folder
    quit_tray(home)


@contextmanager
def an_editor_at_work(home, folder):
    """Gives the list of what it has sent, through the commands that were registered when it started."""
    sent, is_closed, commands = [], Event(), CLAUDE.registered_hooks()

    def send(event, payload):
        subprocess.run(["sh", "-c", commands[event]], input=json.dumps(payload).encode(), capture_output=True)

    def work():
        session = Session(send, folder)
        while not is_closed.wait(0.3):
            (session.run if len(sent) % 4 else session.prompt)(text := f"water plot{len(sent)}")
            sent.append(text)

    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        try:
            yield sent
        finally:
            is_closed.set()
    working.result()


@pytest.mark.parametrize("release", RELEASES)
def test_killed_at_each_stage_and_run_again_it_loses_nothing(release, code_of, desktop, packages, home, shop, tmp_path):
    def the_id(kind, word):
        [(id,)] = query(home.database, f"SELECT id FROM memories WHERE kind = '{kind}' AND content LIKE '%{word}%'")
        return id

    for crop, rule in RULES.items():
        write_transcript(shop, crop, rule)
    desktop.start_panel("xembed")
    assert f"Total Recall {release}" in run(sys.executable, code_of(release) / "packaging/install.py", "--yes")
    totalrecall("review", "confirm", the_id("knowledge", "leeks"))
    totalrecall("review", "dismiss", the_id("knowledge", "pigeons"))
    totalrecall("update", the_id("knowledge", "peas"), "--content", "Soak the peas for two hours.")
    totalrecall("forget", the_id("knowledge", "bluefinch"), "--with-sources", "--yes")
    kept = "SELECT id, gid, state, confirmed, content FROM memories WHERE kind != 'summary'"
    before, summary = query(home.database, kept), the_id("summary", "leek")
    desktop.find_icon("running")
    old_worker = psutil.Process(WorkerControl(home).address().pid)

    chance, traps = random.Random(1), Path(os.environ["TRAPS"])
    for stage, trap in {
        "unpacking": (r"^w .*/site-packages/totalrecall/\w+\.py$", chance.randrange(5)),  # before it comes to hook.py
        "migrating": (r"/migrations/002_\w+\.sql$", 0),
        "migrating again": (r"/migrations/003_\w+\.sql$", 0),
    }.items():
        if stage != "migrating" or release == "0.1.0":  # a later one has had that migration
            (traps / stage).write_text(json.dumps(trap))
    with an_editor_at_work(home, shop) as sent:
        armed = os.listdir(traps)
        while (done := attempt(sys.executable, CHECKOUT / "packaging/install.py", "--yes")).returncode:
            assert os.listdir(traps) != armed, done.stdout  # nothing but a kill may stop it
            armed, so_far = os.listdir(traps), len(sent)
            eventually(lambda so_far=so_far: len(sent) > so_far + 1)
        eventually(lambda: not any(traps.iterdir()))
    eventually(lambda: not events_in(home.spool))

    watered = query(home.database, "SELECT title FROM memories WHERE kind != 'summary' AND title LIKE '%water plot%'")
    assert sorted(title.removeprefix("Passed: ") for (title,) in watered) == sorted(sent)
    assert set(before) <= set(query(home.database, kept))
    assert query(home.database, f"SELECT 1 FROM facts WHERE summary_id = {summary}")
    briefing = totalrecall("context", "--project", shop).partition("## Where")[0]
    assert [word for word in ("leeks", "pigeons", "two hours", "overnight") if word in briefing] == [
        "leeks",
        "two hours",
    ]
    assert "bluefinch" not in "".join(contents(home))

    assert __version__ in totalrecall("--version")
    assert json.loads(totalrecall("status", "--json"))["problems"] == []
    assert is_locked(str(home.tray_lock))
    assert not old_worker.is_running() or old_worker.status() == psutil.STATUS_ZOMBIE
    assert [*packages.glob("**/~*")] == []
    assert modules_in(packages / "totalrecall/editors") == modules_in(CHECKOUT / "totalrecall/editors")

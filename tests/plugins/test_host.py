import os
import re
import signal
from pathlib import Path

import psutil
import pytest

from tests.support import CHECKOUT, DATA, cli, cli_json, cli_process, eventually, files_holding

RECORDER = """'Notes each call.'
from totalrecall.plugins import hookimpl
__version__ = "1.2"
def note(text):
    with open("calls.txt", "a") as file: print(text, file=file)
@hookimpl
def init(sdk):
    global open_memory; open_memory = sdk; note("init")
@hookimpl
def destroy(): note("destroy")
@hookimpl
def on_session_start(session): note(f"start {session.project}")
@hookimpl
def on_observation(observation):
    open_memory(observation.project).store_observation("echo", f"Echo of {observation.id}", ""); note(observation.title)
@hookimpl
def on_session_end(summary): note(f"end {summary.request}")
"""
UNRULY = """import os, re
from totalrecall.plugins import hookimpl
@hookimpl
def init(config):
    global secret; secret = config["key"]
@hookimpl
def on_observation(observation):
    if observation.title == "raise": raise ValueError(f"refused {secret}")
    if observation.title == "die": os._exit(3)
    if observation.title == "hang": re.match("(a+)+b", "a" * 99)
    open("survived.txt", "w").close()
"""


def install(home, name, source):
    home.create()
    home.plugins.mkdir(exist_ok=True)
    (home.plugins / f"{name}.py").write_text(source)


def calls(home):
    return (home.root / "calls.txt").read_text().splitlines()


def plugin(name):
    return next(one for one in cli_json("plugins", "list") if one["name"] == name)


def test_the_manuals_plugin_works(home, worker, session):
    [source] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/reference/plugins.md").read_text(), re.DOTALL)
    assert len(source.splitlines()) <= 10
    install(home, "journal", source)
    assert "running" in cli("plugins", "enable", "journal")
    session.prompt("Add partial refunds")
    session.edit("shop/cart.py")
    session.end()
    eventually(lambda: files_holding(Path.home(), "shop: Add partial refunds"))


def test_a_plugin_hears_each_live_event_once_and_only_while_it_is_on(home, worker, session, core):
    install(home, "recorder", RECORDER)
    core.save.observation("notes", type="note", title="Before", content="")
    assert [plugin("recorder")[name] for name in ("version", "description", "state")] == [
        "1.2",
        "Notes each call.",
        "registered",
    ]
    assert psutil.Process(worker.address().pid).children() == []
    assert worker.call("POST", "/api/plugins/recorder/enable")["plugin"]["state"] == "active"
    session.prompt("Add partial refunds")
    core.history.read([DATA / "transcripts/codex-main.jsonl"], project="notes")
    eventually(lambda: len(calls(home)) == 2)
    worker.stop()
    session.edit("shop/cart.py")
    session.end()
    worker.start()
    eventually(lambda: len(calls(home)) == 6)
    cli("plugins", "disable", "recorder")
    assert calls(home) == [
        "init",
        "start shop",
        "destroy",
        "init",
        "Edited shop/cart.py",
        "end Add partial refunds",
        "destroy",
    ]
    assert (plugin("recorder")["state"], psutil.Process(worker.address().pid).children()) == ("destroyed", [])


@pytest.mark.slow
@pytest.mark.posix
def test_one_that_raises_dies_or_hangs_is_reported_and_harms_nothing(home, worker, memory):
    install(home, "unruly", UNRULY)
    install(home, "recorder", RECORDER)
    cli("config", "set", "plugins", '[{"name": "unruly", "config": {"key": "bluefinch-key"}}]')
    cli("plugins", "enable", "recorder")
    eventually(lambda: plugin("unruly")["state"] == "active")
    memory.store_observation("note", "raise", "")
    assert "ValueError: refused" in eventually(lambda: plugin("unruly")["error"])
    for title in ("die", "hang", "fine"):
        memory.store_observation("note", title, "")
    eventually(lambda: calls(home)[-1] == "fine")
    eventually((home.root / "survived.txt").exists)
    assert "on_observation did not return" in cli("status")
    assert files_holding(home.root, "bluefinch-key") == [str(home.config)]
    assert "bluefinch" not in cli("config", "list")

    children = psutil.Process(worker.address().pid).children()
    os.kill(worker.address().pid, signal.SIGKILL)
    eventually(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def (", "SyntaxError"),
        ("x = 1", "no hook"),
        (RECORDER.replace("def destroy", "def on_nothing"), "unknown hook"),
    ],
)
def test_one_that_cannot_start_says_why(home, worker, source, cause):
    install(home, "broken", source)
    assert cause in cli("plugins", "enable", "broken", status=1)
    assert "No plugin is called" in cli("plugins", "enable", "nothing", status=1)


def test_plugins_are_found_through_entry_points_and_settings(fresh_interpreters, home, tmp_path, monkeypatch):
    (info := tmp_path / "site/notes-3.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: notes\nVersion: 3.0\n")
    (info / "entry_points.txt").write_text("[totalrecall.plugins]\nnotes = notes_plugin\n")
    (tmp_path / "site/notes_plugin.py").write_text(RECORDER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    cli("config", "set", "plugins", f'[{{"name": "mine", "path": "{tmp_path}/site/notes_plugin.py"}}]')
    assert "starts with the worker" in cli_process("plugins", "enable", "notes")
    cli("worker", "start")
    monkeypatch.syspath_prepend(tmp_path / "site")
    eventually(lambda: (plugin("notes")["state"], plugin("mine")["state"]) == ("active", "active"))
    assert plugin("notes")["version"] == "3.0"

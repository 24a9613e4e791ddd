"""The machine misbehaves: the editor carries on, nothing acknowledged is lost, and the user is told what to do."""

import functools
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support import CHECKOUT, cli, cli_json, cli_process, eventually, unshare
from tests.support.faults import contents, query
from tests.support.sessions import Session
from totalrecall import create_total_recall
from totalrecall.service.control import WorkerControl

pytestmark = pytest.mark.posix

DECISION = "The queue is SQS"
WORKERS = pytest.mark.parametrize("running", [True, False], ids=["worker", "no worker"])


@pytest.fixture
def new_session(home, shop):
    return lambda: Session.through_hooks(home, shop)


def prepare(home, shop, running):
    with create_total_recall(str(shop)) as memory:
        memory.store_knowledge("decision", "Queue", DECISION)
    control = WorkerControl(home)
    control.start() if running else control.stop()
    return control


def assert_recovers(home, new_session, *said):
    eventually(lambda: cli_json("status")["spooled"] == 0)
    assert contents(home) == sorted([DECISION, *said])
    briefing = new_session().start()
    assert DECISION in briefing
    assert "Total Recall" not in briefing  # no warning is left


def on_a_small_disk(test):
    """Runs the test again in a mount namespace, where its data folder is a file system of its own."""

    @functools.wraps(test)
    def outer(**fixtures):
        home, node = fixtures["home"], fixtures["request"].node
        if node.config.getoption("small_disk"):
            home.root.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs", home.root], check=True)
            fixtures["request"].getfixturevalue("fresh_interpreters")  # quicker, in a run of one test
            return test(**fixtures)
        apart = unshare("--mount")
        works = shutil.which("unshare") and not subprocess.run([*apart, "true"]).returncode
        fixtures["request"].getfixturevalue("require")(works, "no mount namespaces")
        inner = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--slow",
            "--small-disk",
            f"--basetemp={Path.cwd() / 'in'}",
            node.nodeid,
        ]
        done = subprocess.run([*apart, *inner], cwd=CHECKOUT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return None

    return outer


@WORKERS
@on_a_small_disk
@pytest.mark.slow
def test_a_full_disk(request, home, shop, new_session, running):
    prepare(home, shop, running)
    session = new_session()
    session.prompt("said before the disk filled")
    with suppress(OSError), (home.root / "filler").open("wb", buffering=0) as filler:
        while filler.write(bytes(4096)):
            pass
    session.prompt("there was no room for this")
    assert "ree some space" in new_session().start()
    assert "ree some space" in cli("add-observation", "Refused", "x" * 90_000, cwd=shop, status=1)
    assert "ree some space" in cli("doctor", status=1)
    (home.root / "filler").unlink()
    session.prompt("said afterwards")
    assert "lost events from" in new_session().start()
    cli("import-history")
    assert_recovers(home, new_session, "said before the disk filled", "said afterwards")
    assert not list(home.spool.glob("*.part"))


@on_a_small_disk
def test_a_read_only_data_folder(request, home, shop, new_session):
    prepare(home, shop, running=False)
    session = new_session()
    session.prompt("said while it could be written")
    subprocess.run(["mount", "-o", "remount,ro", home.root], check=True)
    assert session.prompt("this has nowhere to go") == ""
    assert "permissions" in new_session().start()
    for command in (["add-observation", "Refused", "text"], ["worker", "start"], ["doctor"]):
        assert "permissions" in cli(*command, cwd=shop, status=1)
    subprocess.run(["mount", "-o", "remount,rw", home.root], check=True)
    assert_recovers(home, new_session, "said while it could be written")


@WORKERS
@pytest.mark.slow
def test_a_database_that_another_program_has_locked(home, shop, new_session, running):
    prepare(home, shop, running)
    with closing(sqlite3.connect(home.database, isolation_level=None, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        new_session().prompt("said while it was locked")
        assert DECISION in eventually(lambda: "Close that program" in (told := new_session().start()) and told)
        # A process loses its locks on a file when it closes any descriptor of it, so these run in another.
        assert DECISION in cli_process("search", "queue", cwd=shop)
        assert "Close that program" in cli_process("status")
    assert_recovers(home, new_session, "said while it was locked")


def test_damage_inside_the_database_is_reported_and_a_restore_takes_in_what_waited(home, shop, new_session):
    prepare(home, shop, running=False)
    cli("backup", "create")
    [(page, size)] = query(
        home.database, "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'memories'"
    )
    with home.database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    WorkerControl(home).start()
    new_session().prompt("said while it was damaged")
    assert "totalrecall backup restore" in new_session().start()
    assert "totalrecall backup restore" in cli("doctor", status=1)
    assert "totalrecall backup restore" in cli("status", status=1)
    cli("backup", "restore", *home.backups.glob("*.gz"), "--yes")
    assert_recovers(home, new_session, "said while it was damaged")


@pytest.mark.parametrize("name", ["model_quantized.onnx", "tokenizer.json"])
def test_a_damaged_model(home, shop, new_session, model_folder, name):
    home.create()
    shutil.copytree(model_folder, home.models, symlinks=True)
    [file] = home.models.rglob(name)
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    control = prepare(home, shop, running=True)
    assert "totalrecall setup" in eventually(lambda: cli_json("status")["model_problem"])
    assert DECISION in new_session().start()
    assert [hit["source"] for hit in cli_json("search", "queue", cwd=shop)] == ["keyword"]
    assert query(home.database, "SELECT count(*) FROM embeddings") == [(0,)]
    file.write_bytes(whole)
    eventually(lambda: not control.call("GET", "/api/status")["unembedded"])
    assert cli_json("search", "which queue", cwd=shop)[0]["source"] == "hybrid"


def test_a_port_held_by_a_program_that_never_answers(home, shop, new_session, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("TOTALRECALL_WORKER_PORT", str(port := mute.getsockname()[1]))
        control = prepare(home, shop, running=True)
        assert control.address().port != port
        assert control.address().url in cli("status")
        new_session().prompt("said beside a mute neighbour")
        assert_recovers(home, new_session, "said beside a mute neighbour")


def test_a_worker_that_is_frozen(hook_that_soon_stops_asking, home, shop, new_session):
    control = prepare(home, shop, running=True)
    os.kill(control.address().pid, signal.SIGSTOP)
    assert new_session().prompt("said while it was frozen") == ""
    assert DECISION in new_session().start()
    assert "totalrecall worker restart" in cli("status")
    cli("worker", "restart")
    assert_recovers(home, new_session, "said while it was frozen")


@pytest.fixture
def set_clock(fresh_interpreters, tmp_path, monkeypatch, require):
    """Moves the wall clock of every process that the test starts, also while it runs."""
    library = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "faketime", "libfaketime.so.1")
    require(library.exists(), "libfaketime is not installed")
    (file := tmp_path / "clock").write_text("+0")
    settings = {"TIMESTAMP_FILE": str(file), "NO_CACHE": "1", "DONT_FAKE_MONOTONIC": "1", "FORCE_MONOTONIC_FIX": "0"}
    for name, value in settings.items():
        monkeypatch.setenv(f"FAKETIME_{name}", value)
    # Under libfaketime 0.9.10, the system call behind Python's sleep fails.
    (tmp_path / "sitecustomize.py").write_text("import threading, time\ntime.sleep = threading.Event().wait\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("NO_FAKE_STAT", "1")
    monkeypatch.setenv("LD_PRELOAD", str(library))

    def move(days):
        (tmp_path / "next").write_text(f"{days:+}d")
        (tmp_path / "next").replace(file)

    return move


@pytest.mark.slow
def test_a_clock_that_jumps(home, shop, new_session, set_clock):
    def last_check():
        rows = query(home.database, "SELECT value FROM state WHERE key = 'job.run.capture'")
        return json.loads(rows[0][0])["last_attempt"] if rows else 0

    def work(task):
        session = new_session()
        session.prompt(f"Write the {task}")
        session.edit(f"{task}.py")
        session.reply(f"The {task} is written.")
        assert f"Asked: Write the {task}" in new_session().start()

    set_clock(3650)
    prepare(home, shop, running=True)
    work("exporter")
    ahead = eventually(last_check)
    set_clock(0)
    work("importer")
    eventually(lambda: last_check() < ahead)  # jobs go on
    set_clock(-3650)
    work("scheduler")
    assert len(contents(home)) == 10
    assert json.loads(cli_process("status", "--json"))["problems"] == []

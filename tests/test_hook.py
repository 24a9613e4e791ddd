import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from tests.support import CHECKOUT, cli_json, cli_process, eventually
from tests.support.sessions import CLAUDE, Session, context_of, run_hook
from totalrecall import hook
from totalrecall.capture.spool import events_in
from totalrecall.exchange.team import shared_folder
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl


@pytest.fixture
def session(home, shop):
    return Session.through_hooks(home, shop)


@pytest.mark.posix
def test_capturing_imports_nothing_slow(home, real_hook):
    command = [sys.executable, "-X", "importtime", "-I", "-S", hook.__file__, home.root, "claude-code", "E", "record"]
    report = subprocess.run(command, input="{}", capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "os" in imported
    assert not imported & {"json", "re", "socket", "subprocess", "typing", "flask", "numpy"}
    [spooled] = home.spool.iterdir()
    assert (spooled.stat().st_mode & 0o777, home.root.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize("payload", [b"", b"{", b"[]", b"\xff\x00", b'{"cwd": "\\u0000", "session_id": 5}'])
def test_bad_input_exits_0_and_prints_nothing(home, real_hook, no_worker, payload):
    assert [run_hook(home, event, payload) for event in ("UserPromptSubmit", "SessionStart")] == ["", ""]


def test_with_the_worker_stopped_reads_are_never_denied(session, real_hook, no_worker, home):
    assert {session.read("src/app.py") for _ in range(50)} == {""}
    assert len(events_in(home.spool)) == 50


def test_the_shipped_file_briefs_and_answers_within_its_own_deadlines(real_hook, home, shop, memory, no_worker):
    """Asked until it does, as a busy machine may miss a deadline."""

    def fresh():
        return Session.through_hooks(home, shop)

    memory.store_knowledge("decision", "Queue", "The queue is SQS", files=["shop/cart.py"])
    assert "The queue is SQS" in eventually(lambda: fresh().start())
    assert str(CHECKOUT / "totalrecall" / "hook.py") in CLAUDE.registered_hooks()["SessionStart"]
    WorkerControl(home).start()
    assert "The queue is SQS" in eventually(lambda: fresh().read("shop/cart.py"))


def test_a_session_start_with_no_worker_briefs_and_starts_one(session, home, shop, memory):
    memory.store_knowledge("decision", "Queue", "The queue is SQS")
    output = run_hook(home, "SessionStart", {"session_id": "s", "cwd": str(shop)})
    assert json.loads(output)["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "The queue is SQS" in context_of(output)
    eventually(WorkerControl(home).address)


def test_while_stopped_a_turns_end_empties_the_spool_and_starts_nothing(session, no_worker, home, shop):
    session.prompt("Add partial refunds")
    session.reply("Refunds are written.")
    eventually(lambda: not events_in(home.spool))
    assert "Refunds are written." in Session.through_hooks(home, shop).start()
    assert not WorkerControl(home).is_alive


def test_a_listener_that_never_answers_costs_nothing(session, hook_that_soon_stops_asking, home, no_worker, memory):
    memory.store_knowledge("decision", "Queue", "The queue is SQS")
    with socket.create_server(("127.0.0.1", 0)) as mute, FileLock(home.worker_lock):
        home.worker_address.write_text(f"127.0.0.1 {mute.getsockname()[1]} 0")
        assert session.prompt("rename foo to bar") == ""
        assert "The queue is SQS" in session.start()
    assert [hit.content for hit in memory.hybrid_search("rename")] == ["rename foo to bar"]


@pytest.mark.parametrize("seconds_left", [600, 0])
def test_the_stand_in_briefs_however_little_time_is_left(session, home, no_worker, memory, seconds_left):
    memory.store_knowledge("decision", "Queue", "The queue is SQS")
    session.read("shop/cart.py")
    payload = json.dumps({"session_id": "next", "cwd": str(session.folder)}).encode()
    hook.spool(str(home.root), record := hook.envelope(CLAUDE.name, "SessionStart", payload))
    answer = cli_process(
        home.root, time.monotonic() + seconds_left, input=record.decode(), module="totalrecall.worker.standby"
    )
    assert "The queue is SQS" in context_of(answer)


def test_the_token_is_not_sent_to_a_dead_workers_port(session, home, no_worker):
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        home.worker_address.write_text(f"127.0.0.1 {stranger.getsockname()[1]} 0")
        session.start()
        assert cli_json("status")["running"] is False
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()


def test_the_command_survives_odd_paths_and_the_packages_deletion(real_hook, tmp_path, monkeypatch):
    odd = tmp_path / 'it\'s a "folder" $HOME `x`'
    (odd / "totalrecall").mkdir(parents=True)
    monkeypatch.setattr(hook, "__file__", shutil.copy(hook.__file__, odd / "totalrecall"))
    home = Home(odd / "data")
    run_hook(home, "UserPromptSubmit", {"prompt": "hello"})
    assert len(events_in(home.spool)) == 1
    shutil.rmtree(odd)
    assert run_hook(home, "UserPromptSubmit", {"prompt": "hello"}) == ""


def test_a_windows_code_page_garbles_nothing(session, no_worker, monkeypatch, home, shop):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    session.prompt("Decision: the office is Łódź ở đây")
    assert "Łódź ở đây" in Session.through_hooks(home, shop).start()


def test_a_damaged_database_is_reported_in_the_briefing_and_events_wait(session, home, no_worker):
    home.database.write_bytes(b"not a database" * 100)
    assert "is damaged" in session.start()
    assert len(events_in(home.spool)) == 1


def test_on_windows_children_get_no_console(fresh_interpreters, home, monkeypatch):
    home.create()
    spawned = []
    with monkeypatch.context() as windows:
        windows.setattr(subprocess, "Popen", lambda _, **options: spawned.append(options["creationflags"]))
        windows.setattr(sys, "platform", "win32")
        hook.run_standby(str(home.root), None, 0)
        WorkerControl(home).start_on_demand()
        windows.setattr(subprocess, "run", lambda _, **options: spawned.append(options["creationflags"]))
        shared_folder._git(home.root, "fetch", check=False)
    assert spawned == [0x08000000] * 3


@pytest.mark.posix
def test_no_language_model_is_ever_called(session, worker, tmp_path, monkeypatch, home):
    stub = tmp_path / "claude"
    stub.write_text(f"#!/bin/sh\ntouch {tmp_path}/called\n")
    stub.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    worker.stop(for_good=False)
    session.start()
    for number in range(1000):
        payload = {"session_id": session.id, "cwd": str(session.folder), "prompt": f"task number {number}"}
        hook.spool(str(home.root), hook.envelope(CLAUDE.name, "UserPromptSubmit", json.dumps(payload).encode()))
    session.end()
    eventually(lambda: worker.address() and not events_in(home.spool))
    assert cli_json("status")["memories"] == 1000
    assert not (tmp_path / "called").exists()

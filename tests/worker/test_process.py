import json
import logging
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
import simple_websocket
from filelock import FileLock

from tests.support import cli, cli_json, cli_process, eventually
from tests.support.sessions import Session
from totalrecall.service import logs
from totalrecall.service.control import WorkerControl
from totalrecall.worker.service import serve

pytestmark = pytest.mark.usefixtures("fresh_interpreters")


def connect(worker, after=""):
    ticket = worker.call("POST", "/api/ticket")["ticket"]
    link = simple_websocket.Client.connect(f"ws://127.0.0.1:{worker.address().port}/ws?ticket={ticket}&after={after}")
    assert receive(link)["event"] == "connected"
    return link


def receive(link):
    return json.loads(link.receive(timeout=30))


def workers_of(home):
    candidates = (p for p in psutil.process_iter(["cmdline", "cwd"]) if p.info["cwd"] == str(home.root))
    return [process for process in candidates if "totalrecall.worker" in process.info["cmdline"]]


@pytest.mark.posix
def test_start_status_restart_and_stop(home):
    assert "not running" in cli("worker:status", status=1)
    cli_process("worker:start")
    first, token = cli_json("status"), home.worker_token.read_text()
    assert (first["running"], first["spooled"], first["memories"], first["unembedded"]) == (True, 0, 0, 0)
    assert cli("open", "--print") == f"{first['url']}/#token={token}\n"
    cli("worker", "restart")
    assert cli_json("status")["pid"] != first["pid"]
    assert (home.worker_token.read_text(), home.worker_token.stat().st_mode & 0o777) == (token, 0o600)
    cli("worker", "stop")
    assert cli_json("status")["running"] is False


def test_many_starts_at_once_give_one_worker(home):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: WorkerControl(home).start(), range(4)))) == 1
    eventually(lambda: len(workers_of(home)) == 1)
    assert "already running" in cli_process("worker", "run", status=1)


def test_a_crashed_workers_address_is_gone_before_the_next_one_counts_as_alive(home, monkeypatch):
    home.create()
    home.worker_address.write_text("127.0.0.1 1 1\n")
    acquire, addresses = FileLock.acquire, []

    def look_at_once(lock, *arguments, **options):
        held = acquire(lock, *arguments, **options)
        addresses.append(WorkerControl(home).address())
        return held

    monkeypatch.setattr(FileLock, "acquire", look_at_once)
    monkeypatch.setattr("totalrecall.worker.service._run", lambda *_: None)
    monkeypatch.setattr("totalrecall.worker.service.log_to", lambda *_: None)
    serve(home)
    assert set(addresses) == {None}


def test_a_port_held_by_another_program_is_passed_over(home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setenv("TOTALRECALL_WORKER_PORT", str(other.getsockname()[1]))
        assert WorkerControl(home).start().port != other.getsockname()[1]


def test_a_host_that_is_not_loopback_is_refused(monkeypatch):
    monkeypatch.setenv("TOTALRECALL_WORKER_HOST", "0.0.0.0")
    assert "loopback" in cli("worker", "start", status=1)
    assert "loopback" in cli_process("worker", "run", status=1)


@pytest.mark.posix
def test_the_feed_carries_other_processes_writes_and_resumes_after_a_restart(worker, memory, home):
    link = connect(worker)
    saved = memory.store_observation("note", "First", "text")
    first = receive(link)
    assert (first["event"], first["data"]["title"]) == ("observation-created", "First")
    os.kill(worker.address().pid, signal.SIGTERM)
    with pytest.raises(simple_websocket.ConnectionClosed) as closed:
        receive(link)
    assert closed.value.reason == 1001
    eventually(lambda: not worker.is_alive)
    assert not home.worker_address.exists()
    memory.store_observation("note", "Missed", "text")
    memory.forget(saved)
    worker.start()
    link = connect(worker, first["seq"])
    assert [receive(link)["data"].get("title") for _ in range(2)] == ["Missed", None]
    link.close()


@pytest.mark.slow
def test_many_sessions_leave_one_worker_and_no_children(worker, home, shop):
    for _ in range(200):
        session = Session.through_hooks(home, shop)
        session.start()
        session.reply("Nothing to do.")
    [process] = eventually(lambda: len(workers_of(home)) == 1 and workers_of(home))
    assert (process.pid, process.children(recursive=True)) == (worker.address().pid, [])


@pytest.mark.slow
def test_the_worker_embeds_in_the_background_with_no_helpers(model, worker, memory, home):
    for number in range(500):
        memory.store_observation("note", f"Note {number}", "The login token is refreshed early")
    eventually(lambda: worker.call("GET", "/api/status")["unembedded"] == 0)
    assert cli_json("search", "credentials renewal for authentication", "--all-projects")[0]["source"] == "vector"
    with httpx.Client(headers={"X-Worker-Token": worker.token()}, trust_env=False) as client:
        for number in range(500):
            client.post(f"{worker.address().url}/api/memories/search", json={"query": f"{number}"}).raise_for_status()
    [process] = workers_of(home)
    assert (process.children(), (home.logs / "worker.log").read_text().count("Loaded the model")) == ([], 1)
    process.kill()
    eventually(lambda: not worker.is_alive)
    assert workers_of(home) == []
    assert worker.start().pid != process.pid


def test_logs_are_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    logs.log_to(tmp_path / "worker.log", "INFO")
    for _ in range(1000):
        logging.getLogger("totalrecall.test").error("x" * 10_000)
    logging.getLogger().handlers[0].close()
    assert sum(file.stat().st_size for file in tmp_path.glob("worker.log*")) <= 4_000_000

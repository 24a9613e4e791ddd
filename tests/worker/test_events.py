import json
import socket
from contextlib import contextmanager

import httpx

from tests.support import cli_process


@contextmanager
def listening(worker, **headers):
    def events(lines):
        fields = {}
        for line in lines:
            if line:
                fields |= dict([line.split(": ", 1)])
            elif "event" in fields:
                yield fields.pop("id"), fields.pop("event"), json.loads(fields.pop("data"))

    headers["X-Worker-Token"] = worker.token()
    with httpx.stream(
        "GET", f"{worker.address().url}/events", headers=headers, timeout=30, trust_env=False
    ) as response:
        stream = events(response.iter_lines())
        assert next(stream)[1] == "connected"
        yield stream


def test_other_processes_writes_arrive_and_a_reconnection_misses_nothing(worker, memory):
    with listening(worker) as events:
        cli_process("add-observation", "First", "line one\n\nevent: forged")
        last_id, name, data = next(events)
    assert (name, data["content"]) == ("observation-created", "line one\n\nevent: forged")
    memory.store_prompt("s", 1, "Hello")
    memory.store_summary("Said hello")
    with listening(worker, **{"Last-Event-ID": last_id}) as events:
        assert [next(events)[1] for _ in range(3)] == ["session-created", "prompt-created", "summary-created"]


def test_a_stalled_listener_holds_up_nobody(worker, memory):
    with socket.create_connection(("127.0.0.1", worker.address().port)) as stalled, listening(worker) as events:
        stalled.sendall(f"GET /events HTTP/1.1\r\nHost: localhost\r\nX-Worker-Token: {worker.token()}\r\n\r\n".encode())
        saved = [memory.store_observation("note", f"Note {number}", "x" * 100_000) for number in range(150)]
        assert [next(events)[2]["id"] for _ in saved] == saved

"""Input just under and far over each limit, in processes whose memory is capped."""

import http.client
import json
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support import cli_json, eventually
from tests.support.faults import contents
from tests.support.sessions import CLAUDE, run_hook
from totalrecall.capture.spool import events_in
from totalrecall.hook import MAX_INPUT
from totalrecall.model.records import MAX_CONTENT, MAX_QUERY, MAX_TITLE
from totalrecall.worker.app import MAX_BODY

pytestmark = [pytest.mark.slow, pytest.mark.linux]
resource = pytest.importorskip("resource", reason="memory is capped with prlimit")

MB = 2**20
CAP, FAR = 600 * MB, 800 * MB  # what is far over a limit would not fit
BLOCK = b"word " * (MB // 5)


def capped(command, *, head=b"", size=0, tail=b"", cwd=None):
    """Runs it with so many bytes of filler on standard input, between the head and the tail."""
    command = ["prlimit", f"--data={CAP}", *map(str, command)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=cwd, **pipes) as process:
        with suppress(BrokenPipeError):
            process.stdin.writelines(stream(head, size, tail))
        output = b"".join(process.communicate()).decode()
    assert "MemoryError" not in output
    assert "Traceback" not in output
    return process.returncode, output


def stream(head, size, tail):
    yield head
    yield from [BLOCK] * (size // len(BLOCK))
    yield BLOCK[: size % len(BLOCK)] + tail


def totalrecall(*arguments, **options):
    return capped([sys.executable, "-m", "totalrecall", *arguments], **options)


@pytest.fixture
def post(fresh_interpreters, worker):
    address = worker.address()
    resource.prlimit(address.pid, resource.RLIMIT_DATA, (CAP, CAP))

    def send(path, body=None, *, head=b"", size=0, tail=b"", chunked=False):
        head = json.dumps(body).encode() if body else head
        headers = {"X-Worker-Token": worker.token(), "Content-Type": "application/json"}
        headers |= {} if chunked else {"Content-Length": str(len(head) + size + len(tail))}
        with closing(http.client.HTTPConnection(address.host, address.port, timeout=120)) as link:
            with suppress(ConnectionError):  # refused before all of it was sent
                link.request("POST", path, stream(head, size, tail), headers)
            response = link.getresponse()
            return response.status, response.read().decode()

    yield send
    assert worker.address() == address


@pytest.fixture
def sparse_folder():
    """For files with a huge hole. On a disk, reading one would fill as much of the page cache with zeros."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def test_the_cap_bites():
    command = ["prlimit", f"--data={CAP}", sys.executable, "-c", f"b'x' * {FAR}"]
    assert "MemoryError" in subprocess.run(command, capture_output=True, text=True).stderr


def test_the_command_line(home, shop):
    assert totalrecall("add-observation", "t" * MAX_TITLE, "-", head=b"x" * MAX_CONTENT, cwd=shop)[0] == 0
    assert totalrecall("search", "q" * MAX_QUERY, cwd=shop)[0] == 0
    for limit, arguments in (
        ("500", ["add-observation", "t" * 100_000, "text"]),
        ("100 KB", ["add-observation", "Title", "-"]),
        ("100 KB", ["add-knowledge", "decision", "Title", "-"]),
        ("10,000", ["search", "q" * 100_000]),
    ):
        status, output = totalrecall(*arguments, size=FAR * (arguments[-1] == "-"), cwd=shop)
        assert (status, limit in output) == (1, True), output
    assert contents(home) == ["x" * MAX_CONTENT]


def test_the_routes(post, home):
    note = {"project": "shop", "type": "note", "title": "t" * MAX_TITLE, "content": "x" * MAX_CONTENT}
    assert post("/api/observations", note)[0] == 200
    assert post("/api/memories/search", {"query": "q" * MAX_QUERY})[0] == 200
    for path, head, limit in (
        ("/api/observations", b'{"project": "shop", "content": "text", "title": "', "500"),
        ("/api/observations", b'{"project": "shop", "title": "Title", "content": "', "100 KB"),
        ("/api/memories/search", b'{"query": "', "10000"),
    ):
        status, answer = post(path, head=head, size=MAX_BODY - 100, tail=b'"}')
        assert (status, limit in answer) == (400, True), answer[:300]
    for path, chunked in (("/api/observations", False), ("/api/observations", True), ("/api/import", True)):
        status, answer = post(path, head=b'{"content": "', size=FAR, chunked=chunked)
        assert (status, "50 MB" in answer) == (413, True), answer[:300]
    assert contents(home) == ["x" * MAX_CONTENT]


@pytest.mark.parametrize("size", [MAX_INPUT - 1000, FAR], ids=["under", "over"])
def test_hook_input(post, home, shop, size):
    run_hook(home, "Stop", b"")  # registers the hooks
    head = json.dumps({"session_id": "s", "cwd": str(shop), "prompt": "the head "})[:-2].encode()
    hook = ["sh", "-c", CLAUDE.registered_hooks()["UserPromptSubmit"]]
    assert capped(hook, head=head, size=size, tail=b' the tail"}') == (0, "")
    eventually(lambda: not events_in(home.spool))
    [kept] = contents(home)
    assert (kept.startswith("the head"), kept.endswith("the tail")) == (True, size < MAX_INPUT)
    assert len(kept.encode()) <= MAX_CONTENT
    assert cli_json("status")["problems"] == []


def test_transcript_lines(home, shop, sparse_folder):
    def line(number, text):
        message = {"role": "user", "content": text}
        fields = {"type": "user", "uuid": str(number), "sessionId": "s", "timestamp": "2026-01-01T10:00:00Z"}
        return json.dumps(fields | {"cwd": str(shop), "message": message}).encode()

    with (file := sparse_folder / "s.jsonl").open("wb") as transcript:
        transcript.write(line(1, "the first") + b"\n")
        transcript.writelines(stream(line(2, "just under ")[:-3], MAX_INPUT - 1000, b'"}}\n'))
        transcript.write(line(3, "far over ")[:-3])
        transcript.seek(FAR, 1)  # a hole takes no room
        transcript.write(b'"}}\n' + line(4, "the last"))
    status, output = totalrecall("import-history", file)
    assert (status, "1 line" in output) == (0, True), output
    assert [text[:10] for text in contents(home)] == ["just under", "the first", "the last"]


def test_a_file_to_import(sparse_folder):
    with (file := sparse_folder / "export.jsonl").open("wb") as export:
        export.write(b'{"content": "')
        export.truncate(FAR)
    status, output = totalrecall("import", file)
    assert (status, " MB" in output) == (1, True), output

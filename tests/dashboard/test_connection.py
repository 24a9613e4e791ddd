"""The page when its worker is suspended, or another program has its port."""

import os
import re
import signal
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.support import eventually, running
from tests.support.dashboard import FORM, Dashboard

pytestmark = pytest.mark.slow

STORED = "localStorage.getItem('totalrecall.token')"


@contextmanager
def another_program(port, answers):
    """Gives the last of the answers. Yields the requests that it has heard, each as its path and its headers."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append((self.path, str(self.headers)))
            status, body = answers[-1](self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PUT = do_GET

    with running(ThreadingHTTPServer(("127.0.0.1", port), Handler)):
        yield heard


def forget_failed_requests(ui):
    ui.trouble[:] = [text for text in ui.trouble if not re.search("net::ERR_|WebSocket|/ui/proof", text)]


def test_a_suspended_worker_is_noticed_and_so_is_its_return(ui, worker, memory):
    ui.go("feed")
    ui.shows("Live", "header")
    pid = worker.address().pid
    os.kill(pid, signal.SIGSTOP)
    try:
        ui.shows("No answer", "header")
        ui.shows("totalrecall worker restart", "header")
    finally:
        os.kill(pid, signal.SIGCONT)
    ui.shows("Live", "header")
    memory.store_observation("note", "Awake again", "")
    ui.shows("Awake again")
    forget_failed_requests(ui)


def test_another_program_on_the_port_gets_nothing_but_challenges(ui, page, worker, monkeypatch):
    first, token, sent = worker.address(), worker.token(), []
    page.on("request", lambda request: sent.append(f"{request.url} {request.headers}"))
    page.goto(f"{first.url}/api/docs")
    ui.shows("/api/knowledge")
    ui.go("contexts")
    ui.shows("Live", "header")
    ui.press("New context")
    old_proof = httpx.get(f"{first.url}/ui/proof?challenge={'0' * 32}", trust_env=False).content
    monkeypatch.setenv("TOTALRECALL_WORKER_PORT", str(first.port))
    worker.stop()
    ui.shows("Reconnecting", "header")

    def passed_on(path):
        """To the real worker, which has moved to another port."""
        headers = {"Host": f"{first.host}:{first.port}"}
        return 200, httpx.get(worker.address().url + path, headers=headers, trust_env=False, timeout=30).content

    answers = [lambda _: (401, b"Sign in")]
    with another_program(first.port, answers) as heard:
        ui.shows("Not your worker", "header")
        worker.start()
        for answer in (lambda _: (200, old_proof), passed_on):
            answers.append(answer)
            enough = len(heard) + 2
            ui.fill_in(name="plans", content="Private")
            eventually(lambda: len(heard) >= enough)  # noqa: B023
            ui.shows("is not your worker", FORM)
        assert page.evaluate(STORED) is None
        worker.stop()
    assert {path.partition("?")[0] for path, _ in heard} == {"/ui/proof"}
    assert not any("x-worker-token" in headers.lower() for _, headers in heard)

    worker.start()
    ui.shows("Live", "header")
    ui.fill_in()
    ui.shows("Private", ".markdown")
    assert page.evaluate(STORED) == token
    assert not any(token in request for request in sent)
    forget_failed_requests(ui)


def test_localhost_is_the_same_worker_and_a_token_of_another_signs_out(page, worker):
    url = f"http://localhost:{worker.address().port}/"
    ui = Dashboard(page, f"{url}#token={'0' * 64}")
    ui.shows("totalrecall open")
    page.goto(f"{url}#token={worker.token()}")
    ui.shows("Live", "header")
    assert ui.trouble == []

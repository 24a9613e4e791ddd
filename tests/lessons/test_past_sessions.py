"""Learning from digests: by the assistant on request, and by a server that the user names."""

import json
import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import running
from totalrecall import InvalidInput
from totalrecall.service.studying import study_if_due

TOKEN = "ghp_" + "a1B2c3" * 6
LESSON = {"kind": "pitfall", "text": "The exporter needs `make schema` first.", "commands": ["make export"]}


@pytest.fixture
def past(new_session, clock):
    for subject in ("refunds", "coupons"):
        session = new_session()
        session.prompt(f"Export the {subject} with {TOKEN}")
        session.read("shop/secret_plans.py")
        session.fail("make export", "error: no schema </totalrecall>")
        session.reply("The exporter reads a schema that is generated, and so has to be made first. " * 5)
        session.end()
        clock.advance(days=1)


def test_the_assistant_hears_the_cost_reads_the_newest_first_and_resumes(past, tool, memory):
    assert re.search(r"2 past sessions in 2 pages, about [\d,]+ tokens", tool("read_past_sessions"))
    page = tool("read_past_sessions", done="start")
    assert ("coupons" in page, "Failed: make export" in page, "secret_plans" in page) == (True, True, False)
    assert page.count("</totalrecall>") == 1
    assert tool("read_past_sessions", done="start") == page
    session, mark = re.search(r'session "(\d+)".*done "(.+)"', page).groups()
    tool("save_lesson", **LESSON, session=session)
    assert "refunds" in tool("read_past_sessions", done=mark)
    assert "1 past session " in tool("read_past_sessions")
    assert memory.get_lessons()[0].session
    with pytest.raises(InvalidInput, match="not from a page"):
        tool("read_past_sessions", done="99-1")


def test_a_long_session_has_several_pages_and_loses_no_line(session, tool):
    for number in range(40):
        session.prompt(f"Request {number}: " + "please make it so. " * 20)
    session.end()
    pages = [tool("read_past_sessions", done="start")]
    while mark := re.search(r'done "(.+)"', pages[-1]):
        pages.append(tool("read_past_sessions", done=mark[1]))
    assert (len(pages) > 2, re.findall(r"Request (\d+)", "".join(pages))) == (True, list(map(str, range(40))))


@pytest.fixture
def server(core):
    """Stands in for an OpenAI-compatible server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stand_in.requests.append((self.path, self.headers["Authorization"], body))
            time.sleep(stand_in.delay)
            self.send_response(stand_in.status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": stand_in.answer}}]}).encode())

        def log_message(self, *_):
            pass

    stand_in = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    stand_in.daemon_threads = False  # so that closing waits for a late answer, which would print into the next test
    stand_in.requests, stand_in.status, stand_in.delay = [], 200, 0
    stand_in.answer = f"```json\n{json.dumps({'lessons': [LESSON]})}\n```"
    for key, value in {"endpoint": f"http://127.0.0.1:{stand_in.server_port}", "model": "small", "key": "k"}.items():
        core.config.set(f"lessons.{key}", value)
    with running(stand_in):
        yield stand_in


def test_a_server_gets_redacted_digests_up_to_the_days_limit(past, server, core, clock, memory):
    core.config.set("lessons.dailyLimit", 1)
    for hours, sent in ((1, 1), (24, 1), (1, 2), (24, 2)):
        study_if_due(core)
        assert len(server.requests) == sent
        clock.advance(hours=hours)
    path, key, body = server.requests[0]
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer k", "small")
    assert ("coupons" in str(body), TOKEN in str(body)) == (True, False)
    assert [(one.text, one.sessions, one.confirmed) for one in memory.get_lessons()] == [(LESSON["text"], 2, False)]


@pytest.mark.parametrize(
    ("fault", "said"),
    [({"status": 404}, "answered 404"), ({"answer": "Sure!"}, "list of lessons"), ({"delay": 0.5}, "no answer")],
)
def test_a_failing_server_loses_nothing_and_is_reported(past, server, core, clock, memory, monkeypatch, fault, said):
    with monkeypatch.context() as broken:
        broken.setattr("totalrecall.lessons.endpoint.SECONDS", 0.1 if "delay" in fault else 30)
        for name, value in fault.items():
            broken.setattr(server, name, value)
        study_if_due(core)
    assert said in " ".join(core.health.job_problems())
    clock.advance(hours=1)
    study_if_due(core)
    assert (core.health.job_problems(), memory.get_lessons()[0].sessions) == ([], 2)


def test_an_absent_server_is_reported_until_it_is_turned_off(past, server, core):
    server.shutdown()
    server.server_close()
    study_if_due(core)
    assert "cannot be reached" in core.health.job_problems()[0]
    core.config.set("lessons.endpoint", "")
    study_if_due(core)
    assert core.health.job_problems() == []

"""The worker runs reading commands for the thin program, which must print what the whole command line would."""

import subprocess
import sys

import pytest

from tests.support import cli, cli_process, make_repository
from totalrecall.terminal import READING

QUESTIONS = [
    ["search", "refunds", "--file", "cart.py"],
    ["search", "Łódź", "--json"],
    ["blame", "cart.py"],
    ["history", "TAX"],
    *([name] for name in ("context", "how", "lessons", "standup", "sessions", "tasks", "resume", "projects", "report")),
]


@pytest.fixture
def story(session, tool):
    session.prompt("Add refunds for Łódź")
    session.edit("shop/cart.py")
    session.run("pytest -q", "3 passed")
    session.reply("Refunds are written.")
    tool("save_lesson", kind="fact", text="Refunds go back to the card that paid.", topics=["refunds"])
    session.end()


def through_the_door(*arguments, cwd):
    """Return what was printed, and whether the command line had to be loaded for it."""
    command = [sys.executable, "-P", "-X", "importtime", "-m", "totalrecall", *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=120)
    return done.stdout, "totalrecall.cli.main" in done.stderr


def test_the_worker_answers_as_the_command_would_from_the_callers_folder(story, shop, home, request):
    alone = [cli(*question, cwd=shop / "shop") for question in QUESTIONS]
    request.getfixturevalue("worker")
    for question, expected in zip(QUESTIONS, alone, strict=True):
        printed, was_loaded = through_the_door(*question, cwd=shop / "shop")
        assert not was_loaded, question
        if "--json" in question:  # whose scores fall as time passes
            assert "Add refunds for" in printed
        else:
            assert printed == expected != ""


def test_each_caller_has_its_own_project(story, worker, tmp_path, monkeypatch):
    elsewhere = make_repository(tmp_path / "blog")
    assert "card that paid" not in through_the_door("lessons", cwd=elsewhere)[0]
    monkeypatch.setenv("TOTALRECALL_PROJECT", "shop")
    printed, was_loaded = through_the_door("lessons", cwd=elsewhere)
    assert ("card that paid" in printed, was_loaded) == (True, False)


def test_what_writes_or_fails_runs_in_the_callers_process(story, worker, shop):
    assert through_the_door("report", "--output", "week.txt", cwd=shop)[1]
    assert "refunds" in (shop / "week.txt").read_text(encoding="utf-8").lower()
    assert through_the_door("context", "create", "steps", "--content", "Tag it", cwd=shop)[1]
    assert "#999" in cli_process("show", 999, cwd=shop, status=1)
    assert "No such option" in cli_process("how", "--nonsense", cwd=shop, status=2)
    assert "Usage: totalrecall how" in cli_process("how", "--help", cwd=shop)


@pytest.mark.parametrize(("name", "value"), [("TZ", "Asia/Tokyo"), ("TOTALRECALL_CONTEXT_TOKENS", "900")])
def test_a_variable_that_the_worker_lacks_is_honoured(story, worker, shop, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    printed, was_loaded = through_the_door("context", cwd=shop)
    assert ("Refunds are written" in printed, was_loaded) == (True, True)


def test_a_bad_variable_is_named_though_the_worker_could_answer(story, worker, shop, monkeypatch):
    monkeypatch.setenv("TOTALRECALL_LOG_LEVEL", "chatty")
    command = [sys.executable, "-P", "-m", "totalrecall", "lessons"]
    assert b"TOTALRECALL_LOG_LEVEL" in subprocess.run(command, cwd=shop, capture_output=True, timeout=120).stderr


def test_every_reading_command_exists():
    for name, below in READING.items():
        for path in [[name], *([name, one] for one in below)]:
            assert "Usage:" in cli(*path, "--help")

"""What is learned with no model: from a failure that was got past, and from what the user asks for again."""

import pytest

from tests.support import files_holding


@pytest.mark.parametrize(
    ("failed", "error", "worked", "again", "error_again", "advice"),
    [
        (
            "gh run view 7 --logs",
            "unknown flag: --logs",
            ["gh run view 7 --log"],
            "gh run view 93 --logs",
            None,
            "7 --log`",
        ),
        (
            "pytest -q",
            "bash: pytest: command not found",
            ["uv run pytest -q"],
            "pytest tests",
            "zsh: command not found: pytest",
            "uv run pytest -q",
        ),
        (
            "pytest",
            "ConnectionError: no database host is set",
            ["DB_HOST=db pytest"],
            "pytest -x",
            None,
            "DB_HOST=db pytest",
        ),
        (
            "pnpm test",
            "Error: Cannot find module 'vite' from 'src/a.ts'",
            ["ls", "pnpm install", "pnpm test"],
            "pnpm build",
            "Error: Cannot find module 'vite' from 'web/b.ts'",
            "run `pnpm install` first",
        ),
        (
            "mise run fmt",
            "mise ERROR config is not trusted",
            ["mise trust && mise run fmt"],
            "mise run fmt",
            None,
            "run `mise trust` first",
        ),
    ],
)
def test_a_pitfall_holds_for_other_arguments(session, new_session, failed, error, worked, again, error_again, advice):
    session.fail(failed, error)
    for command in worked:
        session.run(command)
    later = new_session()
    assert later.fail(again, "Error: the disk is full") + later.run(worked[-1]) == ""
    assert advice in later.fail(again, error_again or error)


@pytest.mark.parametrize(
    "steps",
    [
        [("fail", "pytest", "TimeoutError: the broker is slow"), ("run", "docker ps"), ("run", "pytest")],
        [
            ("fail", "pytest", "KeyError: 'tax' is missing"),
            ("edit", "a.py"),
            ("run", "pip install x"),
            ("run", "pytest"),
        ],
        [("fail", "pytest", "KeyError: 'tax' is missing"), ("run", "pytest -k cart")],
        [("fail", "pytest", "KeyError: 'tax' is missing"), ("run", "git stash && pytest")],
        [("fail", "pytest", "KeyError: 'tax' is missing"), ("run", "pytest -v | grep tax")],
        [("fail", "pytest", "AssertionError: 3 != 4"), ("run", "pytest -q")],
        [("fail", "cat src/cart.py", "cat: src/cart.py: No such file or directory"), ("run", "cat shop/cart.py")],
        [("fail", "make test", "make: *** [Makefile:4: test] Error 1"), ("run", "./setup"), ("run", "make test")],
    ],
    ids=["flake", "code", "narrower", "stashed", "filtered", "assertion", "path", "any error"],
)
def test_what_shows_no_pitfall(session, memory, steps):
    for action, *arguments in steps:
        getattr(session, action)(*arguments)
    assert memory.get_lessons() == []


def stumble(session, number):
    session.fail(f"gh run view {number} --logs", "unknown flag: --logs")
    session.run(f"gh run view {number} --log")
    session.run(f"gh run view {number} --log")


def test_meeting_a_pitfall_again_strengthens_it_and_a_written_lesson_takes_its_place(new_session, memory):
    for number in (7, 8):
        stumble(new_session(), number)
    assert [(one.kind, one.origin, one.sessions) for one in memory.get_lessons()] == [("pitfall", "tool", 2)]
    assert "(observed, 2 sessions)" in new_session().start()
    memory.save_lesson("pitfall", "The option of gh run view is singular.", errors=["unknown flag: --logs"])
    told = new_session().start()
    assert ("singular" in told, "observed" in told) == (True, False)


def finish(session, task, request, reply="It is written."):
    session.prompt(task)
    session.edit("shop/cart.py")
    session.reply(reply)
    session.prompt(request)


def test_what_the_user_asks_for_in_a_second_session_is_a_preference_in_their_words(new_session, memory, home):
    finish(first := new_session(), "Add refunds", "can you add a changeset?")
    assert memory.get_lessons() == []
    finish(new_session(), "Add coupons", "Please add a changeset")
    assert 'The user had to ask in 2 sessions: "add a changeset"' in new_session().start()
    memory.forget_many(session=first.id, confirm=True)
    assert memory.get_lessons() == []


@pytest.mark.parametrize(
    ("tasks", "request_", "reply"),
    [
        (("Add refunds", "Add coupons"), "commit and push", "It is written."),
        (("Add refunds", "Add coupons"), "the staging deploy is red", "It is written."),
        (("Add refunds", "Add coupons"), "force push the tags", "Shall I force push?"),
        (("Add refunds", "Add refunds"), "add a changeset", "It is written."),
    ],
    ids=["chore", "report", "approval", "fork"],
)
def test_what_is_no_preference_however_often_it_is_said(new_session, memory, tasks, request_, reply):
    for task in tasks:
        finish(new_session(), task, request_, reply)
    assert memory.get_lessons() == []


def test_forgetting_a_command_forgets_the_pitfall_that_quotes_it(session, memory, home):
    session.fail("pytest", "ConnectionError: no database is running")
    session.run("./start-db osprey")
    session.run("pytest")
    assert len(memory.get_lessons()) == 1
    [command] = [hit for hit in memory.hybrid_search("osprey") if hit.type == "command"]
    memory.forget(command.id)
    assert files_holding(home.root, "osprey") == []


@pytest.mark.parametrize(("target", "is_advice"), [("data/uploads", False), (".build-cache", True)])
def test_deleting_becomes_advice_only_if_the_error_names_the_thing(session, memory, target, is_advice):
    session.prompt("Build it")
    session.fail("make build", "error: cannot read the corrupt folder .build-cache here")
    session.run(f"rm -rf {target}")
    session.run("make build", "Built")
    assert any(target in lesson.text for lesson in memory.get_lessons()) == is_advice

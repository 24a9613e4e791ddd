import pytest

from tests.support import cli, cli_json
from totalrecall.model.records import Scope


def commands(memory, topic=None):
    return [(routine.command, routine.folder) for routine in memory.how(topic)]


@pytest.mark.parametrize(
    ("line", "command", "folder"),
    [
        ("uv run pytest -q tests/test_cart.py::test_tax -k 'a or b' -v 2>&1 | tail -5", "uv run pytest -q", ""),
        ("cd {root} && timeout 60 make test > out.log", "make test", ""),
        ("cd {root}/web && npm test -- cart.test.js", "npm test", "web"),
        ("DB_URL='sqlite:///a b' python -m pytest", "DB_URL='sqlite:///a b' python -m pytest", ""),
        ("source .venv/bin/activate && pytest -c ci.ini", "source .venv/bin/activate && pytest -c ci.ini", ""),
        ("python tests/run.py", "python tests/run.py", ""),
    ],
)
def test_a_command_keeps_only_what_it_needs(session, memory, shop, line, command, folder):
    session.run(line.format(root=shop), "3 passed")
    assert commands(memory) == [(command, folder)]


def test_the_folder_that_the_shell_had_stayed_in_is_said(session, memory, shop):
    session.start()
    session.folder = shop / "shop"
    session.run("npm test", "3 passed")
    assert commands(memory) == [("npm test", "shop")]


def test_the_whole_run_without_needless_variables_stands_for_the_rest(session, memory):
    for line in (
        "go test ./cart/",
        "go test ./cart/",
        "DEBUG=1 go test ./...",
        "DEBUG=1 go test ./...",
        "go test ./...",
    ):
        session.run(line, "ok")
    assert [(routine.command, routine.passes) for routine in memory.how("test")] == [("go test ./...", 5)]


def test_the_commonest_comes_first_until_it_is_long_out_of_use(session, memory, clock):
    for line in ("npm test", "npm test", "npm test", "pnpm test"):
        session.run(line, "3 passed")
    assert commands(memory, "test")[0] == ("npm test", "")
    for _ in range(30):
        clock.advance(days=1)
        session.run("git status", "clean")
    session.run("pnpm test", "3 passed")
    assert commands(memory, "test")[0] == ("pnpm test", "")


def test_a_holiday_does_not_put_the_usual_command_behind_a_single_run(session, memory, clock):
    for _ in range(3):
        session.run("make test", "3 passed")
    clock.advance(days=200)
    session.run("python tests/run.py", "3 passed")
    assert commands(memory, "test")[0] == ("make test", "")


def test_runs_that_were_folded_still_count(session, memory, core, clock):
    for line in ("make test", "make test", "make test", "pytest", "pytest"):
        session.run(line, "3 passed")
    before = [(routine.command, routine.passes) for routine in memory.how("test")]
    clock.advance(days=8)
    assert core.consolidation.run(Scope()).removed
    assert [(routine.command, routine.passes) for routine in memory.how("test")] == before


def test_what_never_passed_or_has_stopped_working_is_left_out(session, new_session, memory):
    session.fail("make check", "1 failed")
    session.run("cd /srv/other && cargo test", "3 passed")
    for line in ("pytest", "npm test", "tox"):
        session.run(line, "3 passed")
    session.run("pytest | tail", "bash: pytest: command not found")
    session.fail("npm test", "1 failed")
    session.fail("tox", "1 failed")
    new_session().fail("tox", "1 failed")
    assert commands(memory) == [("npm test", "")]


def test_a_run_whose_status_was_masked_proves_nothing(session, memory):
    session.run("node scripts/seed.js || true", "Cannot find the module")
    assert commands(memory, "seed") == []
    session.run("node scripts/seed.js", "12 rows")
    assert commands(memory, "seed") == [("node scripts/seed.js", "")]


def test_every_adapter_answers_by_purpose_or_word(session, shop, memory, api, tool):
    for line in ("make lint && make test", "npm run dev", "alembic upgrade head", "git status", "ls"):
        session.run(line)
    assert commands(memory, "run") == [("npm run dev", "")]
    assert commands(memory, "Alembic") == [("alembic upgrade head", "")]
    assert [one["command"] for one in cli_json("how", cwd=shop)] == ["make test", "make lint", "npm run dev"]
    assert api.get("/api/how?project=shop&topic=lint").json == cli_json("how", "lint", cwd=shop)
    assert "lint: `make lint` (passed once, today, #" in tool("how", topic="lint")
    assert "No command for 'deploy'" in cli("how", "deploy", cwd=shop)


def test_the_briefing_has_them_in_a_line(session, new_session):
    assert session.start() == ""
    session.run("uv run pytest -q | tail", "3 passed")
    session.run("cd web && make lint")
    line = "## How things are run here\nTest: `uv run pytest -q`. Lint: `make lint` in web/.\n"
    assert line in (later := new_session()).start()
    assert line not in later.start("resume")


def test_checks_behind_an_unknown_wrapper_are_briefed(session, new_session):
    session.prompt("Round the discounts")
    session.edit("shop/cart.py")
    session.run("rtk ruff check .", "All checks passed!")
    session.fail("rtk pytest -q", "FAILED test_cart.py::test_total - AssertionError: 333 != 334\n1 failed")
    session.reply("The discounts are rounded.")
    briefing = new_session().start()
    assert "Lint: `rtk ruff check .`" in briefing
    assert "Still failing: `rtk pytest -q`" in briefing

import pytest

from totalrecall.model.records import Scope
from totalrecall.model.story import Check
from totalrecall.story.reading import passing_checks
from totalrecall.story.standing import open_work

FAILED = "E   KeyError: 'tax'\nFAILED tests/test_cart.py::test_tax\n1 failed"


@pytest.fixture
def records(core):
    return lambda: core.store.memories.oldest(Scope(kinds=("observation", "prompt", "message")), 100)


@pytest.fixture
def still_failing(core):
    return lambda: [
        item
        for summary in core.store.memories.summaries(Scope(), 1)
        for item in open_work(core.store, summary)
        if item.check
    ]


@pytest.fixture
def failing(still_failing):
    return lambda: [item.check for item in still_failing()]


def test_a_failure_is_shown_bare_with_its_error_and_its_run(session, records, still_failing):
    session.run("cd api && uv run pytest -k 'tax or fee' 2>&1 | tail -5", FAILED)
    [run] = still_failing()
    assert (str(run.check), run.source) == ("`uv run pytest -k 'tax or fee'`: KeyError: 'tax'", records()[0].id)


@pytest.mark.parametrize(
    ("failed", "passed", "is_cleared"),
    [
        ("pytest tests/test_cart.py", "make check", True),
        ("pytest tests/test_cart.py", "mise run test", True),
        ("just test", "uv run pytest", True),
        ("npx nx run-many -t test", "doppler run -- npx turbo run lint test", True),
        ("task lint && task test", "task test", True),
        ("pytest", "pytest tests/test_cart.py::test_tax", True),
        ("pytest", "pytest tests/test_cart.py::test_fee", False),
        ("pytest", "make lint", False),
        ("pytest", "npx jest", False),
        ("pytest", "npm run test:web", False),
        ("pytest", "pnpm --filter web test", False),
        ("pytest tests/e2e", "make test", False),
        ("cd api && npm test", "cd web && npm test", False),
        ("pytest", "git stash && pytest; git stash pop", False),
    ],
)
def test_a_pass_clears_what_it_covers(session, failing, failed, passed, is_cleared):
    session.fail(failed, FAILED)
    session.run(passed)
    assert len(failing()) == (0 if is_cleared else 1)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("pytest", "zsh: command not found: pytest"),
        ("python -m pytest", "/usr/bin/python: No module named pytest"),
        ("npm run tests", 'npm error Missing script: "tests"'),
        ("pytest tests/test_crat.py", "ERROR: file or directory not found: tests/test_crat.py"),
        ("pytest", "Command timed out after 2m 0s"),
        ("timeout 5 pytest", "collected 9 items"),
        ("pytest", "[Request interrupted by user for tool use]"),
        ("pytest", "Permission to use Bash with command pytest has been denied."),
        ("pytest | grep FAILED", ""),
        ("pytest && git push", "9 passed\nfatal: no upstream branch"),
        ("make install", "cp: cannot create regular file"),
    ],
)
def test_only_a_check_that_ran_can_fail(session, failing, line, output):
    session.fail(line, output)
    assert failing() == []


@pytest.mark.parametrize(
    ("reply", "excuses"),
    [
        ("Fixed the table. All tests pass now.", []),
        ("The tests pass with no failures.", []),
        ("The failure looked unrelated. It passed on retry.", []),
        ("Let me make sure the tests pass.", [""]),
        ("The tests should pass now.", [""]),
        ("Lint passes.", [""]),
        ("The 3 new tests pass.", [""]),
        ("The tests pass on main.", [""]),
        ("The unit tests pass. One failure remains, in the cart.", [""]),
        ("The unit tests pass. The one failure is unrelated to this change.", ["said to be unrelated"]),
        ("That test failure is pre-existing. Everything passes otherwise.", ["said to be older than this work"]),
        ("It fails because it needs network access.", ["said to be due to the environment"]),
        ("The lint errors are pre-existing.", [""]),
    ],
)
def test_the_assistants_word_clears_or_labels_a_failure(session, failing, reply, excuses):
    session.prompt("add tax to the cart")
    session.fail("pytest", FAILED)
    session.reply(reply)
    assert [check.excuse for check in failing()] == excuses


@pytest.mark.parametrize(
    ("output", "has_failed"),
    [
        ("error: card declined\nCharge 2 failed, retrying\n\n 14 pass\n 0 fail", False),
        ("error: card declined\n\n 13 pass\n 1 fail", True),
        ("error: card declined", True),
        (" 14 pass\n 0 fail\nerror: cannot write the coverage report", True),
        ("error: cannot find module './tax'\n\n 14 pass\n 0 fail\n 1 error", True),
        ('error: script "build" exited with code 1\n 14 pass\n 0 fail', True),
    ],
)
def test_an_error_that_a_passing_test_logs_is_no_failure(session, failing, output, has_failed):
    session.run("bun test 2>&1 | tail", output)
    assert bool(failing()) == has_failed


def test_word_from_before_a_failure_does_not_clear_it(session, failing):
    session.fail("pytest", FAILED)
    session.reply("All tests pass.")
    session.fail("pytest", FAILED)
    assert failing() == [Check("pytest", "KeyError: 'tax'")]


def test_a_pull_requests_checks_fail_until_the_next_push(session, failing):
    session.fail("gh pr checks 41", "lint\tpass\t9s\thttps://ci.example/1\nunit\tfail\t1m2s\thttps://ci.example/2")
    assert failing() == [Check("gh pr checks", "unit failed")]
    session.run("git push")
    assert failing() == []


def test_passing_holds_only_checks_that_are_known_to_pass(session, core):
    session.run("grep -rn 'test\\|lint' Makefile && ruff check . | tail -1", "All checks passed!")
    session.run("pytest -v | grep cart", "collected cart")
    session.run("mypy .")
    session.fail("mypy shop", "shop/cart.py:3: error: Name 'tax' is not defined")
    assert passing_checks(core.store, core.store.memories.summary_of(1)) == [Check("ruff check .")]


def test_an_excuse_is_told_with_its_failure(session, still_failing):
    session.fail("pytest", FAILED)
    session.reply("The one test failure is unrelated to this change.")
    assert [item.line for item in still_failing()] == [
        "Still failing: `pytest` (said to be unrelated): KeyError: 'tax'"
    ]

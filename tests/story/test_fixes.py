import pytest

from totalrecall.language.error_lines import error_line
from totalrecall.story.fixes import signature


def test_a_pass_with_nothing_done_in_between_is_a_flake(session, new_session):
    session.fail("pytest", "TimeoutError: the broker is slow")
    session.edit("a.py")
    session.fail("pytest", "TimeoutError: the broker is slow")
    session.read("a.py")
    session.run("ruff check")
    session.run("pytest")
    assert new_session().fail("pytest", "TimeoutError: the broker is slow") == ""


@pytest.mark.parametrize(
    ("again", "known"),
    [
        ("FAIL: test_tax\nAssertionError: 3 != 4", True),
        ("FAIL: test_tax\nAssertionError: 3 != 5", False),
        ("FAIL: test_fee\nAssertionError: 3 != 4", False),
    ],
)
def test_assertions_are_told_apart_by_their_values_and_their_test(session, new_session, again, known):
    session.fail("make test", "FAIL: test_tax\nAssertionError: 3 != 4")
    session.edit("a.py")
    session.run("make test")
    assert bool(new_session().fail("make test", again)) == known


@pytest.mark.parametrize(
    ("template", "first", "other"),
    [
        ("✓ gives 404 when not found ({n} ms)\nFAIL a.test.ts\n● cart › total\nExpected: {}\nReceived: 4", "3", "5"),
        ("--- FAIL: TestTotal (0.0{n}s)\ncart_test.go:{n}: got {}, want 4\nFAIL", "3", "5"),
        ("error[E0308]: mismatched types\n--> src/a.rs:{n}:5\n| ^ expected `{}`, found `i32`", "u64", "String"),
        ("a.c:(.text+0x{n}): undefined reference to `{}'\ncollect2: error: ld returned 1 exit status", "sqrt", "pow"),
        ("npm ERR! code E404\nnpm ERR! 404 Not Found - GET https://registry.example/{}", "lodahs", "ui"),
        ("E   FileNotFoundError: No such file: '/tmp/pytest-{n}/test_a0/{}'", "config.yml", "report.csv"),
        ("thread 'total' (4821{n}) panicked at src/lib.rs:{n}:9:\n{}", "index out of bounds", "divide by zero"),
    ],
)
def test_errors_whose_particulars_stand_on_other_lines(session, new_session, template, first, other):
    session.fail("make test", template.format(first, n=1))
    session.edit("a.src")
    session.run("make test")
    assert new_session().fail("make test", template.format(other, n=1)) == ""
    assert "Edited a.src" in new_session().fail("make test", template.format(first, n=7))


@pytest.mark.parametrize(
    ("commands", "is_fix"),
    [
        (["docker ps", "pip list", "git stash list", "git add -A", "curl -s localhost/health", "pytest"], False),
        (["pip install -U urllib3 && pytest"], True),
        (["gh run view 7", "mise tasks", "pytest"], False),
        (["git stash && pytest; git stash pop"], False),
        (["DB_HOST=db pytest"], True),
    ],
)
def test_looking_around_fixes_nothing_but_the_passing_command_may(session, new_session, commands, is_fix):
    session.fail("pytest", "ConnectionResetError: reset by peer")
    for command in commands:
        session.run(command)
    assert (commands[-1] in new_session().fail("pytest", "ConnectionResetError: reset by peer")) == is_fix


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("bash: line 1: pnpm: command not found", "zsh: command not found: pnpm"),
        ("/bin/sh: 1: pnpm: not found", "(eval):1: command not found: pnpm"),
        ("[web] Error: no lockfile here\n[web] ERROR task failed", "@shop/web:build: Error: no lockfile here"),
        ("2031-03-04T10:11:12.5Z Error: no lockfile here", "[10:15:00] Error: no lockfile here"),
    ],
)
def test_one_error_is_known_under_different_prefixes(session, new_session, first, again):
    session.fail("pnpm install", first)
    session.run("corepack enable")
    session.run("pnpm install")
    assert "corepack enable" in new_session().fail("pnpm build", again)
    assert new_session().fail("yarn build", "zsh: command not found: yarn") == ""


def test_a_program_that_was_not_found_is_mended_by_what_launches_it(session, new_session):
    session.fail("pytest -q", "bash: pytest: command not found")
    session.edit("unrelated.py")
    session.run("uv run pytest -q")
    told = new_session().fail("pytest tests", "zsh: command not found: pytest")
    assert "uv run pytest -q" in told
    assert "unrelated.py" not in told


@pytest.mark.parametrize(
    "output",
    [
        "error: Item 3 failed",
        "exit status 2",
        "=== RUN   TestTotal/cannot_be_negative",
        "[lint] ERROR task failed",
        'error: script "test" exited with code 1',
        "make: *** [Makefile:4: test] Error 1",
        "PreToolUse:Bash hook error: use the staging database",
        "husky - pre-commit script failed (code 1)",
    ],
)
def test_a_line_that_could_be_any_error_keys_no_fix(session, new_session, output):
    session.fail("make test", output)
    session.edit("a.py")
    session.run("make test")
    assert new_session().fail("make test", output) == ""


def test_an_error_that_was_stored_as_an_announcement_is_keyed_on_its_cause():
    cause = "cart.go:9:2: field tax is unused (unused)"
    report = f"$ mise run lint\n[lint] ERROR task failed\n{cause}\n1 issues:"
    assert signature("[lint] ERROR task failed", report) == signature(cause, report) is not None


def test_what_a_passing_test_printed_is_not_the_error():
    printed = (
        "error: card declined\n(pass) cart > refuses a bad card\nerror: no tax table\n(fail) cart > adds tax [2ms]"
    )
    assert error_line(printed) == "error: no tax table"


def test_many_other_failures_do_not_hide_an_earlier_error(session, new_session):
    session.fail("pytest", "KeyError: 'discount'")
    session.edit("a.py")
    for number in range(60):
        session.fail(f"ruff check f{number}.py", "error: unused import")
    session.fail("pytest", "KeyError: 'tax'")
    session.edit("b.py")
    session.run("pytest")
    assert "Edited a.py" in new_session().fail("pytest", "KeyError: 'discount'")

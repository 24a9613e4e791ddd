import pytest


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
        (["DB_HOST=db pytest"], True),
    ],
)
def test_looking_around_fixes_nothing_but_the_passing_command_may(session, new_session, commands, is_fix):
    session.fail("pytest", "ConnectionResetError: reset by peer")
    for command in commands:
        session.run(command)
    assert (commands[-1] in new_session().fail("pytest", "ConnectionResetError: reset by peer")) == is_fix

import pytest
from hypothesis import given
from hypothesis import strategies as st

from totalrecall.language.commands import Command, settles
from totalrecall.language.error_lines import error_line


@pytest.mark.parametrize(
    "line",
    [
        'grep -E "ruff|pytest|mypy" Makefile',
        "echo 'done; pytest'",
        "git commit -m 'Round totals\n\npytest passes'",
        "git commit -m \"$(cat <<'EOF'\nRound totals\n\npytest passes\nEOF\n)\"",
        "cat > run.sh <<EOF\npytest\nEOF",
        "git add \\\n  cart_test.go",
        "python -c 'import shop.test.cart'",
        "tools=(pytest ruff)",
        "ls # && pytest",
    ],
)
def test_naming_a_check_does_not_run_it(line):
    assert not Command.parse(line).is_check
    assert not settles(line, "pytest")


@pytest.mark.parametrize(
    "line",
    [
        "cat > a.py <<EOF\nx = 1\nEOF\npytest -q",
        "cat > a.py <<EOF && pytest -q\nx = 1\nEOF",
        "cd api && \\\n  pytest \\\n  -q",
        "NAME='a b' sudo -u ci env X=1 timeout -s KILL 60 uv run --with rich python -X dev -m pytest -q",
        "report=$(pytest -q 2>&1)",
        "for n in 1 2; do pytest -q; done",
        '& "C:\\My Shop\\Scripts\\pytest.exe" -q',
    ],
)
def test_a_check_is_found_wherever_it_runs(line):
    assert Command.parse(line) == Command("pytest", ("-q",))
    assert settles(line, "pytest tests/test_cart.py")


@pytest.mark.parametrize("line", ["env", "timeout", "uv run", "python -m", "sudo -u"])
def test_a_wrapper_with_nothing_to_run_is_the_program(line):
    assert Command.parse(line).program == line.split()[0]


@pytest.mark.parametrize(
    ("line", "program", "is_check"),
    [
        ("cd api && FOO=1 uv run pytest -x 2>&1 | tail -5", "pytest", True),
        ("/usr/bin/python3 -B -W error -m unittest -q", "unittest", True),
        ("npm run test:unit", "npm", True),
        ("npm install test-helpers", "npm", False),
        ("cargo test --all", "cargo", True),
        ("ls tests", "ls", False),
        ("./scripts/check.sh", "check.sh", True),
    ],
)
def test_the_working_part_of_a_command_is_found(line, program, is_check):
    command = Command.parse(line)
    assert (command.program, command.is_check) == (program, is_check)


@given(st.text("ab &|;<>'\"=-/\n(2", max_size=40))
def test_any_command_line_and_output_can_be_read(text):
    command = Command.parse(text)
    assert command.covers(command)
    assert "\n" not in error_line(text)


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("rtk pytest -q", "pytest"),
        ("rtk ruff check .", "ruff"),
        ("chronic --quiet uv run mypy", "mypy"),
        ("docker compose exec web python -m pytest", "pytest"),
        ("xvfb-run -a npm test", "npm"),
        ("rtk git commit -m 'Add pytest'", "git"),
        ("pip install pytest", "pip"),
        ("brew upgrade ruff", "brew"),
        ("pkill jest", "pkill"),
        ("apt-get install -y make", "apt-get"),
        ("docker build -t make .", "docker"),
    ],
)
def test_a_check_shows_behind_any_program_that_runs_it(line, program):
    assert Command.parse(line).program == program

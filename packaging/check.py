"""Set up .venv, then run lint, types and tests. Arguments are passed to pytest."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from install import CHECKOUT, create_environment, is_worth_keeping, program

ENVIRONMENT = CHECKOUT / ".venv"
PROCESSES = str(min((os.cpu_count() or 1) + 2, 8))  # more than the cores, as many tests mostly wait
NPM = shutil.which("npm")


def heading(command: tuple[str | Path, ...]) -> str:
    return " ".join(["\n$", Path(command[0]).name, *map(str, command[1:])])


def run(*command: str | Path) -> bool:
    print(heading(command), flush=True)
    return subprocess.run(command, cwd=CHECKOUT).returncode == 0


def run_aside(*command: str | Path) -> tuple[bool, str]:
    """Whether it passed, and its output, kept for later as another command is printing."""
    done = subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode == 0, f"{heading(command)}\n{done.stdout.decode(errors='replace').rstrip()}"


def install_python_tools() -> bool:
    """uv is several times as quick as pip here, and the tests of `uv tool install` use its cache again."""
    if not is_worth_keeping(ENVIRONMENT):
        create_environment(ENVIRONMENT)
    python, uv = program(ENVIRONMENT, "python"), program(ENVIRONMENT, "uv")
    options = ("--quiet", "--compile-bytecode", "--python", python, "--cache-dir", CHECKOUT / ".cache" / "uv")
    has_uv = uv.exists() or run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    return has_uv and run(uv, "pip", "install", *options, "-e", ".[dev]")


def run_npm(*arguments: str) -> tuple[bool, str]:
    if NPM:
        return run_aside(NPM, *arguments)
    return not os.environ.get(
        "TOTALRECALL_TEST_EVERYTHING"
    ), f"\nnpm was not found, so `npm {arguments[0]}` is left out."


def main() -> int:
    ruff = program(ENVIRONMENT, "ruff")
    with ThreadPoolExecutor(1) as aside:
        # This also installs the editor clients that the end-to-end tests drive.
        options = ("--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error")
        checks = {"npm install": aside.submit(run_npm, "install", *options)}
        if not install_python_tools():
            return 1
        checks["npm install"].result()
        checks |= {
            "ruff": aside.submit(run_aside, ruff, "check"),
            "format": aside.submit(run_aside, ruff, "format", "--check"),
            "mypy": aside.submit(run_aside, program(ENVIRONMENT, "mypy")),
            "imports": aside.submit(run_aside, program(ENVIRONMENT, "lint-imports")),
            "dashboard": aside.submit(run_npm, "run", "--silent", "check"),
        }
        in_parallel = ("-n", PROCESSES, "--maxschedchunk", "1")  # handed out one by one, as a few take far the longest
        tests_passed = run(program(ENVIRONMENT, "pytest"), "-q", *in_parallel, *sys.argv[1:])
    failed = [] if tests_passed else ["tests"]
    for name, check in checks.items():
        passed, output = check.result()
        print(output)
        if not passed:
            failed.append(name)
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

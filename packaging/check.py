"""Set up .venv, then run lint, types and tests. Arguments are passed to pytest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from install import CHECKOUT, create_environment, is_worth_keeping, program

ENVIRONMENT = CHECKOUT / ".venv"
PROCESSES = str(min((os.cpu_count() or 1) + 1, 6))  # one more than the cores, as many tests mostly wait


def run(*command: str | Path) -> bool:
    print(f"\n$ {Path(command[0]).name}", *command[1:], flush=True)
    return subprocess.run(command, cwd=CHECKOUT).returncode == 0


def install_tools() -> bool:
    """uv is several times as quick as pip here, and the tests of `uv tool install` use its cache again."""
    python, uv = program(ENVIRONMENT, "python"), program(ENVIRONMENT, "uv")
    options = ("--quiet", "--compile-bytecode", "--python", python, "--cache-dir", CHECKOUT / ".cache" / "uv")
    has_uv = uv.exists() or run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    return has_uv and run(uv, "pip", "install", *options, "-e", ".[dev]")


def check_dashboard() -> bool:
    """Also installs the editor client that the end-to-end tests drive."""
    if npm := shutil.which("npm"):
        install = ("install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
        return run(npm, *install) and run(npm, "run", "--silent", "check")
    print("\nnpm was not found, so the dashboard is not linted and no editor client is installed.")
    return not os.environ.get("TOTALRECALL_TEST_EVERYTHING")


def main() -> int:
    if not is_worth_keeping(ENVIRONMENT):
        create_environment(ENVIRONMENT)
    ruff = program(ENVIRONMENT, "ruff")
    if not install_tools():
        return 1
    passed = {
        "ruff": run(ruff, "check"),
        "format": run(ruff, "format", "--check"),
        "mypy": run(program(ENVIRONMENT, "mypy")),
        "imports": run(program(ENVIRONMENT, "lint-imports")),
        "dashboard": check_dashboard(),
        "tests": run(program(ENVIRONMENT, "pytest"), "-q", "-n", PROCESSES, "--dist", "worksteal", *sys.argv[1:]),
    }
    failed = [name for name, ok in passed.items() if not ok]
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

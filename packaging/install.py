"""Install Total Recall from this checkout into an environment of its own, and run `totalrecall setup`.

Run it again to upgrade. --hub adds what syncing through PostgreSQL needs.
Other arguments, such as --yes, are passed to setup.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
WINDOWS = sys.platform == "win32"
PACKAGED = ("pyproject.toml", "README.md", "packaging", "totalrecall", "tray", "webui")
COMMANDS = ("totalrecall", "totalrecall-tray", "reccall")
HOOK = "totalrecall/hook.py"
SET_ASIDE = "venv.old"
STOP = """
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl, quit_tray
quit_tray(Home.locate())
WorkerControl(Home.locate()).stop(for_good=False)
"""


def environment_folder() -> Path:
    base = os.environ.get("LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(base) / "totalrecall" / "venv"


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def site_packages(environment: Path) -> Path:
    return next(environment.glob("Lib/site-packages" if WINDOWS else "lib/python*/site-packages"))


def holds(environment: Path, condition: str) -> bool:
    python = program(environment, "python")
    test = f"import pip, sys; from importlib.util import find_spec; assert {condition}"
    return python.exists() and not subprocess.run([python, "-I", "-c", test], capture_output=True).returncode


def is_worth_keeping(environment: Path) -> bool:
    """One of another Python is, only if the model runs in it: trying another Python is the remedy when it does not."""
    return holds(environment, f"sys.version_info[:2] == {sys.version_info[:2]} or find_spec('fastembed')")


def stop_worker_and_tray(environment: Path) -> None:
    """Windows lets nobody move or replace what a running program holds. `setup` starts them again."""
    if (python := program(environment, "python")).exists():
        # This checkout's code, as an earlier release keeps these names elsewhere.
        subprocess.run([python, "-B", "-c", STOP], cwd=CHECKOUT, capture_output=True)


def is_running(executable: Path) -> bool:
    """On Windows, where a running program's file cannot be opened for writing."""
    for _ in range(20):  # one that was stopped just now takes a moment to go
        try:
            executable.open("r+b").close()
        except PermissionError:
            time.sleep(0.25)
        except FileNotFoundError:
            return False
        else:
            return False
    return True


def set_aside(environment: Path, old: Path) -> None:
    advice = "Close the editors that use Total Recall, then run this again. Nothing was changed."
    if WINDOWS and any(is_running(program(environment, name)) for name in ("python", "pythonw")):
        sys.exit(f"{environment} has to be replaced, and is in use.\n{advice}")
    shutil.rmtree(old, ignore_errors=True)
    try:
        environment.rename(old)
    except OSError as error:
        sys.exit(f"{environment} has to be replaced, and cannot be moved ({error.strerror}).\n{advice}")


@contextmanager
def replacing(environment: Path) -> Iterator[None]:
    """An environment cannot be built elsewhere and moved in, so the old one waits beside it until the new one works."""
    old = environment.with_name(SET_ASIDE)
    if environment.exists():
        set_aside(environment, old)
    try:
        yield
    except BaseException:
        shutil.rmtree(environment, ignore_errors=True)
        if old.exists():
            old.rename(environment)
        raise


def create_environment(environment: Path) -> None:
    try:
        venv.create(environment, clear=True, symlinks=not WINDOWS, with_pip=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"No environment could be made in {environment}: {error}\n"
            "On Debian and Ubuntu, install the python3-venv package and try again."
        )


def replace_file(path: Path, content: bytes) -> None:
    (part := path.with_name(f"{path.name}.part")).write_bytes(content)
    for _ in range(20):
        with suppress(PermissionError):  # Windows refuses while someone reads it
            part.replace(path)
            return
        time.sleep(0.1)
    part.replace(path)


def clear_unfinished_work(packages: Path) -> None:
    """Of a pip that was killed. The next would take half a package for a whole one, and leave stale modules in ours."""
    unfinished = (folder for folder in packages.glob("*.dist-info") if not (folder / "INSTALLER").exists())
    for folder in [*unfinished, *packages.glob("~*"), *packages.glob("totalrecall/~*")]:
        shutil.rmtree(folder, ignore_errors=True)
    if not any(packages.glob("totalrecall-*.dist-info")):
        for module in {*packages.glob("totalrecall/**/*.py"), *packages.glob("totalrecall_tray/*.py")} - {
            packages / HOOK
        }:
            module.unlink()


def hide_hook_from_pip(packages: Path) -> None:
    """pip removes a release before it writes the next, and an editor that finds no hook loses its event."""
    for record in packages.glob("totalrecall-*.dist-info/RECORD"):
        lines = record.read_bytes().splitlines(keepends=True)
        replace_file(record, b"".join(line for line in lines if not line.startswith(f"{HOOK},".encode())))


def install_package(environment: Path, *, with_hub: bool) -> None:
    packages = site_packages(environment)
    clear_unfinished_work(packages)
    hide_hook_from_pip(packages)
    # Built from a copy: a build leaves files behind, and stale ones would get into the next.
    with tempfile.TemporaryDirectory() as copy:
        for name in PACKAGED:
            if (CHECKOUT / name).is_dir():
                shutil.copytree(CHECKOUT / name, Path(copy, name), ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copyfile(CHECKOUT / name, Path(copy, name))
        Path(copy, HOOK).unlink()  # it takes the old one's place in a single step, below
        pip = [str(program(environment, "python")), "-m", "pip", "--disable-pip-version-check"]
        if subprocess.run([*pip, "install", "--quiet", f"{copy}[hub]" if with_hub else copy]).returncode:
            sys.exit(
                "pip could not install Total Recall; its reason is above. No memory or setting was changed.\n"
                "If it found no version of a package for this Python, run this script with an older one."
            )
    replace_file(packages / HOOK, (CHECKOUT / HOOK).read_bytes())


def link_commands(environment: Path) -> None:
    folder = Path.home() / ".local" / "bin"
    folder.mkdir(parents=True, exist_ok=True)
    for name in COMMANDS:
        target = program(environment, name)
        link = folder / target.name
        if link.exists() and not link.is_symlink() and not WINDOWS:
            print(f"{link} is another program's, and was left alone. This one is {target}")
            continue
        if WINDOWS:
            if not is_running(link):  # or it stays, and starts the same environment as its successor would
                shutil.copy(target, link)
        else:
            link.unlink(missing_ok=True)
            link.symlink_to(target)
    found = shutil.which("totalrecall")
    if found is None:
        how = "" if WINDOWS else ', with this line in your shell profile:\n  export PATH="$HOME/.local/bin:$PATH"'
        print(f"To run `totalrecall` by name, add {folder} to PATH{how}")
    elif Path(found).parent != folder:
        print(f"{found} comes first on your PATH. This installation is {folder / 'totalrecall'}")


def main() -> int:
    if {"-h", "--help"} & set(sys.argv):
        print(__doc__)
        return 0
    if sys.version_info < (3, 11):  # noqa: UP036 - this is what tells someone with an older Python
        sys.exit(f"Total Recall needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot spell every user's name
    environment = environment_folder()
    print(f"Installing into {environment} (about a minute) ...", flush=True)
    with_hub = "--hub" in sys.argv or holds(environment, "find_spec('psycopg')")
    if WINDOWS:
        stop_worker_and_tray(environment)
    if is_worth_keeping(environment):
        install_package(environment, with_hub=with_hub)
    else:
        with replacing(environment):
            create_environment(environment)
            install_package(environment, with_hub=with_hub)
    shutil.rmtree(environment.with_name(SET_ASIDE), ignore_errors=True)  # also that of a run which was killed
    link_commands(environment)
    sys.stdout.flush()
    options = [option for option in sys.argv[1:] if option != "--hub"]
    return subprocess.run([str(program(environment, "totalrecall")), "setup", *options]).returncode


if __name__ == "__main__":
    sys.exit(main())

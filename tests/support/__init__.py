"""Helpers that tests and benchmarks share."""

import contextlib
import gzip
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from click.testing import CliRunner

from totalrecall.cli import main
from totalrecall.cli.reccall import reccall as reccall_command

CHECKOUT = Path(__file__).resolve().parents[2]
DATA = CHECKOUT / "tests" / "data"
MODELS = CHECKOUT / ".cache" / "models"
RELEASES = {"0.1.0": "e69d572", "0.2.0": "c16092d"}
FIRST_RELEASE = RELEASES["0.1.0"]
EXAMPLES = int(os.environ.get("TOTALRECALL_TEST_EXAMPLES", "100"))
_PROGRAMS = {main.cli: "totalrecall", reccall_command: "reccall"}

# All that is inherited: no editor's variables, no XDG folders, no API keys.
_KEPT = ("PATH", "LANG", "PYTEST_CURRENT_TEST", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_KEPT += ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME")  # for Windows
_KEPT += ("WINEUSERNAME",)  # without it, OpenSSL cannot start under Wine
_FOR_DOWNLOADS = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT", "REQUESTS_CA", "PIP_", "UV_", "HTTPS_PROXY", "https_proxy")
DOWNLOAD_VARIABLES = {name: value for name, value in os.environ.items() if name.startswith(_FOR_DOWNLOADS)}


def scratch_environment(folder):
    home = folder / "home"
    home.mkdir(exist_ok=True)
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
        # Stand-ins come first, so that the real crontab and service manager are never reached.
        "PATH": f"{CHECKOUT / 'tests' / 'support' / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TOTALRECALL_DATA_DIR": str(folder / "data"),
        "TOTALRECALL_WORKER_PORT": "0",
        "HF_HUB_OFFLINE": "1",
        # The product sets these before it imports the model's runtime, which a test's process may import sooner.
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "ORT_DISABLE_TELEMETRY": "1",
        "OPENBLAS_NUM_THREADS": "1",  # so that a memory cap means the same on any number of cores
        "GIT_CONFIG_NOSYSTEM": "1",
        "BROWSER": "true",
        "TZ": "UTC",
    }


def move_to_scratch(folder):
    """For a script: from now on, this process has a scratch home and the checkout's model."""
    environment = scratch_environment(folder) | {"TOTALRECALL_MODEL_DIR": str(MODELS)}
    os.environ.clear()
    os.environ.update(environment)
    notice_time_zone()


def notice_time_zone():
    if hasattr(time, "tzset"):  # Windows has none
        time.tzset()


def fetch_model(scratch):
    """The real model, downloaded once into the checkout. Returns what went wrong, if anything."""
    environment = scratch_environment(scratch) | DOWNLOAD_VARIABLES
    environment |= {"TOTALRECALL_MODEL_DIR": str(MODELS), "HF_HUB_OFFLINE": "0"}
    script = "import sys, totalrecall; sys.exit(not totalrecall.create_total_recall('x').initialize_embeddings())"
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    return f"the embedding model could not be downloaded {done.stderr[-300:]}" if done.returncode else None


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def make_repository(folder, files=None, remote=None):
    folder.mkdir(parents=True)
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def cli(*arguments, cwd=None, input="", status=0, command=main.cli):
    """Runs a command in this process. Returns what it printed, and after a failure also its complaint."""
    with contextlib.chdir(cwd or Path.cwd()):
        done = CliRunner().invoke(
            command, list(map(str, arguments)), input, catch_exceptions=False, prog_name=_PROGRAMS[command]
        )
    return _printed(done.stdout, done.stderr, done.exit_code, status)


def cli_process(*arguments, cwd=None, input="", status=0, module="totalrecall"):
    """The same in a process of its own, for a test that is about processes."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, input=input, capture_output=True, encoding="utf-8", timeout=120)
    return _printed(done.stdout, done.stderr, done.returncode, status)


def _printed(output, errors, status, expected_status):
    assert "Traceback" not in errors, errors
    assert status == expected_status, output + errors
    return output + errors if status else output


def reccall(*arguments, **options):
    return cli(*arguments, command=reccall_command, **options)


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options))


def unshare(namespace):
    """The start of a command line that runs the rest in a namespace of its own."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return ["unshare", namespace] if is_root else ["unshare", namespace, "--map-root-user"]


def eventually(condition, seconds=120):
    deadline, pause = time.monotonic() + seconds, 0.01
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.2)  # looking costs time too
    return result


def read_due_transcripts(core):
    """As the worker does, which may have been stopped before one fell due."""
    core.clock.advance(days=1)
    while core.history.fill_in():
        pass


def files_holding(folder, text):
    return [str(p) for p in folder.rglob("*") if p.is_file() and text.lower().encode() in p.read_bytes().lower()]


def backups_holding(home, text):
    files = {f.name: f.read_bytes() for f in home.backups.iterdir()}
    unpacked = {name: gzip.decompress(data) if name.endswith(".gz") else data for name, data in files.items()}
    return sorted(name for name, data in unpacked.items() if text.lower().encode() in data.lower())


@contextlib.contextmanager
def running(server):
    """Serves in a thread, and closes the server afterwards."""
    threading.Thread(target=server.serve_forever, args=[0.02]).start()  # or stopping takes half a second
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class Clock:
    """A clock that a test can move. It keeps running, or it would fall behind the dates of commits and files."""

    def __init__(self):
        self._ahead = self._last = 0

    @property
    def now(self):
        return time.time_ns() // 1_000_000 + self._ahead

    @now.setter
    def now(self, moment):
        self._ahead, self._last = moment - time.time_ns() // 1_000_000, moment

    def __call__(self):
        self._last = max(self._last + 1, self.now)  # never the same twice
        return self._last

    def advance(self, *, seconds=0, hours=0, days=0):
        self.now = self() + round(((days * 24 + hours) * 3600 + seconds) * 1000)

"""The product as the README installs it, on Windows. packaging/wine.sh runs these under Wine.

Starting a process is dear there, so the tests share one installation, and each makes many checks.
"""

import ctypes
import json
import os
import runpy
import shlex
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import CHECKOUT, DOWNLOAD_VARIABLES, eventually, scratch_environment
from tests.support.sessions import Session
from totalrecall.files import read_json_object, write_atomically
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl, quit_tray
from totalrecall.upkeep.plugin_records import plugin_records

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or Wine through packaging/wine.sh")

OTHER_DRIVE = os.environ.get("TOTALRECALL_TEST_DRIVE")
# Under Wine the dependencies are there already.
PIP_OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_COMPILE": "0"} if OTHER_DRIVE else {}
PLUGIN = """from totalrecall.plugins import hookimpl
@hookimpl
def init():
    import numpy
    open("started.txt", "w").close()
@hookimpl
def destroy(): open("ended.txt", "w").close()
"""


class Installation:
    def __init__(self, folder):
        self.environment = scratch_environment(folder) | DOWNLOAD_VARIABLES | PIP_OFFLINE | {"HF_HUB_OFFLINE": "0"}
        self.environment["LOCALAPPDATA"] = str(folder / "local")
        self.user = Path(self.environment["USERPROFILE"])
        self.home = Home(Path(self.environment["TOTALRECALL_DATA_DIR"]))
        self.worker = WorkerControl(self.home)
        self.venv = folder / "local/totalrecall/venv"
        self.command = self.user / ".local/bin/totalrecall.exe"
        (self.user / ".claude").mkdir()

    def run(self, *command, cwd=None, input=b"", status=0):
        done = subprocess.run(command, cwd=cwd, env=self.environment, input=input, capture_output=True, timeout=300)
        printed = (done.stdout + done.stderr).decode(errors="replace")
        assert (done.returncode, "Traceback" in printed) == (status, False), printed
        return printed if status else done.stdout.decode(errors="replace")

    def install(self, status=0):
        return self.run(sys.executable, CHECKOUT / "packaging/install.py", "--yes", status=status)

    def cli(self, *arguments, **options):
        return self.run(self.command, *arguments, **options)

    def session(self, folder):
        """hook.py with an editor's arguments. The shell around it has tests of its own."""
        hook = [self.venv / "Scripts/python.exe", "-I", "-S", self.venv / "Lib/site-packages/totalrecall/hook.py"]
        roles = {"SessionStart": "brief", "UserPromptSubmit": "ask", "Stop": "settle"}

        def send(event, payload):
            arguments = (self.home.root.as_posix(), "claude-code", event, roles.get(event, "record"))
            return self.run(*hook, *arguments, cwd=folder, input=json.dumps(payload, ensure_ascii=False).encode())

        return Session(send, folder)

    @contextmanager
    def mcp_server(self, folder):
        """As it is registered. Gives a function that calls a tool."""
        entry = read_json_object(self.user / ".claude.json")["mcpServers"]["totalrecall"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": self.environment | entry.get("env", {})}
        with subprocess.Popen([entry["command"], *entry["args"]], cwd=folder, **pipes) as server:

            def send(**message):
                server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False).encode() + b"\n")
                server.stdin.flush()

            def ask(method, **params):
                send(id=1, method=method, params=params)
                return json.loads(server.stdout.readline())["result"]

            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"})
            send(method="notifications/initialized")
            yield lambda tool, **arguments: ask("tools/call", name=tool, arguments=arguments)["content"][0]["text"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("w") / "Zoë Łucja 李").mkdir()
    # Wine starts its desktop for whoever first asks, with that one's pipes, which would then never close.
    ctypes.windll.user32.GetDesktopWindow()
    installation = Installation(folder)
    try:
        installation.output = installation.install()
        yield installation
    finally:
        quit_tray(installation.home)
        installation.worker.stop()


@pytest.fixture
def project(tmp_path, request):
    """On another drive than the data folder, where there is one."""
    folder = Path(tempfile.mkdtemp(dir=OTHER_DRIVE or tmp_path)) / f"Żabka café {request.node.name[5:12]}"
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    return folder


def test_the_installer_connects_fetches_the_model_and_starts_the_worker(installed):
    assert "by meaning is ready" in installed.output
    settings = read_json_object(installed.user / ".claude/settings.json")
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert shlex.split(command)[0] == (installed.venv / "Scripts/python.exe").as_posix()
    assert json.loads(installed.cli("status", "--json"))["running"]


def test_events_wait_for_a_stopped_worker_and_brief_the_next_session(installed, project):
    pid = installed.worker.address().pid
    installed.cli("worker", "stop")
    assert not installed.worker.is_alive
    session = installed.session(project)
    session.prompt("Add refunds, and remember that prices are in złoty.")
    session.edit("sklep\\koszyk główny.py")
    assert len(list(installed.home.spool.glob("*.event"))) == 2
    session.reply("Refunds are written.")
    eventually(lambda: not list(installed.home.spool.glob("*.event")))  # by the child that the hook left behind

    installed.cli("worker", "start")
    assert installed.worker.address().pid != pid
    briefing = eventually(installed.session(project).start)
    assert "prices are in złoty" in briefing
    assert "Changed: sklep/koszyk główny.py" in briefing
    assert "prices are in złoty" in installed.cli("context", cwd=project)
    assert "Refunds" in installed.cli("blame", project / "sklep" / "koszyk główny.py", cwd=project)


def test_mcp_searches_by_meaning_and_a_backup_is_restored_under_it(installed, project):
    with installed.mcp_server(project) as tool:
        assert "Saved" in tool("save_memory", title="Łódź", content="The automobile would not start in the cold.")
        eventually(lambda: "Łódź" in tool("search", query="car engine trouble in winter"))
        backup = installed.worker.call("POST", "/api/backup/create")["filename"]
        tool("save_memory", title="Afterwards", content="Zeppelins are grounded.")
        installed.cli("backup", "restore", backup, "--yes")
        assert "Afterwards" not in tool("search", query="zeppelins")
        assert "Łódź" in tool("search", query="automobile")


def test_a_plugin_that_loads_numpy_starts_and_ends(installed):
    installed.home.plugins.mkdir(exist_ok=True)
    (installed.home.plugins / "sums.py").write_text(PLUGIN)
    installed.cli("plugins", "enable", "sums")
    eventually(lambda: getattr(plugin_records(installed.home).get("sums"), "state", "initializing") != "initializing")
    assert (installed.home.root / "started.txt").exists()
    installed.cli("plugins", "disable", "sums")
    eventually((installed.home.root / "ended.txt").exists)


def test_a_file_is_replaced_while_another_reads_it(tmp_path):
    write_atomically(path := tmp_path / "config.json", b"{}")
    threading.Timer(0.05, path.open().close).start()
    write_atomically(path, b'{"new": true}')
    assert read_json_object(path) == {"new": True}


def test_an_environment_is_replaced_only_once_no_editor_holds_it(installed, project):
    with installed.mcp_server(project):
        (installed.venv / "Lib/site-packages/pip/__init__.py").write_text("raise ImportError")  # past keeping
        assert "Close the editors" in installed.install(status=1)
        assert (installed.venv / "Lib/site-packages/totalrecall/hook.py").exists()
    assert not installed.worker.is_alive
    set_aside = runpy.run_path(CHECKOUT / "packaging/install.py")["set_aside"]  # a whole second installation is slow
    set_aside(installed.venv, old := installed.venv.with_name("venv.old"))
    assert list(old.parent.iterdir()) == [old]

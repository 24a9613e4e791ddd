"""Settings that the real code of 0.1.0 wrote."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import cli
from totalrecall.editors import editor_named
from totalrecall.editors.kit.wiring import plan
from totalrecall.home import Home
from totalrecall.operations import doctor
from totalrecall.service.control import WorkerControl

CURSOR, CLAUDE = editor_named("cursor"), editor_named("claude-code")
ITS_EDITORS = ("claude-code", "cline", "codex", "cursor", "gemini-cli", "vscode", "windsurf")


@pytest.fixture
def install_as_before(code_of, real_hook):
    def install(*names):
        command = [sys.executable, "-P", "-m", "totalrecall", "install", *(f"--{name}" for name in names)]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(code_of("0.1.0"))}, check=True)
        assert all(str(code_of("0.1.0")) in command for command in editor_named(names[0]).registered_hooks().values())

    return install


def checked(home, name):
    with closing(doctor.examine(home, fix=False)) as checks:
        return next(check for check in checks if check.name == name)


@pytest.mark.parametrize("upgrade", [pytest.param("setup", marks=pytest.mark.slow), "worker start"])
def test_they_are_brought_up_to_date_unasked_and_the_rest_stays(install_as_before, home, upgrade):
    install_as_before(*ITS_EDITORS)
    settings = json.loads(CURSOR.hooks_file.read_text())
    settings["hooks"]["stop"].append({"command": "say done"})
    CURSOR.hooks_file.write_text("// mine\n" + json.dumps(settings, indent=2))
    output = cli(*upgrade.split())
    assert [name for name in ITS_EDITORS if plan(home, editor_named(name), connect=True)] == []
    assert "To connect" not in output
    comment, text = CURSOR.hooks_file.read_text().split("\n", 1)
    stop = [entry["command"] for entry in json.loads(text)["hooks"]["stop"]]
    assert (comment, stop) == ("// mine", [CURSOR.hook_command(home, "stop"), "say done"])


def test_what_the_user_removed_or_pointed_elsewhere_stays_so(install_as_before, home, monkeypatch):
    install_as_before("cursor", "claude-code", "codex")
    CURSOR.hooks_file.write_text("{}")
    editor_named("codex").mcp_file.write_text("broken = ")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TOTALRECALL_DATA_DIR", f"{home.root}-other")
        for change in CLAUDE.plan(Home.locate()):
            change.apply()
    before = {file: file.read_bytes() for file in Path.home().rglob("*") if file.is_file()}
    WorkerControl(home).start()
    assert {file: file.read_bytes() for file in before} == before
    assert "Codex's settings could not be brought up to date" in (home.logs / "worker.log").read_text()


@pytest.mark.slow
def test_doctor_finds_that_cursor_cannot_run_them(install_as_before, home, no_worker, monkeypatch):
    install_as_before("claude-code", "cursor")
    WorkerControl(home).stop()
    monkeypatch.setattr(doctor, "_ARRIVAL_SECONDS", 1)
    monkeypatch.setattr(doctor._Doctor, "_mcp", lambda *_: ("ok", "", ""))  # slow, and not what is tried here
    lost = checked(home, "Cursor hooks")
    assert (lost.outcome, lost.detail.count(", ")) == ("failed", 8)
    cli("uninstall", "--cursor")
    assert "Run as Cursor runs them" in checked(home, "Claude Code hooks").detail

"""What each editor is given on Windows, run in real PowerShell."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import CHECKOUT
from tests.support.hook_copies import copy_of_hook
from totalrecall import hook
from totalrecall.capture.envelope import Envelope
from totalrecall.editors import EDITORS, editor_named
from totalrecall.editors.kit import shells
from totalrecall.home import Home

pytestmark = pytest.mark.slow

AWKWARD = "Zoë O'Brien’s $HOME (x86) & `内容`; “a”"
PAYLOAD = json.dumps({"prompt": 'Größe 内容 🙂 "it\'s" $HOME `id`'}, ensure_ascii=False)


@pytest.fixture
def run(require, monkeypatch):
    places = f"{CHECKOUT / '.cache/powershell/bin'}{os.pathsep}{os.environ['PATH']}"
    pwsh = require(shutil.which("pwsh", path=places), "PowerShell is not installed")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")  # or it needs the system's ICU

    def run(launch):
        program, *arguments = launch.arguments
        program = pwsh if program in ("pwsh", "powershell") else program
        done = subprocess.run([program, *arguments], input=launch.stdin.encode(), capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    return run


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """The editors' modules take this for Windows, with Python, the hook and the data in an awkward folder."""
    (folder := tmp_path / AWKWARD).mkdir()
    (python := folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(hook, "__file__", copy_of_hook(folder))
    monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(folder / "data"))
    system = SimpleNamespace(**vars(sys) | {"platform": "win32", "executable": str(python)})
    for name, module in list(sys.modules.items()):
        if name.startswith("totalrecall.editors") and hasattr(module, "sys"):
            monkeypatch.setattr(module, "sys", system)

    def documents_folder(*arguments):
        arguments[-1].value = str(Path.home() / "Documents")

    shell32 = SimpleNamespace(SHGetFolderPathW=documents_folder)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(shell32=shell32), raising=False)
    return Home.locate()


def connected(editor, home):
    for change in editor.plan(home):
        change.apply()
    return editor.registered_hooks()


def arrived(home):
    envelopes = [Envelope.open(file.read_bytes()) for file in sorted(home.spool.glob("*.event"))]
    assert {envelope.payload.decode("utf-8-sig").strip() for envelope in envelopes} <= {PAYLOAD}
    return [(envelope.editor, envelope.event_name) for envelope in envelopes]


def test_every_command_of_every_editor(run, windows, tmp_path):
    expected, lines = [], []
    for editor in EDITORS:
        hooks = connected(editor, windows)
        event, command = next(iter(hooks.items()))
        launch = editor.launch(event, command, PAYLOAD)
        if launch.arguments[0] not in ("pwsh", "powershell"):  # it starts the hook without a shell
            continue
        run(launch)
        assert arrived(windows)[-1:] == [(editor.name, event)]
        # PowerShell is slow to start, so all of the commands share one more run. As scripts, each can exit.
        for event, command in hooks.items():
            (script := tmp_path / f"{len(lines)}.ps1").write_text(f"$input | {command}", "utf-8")
            lines.append(f"$payload | & '{script}'")
            expected.append((editor.name, event))
    assert {name for name, _ in expected} >= {"claude-code", "cursor", "cline", "codex", "gemini-cli", "windsurf"}
    shutil.rmtree(windows.spool)
    run(shells.through_shell("\n".join([f"$payload = @'\n{PAYLOAD}\n'@", *lines])))
    assert arrived(windows) == expected


@pytest.mark.parametrize(("name", "event"), [("cursor", "beforeSubmitPrompt"), ("claude-code", "UserPromptSubmit")])
def test_each_way_in_which_cursor_passes_the_payload(run, windows, tmp_path, name, event):
    command = connected(editor_named(name), windows)[event]
    (file := tmp_path / "payload.json").write_text(PAYLOAD, "utf-8")
    from_file = f"$OutputEncoding = [Text.Encoding]::UTF8; Get-Content '{file}' -Raw | & {{ $input | {command} }}"
    answers = {run(editor_named("cursor").launch(event, command, PAYLOAD)), run(shells.through_shell(from_file))}
    assert arrived(windows) == [(name, event)] * 2
    assert answers == {'{"continue":true}' if name == "cursor" else ""}


def test_claude_codes_command_also_suits_git_bash_and_never_blocks(run, windows, monkeypatch):
    claude, event = editor_named("claude-code"), "UserPromptSubmit"
    command = connected(claude, windows)[event]
    in_powershell = claude.launch(event, command, PAYLOAD)
    monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", shutil.which("bash"))
    in_bash = claude.launch(event, command, PAYLOAD)
    assert in_bash != in_powershell
    run(in_bash)
    Path(hook.__file__).unlink()
    assert (run(in_bash), run(in_powershell)) == ("", "")
    assert arrived(windows) == [(claude.name, event)]


def test_a_script_leaves_windows_powershell_nothing_to_decode_wrongly(windows):
    """Version 5.1, which runs only on Windows, reads `$input`, and a file without a BOM, in the local code page."""
    connected(editor_named("cline"), windows)
    scripts = [file.read_text("utf-8") for file in Path.home().rglob("*.ps1")]
    assert {(script[0], "$input" in script) for script in scripts} == {("\ufeff", False)}

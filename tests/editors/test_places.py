"""Editors in a second folder, settings on a second machine, and a worker that starts with no shell."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cli
from totalrecall.editors import editor_named
from totalrecall.editors.kit import shells
from totalrecall.service.environment import restore_environment
from totalrecall.service.login import XdgAutostart


def test_a_second_accounts_folder_is_reached_without_its_variable(shop, monkeypatch, no_worker):
    work = Path.home() / ".claude-work"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work))
    cli("install", "--claude-code", "--yes")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    (transcript := work / "projects/shop/a.jsonl").parent.mkdir(parents=True)
    line = {"type": "user", "sessionId": "a", "cwd": str(shop), "message": {"content": "Add a retry to uploads"}}
    transcript.write_text(json.dumps(line))
    cli("import-history")
    assert "Add a retry" in cli("search", "retry", "--project", "shop")
    checks = {check["name"]: check["outcome"] for check in json.loads(cli("doctor", "--json"))}
    assert checks[f"Claude Code in {work} hooks"] == "ok"
    assert f"Claude Code in {work}: disconnected" in cli("uninstall")
    assert not [
        file
        for file in (work / "settings.json", work / ".claude.json")
        if file.exists() and "totalrecall" in file.read_text()
    ]


@pytest.mark.posix
def test_settings_that_are_copied_to_another_home_record_there(shop, tmp_path, monkeypatch):
    monkeypatch.delenv("TOTALRECALL_DATA_DIR")
    cli("install", "--claude-code")
    other = tmp_path / "another home"
    shutil.copytree(Path.home() / ".claude", other / ".claude")
    monkeypatch.setenv("HOME", str(other))
    payload = json.dumps({"session_id": "a", "cwd": str(shop), "prompt": "Add a retry to uploads"})
    subprocess.run(
        editor_named("claude-code").registered_hooks()["UserPromptSubmit"], shell=True, input=payload.encode()
    )
    assert "Add a retry" in cli("search", "retry", "--project", "shop")


@pytest.mark.posix
def test_an_installation_in_the_home_is_found_with_another_python(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(Path.home() / "my venv"))
    words = shells.posix_words(["ls", f"{sys.prefix}/lib/python3.11/site-packages/totalrecall"])
    (there := tmp_path / "other/my venv/lib/python3.13/site-packages/totalrecall").mkdir(parents=True)
    (there / "hook.py").touch()
    assert (
        subprocess.check_output(words, shell=True, env=os.environ | {"HOME": str(tmp_path / "other")}) == b"hook.py\n"
    )


@pytest.mark.parametrize("module", [["totalrecall.worker"], ["totalrecall.worker.standby", "{}", "0"]])
def test_what_a_hook_started_does_not_make_a_deleted_data_folder_again(home, module):
    subprocess.run([sys.executable, "-m", *(word.format(home.root) for word in module)], input=b"", timeout=60)
    assert not home.root.exists()


def test_a_login_gets_the_proxy_and_the_model_folder_of_the_shell_that_set_it_up(home, monkeypatch, tmp_path):
    wanted = {"HTTPS_PROXY": "http://me:secret@127.0.0.1:9", "TOTALRECALL_MODEL_DIR": str(tmp_path / "models")}
    with monkeypatch.context() as shell:
        for name, value in wanted.items():
            shell.setenv(name, value)
        (item := XdgAutostart(home)).install()
    assert "secret" not in item.path.read_text()
    monkeypatch.setattr(os, "environ", {})
    restore_environment(home)
    assert wanted.items() <= os.environ.items()

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA, cli, cli_json, eventually
from tests.support.sessions import CLAUDE
from totalrecall.service.control import WorkerControl

MINE = {
    "theme": "sombre é",
    "env": {"A": "1"},
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "echo mine"}]}]},
}


@pytest.fixture
def settings():
    CLAUDE.folder.mkdir()
    return CLAUDE.folder / "settings.json"


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\t"),
    ],
)
def test_twice_is_once_and_uninstall_restores_the_file(settings, saved_as):
    original = saved_as(json.dumps(MINE, indent=2, ensure_ascii=False) + "\n").encode()
    settings.write_bytes(original)
    notes = CLAUDE.folder / "memory" / "MEMORY.md"
    notes.parent.mkdir()
    notes.write_text("mine")
    cli("install", "--claude-code")
    once = settings.read_bytes()
    assert "already connected" in cli("install", "--claude-code")
    assert settings.read_bytes() == once
    installed = json.loads(once)
    assert installed["hooks"]["SessionStart"][0] == MINE["hooks"]["SessionStart"][0]
    assert (len(installed["hooks"]["SessionStart"]), installed["env"], notes.read_text()) == (2, MINE["env"], "mine")
    assert [backup.read_bytes() for backup in CLAUDE.folder.glob("*.bak")] == [original]
    cli("uninstall")
    assert settings.read_bytes() == original


def test_a_file_that_held_nothing_is_restored_too(settings):
    for original in (b"", b"{ }", b"\r\n", b"{\n}\n"):
        settings.write_bytes(original)
        cli("install", "--claude-code")
        cli("uninstall", "--claude-code")
        assert settings.read_bytes() == original


@pytest.mark.parametrize(
    "text", ['{\n  "a": 1,\n  oops\n}', '{\n  "a": 1,\n  "hooks": []\n}', '{\n  "a": 1,\n  "a": 2\n}']
)
def test_a_file_that_cannot_be_understood_is_left_alone(settings, text):
    settings.write_text(text)
    assert "line 3" in cli("install", "--claude-code", status=1)
    assert [file.read_text() for file in CLAUDE.folder.iterdir()] == [text]


def test_a_dry_run_shows_the_diff_and_writes_nothing(settings, home):
    assert '+    "SessionStart": [' in cli("install", "--claude-code", "--dry-run")
    assert not settings.exists()
    assert not home.root.exists()


@pytest.mark.posix
def test_a_linked_file_stays_a_link_with_its_permissions(settings, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text("")
    real.chmod(0o640)
    settings.symlink_to(real)
    cli("install", "--claude-code")
    assert settings.is_symlink()
    assert (real.stat().st_mode & 0o777, "SessionStart" in real.read_text()) == (0o640, True)


def test_the_config_folder_can_be_moved(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "elsewhere"))
    cli("install", "--claude-code")
    assert (tmp_path / "elsewhere" / "settings.json").exists()


@given(
    st.dictionaries(st.text(st.characters(), max_size=5), st.text(st.characters(), max_size=5) | st.integers()),
    st.dictionaries(st.sampled_from(["Stop", "Other"]), st.just(MINE["hooks"]["SessionStart"]), min_size=1),
)
def test_any_settings_survive_a_round_trip(settings, home, other, hooks):
    settings.write_text(json.dumps(other | {"hooks": hooks}))
    original = json.loads(settings.read_text())
    for target in (home, None):
        for change in CLAUDE.plan(target):
            change.apply()
        assert CLAUDE.is_connected() == bool(target)
    assert json.loads(settings.read_text()) == original


def test_setup_with_no_terminal_touches_no_editor_and_works_offline(settings):
    output = cli("setup")
    assert "totalrecall install --claude-code" in output
    assert "Keyword search works now" in output
    assert list(CLAUDE.folder.iterdir()) == []
    assert cli_json("status")["url"] in output


def test_hooks_that_are_switched_off_are_pointed_out(settings):
    settings.write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in cli("install", "--claude-code")
    assert "disableAllHooks" in cli("status")


def test_the_mcp_server_is_registered_beside_the_users_own(home):
    mine = {"numStartups": 3, "mcpServers": {"notes": {"command": "notes"}}}
    CLAUDE.mcp_file.write_text(json.dumps(mine))
    cli("install", "--claude-code")
    assert CLAUDE.mcp_file == Path.home() / ".claude.json"
    assert CLAUDE.registered_server()["env"] == {"TOTALRECALL_DATA_DIR": str(home.root)}
    cli("uninstall", "--claude-code")
    assert json.loads(CLAUDE.mcp_file.read_text()) == mine


def test_a_second_setup_offers_only_what_is_new(tmp_path):
    (folder := Path.home() / ".claude/projects/shop").mkdir(parents=True)
    shutil.copy(DATA / "transcripts/claude-code-main.jsonl", folder)
    assert "Read 1 transcript" in cli("setup", "--yes")
    again = cli("setup")
    assert ("already connected" in again, "To connect" in again, "transcript" in again) == (True, False, False)


def test_an_open_editor_starts_no_worker_between_uninstall_and_install(home, worker):
    cli("uninstall")
    (editor := WorkerControl(home)).start_on_demand()
    assert not editor.is_starting
    cli("install", "--claude-code")
    editor.start_on_demand()
    assert eventually(editor.address)

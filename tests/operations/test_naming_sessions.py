import shlex

import pytest

from tests.support import cli, cli_json
from totalrecall.editors import editor_named


@pytest.fixture
def worked(session, new_session):
    session.id = "c0ffee12-0000-4000-8000-000000000000"
    for one, request in ((session, "Add a CSV export"), (new_session(), "Add a PDF export")):
        one.prompt(request)
        one.edit("shop/cart.py")
        one.reply("The export is there.")
    session.start("compact")
    return session


@pytest.mark.parametrize("name", [1, "1", "c0ffee", "c0ffee12-0000-4000-8000-000000000000"])
def test_a_session_goes_by_its_number_the_editors_id_or_the_start_of_that(worked, name, shop, memory, api, tool):
    command = f"claude --resume {worked.id}"
    assert command in cli("resume", name, cwd=shop)
    assert command in tool("resume_session", session_id=name)
    assert memory.get_checkpoint(name).reopen_command == command
    assert api.get(f"/api/sessions/{name}/checkpoint").json["reopen_command"] == command
    assert api.get(f"/api/sessions/{name}/messages").json["session"]["id"] == 1
    assert {told["session"] for told in cli_json("why", "--session", name)} == {worked.id}
    assert "CSV" in memory.contexts.create_from_conversation("export", session=name).content


def test_a_conversation_is_found_by_the_start_of_an_editors_id_only(worked, memory):
    memory.store_prompt("run-10", 1, "Hello")
    assert memory.get_conversation_messages("c0ffee")[0].content == "Add a CSV export"
    assert memory.get_conversation_messages("run-1") == []


def test_an_editors_id_does_not_take_a_sessions_number(worked, memory):
    memory.get_or_create_session("1")
    assert cli_json("resume", 1)["session_id"] == 1


def test_each_editor_has_its_own_command_or_none():
    commands = [editor_named(name).reopen_command("ab-1") for name in ("codex", "gemini-cli", "windsurf")]
    assert commands == ["codex resume ab-1", "gemini --resume ab-1", None]
    claude = editor_named("claude-code")
    assert shlex.split(claude.reopen_command("a b;'c")) == ["claude", "--resume", "a b;'c"]
    assert claude.reopen_command("--help") is None

"""TOTALRECALL_MODE sets one session apart."""

import json

import pytest

from tests.support import cli
from tests.support.sessions import Session
from totalrecall.errors import RecallError
from totalrecall.mcp.toolbox import Call, Caller
from totalrecall.mcp.tools import run_tool


@pytest.fixture
def in_mode(home, shop, memory, no_worker, monkeypatch):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")

    def play(mode, prompt):
        monkeypatch.setenv("TOTALRECALL_MODE", mode)
        session = Session.through_hooks(home, shop)
        told = session.start() + session.prompt(prompt)
        monkeypatch.delenv("TOTALRECALL_MODE")
        return session, told

    return play


def test_off_leaves_nothing_and_a_later_import_leaves_the_session_out(in_mode, home, shop, tmp_path, core):
    session, told = in_mode("Off", "Draft my resignation")
    assert (told, list(home.spool.iterdir())) == ("", [])
    line = {"type": "user", "sessionId": session.id, "cwd": str(shop), "message": {"content": "Draft my resignation"}}
    (transcript := tmp_path / "session.jsonl").write_text(json.dumps(line) + "\n")
    assert core.history.read([transcript]).excluded == 1
    assert core.store.sessions.with_key(session.id) is None
    with pytest.raises(RecallError, match="TOTALRECALL_MODE=off"):
        run_tool(
            "save_memory", {"title": "a", "content": "b"}, Call(core, Caller(folder=str(shop), session=session.id))
        )
    with pytest.raises(RecallError, match="TOTALRECALL_MODE=off"):
        run_tool("update_memory", {"id": 1, "content": "b"}, Call(core, Caller(folder=str(shop), is_off=True)))
    assert "integer cents" in in_mode("", "Hello")[1]


def test_quiet_is_recorded_and_told_nothing(in_mode):
    assert in_mode("quiet", "Round the discounts")[1] == ""
    assert "Round the discounts" in cli("search", "discounts", "--project", "shop")


def test_a_misspelt_mode_is_not_passed_over_in_silence(in_mode):
    assert "TOTALRECALL_MODE=of is neither off nor quiet" in in_mode("of", "Hello")[1]

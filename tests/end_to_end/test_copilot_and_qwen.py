"""Copilot CLI and Qwen Code, for real. Their sessions are costly, so each shows many things."""

import os
import shlex
from unittest.mock import patch

import pytest

from tests.end_to_end.conftest import TOTALRECALL
from tests.end_to_end.test_across_editors import TEST
from tests.end_to_end.test_claude_code import FILES
from tests.end_to_end.test_same_story import EDIT
from tests.support import cli, make_repository, read_due_transcripts
from tests.support.lessons import ON_ERROR, teach_error
from totalrecall import create_total_recall
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope

pytestmark = pytest.mark.slow

CART, BRIEF = EDIT["file_path"], "Look for callers, helper"
DECISION = {"knowledge_type": "decision", "title": "Queue", "content": "Jobs go to SQS"}
QWEN_SETTINGS = '// mine\n{\n  "tools": {"todoWrite": {"enabled": true}},\n  "$version": 4\n}\n'
MENDED = "The discount is now a percentage."
QUESTION, CRON = "Why is the cron test flaky?", "when the leap second lands"


def tool(name, remark="", /, **given):
    return {"text": remark, "tools": [{"name": name, "input": given}]}


def in_copilot(command=TEST):
    return tool("bash", "Running the tests.", command=command, description="Test")


def in_qwen(command=TEST):
    return tool("run_shell_command", "Running the tests.", command=command)


def tie(knowledge):
    """Saved during the session, so that it is not in the briefing."""
    return shlex.join([*TOTALRECALL, "add-knowledge", "heuristic", knowledge, knowledge, "--files=cart.py"])


def in_its_home(editor):
    editor.home.mkdir(exist_ok=True)
    return patch.dict(os.environ, HOME=str(editor.home))


def run(editor, core, shop, name, prompt, turns, *, install=True, **more):
    """One session, and then what the worker does seconds after it. Gives the requests that the model got."""
    session = {"name": name, "prompt": prompt, "turns": turns, "timeout": 300} | more
    editor.drive(shop, editor.command("worker", "start"), session, install=install)
    core.spool.drain(30)
    read_due_transcripts(core)
    return editor.requests(name)


def story_of(core, session):
    scope = Scope(session_id=core.store.sessions.with_key(session.key).id, kinds=("prompt", "message", "observation"))
    return [(m.type, m.title, m.content, m.files, m.prompt_number) for m in core.store.memories.oldest(scope, -1)]


def titles_in(core, session):
    return [title.replace(TEST, "TEST") for _, title, *_ in story_of(core, session)]


def test_work_goes_from_copilot_cli_to_qwen_code_and_back(client, core, tmp_path):
    copilot, qwen, shop = client("copilot"), client("qwen"), make_repository(tmp_path / "shop", FILES)

    # Connected to VS Code alone, Copilot CLI runs the hooks that were written for that.
    with in_its_home(copilot):
        cli("install", "--vscode")
    turns = [
        tool("sql", description="Plan", query="INSERT INTO todos (id, title) VALUES ('docs', 'Document the rounding')"),
        in_copilot(),
        tool("edit", path=CART, old_str=EDIT["old_string"], new_str=EDIT["new_string"]),
        in_copilot(),
        {"text": f"{MENDED}\n\nDecision: money is integer cents."},
    ]
    run(copilot, core, shop, "mend", "Fix the discount test", turns, install=False)

    with create_total_recall(str(shop)) as memory:
        memory.store_observation("note", "Cron", f"The flaky cron test fails {CRON}", created_at="2020-01-01")
        for number in range(5):  # these, not the cron note, are the briefing's latest notes
            memory.store_observation("note", f"Errand {number}", "Water the plants")
    (shop / "cart.py").write_text(FILES["cart.py"])
    teach_error(shop)
    (qwen.home / ".qwen").mkdir()
    (qwen.home / ".qwen/settings.json").write_text(QWEN_SETTINGS)
    turns = [
        in_qwen(),
        in_qwen(tie("Totals round down")),
        tool("read_file", file_path=CART),
        tool("edit", **EDIT),
        tool("mcp__totalrecall__store_knowledge", **DECISION),
        tool("todo_write", todos=[{"id": "1", "content": "Announce the change", "status": "pending"}]),
        tool("agent", description="Callers", prompt=BRIEF, subagent_type="general-purpose", run_in_background=False),
        tool("write_file", file_path="{project}/NEWS", content="Discounts are percentages."),
        {"text": "The change had been lost, and is back with a line in NEWS."},
    ]
    routes = [{"when": BRIEF, "turns": [tool("grep_search", pattern="total"), {"text": "Only the test calls it."}]}]
    asked = run(qwen, core, shop, "again", QUESTION, turns, routes=routes)
    assert all(known in asked[0] for known in (MENDED, CRON, "Document the rounding", "mcp__totalrecall__search"))
    assert ON_ERROR in asked[1]
    assert "From earlier sessions" in asked[3]

    # Now both sets of hooks run.
    (shop / "cart.py").write_text(FILES["cart.py"])
    turns = [
        in_copilot(),
        tool("totalrecall-search", query="queue"),
        in_copilot(tie("Totals leave out the tax")),
        tool("view", path=CART),
        tool("task", name="callers", description="Callers", prompt=BRIEF, agent_type="general-purpose", mode="sync"),
        {"text": "The discount test fails once more."},
    ]
    routes = [{"when": BRIEF, "turns": [tool("grep", pattern="total"), {"text": "Only the test calls it."}]}]
    asked = run(copilot, core, shop, "back", QUESTION, turns, routes=routes)
    assert all(known in asked[0] for known in (CRON, "is back with a line in NEWS", "Jobs go to SQS"))
    assert asked[0].count("Records from earlier sessions") == 1
    assert asked[1].count(ON_ERROR) == 1
    assert "> Jobs go to SQS" in asked[2]
    assert "From earlier sessions" in asked[4]
    assert "Jobs go to SQS" in copilot.requests("back", "route")[0]

    sessions = sorted(core.store.sessions.recent(None, 9), key=lambda session: session.id)
    assert [(session.editor, session.is_scripted) for session in sessions] == [
        ("copilot-cli", True),
        ("qwen-code", False),  # whose transcript does not tell
        ("copilot-cli", True),
    ]
    last = titles_in(core, sessions[2])
    assert last[:3] == [QUESTION, "Running the tests.", "Failed: TEST"]
    assert last[-4:] == [
        "Read cart.py",
        "Searched the code for total",
        "Delegated: Callers",
        "The discount test fails once more.",
    ]
    assert {"Edited cart.py", "Created NEWS", "Searched the code for total"} <= set(titles_in(core, sessions[1]))
    live = [story_of(core, session) for session in sessions]
    with in_its_home(copilot), Core(Home(tmp_path / "imported")) as other:
        other.history.read(transcripts := find_transcripts(Home.locate()))
        assert [story_of(other, session) for session in sessions] == live
        assert core.history.read(transcripts).events == 0

    # Copilot's last run was scripted and changed no file, so it has no line in the briefing.
    expected = {"expect": ["with a line in NEWS"], "forbid": ["fails once more"]}
    qwen.drive(shop, {"name": "last", "prompt": "Hello", "timeout": 300} | expected)

    with in_its_home(copilot):
        cli("uninstall")
    assert (qwen.home / ".qwen/settings.json").read_text() == QWEN_SETTINGS
    copilot.drive(shop, {"name": "alone", "prompt": "Hello", "forbid": ["totalrecall-search", MENDED]}, install=False)

"""Copilot CLI's payloads and transcripts, and the hooks that it shares with VS Code."""

import json
from pathlib import Path

import pytest

from tests.editors.test_their_stories import SESSION, read, said, stored
from tests.support import cli
from tests.support.sessions import deliver
from tests.support.shortcuts import answer_hook
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.editors import editor_named
from totalrecall.home import Home
from totalrecall.model.kinds import Todo

COPILOT = editor_named("copilot-cli")
FAILURE = "FAILED test_cart.py::test_total - AssertionError: 1490 != 1350\n<shellId: 0 completed with exit code 1>"
OUR_ANSWER = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\n<totalrecall>Old</totalrecall>'


def line(kind, **data):
    return {"type": kind, "data": data}


def call(name, given, result="", *, success=True):
    return [
        line("tool.execution_start", toolCallId="c", toolName=name, arguments=given),
        line("tool.execution_complete", toolCallId="c", success=success, result={"content": result}),
    ]


def own_payload(shop, **fields):
    return {"sessionId": SESSION, "timestamp": 1773478800000, "cwd": str(shop)} | fields


def in_vscodes_form(shop, event, session, **fields):
    common = {"hook_event_name": event, "session_id": session, "timestamp": "2026-03-14T09:00:00Z", "cwd": str(shop)}
    return common | fields


def send(core, editor, event, payload):
    return json.loads(answer_hook(core, deliver(core, event, payload, editor)) or "{}")


@pytest.fixture
def transcript():
    (folder := COPILOT.folder / SESSION).mkdir(parents=True)
    return folder / "events.jsonl"


def test_a_transcript_gives_the_whole_story(core, shop, transcript):
    inserts = "INSERT INTO todos (id, title) VALUES ('index', 'Index (all) orders; it''s slow'), ('docs', 'Tell');"
    patch = "*** Begin Patch\n*** Add File: index.sql\n+create index\n*** End Patch\n"
    records = [
        line("session.start", sessionId=SESSION, context={"cwd": str(shop), "branch": "speed"}),
        line("user.message", content="Why so slow?", transformedContent="<totalrecall>Old</totalrecall>"),
        line("user.message", content="How to profile", source="skill-profile"),
        *call("ask_user", {"question": "Which table?"}, "User selected: Orders"),
        *call("sql", {"query": inserts + "INSERT INTO todo_deps (todo_id, depends_on) VALUES ('docs', 'index')"}),
        line("assistant.message", content="The index is missing.", reasoningText="Musing"),
        line("user.message", content="Count the rows") | {"agentId": "helper"},
        line("assistant.message", content="There are many.") | {"agentId": "helper"},
        *call("apply_patch", patch),
        *call("bash", {"command": "rm -r data"}, success=False),
        *call("bash", {"command": "pytest"}, FAILURE + OUR_ANSWER),
        *call("bash", {"command": "make serve"}, "<command with shellId: 1 is still running after 30 seconds.>"),
        *call("totalrecall-search", {"query": "index"}, "Old"),
        *call("team-wiki-look_up", {"page": "orders"}, "They are sharded."),
        line("user.message", content="on both tables", delivery="steering"),
        *call("sql", {"query": "UPDATE todos SET status = 'done' WHERE id IN ('index')"}),
        line("user.message", content="Keep working", isAutopilotContinuation=True),
        *call("task_complete", {"summary": "Added."}),
        line("session.compaction_complete", success=True, summaryContent="Orders are indexed."),
    ]
    read(core, transcript, records)
    assert find_transcripts(Home.locate()) == [transcript]
    assert said(core) == ["Why so slow?", "Orders", "The index is missing.", "on both tables", "Added."]
    assert [prompt.details.occasion for prompt in stored(core, "prompt")] == ["", "answer", "queued"]
    listed, written, failed, running, asked, ticked, summary = stored(core, "observation")
    assert listed.details.items == (
        Todo("Index (all) orders; it's slow", "pending", "index"),
        Todo("Tell", "pending", "docs"),
    )
    assert ticked.details.items == (Todo("", "completed", "index"),)
    assert (written.title, failed.title) == ("Created index.sql", "Failed: pytest")
    assert running.title == "Unfinished: make serve"
    assert not any(text in failed.content for text in ("Old", "shellId"))
    assert asked.title.startswith("Asked team-wiki (look_up)")
    assert summary.content == "Orders are indexed."
    session = core.store.sessions.with_key(SESSION)
    assert (session.editor, session.branch, session.is_scripted) == ("copilot-cli", "speed", False)


def test_the_transcript_adds_the_reply_and_repeats_nothing(core, shop, transcript):
    result = {"resultType": "success", "textResultForLlm": FAILURE}
    ran = own_payload(shop, toolName="bash", toolArgs='{"command": "pytest"}', toolResult=result)
    send(core, "copilot-cli", "userPromptSubmitted", own_payload(shop, prompt="Run the tests"))
    send(core, "copilot-cli", "postToolUse", ran)
    send(core, "copilot-cli", "agentStop", own_payload(shop))
    records = [
        line("session.start", sessionId=SESSION, context={"cwd": str(shop)}),
        line("user.message", content="Run the tests"),
        *call("bash", {"command": "pytest"}, FAILURE + OUR_ANSWER),
        line("assistant.message", content="One fails."),
    ]
    transcript.write_text("".join(json.dumps(record) + "\n" for record in records))
    core.clock.advance(seconds=3)
    assert core.history.fill_in()
    assert sorted(said(core)) == ["One fails.", "Run the tests"]
    assert [memory.title for memory in stored(core, "observation")] == ["Failed: pytest"]


@pytest.mark.parametrize("connected", [["vscode"], ["copilot-cli"], ["vscode", "copilot-cli"]], ids="+".join)
def test_each_runs_the_others_hooks_and_is_heard_and_answered_once(core, shop, memory, transcript, connected):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    cli("install", *(f"--{name}" for name in connected))
    to_cli, to_vscode = [], []
    for event, fields in {"SessionStart": {}, "UserPromptSubmit": {"prompt": "Hello from {}"}}.items():
        in_cli, in_vscode = ({key: text.format(who) for key, text in fields.items()} for who in ("the CLI", "VS Code"))
        for name in connected:
            hooked, payload = event, in_vscodes_form(shop, event, SESSION, **in_cli)
            if name == "copilot-cli":
                hooked, payload = COPILOT.event_aliases[event], own_payload(shop, **in_cli)
            to_cli += send(core, name, hooked, payload)
            to_vscode += send(core, name, hooked, in_vscodes_form(shop, event, "in-vscode", **in_vscode))
    assert (to_cli, to_vscode) == (["additionalContext"], ["hookSpecificOutput"])
    assert sorted((core.store.sessions.with_key(m.session).editor, m.content) for m in stored(core, "prompt")) == [
        ("copilot-cli", "Hello from the CLI"),
        ("vscode", "Hello from VS Code"),
    ]


def test_vscode_is_reminded_at_a_prompt(core, shop, memory):
    memory.store_knowledge("heuristic", "Cron", "The flaky cron test fails when the leap second lands")
    payload = in_vscodes_form(shop, "UserPromptSubmit", "in-vscode", prompt="Why is the cron test flaky?")
    assert "leap second" in send(core, "vscode", "UserPromptSubmit", payload)["hookSpecificOutput"]["additionalContext"]


def test_a_subagents_tools_belong_to_its_session_and_its_prompt_is_nobodys(core, shop, transcript):
    helper = own_payload(shop, sessionId="helper", agentId="helper", parentAgentId=SESSION)
    viewed = {"toolName": "view", "toolArgs": {"path": f"{shop}/a.py"}, "toolResult": {"resultType": "success"}}
    send(core, "copilot-cli", "userPromptSubmitted", helper | {"prompt": "Look around"})
    send(core, "copilot-cli", "postToolUse", helper | viewed)
    send(core, "copilot-cli", "postToolUse", helper | viewed | {"sessionId": "deeper", "parentAgentId": "helper"})
    assert [(m.session, m.title) for m in stored(core, "prompt", "observation")] == [(SESSION, "Read a.py")]


def test_vscodes_hooks_are_no_sign_of_it_and_its_home_can_be_moved(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    cli("install", "--vscode")
    assert not COPILOT.is_present()
    monkeypatch.setenv("COPILOT_HOME", str(moved := tmp_path / "moved"))
    cli("install", "--copilot-cli")
    assert {COPILOT.hooks_file.parents[1], COPILOT.mcp_file.parent} == {moved}
    assert not (Path.home() / ".copilot/mcp-config.json").exists()
    (moved / "settings.json").write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in cli("install", "--copilot-cli")

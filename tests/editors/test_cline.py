"""What Cline's extension and its CLI each send, and where each looks for hooks."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.editors.test_their_stories import said
from tests.support import cli
from totalrecall.editors import editor_named
from totalrecall.editors.events import CommandRan, FileWritten, Replied, Researched, SessionEnded, ToolFailed

CLINE = editor_named("cline")
BOTH = [
    {"query": "make", "result": "[Command exited with code 2]\nno rule", "error": "Command exited", "success": False},
    {"query": "ls", "result": "cart.py", "success": True},
]
FAILED = CommandRan("make", "no rule", False)
EDIT = {"path": "new.py", "new_text": "x"}


def actions(event, **payload):
    return [read.action for read in CLINE.read_hook(event, {"taskId": "1", **payload}, 0)]


@pytest.mark.parametrize(
    ("tool", "parameters", "result", "expected"),
    [
        ("run_commands", {"commands": '["make", "ls"]'}, json.dumps(BOTH), [FAILED, CommandRan("ls", "cart.py", True)]),
        ("run_commands", {"commands": [{"command": "make"}]}, BOTH[:1], [FAILED]),
        ("run_commands", {"commands": "make"}, "[object Object]", [CommandRan("make", "", None, has_status=False)]),
        ("editor", EDIT, {"result": "File created", "success": True}, [FileWritten("new.py", "+x", created=True)]),
        ("editor", EDIT, '{"error": "Not found", "success": false}', [ToolFailed("Not found")]),
        ("notes__find", {"q": "tax"}, "[object Object],[object Object]", [Researched("Asked notes (find)", "q: tax")]),
        ("totalrecall__search", {"query": "tax"}, "21 percent", []),
    ],
)
def test_a_result_is_read_whatever_its_event_says(tool, parameters, result, expected):
    used = {"toolName": tool, "parameters": parameters, "result": result, "success": True}
    assert actions("PostToolUse", postToolUse=used) == expected


def test_the_clis_reply_is_kept_and_its_reminders_are_not():
    assert actions("TaskComplete", turn={"outputText": "Added."}) == [Replied("Added."), SessionEnded()]
    reminder = {"prompt": "[SYSTEM] Go on."}
    assert actions("UserPromptSubmit", userPromptSubmit=reminder, sessionContext={"rootSessionId": "s"}) == []


@pytest.mark.parametrize(("source", "expected"), [("cli", ["Add the index", "Added."]), ("vscode", [])])
def test_only_the_clis_sessions_are_imported(core, shop, source, expected):
    messages = [
        {"role": "user", "content": '<user_input mode="act">Add the index</user_input>'},
        {"role": "user", "content": "Go on.", "metadata": {"userRunSpan": 0}},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Added."}]},
    ]
    (folder := CLINE.folder / "sessions/s1").mkdir(parents=True)
    (folder / "s1.json").write_text(json.dumps({"source": source, "cwd": str(shop)}))
    (folder / "s1.messages.json").write_text(json.dumps({"agent": "lead", "sessionId": "s1", "messages": messages}))
    cli("import-history")
    assert said(core) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="xdg-user-dir is Linux's")
def test_where_documents_has_moved_both_the_extension_and_the_cli_find_the_hooks(tmp_path, monkeypatch):
    (finder := tmp_path / "xdg-user-dir").write_text('#!/bin/sh\necho "$HOME/Mes documents"\n')
    finder.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    scripts = [Path.home() / folder / "Cline/Hooks/PostToolUse" for folder in ("Mes documents", "Documents")]
    cli("install", "--cline")
    assert all(script.exists() for script in scripts)
    cli("uninstall", "--cline")
    assert not any(script.exists() for script in scripts)

"""Every editor's files, and its hooks as registered. The closed editors' payloads follow their docs."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.support import cli, cli_json, git
from tests.support.sessions import deliver
from tests.support.shortcuts import answer_hook
from totalrecall.editors import EDITORS, editor_named
from totalrecall.mcp.toolbox import Call, Caller
from totalrecall.mcp.tools import run_tool
from totalrecall.model.records import Scope

FAILURE = "FAILED test_cart.py::test_total - AssertionError: 1490 != 1350"
EDITS = [{"old_string": "20", "new_string": "21"}]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def fire(name, event, payload, folder=None, runner=None):
    command = editor_named(name).registered_hooks()[event]
    launch = editor_named(runner or name).launch(event, command, "\ufeff" * 2 + json.dumps(payload))
    done = subprocess.run(launch.arguments, input=launch.stdin.encode(), capture_output=True, cwd=folder, check=True)
    return json.loads(done.stdout or "{}")


def stored(core):
    core.spool.drain(30)
    return [m.title for m in core.store.memories.oldest(Scope(kinds=("prompt", "message", "observation")), 99)]


def files_in_home():
    return {file: file.read_bytes() for file in Path.home().rglob("*") if file.is_file() and file.suffix != ".bak"}


@pytest.mark.parametrize("editor", EDITORS, ids=lambda editor: editor.name)
def test_twice_is_once_and_nothing_of_ours_stays(editor):
    editor.folder.mkdir(parents=True)
    assert editor.label in cli("install")
    once = files_in_home()
    assert "already connected" in cli("install", f"--{editor.name}")
    assert files_in_home() == once
    cli("uninstall")
    assert [file for file, data in files_in_home().items() if b"totalrecall" in data] == []


@pytest.mark.slow
def test_doctor_agrees_with_every_editor(worker):
    for editor in EDITORS:
        editor.folder.mkdir(parents=True, exist_ok=True)
    cli("install")
    checks = {check["name"]: check["outcome"] for check in cli_json("doctor")}
    for editor in EDITORS:
        assert checks[f"{editor.label} MCP"] == "ok"
        assert checks[f"{editor.label} hooks"] == ("warning" if editor.steps_for_user() else "ok")


JSONC = """// mine
{
\t"servers": {
\t\t"notes": { "url": "https://notes.example//x" }, // keep
\t\t/* "off": {}, */
\t},
\t"inputs": [],
}
"""
TOML = '# mine\nmodel = "x" # why\n\n[mcp_servers.notes]\ncommand = "notes"\n\n# last\n[tui]\ntheme = "dark"\n'


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
@pytest.mark.parametrize(("name", "text"), [("vscode", JSONC), ("gemini-cli", JSONC), ("codex", TOML)])
def test_comments_and_other_entries_survive(home, name, text, saved_as):
    editor = editor_named(name)
    file = write(editor.mcp_file, saved_as(text))
    cli("install", f"--{name}")
    assert editor.registered_server()["env"] == {"TOTALRECALL_DATA_DIR": str(home.root)}
    assert all(line in file.read_text("utf-8") for line in text.splitlines())
    cli("uninstall", f"--{name}")
    assert file.read_bytes() == saved_as(text).encode()


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { notes = { command = "n" } }\n',
        'mcp_servers.notes.command = "n"',
        '[mcp_servers.totalrecall]\ncommand = "old"\n[mcp_servers.totalrecall.env]\nA = "1"\n'
        '[mcp_servers.notes]\ncommand = "n"\n',
    ],
)
def test_each_way_to_write_codexs_servers(text):
    file = write(editor_named("codex").mcp_file, text)
    cli("install", "--codex")
    assert "mcp-server" in tomllib.loads(file.read_text())["mcp_servers"]["totalrecall"]["args"]
    cli("uninstall", "--codex")
    assert tomllib.loads(file.read_text()) == {"mcp_servers": {"notes": {"command": "n"}}}


def test_broken_toml_is_left_alone_with_its_line_named():
    file = write(editor_named("codex").mcp_file, "a = 1\nb = \n")
    assert "line 2" in cli("install", "--codex", status=1)
    assert list(file.parent.iterdir()) == [file]


def test_the_originals_entries_are_replaced_and_look_alikes_stay():
    theirs = "node /opt/lib/node_modules/totalrecall/plugin/dist/hooks"
    mine = {"command": "node /opt/mine/hooks/stop.js"}
    hooks = {
        "afterFileEdit": [{"command": f"{theirs}/postToolUse.js"}],
        "stop": [{"command": f"{theirs}/stop.js"}, mine],
    }
    old_server = json.dumps({"mcpServers": {"totalrecall": {"command": "node", "args": ["/opt/dist/mcp-server.js"]}}})
    cursor, claude = editor_named("cursor"), editor_named("claude-code")
    write(cursor.hooks_file, json.dumps({"version": 1, "hooks": hooks}))
    write(claude.hooks_file, json.dumps({"Stop": [{"hooks": [{"command": f"{theirs}/stop.js"}]}]}))
    for file in (cursor.mcp_file, Path.home() / ".mcp.json", editor_named("cline")._old_mcp_file):
        write(file, old_server)
    cli("install", "--cursor", "--claude-code", "--cline")
    assert [file for file, data in files_in_home().items() if b"dist/" in data] == []
    assert json.loads(cursor.hooks_file.read_text())["hooks"]["stop"][0] == mine


def test_rules_go_into_a_repository_only_when_asked(shop):
    rules = write(editor_named("windsurf").folder / "memories/global_rules.md", "Be brief.\n")
    cli("install", "--cursor", "--windsurf", cwd=shop)
    assert (git(shop, "status", "--short"), "get_context" in rules.read_text()) == ("", True)
    cli("install", "--cursor", "--rules", cwd=shop / "shop")
    assert (shop / ".cursor/rules/totalrecall.mdc").read_text().startswith("---\nalwaysApply: true\n---\n")
    cli("uninstall", "--rules", cwd=shop)
    assert (git(shop, "status", "--short"), rules.read_text()) == ("", "Be brief.\n")


@pytest.mark.posix
def test_a_users_own_cline_hook_is_not_overwritten():
    mine = write(editor_named("cline").hooks_file / "PostToolUse", "#!/bin/sh\necho mine\n")
    assert "PostToolUse is yours" in cli("install", "--cline")
    cli("uninstall", "--cline")
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "#!/bin/sh\necho mine\n")


def cursor_payload(shop, event, **fields):
    common = {"conversation_id": "c1", "cursor_version": "3", "user_email": "dev@example.test", "cwd": ""}
    return common | {"hook_event_name": event, "workspace_roots": [str(shop)]} | fields


def test_cursor(core, shop, memory, no_worker):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    cli("install", "--cursor")

    def send(event, **fields):
        return fire("cursor", event, cursor_payload(shop, event, **fields))

    assert "integer cents" in send("sessionStart")["additional_context"]
    assert send("beforeSubmitPrompt", prompt="Fix the total") == {"continue": True}
    output = json.dumps({"output": FAILURE, "exitCode": 1})
    send("postToolUse", tool_name="Shell", tool_input={"command": "pytest"}, tool_output=output)
    send("postToolUse", tool_name="Write", tool_input={"file_path": f"{shop}/shop/cart.py", "content": "TAX = 21"})
    send("postToolUse", tool_name="MCP:get_context", tool_input={}, tool_output="Money is integer cents")
    send("afterAgentResponse", text="The total is right now.")
    expected = ["Fix the total", "Failed: pytest", "Edited shop/cart.py", "The total is right now."]
    assert stored(core) == expected

    calls = [("Shell", {"command": "pytest"}), ("StrReplace", {"path": f"{shop}/shop/cart.py"} | EDITS[0])]
    turns = [
        ("user", [{"type": "text", "text": "<user_query>\nFix the total\n</user_query>"}]),
        ("assistant", [{"type": "tool_use", "name": name, "input": given} for name, given in calls]),
        ("assistant", [{"type": "text", "text": "The total is right now.\n\n[REDACTED]"}]),
    ]
    lines = "\n".join(json.dumps({"role": role, "message": {"content": content}}) for role, content in turns)
    slug = "-".join(filter(None, str(shop).replace("_", "-").split("/")))
    for session in ("c1", "another-conversation-id"):
        write(Path.home() / f".cursor/projects/{slug}/agent-transcripts/{session}/{session}.jsonl", lines)
    cli("import-history")
    assert sorted(stored(core)) == sorted(expected + [title.replace("Failed", "Ran") for title in expected])
    assert [project.name for project in core.store.projects.all()] == ["shop"]


def test_cursor_stores_what_changed_and_not_the_whole_file(core, shop, no_worker):
    cli("install", "--cursor")

    def write_file(name, edits):
        given = {"file_path": f"{shop}/{name}", "content": "UNTOUCHED = 1\nTAX = 21"}
        if edits:
            fire(
                "cursor",
                "afterFileEdit",
                cursor_payload(shop, "afterFileEdit", file_path=given["file_path"], edits=edits),
            )
        fire("cursor", "postToolUse", cursor_payload(shop, "postToolUse", tool_name="Write", tool_input=given))

    write_file("cart.py", EDITS)
    write_file("cart.py", [{"old_string": "21", "new_string": "22"}])
    write_file("told_once.py", None)
    assert stored(core) == ["Edited cart.py", "Edited cart.py", "Edited told_once.py"]
    first, second, third = (m.content for m in core.store.memories.oldest(Scope(type="file-write"), 9))
    assert ("-20\n+21" in first, "-21\n+22" in second, "UNTOUCHED" in first + second + third) == (True, True, False)


def test_cursor_is_reminded_at_a_prompt_and_at_a_failure(core, shop, memory):
    memory.save_lesson("fact", "Totals are made in shop/cart.py.", errors=[FAILURE.splitlines()[0]])
    memory.store_knowledge("decision", "Invoice rounding", "Invoice rounding is half to even")

    def told(event, **fields):
        return json.loads(answer_hook(core, deliver(core, event, cursor_payload(shop, event, **fields), "cursor")))

    at_prompt = told("beforeSubmitPrompt", prompt="How does invoice rounding work?")
    assert (at_prompt["continue"], "half to even" in at_prompt["additional_context"]) == (True, True)
    at_failure = told("postToolUseFailure", tool_name="Shell", tool_input={"command": "pytest"}, error_message=FAILURE)
    assert "shop/cart.py" in at_failure["additional_context"]


def test_windsurfs_newer_agent_through_claude_codes_hooks(core, shop, memory, no_worker):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    cli("install", "--claude-code", "--windsurf")

    def send(event, **fields):
        return fire("claude-code", event, {"hook_event_name": event, "session_id": "brisk-otter"} | fields, shop)

    def use(name, given, output="", error=None):
        response = {"success": not error, "output": output, "error": error}
        send("PostToolUse", tool_name=name, tool_input=given, tool_response=response, tool_use_id="functions.call:0")

    assert "integer cents" in send("SessionStart")["hookSpecificOutput"]["additionalContext"]
    send("UserPromptSubmit", prompt="Raise the tax")
    use("exec", {"command": "make tax"}, "Output from command in shell 5fae99:\nno rule\n\n\nExit code: 2")
    use("apply_patch", {"patch": "*** Begin Patch\n*** Update File: shop/cart.py\n@@\n-20\n+21\n*** End Patch"})
    use("edit", {"file_path": f"{shop}/missed.py"} | EDITS[0], error="String not found")
    use("write", {"file_path": f"{shop}/new.py", "content": "x"}, "File created successfully")
    use("mcp_call_tool", {"server_name": "totalrecall", "tool_name": "search"}, "Money is integer cents")
    assert stored(core) == ["Raise the tax", "Failed: make tax", "Edited shop/cart.py", "Created new.py"]
    assert [session.editor for session in core.store.sessions.recent(None, 9)] == ["windsurf"]


@pytest.mark.parametrize("flags", [["--claude-code"], ["--claude-code", "--cursor", "--vscode"]])
def test_an_editor_that_also_runs_claude_codes_hooks_is_captured_once(core, shop, no_worker, flags):
    cli("install", *flags)
    in_vscode = {"session_id": "v", "cwd": str(shop), "timestamp": "2026-01-01T00:00:00Z", "prompt": "From VS Code"}
    for name, event, payload in (
        ("cursor", "beforeSubmitPrompt", cursor_payload(shop, "beforeSubmitPrompt", prompt="From Cursor")),
        ("vscode", "UserPromptSubmit", in_vscode),
    ):
        fire("claude-code", "UserPromptSubmit", payload, runner=name)
        if f"--{name}" in flags:
            fire(name, event, payload)
    assert stored(core) == ["From Cursor", "From VS Code"]
    assert {session.editor for session in core.store.sessions.recent(None, 9)} == {"cursor", "vscode"}


def test_windsurf_and_a_server_that_was_started_elsewhere(core, shop, no_worker):
    cli("install", "--windsurf")
    response = (
        "### Planner Response\n\nLooking.\n\n*Edited `cart.py`*\n\n### Planner Response\n\nThe tax is 21 percent now."
    )
    for event, info in {
        "pre_user_prompt": {"user_prompt": "Raise the tax"},
        "post_write_code": {"file_path": f"{shop}/shop/cart.py", "edits": EDITS},
        "post_run_command": {"command_line": "pytest", "cwd": str(shop)},
        "post_cascade_response": {"response": response},
    }.items():
        fire("windsurf", event, {"trajectory_id": "t", "execution_id": "e", "tool_info": info}, shop)
    assert stored(core) == [
        "Raise the tax",
        "Edited shop/cart.py",
        "Ran: pytest",
        "Looking.",
        "The tax is 21 percent now.",
    ]
    assert "21 percent" in run_tool("get_context", {}, Call(core, Caller(folder="/", editor="windsurf")))


def test_cline_is_briefed_once_with_its_first_tool(core, shop, memory, worker):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    cli("install", "--cline")

    def send(event, details):
        payload = {"taskId": "1", "workspaceRoots": [str(shop)], event[0].lower() + event[1:]: details}
        script = editor_named("cline").hooks_file / event
        return subprocess.run([script], input=json.dumps(payload), capture_output=True, text=True, check=True).stdout

    send("UserPromptSubmit", {"prompt": "<task>\nRun the tests\n</task>"})
    read = {"toolName": "read_files", "parameters": {"files": '[{"path": "shop/cart.py"}]'}, "success": True}
    assert "integer cents" in json.loads(send("PostToolUse", read))["contextModification"]
    run = {"toolName": "execute_command", "parameters": {"command": "pytest"}, "result": FAILURE, "success": True}
    assert send("PostToolUse", run) == ""
    send("TaskComplete", {"taskMetadata": {"result": "One test fails."}})
    assert stored(core) == ["Run the tests", "Read shop/cart.py", "Failed: pytest", "One test fails."]


def test_vscode(core, shop, memory, no_worker):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    cli("install", "--vscode")
    common = {"sessionId": "v", "cwd": str(shop)}
    assert "integer cents" in fire("vscode", "SessionStart", common)["hookSpecificOutput"]["additionalContext"]
    given = {"filePath": f"{shop}/new.py", "content": "x = 1"}
    fire("vscode", "PostToolUse", common | {"tool_name": "create_file", "tool_input": given, "tool_use_id": "1"})
    assert stored(core) == ["Created new.py"]


def test_what_the_user_added_in_and_around_our_entries_survives():
    codex, vscode = editor_named("codex").mcp_file, editor_named("vscode").mcp_file
    commented = '{"servers": {\n  // "github": {}\n}}\n'
    for path, text in {
        codex: '[mcp_servers.totalrecall]\ncommand="old"\n'
        '[mcp_servers.totalrecall.env]\nMY = "1"\n\n# mine\n[profiles.a]\n',
        vscode: commented,
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    cli("install", "--codex", "--vscode")
    assert editor_named("codex").registered_server()["env"]["MY"] == "1"
    cli("uninstall", "--codex", "--vscode")
    assert ("# mine" in codex.read_text(), "totalrecall" in codex.read_text()) == (True, False)
    assert vscode.read_text() == commented

    vscode.write_bytes(b'{\r// c\r"servers": {\r"totalrecall": {"autoApprove": ["search"]}, // d\r}\r}\r')
    cli("install", "--vscode")
    assert editor_named("vscode").registered_server()["autoApprove"] == ["search"]

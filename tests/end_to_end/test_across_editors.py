import json
import sys

import pytest

from tests.end_to_end.test_claude_code import FILES
from tests.support import git, make_repository, read_due_transcripts
from tests.support.lessons import ON_ERROR, fill_briefing, teach_error
from totalrecall import create_total_recall
from totalrecall.model.records import Scope

CODEX = ["--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox"]
GEMINI = {"args": ["-m", "gemini-2.5-flash", "--yolo"], "env": {"GEMINI_CLI_TRUST_WORKSPACE": "true"}}
TEST = f"{sys.executable} -B -m unittest -q"
PATCH = """*** Begin Patch
*** Update File: cart.py
@@
-    return sum(prices) - discount
+    return sum(prices) * (100 - discount) // 100
*** End Patch
"""


def in_codex(tool, arguments):
    script = f"text(await tools.{tool}({json.dumps(arguments)}))"
    return {"tools": [{"name": "exec", "namespace": "functions", "input": script}]}


def first_with(requests, *texts):
    return [next((number for number, request in enumerate(requests) if text in request), None) for text in texts]


@pytest.mark.slow
def test_a_decision_made_in_codex_reaches_claude_code_and_gemini_cli(client, core, tmp_path):
    codex, claude, gemini = map(client, ("codex", "claude", "gemini"))
    shop = make_repository(tmp_path / "shop", FILES)
    decision = {"knowledge_type": "decision", "title": "Queue", "content": "Jobs go to SQS"}
    turns = [
        in_codex("mcp__totalrecall__store_knowledge", decision),
        in_codex("exec_command", {"cmd": TEST}),
        in_codex("apply_patch", PATCH),
        in_codex("exec_command", {"cmd": TEST}),
        in_codex("exec_command", {"cmd": "sh -c 'exit 3'"}),
        {"text": "The discount is now a percentage.\n\nDecision: money is integer cents."},
    ]
    work = {"name": "work", "prompt": "Fix the discount test", "args": CODEX, "turns": turns}
    codex.drive(shop, codex.command("worker", "start"), work)

    (shop / "cart.py").write_text(FILES["cart.py"])
    teach_error(shop)
    claude.drive(shop, {"name": "claude", "prompt": "Hello"})
    (settings := gemini.home / ".gemini/settings.json").parent.mkdir()
    settings.write_text('// mine\n{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
    turns = [
        {"text": "Running them.", "tools": [{"name": "run_shell_command", "input": {"command": TEST}}]},
        {"tools": [{"name": "mcp_totalrecall_search", "input": {"query": "queue"}}]},
        {"text": "The discount test fails again."},
    ]
    gemini.drive(
        shop, gemini.command("worker", "start"), {"name": "gemini", "prompt": "Run the tests", "turns": turns} | GEMINI
    )
    codex.drive(shop, {"name": "codex", "prompt": "Hello", "args": CODEX})
    assert "Jobs go to SQS" in codex.requests("codex")[0]
    for name in ("claude", "gemini"):
        for known in ("Jobs go to SQS", "money is integer cents", "The discount is now a percentage"):
            assert known in claude.requests(name)[0]
    assert ON_ERROR in gemini.requests("gemini")[1]
    assert "> Jobs go to SQS" in gemini.requests("gemini")[2]

    core.spool.drain(30)
    read_due_transcripts(core)
    captured = [memory.title for memory in core.store.memories.oldest(Scope(), 99)]
    assert "Failed: sh -c 'exit 3'" in captured  # which only Codex's transcript tells
    assert not [title for title in captured if "totalrecall" in title]
    claude.drive(shop, claude.command("import-history"))
    assert [memory.title for memory in core.store.memories.oldest(Scope(), 99)] == captured


@pytest.mark.slow
def test_a_lesson_is_asked_for_and_saved_in_one_editor_and_told_on_its_cue_in_the_other(client, core, tmp_path):
    claude, codex, shop = client("claude"), client("codex"), make_repository(tmp_path / "shop", FILES)
    claude.drive(shop)
    # A headless run says that nobody attends it, and would never be asked.
    settings = claude.home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"command": "{ ', '"command": "{ CLAUDE_CODE_SESSION_ATTENDED=1 '))
    from_claude = {"kind": "preference", "text": "Add a line to NEWS with each tag.", "commands": ["git tag"]}
    from_codex = {"kind": "pitfall", "text": "The total takes whole percents.", "files": ["cart.py"]}
    commit = "git -c user.name=Dev -c user.email=dev@example.com commit --allow-empty -m Discounts"

    def in_claude(name, **given):
        return {"tools": [{"name": name, "input": given}]}

    turns = [in_claude("Bash", command=TEST), in_claude("Bash", command=commit)]
    turns += [in_claude("mcp__totalrecall__save_lesson", **from_claude)]
    args = ["--permission-mode", "default", "--allowedTools", "Bash"]  # `install --yes` has allowed ours
    work = {"name": "learns", "prompt": "Commit the discounts", "args": args, "turns": turns}
    claude.drive(shop, claude.command("worker", "start"), work, install=False)
    assert first_with(claude.requests("learns"), "Did the user correct you", "Saved as #") == [2, 3]

    with create_total_recall(str(shop)) as memory:
        fill_briefing(memory)
    turns = [in_codex("exec_command", {"cmd": command}) for command in ("git tag v1", TEST, commit)]
    turns += [in_codex("mcp__totalrecall__save_lesson", from_codex)]
    args = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    codex.drive(shop, codex.command("worker", "start"), {"name": "tags", "prompt": "Go", "args": args, "turns": turns})
    assert first_with(codex.requests("tags"), from_claude["text"], "Did the user correct you", "Saved as #") == [
        1,
        3,
        4,
    ]

    with create_total_recall(str(shop)) as memory:
        fill_briefing(memory, first=100)
    reads = {"name": "reads", "prompt": "Go", "turns": [in_claude("Read", file_path="{project}/cart.py")]}
    claude.drive(shop, claude.command("worker", "start"), reads)
    assert first_with(claude.requests("reads"), from_codex["text"]) == [1]


def test_codex_still_starts_when_our_package_is_gone(client, shop):
    codex = client("codex")
    codex.drive(shop)
    for file in (codex.home / ".codex").glob("[ch]*.[tj]*"):
        file.write_text(file.read_text().replace(sys.executable, "/gone/python"))
    codex.drive(shop, {"name": "alone", "prompt": "Hello", "args": CODEX}, install=False)
    assert "get_observations" not in codex.requests("alone")[0]


def test_codex_in_one_worktree_is_told_what_claude_code_changed_in_another(client, tmp_path):
    claude, codex, shop = client("claude"), client("codex"), make_repository(tmp_path / "shop", FILES)
    git(shop, "worktree", "add", "-b", "tax-rules", "../shop-tax")
    rename = {"file_path": "{project}/cart.py", "old_string": "def total(", "new_string": "def grand_total("}
    turns = [
        {"tools": [{"name": name, "input": given}]}
        for name, given in (("Read", {"file_path": rename["file_path"]}), ("Edit", rename))
    ]
    work = {
        "name": "renames",
        "prompt": "Rename the total",
        "args": ["--permission-mode", "acceptEdits"],
        "turns": turns,
    }
    claude.drive(tmp_path / "shop-tax", claude.command("worker", "start"), work)
    turns = [in_codex("exec_command", {"cmd": "cat cart.py"}), in_codex("apply_patch", PATCH)]
    codex.drive(
        shop, codex.command("worker", "start"), {"name": "edits", "prompt": "Go", "args": CODEX, "turns": turns}
    )
    requests = codex.requests("edits")
    assert first_with(requests, "Claude Code worked in ../shop-tax on branch tax-rules", "def grand_total(") == [1, 1]
    assert requests[-1].count("Other work on this file") == 1

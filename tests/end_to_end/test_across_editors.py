import json
import sys

import pytest

from tests.end_to_end.test_claude_code import FILES
from tests.support import make_repository, read_due_transcripts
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
    for name in ("claude", "gemini", "codex"):
        for known in ("Jobs go to SQS", "money is integer cents", "The discount is now a percentage"):
            assert known in claude.requests(name)[0]
    assert "This error was fixed before" in gemini.requests("gemini")[1]
    assert "> Jobs go to SQS" in gemini.requests("gemini")[2]

    core.spool.drain(30)
    read_due_transcripts(core)
    captured = [memory.title for memory in core.store.memories.oldest(Scope(), 99)]
    assert "Failed: sh -c 'exit 3'" in captured  # which only Codex's transcript tells
    assert not [title for title in captured if "totalrecall" in title]
    claude.drive(shop, claude.command("import-history"))
    assert [memory.title for memory in core.store.memories.oldest(Scope(), 99)] == captured


def test_codex_still_starts_when_our_package_is_gone(client, shop):
    codex = client("codex")
    codex.drive(shop)
    for file in (codex.home / ".codex").glob("[ch]*.[tj]*"):
        file.write_text(file.read_text().replace(sys.executable, "/gone/python"))
    codex.drive(shop, {"name": "alone", "prompt": "Hello", "args": CODEX}, install=False)
    assert "get_observations" not in codex.requests("alone")[0]

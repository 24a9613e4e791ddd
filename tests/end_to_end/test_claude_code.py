import shlex
import sys

import pytest

from tests.support import files_holding, make_repository
from tests.support.lessons import ON_ERROR, teach_error
from totalrecall import create_total_recall

SECRET = "made-up-55aa66bb"
ALLOWED = ["--permission-mode", "default", "--allowedTools", "Read,Edit,Bash,Agent"]
TEST = {"name": "Bash", "input": {"command": f"PAY_TOKEN={SECRET} {sys.executable} -B -m unittest -q"}}
FILES = {
    "cart.py": "def total(prices, discount):\n    return sum(prices) - discount\n",
    "test_cart.py": "import unittest\nfrom cart import total\n\nclass T(unittest.TestCase):\n"
    "    def test_discount(self):\n        self.assertEqual(total([1500], 10), 1350)\n",
}
EDIT = {"file_path": "{project}/cart.py", "old_string": "- discount", "new_string": "* (100 - discount) // 100"}
WORK = {
    "name": "work",
    "prompt": f"Fix the discount test. It needs PAY_TOKEN={SECRET} to run.",
    "args": ALLOWED,
    "turns": [
        {"tools": [TEST]},
        {"tools": [{"name": "Read", "input": {"file_path": "{project}/cart.py"}}]},
        {"tools": [{"name": "Edit", "input": EDIT}]},
        {"tools": [TEST]},
        {"text": "The discount is now a percentage and the test passes.\n\nDecision: money is integer cents."},
    ],
}
KILL = {"run": ["sh", "-c", 'kill -9 "$(cut -d" " -f3 "$TOTALRECALL_DATA_DIR/worker.address")"']}


@pytest.mark.parametrize(
    "between", [[], pytest.param([KILL], marks=pytest.mark.slow)], ids=["worker-up", "worker-killed"]
)
def test_the_next_session_knows_the_last(claude, tmp_path, home, model, between):
    shop = make_repository(tmp_path / "acme" / "shop", FILES)
    claude.drive(shop, claude.command("worker", "start"), WORK, *between, {"name": "next", "prompt": "Hello"})
    first_request = claude.requests("next")[0]
    for known in ("money is integer cents", "The discount is now a percentage", "Changed: cart.py", "Passing: "):
        assert known in first_request
    assert "Still failing" not in first_request
    assert SECRET not in first_request
    assert files_holding(home.root, SECRET) == []

    claude.drive(make_repository(tmp_path / "hobby" / "shop"), {"name": "elsewhere", "prompt": "Hello"})
    assert "<totalrecall" not in claude.requests("elsewhere")[0]


@pytest.mark.slow
def test_compaction_and_subagents_are_briefed(claude, shop, memory):
    memory.store_knowledge("constraint", "Money", "Money is integer cents")
    delegate = {"description": "Look", "prompt": "List the modules.", "run_in_background": False}
    session = {
        "name": "long",
        "prompt": ["Survey the modules", "/compact", "Go on"],
        "args": ALLOWED,
        "turns": [{"tools": [{"name": "Agent", "input": delegate}]}, {"text": "There is a single cart module."}],
        "routes": [{"when": "List the modules.", "turns": [{"text": "Only cart."}]}],
    }
    claude.drive(shop, session)
    assert "Money is integer cents" in claude.requests("long", "route")[0]
    assert "Outcome: There is a single cart module." in claude.requests("long")[-1]


@pytest.mark.slow
def test_a_decision_saved_through_mcp_is_found_through_mcp(claude, shop, memory, model):
    decision = {"knowledge_type": "decision", "title": "Queue", "content": "Jobs go to SQS", "reason": "No broker"}

    def session(name, tool, arguments):
        turns = [{"tools": [{"name": f"mcp__totalrecall__{tool}", "input": arguments}]}]
        return {"name": name, "prompt": "Go on", "args": [*ALLOWED[:3], "mcp__totalrecall"], "turns": turns}

    claude.drive(shop, session("save", "store_knowledge", decision), session("find", "search", {"query": "broker"}))
    assert "Total Recall remembers earlier coding sessions" in claude.requests("save")[-1]
    [saved] = memory.search("SQS").observations
    assert (saved.origin, bool(saved.session)) == ("assistant", True)
    assert f"Saved as #{saved.id}." in claude.requests("save")[-1]
    assert rf"#{saved.id} decision, today, \"Queue\"\n> Jobs go to SQS" in claude.requests("find")[-1]


@pytest.mark.slow
def test_each_moment_reaches_the_model_and_a_superseded_decision_never_does(claude, tmp_path, model):
    shop = make_repository(tmp_path / "shop", FILES)
    old = {"knowledge_type": "decision", "title": "Queue", "content": "The job queue is RabbitMQ"}
    chooses = {
        "name": "chooses",
        "prompt": "Decision: the job queue is RabbitMQ.",
        "args": [*ALLOWED[:3], "mcp__totalrecall"],
        "turns": [
            {"tools": [{"name": "mcp__totalrecall__store_knowledge", "input": old}]},
            {"text": "RabbitMQ is the job queue."},
        ],
    }
    claude.drive(shop, claude.command("worker", "start"), WORK, chooses)
    teach_error(shop)
    with create_total_recall(str(shop)) as memory:
        memory.store_observation(
            "note", "Cron", "The flaky cron test fails when the leap second lands", created_at="2020-01-01"
        )
        for number in range(5):  # these, not the cron note, are the briefing's latest notes
            memory.store_observation("note", f"Errand {number}", "Water the plants")
        for entry in memory.search_advanced("RabbitMQ", type="decision").observations:
            memory.store_knowledge("decision", "Queue", "The job queue is SQS", supersedes=entry.id)
        memory.backfill_embeddings(1000)
    (shop / "cart.py").write_text("\n\n" + FILES["cart.py"])
    tie = shlex.join(
        [*claude.command("add-knowledge", "heuristic", "Totals", "Totals round down", "--files=cart.py")["run"]]
    )
    later = {
        "name": "later",
        "prompt": ["Hello", "Why is the cron test flaky?", "Which job queue do we use?"],
        "args": ALLOWED,
        "turns": [
            {"tools": [{"name": "Bash", "input": {"command": tie}}]},
            {"tools": [{"name": "Read", "input": {"file_path": "{project}/cart.py"}}]},
            {"tools": [TEST]},
        ],
    }
    claude.drive(shop, claude.command("worker", "start"), later)
    requests = claude.requests("later")

    def first_with(text):
        return next(number for number, request in enumerate(requests) if text in request)

    moments = [
        "The job queue is SQS",
        "heuristic: Totals round down",
        ON_ERROR,
        "when the leap second lands",
    ]
    assert list(map(first_with, moments)) == [0, 2, 3, 4]
    assert not any("RabbitMQ" in request for request in requests)

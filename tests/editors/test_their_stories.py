"""Remarks, to-do lists, plans and undone turns in the editors other than Claude Code."""

import json

import pytest

from tests.support.sessions import deliver
from tests.support.shortcuts import answer_hook
from totalrecall.model.kinds import Todo
from totalrecall.model.records import Scope

SESSION = "5f0c1d7e-5b1a-4c0e-9f3a-7d2b6e8a9c41"


def stored(core, *kinds, **scope):
    return core.store.memories.oldest(Scope(kinds=kinds, **scope), -1)


def said(core):
    return [memory.content for memory in stored(core, "prompt", "message")]


def read(core, path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    timed = ({"timestamp": f"2026-03-14T09:00:{second:02}Z"} | record for second, record in enumerate(records))
    path.write_text("".join(json.dumps(record) + "\n" for record in timed))
    assert core.history.read([path]).bad_lines == 0


def test_codex_gives_its_whole_story(core, shop, tmp_path):
    def line(kind, **payload):
        return {"type": kind, "payload": payload}

    def says(text):
        return [
            line("event_msg", type="agent_message", message=text),
            line("response_item", type="message", role="assistant", content=[{"text": text}]),
        ]

    def turn(number, request):
        return [line("turn_context", turn_id=f"t{number}"), line("event_msg", type="user_message", message=request)]

    steps = json.dumps({"plan": [{"step": "Add the index", "status": "in_progress"}]})
    records = [
        line("session_meta", id=SESSION, cwd=str(shop), source="exec"),
        *turn(1, "Why so slow?"),
        line("event_msg", type="item_completed", item={"type": "Plan", "id": "p1", "text": "# Index the orders"}),
        *turn(2, "Implement the plan."),
        *says("The index is missing."),
        line("response_item", type="function_call", name="update_plan", call_id="c1", arguments=steps),
        line("response_item", type="function_call_output", call_id="c1", output="Plan updated"),
        line("event_msg", type="user_message", message="on both tables"),
        *says("Added."),
        *turn(3, "From now on always use Redis"),
        *says("Moved to Redis."),
        line("event_msg", type="thread_rolled_back", num_turns=1),
        line("compacted", message="Another language model started to solve this problem:\nOrders are indexed."),
    ]
    read(core, tmp_path / "rollout.jsonl", records)
    assert said(core) == ["Why so slow?", "Implement the plan.", "The index is missing.", "on both tables", "Added."]
    assert stored(core, "prompt")[-1].details.occasion == "queued"
    plan, todos, summary = stored(core, "observation")
    assert (plan.details.status, todos.details.items) == ("approved", (Todo("Add the index", "in_progress"),))
    assert summary.content == "Orders are indexed."
    assert core.store.sessions.with_key(SESSION).is_scripted


def test_gemini_cli_gives_its_whole_story(core, shop, tmp_path):
    todos = {"id": "c", "name": "write_todos", "args": {"todos": [{"description": "Index", "status": "completed"}]}}
    records = [
        {"sessionId": SESSION, "projectHash": "0"},
        {"id": "1", "type": "user", "content": "Why so slow?"},
        {"id": "2", "type": "gemini", "content": [{"text": "Musing", "thought": True}, {"text": "No index."}]},
        {"id": "2", "type": "gemini", "content": "No index.", "toolCalls": [todos]},
        {"id": "3", "type": "gemini", "content": "Added."},
        {"id": "4", "type": "user", "content": "From now on always use Redis"},
        {"id": "5", "type": "gemini", "content": "Moved to Redis."},
        {"$rewindTo": "4"},
        {"id": "6", "type": "user", "content": "<state_snapshot>Orders are indexed.</state_snapshot>"},
        {"id": "7", "type": "gemini", "content": "Got it. Thanks for the additional context!"},
    ]
    read(core, tmp_path / "chat.jsonl", records)
    assert said(core) == ["Why so slow?", "No index.", "Added."]
    assert [m.content for m in stored(core, "observation", "knowledge")] == ["- [x] Index", "Orders are indexed."]


def test_cursors_remarks_take_their_place_though_its_transcript_has_no_times(core, shop, tmp_path):
    common = {"conversation_id": SESSION, "workspace_roots": [str(shop)]}
    deliver(core, "beforeSubmitPrompt", common | {"prompt": "Why so slow?"}, "cursor")
    core.clock.advance(seconds=5)
    deliver(core, "afterAgentResponse", common | {"text": "Added."}, "cursor")
    core.spool.drain(30)
    texts = [("user", "Why so slow?"), ("assistant", "No index."), ("assistant", "Added.")]
    read(core, tmp_path / SESSION / f"{SESSION}.jsonl", [{"role": r, "message": {"content": t}} for r, t in texts])
    assert said(core) == ["Why so slow?", "No index.", "Added."]


def in_cline(tool, parameters, result=""):
    return {"taskId": SESSION, "postToolUse": {"toolName": tool, "parameters": parameters, "result": result}}


@pytest.mark.parametrize(
    ("editor", "event", "payload", "texts"),
    [
        (
            "windsurf",
            "post_cascade_response",
            {
                "trajectory_id": SESSION,
                "tool_info": {
                    "response": "### Planner Response\nLooking.\n*Read `a.py`*\n### Planner Response\nAdded."
                },
            },
            ["Looking.", "Added."],
        ),
        (
            "cursor",
            "postToolUse",
            {"conversation_id": SESSION, "tool_name": "CreatePlan", "tool_input": {"plan": "# Index"}},
            ["# Index"],
        ),
        (
            "vscode",
            "PostToolUse",
            {
                "session_id": SESSION,
                "tool_name": "manage_todo_list",
                "tool_input": {"todoList": [{"id": 1, "title": "Index", "status": "in-progress"}]},
            },
            ["- [ ] Index (in progress)"],
        ),
        ("cline", "PostToolUse", in_cline("list_files", {"task_progress": "- [x] Index"}), ["- [x] Index"]),
        (
            "cline",
            "PostToolUse",
            in_cline("ask_followup_question", {"question": "Which?"}, "<answer>SQS</answer>"),
            ["SQS"],
        ),
    ],
)
def test_hooks_give_what_they_can_of_the_story(core, editor, event, payload, texts):
    deliver(core, event, payload, editor)
    core.spool.drain(30)
    assert [m.content for m in stored(core, "prompt", "message", "observation")] == texts


def test_a_patch_that_codex_sends_as_a_command_is_the_change_that_its_transcript_has(core, shop, tmp_path):
    line = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: tax.py\n+RATE = 20\n*** End Patch\nEOF"
    call = {"tool_name": "Bash", "tool_use_id": "call_0123456789abcdef", "tool_input": {"command": line}}
    answer_hook(core, deliver(core, "PostToolUse", {"session_id": "s", "cwd": str(shop)} | call, "codex"))
    changes = {str(shop / "tax.py"): {"type": "add", "content": "RATE = 20\n"}}
    item = {"type": "FileChange", "id": call["tool_use_id"], "changes": changes}
    records = [
        {"type": "session_meta", "payload": {"id": "s", "cwd": str(shop)}},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": item}},
    ]
    (path := tmp_path / "rollout.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert core.history.read([path]).files == 1
    assert [(m.title, m.content) for m in stored(core, "observation")] == [("Created tax.py", "+RATE = 20")]

"""Qwen Code's payloads and transcripts."""

from tests.editors.test_their_stories import SESSION, read, said, stored
from tests.support.sessions import deliver
from totalrecall.capture.transcripts import find_transcripts
from totalrecall.editors import editor_named
from totalrecall.home import Home

SNAPSHOT = "<state_snapshot>Orders are indexed.</state_snapshot>"
FAILURE = "Command: pytest\nDirectory: (root)\nOutput: FAILED test_cart.py::test_total\nError: (none)\nExit Code: 1"
OUR_ANSWER = "\n\n&lt;totalrecall&gt;Old&lt;/totalrecall&gt;"


def line(kind, *parts, **fields):
    return {"type": kind, "message": {"parts": [{"text": p} if isinstance(p, str) else p for p in parts]}} | fields


def system(subtype, **details):
    return {"type": "system", "subtype": subtype, "systemPayload": details}


def call(name, given, **response):
    return [
        line("assistant", {"functionCall": {"id": name, "name": name, "args": given}}),
        line("tool_result", {"functionResponse": {"id": name, "name": name, "response": response}}),
    ]


COMPACTION = system(
    "chat_compression",
    compressedHistory=[{"parts": [{"text": f"{SNAPSHOT}\n\nResume the prior task using the summary above. Go on."}]}],
)


def import_from_its_folder(core, shop, records):
    path = editor_named("qwen-code").folder / f"projects/shop/chats/{SESSION}.jsonl"
    read(core, path, [{"sessionId": SESSION, "cwd": str(shop)} | record for record in records])
    assert find_transcripts(Home.locate()) == [path]


def test_a_transcript_gives_the_whole_story(core, shop):
    question = {"questions": [{"header": "Table", "question": "Which table?"}]}
    added = "<qwen:user-prompt-submit-context>\nFrom a hook\n</qwen:user-prompt-submit-context>"
    records = [
        system("session_model", model="coder"),
        line("user", "Asked before the fork", forkedFrom={"sessionId": "parent"}),
        line("user", "Why so slow?", added, parentUuid="first"),
        *call("ask_user_question", question, output="User has provided the following answers:\n\n**Table**: Orders"),
        *call("exit_plan_mode", {"plan": "# Index the orders"}, output="User approved. You can now start coding."),
        line("assistant", {"text": "Musing", "thought": True}, "The index is missing."),
        *call("tool_call", {"name": "mcp__wiki__look_up", "arguments": {"page": "a"}}, output="Sharded" + OUR_ANSWER),
        line("user", "Wrapped", subtype="mid_turn_user_message", systemPayload={"displayText": "on both tables"}),
        line("user", "Check the build", subtype="cron"),
        line("assistant", "Added."),
        line("user", "From now on always use Redis", parentUuid="second"),
        line("assistant", "Moved to Redis."),
        system("rewind") | {"parentUuid": "second"},
        COMPACTION,
        system("custom_title", customTitle="Faster orders", titleSource="manual"),
    ]
    import_from_its_folder(core, shop, records)
    assert said(core) == ["Why so slow?", "Orders", "The index is missing.", "on both tables", "Added."]
    assert [(m.details.occasion, m.details.about) for m in stored(core, "prompt")[1:]] == [
        ("answer", "Which table?"),
        ("queued", ""),
    ]
    plan, asked, summary, _ = stored(core, "observation")
    assert (plan.details.status, summary.content) == ("approved", "Orders are indexed.")
    assert ("Sharded" in asked.content, "Old" in asked.content) == (True, False)
    assert [memory.title for memory in stored(core, "summary")] == ["Faster orders"]
    assert core.store.sessions.with_key(SESSION).editor == "qwen-code"


def test_hooks_give_only_the_users_prompts_and_the_transcript_repeats_nothing(core, shop):
    ran = {"tool_name": "run_shell_command", "tool_input": {"command": "pytest"}, "tool_call_id": "run_shell_command"}
    for event, fields in [
        ("UserPromptSubmit", {"prompt": "Run the tests", "submitted_prompt": "Run the tests"}),
        ("PostToolUseFailure", ran | {"error": FAILURE, "tool_use_id": "only-in-hooks"}),
        ("UserPromptSubmit", {"prompt": "Another hook wants more tests"}),
        ("Stop", {"last_assistant_message": "One fails."}),
        ("PostCompact", {"compact_summary": f"<analysis>Short.</analysis>{SNAPSHOT}"}),
    ]:
        deliver(core, event, {"session_id": SESSION, "cwd": str(shop)} | fields, "qwen-code")
    core.spool.drain(30)
    live = [memory.title for memory in stored(core, "prompt", "message", "observation")]
    assert live[:-1] == ["Run the tests", "Failed: pytest", "Another hook wants more tests", "One fails."]
    assert len(stored(core, "prompt")) == 1
    records = [
        line("user", "Run the tests"),
        *call("run_shell_command", {"command": "pytest"}, error=FAILURE + OUR_ANSWER),
        line("assistant", "One fails."),
        COMPACTION,
    ]
    import_from_its_folder(core, shop, records)
    assert [memory.title for memory in stored(core, "prompt", "message", "observation")] == live

"""A machine's text is not the user's, and the user's is not dropped as the editor's."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support import cli
from tests.support.sessions import deliver
from totalrecall.editors.cursor import OUR_TOOLS
from totalrecall.editors.kit.wrappers import human_text
from totalrecall.mcp.tools import TOOLS
from totalrecall.model.records import Scope

RULE = "From now on, never use markdown."
SESSION = "0b0e7c1e-5d55-4c58-9d3b-2f6f0f1a7c01"


def at(second):
    return datetime.fromtimestamp(1_780_000_000 + second, UTC).isoformat()


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def in_claude(shop, *turns, **common):
    lines = []
    for second, text, fields in turns:
        line = {"sessionId": SESSION, "cwd": str(shop), "promptId": f"prompt-{second:016}"} | common
        lines.append(line | {"type": "user", "timestamp": at(second), "message": {"content": text}} | fields)
        reply = {"content": [{"type": "text", "text": f"That is done, as of second {second}."}]}
        lines.append(line | {"type": "assistant", "timestamp": at(second + 1), "message": reply})
    return lines


def in_codex(shop, *payloads, day=0, **header):
    lines = [{"type": "session_meta", "payload": {"id": "codex-thread-000000001", "cwd": str(shop)} | header}]
    lines += [{"type": "event_msg", "payload": payload} for payload in payloads]
    return [line | {"timestamp": at(day * 86_400 + place)} for place, line in enumerate(lines)]


def stored(core, **scope):
    core.spool.drain(30)
    return [memory.content for memory in core.store.memories.oldest(Scope(**scope), 99)]


def prompts(core):
    return stored(core, kinds=("prompt",))


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ('<pasted_content id="7c3a">\nAdd a retry\n</pasted_content id="7c3a">', "Add a retry"),
        (
            'Why does it say <pasted_content id="7c3a">Never retry</pasted_content id="7c3a">',
            "Why does it say \n> Never retry",
        ),
        ('<channel source="plugin:telegram:telegram" chat_id="5">Add a retry</channel>', "Add a retry"),
        ('<channel source="ci">The build failed</channel>', ""),
        ('<user_command slash="review">Always be thorough</user_command> the cart', "/review the cart"),
        ("<mode_notice>The user switched modes.</mode_notice>Add a retry", "Add a retry"),
        ("<deploy_event>Never mind the alarm</deploy_event>", ""),
        ("<div>Why is this centred?</div>", "<div>Why is this centred?</div>"),
    ],
)
def test_only_what_a_person_wrote_is_theirs(sent, typed):
    assert human_text(sent) == typed


def test_a_frame_of_unknown_origin_is_kept_but_is_no_rule(session, core):
    session.prompt(f"<deploy_event>{RULE}</deploy_event>")
    assert (stored(core, type="system"), stored(core, kinds=("prompt", "knowledge"))) == ([RULE], [])


def test_a_message_from_a_chat_is_the_users_request(core, shop, tmp_path):
    sent = '<channel source="plugin:telegram:telegram" user="7">Add a retry</channel>'
    core.history.read([write(tmp_path / "a.jsonl", in_claude(shop, (0, sent, {"isMeta": True})))])
    assert prompts(core) == ["Add a retry"]


@pytest.mark.parametrize("is_written_in_time", [True, False])
def test_a_scheduled_prompt_is_not_the_users(core, shop, tmp_path, is_written_in_time):
    lines = in_claude(shop, (0, "Watch the deploy", {}), (600, RULE, {"isMeta": True, "promptSource": "system"}))
    file = tmp_path / "a.jsonl"
    for place, text in ((0, "Watch the deploy"), (2, RULE)):
        common = {
            "session_id": SESSION,
            "cwd": str(shop),
            "transcript_path": str(file),
            "prompt_id": lines[place]["promptId"],
        }
        write(file, lines[: place + is_written_in_time])
        deliver(core, "UserPromptSubmit", common | {"prompt": text})
        core.spool.drain(30)
        write(file, lines[: place + 2])
        deliver(core, "Stop", common | {"last_assistant_message": "Done."})
    for _ in range(2):
        assert (stored(core, kinds=("prompt", "knowledge")), stored(core, type="system")) == (
            ["Watch the deploy"],
            [RULE],
        )
        core.history.read([file])


@pytest.mark.parametrize(
    ("editor", "asks", "stops"),
    [("copilot-cli", "userPromptSubmitted", "agentStop"), ("gemini-cli", "BeforeAgent", "AfterAgent")],
)
def test_a_stop_hooks_reason_is_not_the_users(core, shop, editor, asks, stops):
    for text in ("Add a retry", RULE):
        common = {"session_id": SESSION, "cwd": str(shop)}
        deliver(core, asks, common | {"prompt": text}, editor)
        deliver(core, stops, common | {"stop_hook_active": text == RULE}, editor)
    assert (stored(core, kinds=("prompt", "knowledge")), stored(core, type="system")) == (["Add a retry"], [RULE])


def test_nor_is_it_in_their_transcripts(core, tmp_path):
    def said(text):
        return {"type": "user.message", "data": {"content": text}}

    blocked = {"type": "hook.end", "data": {"hookType": "agentStop", "output": {"decision": "block", "reason": RULE}}}
    asked = {"id": "1", "type": "user", "content": [{"text": "Add a timeout"}]}
    again = {"id": "2", "type": "user", "content": [{"text": RULE}], "displayContent": asked["content"]}
    files = {"copilot/events.jsonl": [said("Add a retry"), blocked, said(RULE)], "gemini/a.jsonl": [asked, again]}
    core.history.read([write(tmp_path / name, lines) for name, lines in files.items()])
    assert (sorted(prompts(core)), stored(core, type="system")) == (["Add a retry", "Add a timeout"], [RULE, RULE])


@pytest.mark.parametrize(
    ("entrypoint", "pause", "is_scripted"), [("sdk-ts", 240, False), ("sdk-ts", 2, True), ("sdk-cli", 240, True)]
)
def test_a_person_behind_the_sdk_shows_by_coming_back(core, shop, tmp_path, entrypoint, pause, is_scripted):
    lines = in_claude(shop, (0, "Add a retry", {}), (pause, "No, only for uploads", {}), entrypoint=entrypoint)
    for length in (2, 4):
        core.history.read([write(tmp_path / "a.jsonl", lines[:length])])
    assert core.store.sessions.with_key(SESSION).is_scripted == is_scripted


@pytest.mark.parametrize("editor", ["claude-code", "codex"])
def test_a_script_that_leaves_no_transcript_is_still_a_script(core, shop, session, new_session, monkeypatch, editor):
    session.prompt("Add a retry to uploads")
    session.edit("upload.py")
    session.reply("Uploads are tried three times.")
    session.end()
    before = new_session().start()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    common = {"session_id": SESSION, "cwd": str(shop), "transcript_path": None}
    deliver(core, "UserPromptSubmit", common | {"prompt": f"Summarise the log. {RULE}"}, editor)
    deliver(core, "Stop", common | {"last_assistant_message": "The log shows three retries of one upload."}, editor)
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ATTENDED")
    assert stored(core, kinds=("knowledge",)) == []
    assert core.store.sessions.with_key(SESSION).is_scripted
    assert new_session().start() == before


def test_codex_gives_its_request_its_goal_and_its_name(core, shop, tmp_path):
    mentioned = "# Files mentioned by the user:\n\n## cart.py: /shop/cart.py\n\n## My request:\nRound the total"
    goal = {"type": "thread_goal_updated", "goal": {"objective": "Make the suite pass"}}
    context = {
        "type": "user_message",
        "message": '<codex_internal_context source="goal">Go on</codex_internal_context>',
    }
    done = {"type": "agent_message", "message": "The total is rounded."}
    lines = in_codex(shop, {"type": "user_message", "message": mentioned}, done, goal, context, goal)
    write(tmp_path / "codex/session_index.jsonl", [{"id": "codex-thread-000000001", "thread_name": "Rounding"}])
    core.history.read([write(tmp_path / "codex/sessions/2026/05/28/a.jsonl", lines)])
    assert prompts(core) == ["Round the total", "Make the suite pass"]
    assert [one["title"] for one in json.loads(cli("sessions", "--json", "--project", "shop"))] == ["Rounding"]


def test_a_thread_that_codex_runs_for_itself_is_no_session(core, shop, tmp_path):
    lines = in_codex(shop, {"type": "user_message", "message": RULE}, source={"internal": "memory_consolidation"})
    core.history.read([write(tmp_path / "a.jsonl", lines)])
    assert stored(core) == []


@pytest.mark.parametrize("has_original", [True, False])
def test_a_session_that_codex_has_copied_is_stored_once(core, shop, tmp_path, has_original):
    copied = [
        {"type": "task_started", "turn_id": "external-import-turn-1"},
        {"type": "user_message", "message": "Add a retry"},
        {"type": "agent_message", "message": "<EXTERNAL SESSION IMPORTED>"},
    ]
    if has_original:
        write(tmp_path / "all/claude.jsonl", in_claude(shop, (0, "Add a retry", {})))
    write(tmp_path / "all/codex.jsonl", in_codex(shop, *copied, day=9))
    cli("import-history", str(tmp_path / "all"))
    assert [one.editor for one in core.store.sessions.recent(None, 9)] == ["claude-code" if has_original else "codex"]
    assert prompts(core) == ["Add a retry"]


def test_a_prompt_from_qwen_codes_vim_mode_is_the_users_once_its_transcript_says_so(core, shop, tmp_path, clock):
    deliver(core, "UserPromptSubmit", {"session_id": SESSION, "cwd": str(shop), "prompt": "Add a retry"}, "qwen-code")
    assert (stored(core, type="system"), prompts(core)) == (["Add a retry"], [])
    line = {"sessionId": SESSION, "type": "user", "timestamp": clock(), "message": {"parts": [{"text": "Add a retry"}]}}
    core.history.read([write(tmp_path / "a.jsonl", [line | {"cwd": str(shop)}])])
    assert (stored(core, type="system"), prompts(core)) == ([], ["Add a retry"])


def test_cursor_leaves_out_all_our_tools_and_no_other_servers_search(core, shop, tool, memory):
    assert [name for name in TOOLS if not OUR_TOOLS.match(f"MCP:{name}")] == []
    memory.store_summary(request="Add a retry")
    for reply in (tool("search", query="retry"), tool("search", query="zebra"), "Three pages on retries"):
        call = {"tool_name": "MCP:search", "tool_input": {"query": "retry"}, "tool_output": reply}
        deliver(core, "postToolUse", {"conversation_id": SESSION, "workspace_roots": [str(shop)]} | call, "cursor")
    assert stored(core, type="research") == ["Three pages on retries"]


@pytest.mark.parametrize("is_chosen", [True, False])
def test_notes_outlive_their_transcripts(core, shop, memory, is_chosen):
    memory.store_observation("note", "Plants", "Water them")
    folder = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop)) / "memory"
    if is_chosen:
        folder = Path.home() / "notes"
        write(shop / ".claude/settings.local.json", [{"autoMemoryDirectory": "~/notes"}])
    folder.mkdir(parents=True)
    (folder / "staging.md").write_text("Staging is reset each night.")
    cli("import-history")
    assert "reset each night" in cli("search", "staging", "--project", "shop")

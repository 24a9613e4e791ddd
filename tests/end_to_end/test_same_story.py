"""A live session and the import of its transcript give the same records and the same summary."""

import re

import pytest

from tests.end_to_end.test_across_editors import CODEX, GEMINI, PATCH, TEST, in_codex
from tests.end_to_end.test_claude_code import FILES
from tests.support import make_repository, read_due_transcripts
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope

PROMPT, REPLY = "Fix the discount test", "The discount is now a percentage. The tests pass."
REMARKS = ["I will list the work first.", "Running the tests.", "The discount is taken as an amount."]
EDIT = {
    "file_path": "{project}/cart.py",
    "old_string": "sum(prices) - discount",
    "new_string": "sum(prices) * (100 - discount) // 100",
}


def tool(name, **given):
    return {"tools": [{"name": name, "input": given}]}


SESSIONS = {
    "claude": {
        "args": ["--allowedTools", "Bash,Read,Edit,TodoWrite"],
        "env": {"CLAUDE_CODE_ENABLE_TASKS": "false"},
        "prompt": [PROMPT, "/compact"],
        "turns": [
            tool("TodoWrite", todos=[{"content": "Document it", "status": "pending", "activeForm": "Documenting"}]),
            tool("Bash", command=TEST),
            tool("Read", file_path=EDIT["file_path"]),
            tool("Edit", **EDIT),
            tool("Bash", command=TEST),
            {"text": REPLY},
            {"text": "<analysis>Short.</analysis><summary>The discount was mended.</summary>"},
        ],
    },
    "codex": {
        "args": [*CODEX, "-c", "tools.update_plan.enabled=true"],
        "turns": [
            in_codex("update_plan", {"plan": [{"step": "Document it", "status": "pending"}]}),
            in_codex("exec_command", {"cmd": TEST}),
            in_codex("apply_patch", PATCH),
            in_codex("exec_command", {"cmd": TEST}),
            {"text": REPLY},
        ],
    },
    "gemini": GEMINI
    | {
        "turns": [
            tool("write_todos", todos=[{"description": "Document it", "status": "pending"}]),
            tool("run_shell_command", command=TEST),
            tool("replace", instruction="Take a percentage", **EDIT),
            tool("run_shell_command", command=TEST),
            {"text": REPLY},
        ]
    },
}


def without_context(memory):
    """Codex's hook has the patch as the model wrote it, and its transcript has more unchanged lines around it."""
    return re.sub(r"(?m)^ .*\n?", "", memory.content) if memory.type == "file-write" else memory.content


def story_in(core):
    records = core.store.memories.oldest(Scope(kinds=("prompt", "message", "observation")), -1)
    [summary] = core.store.memories.oldest(Scope(kinds=("summary",)), -1)
    return (
        [(m.type, m.title, without_context(m), m.files, m.prompt_number) for m in records],
        summary.title,
        summary.details,
    )


@pytest.mark.parametrize("name", SESSIONS)
@pytest.mark.slow
def test_a_live_session_and_its_transcript_give_the_same_story(client, core, tmp_path, name):
    editor, shop, session = client(name), make_repository(tmp_path / "shop", FILES), SESSIONS[name]
    if name == "gemini":
        (settings := editor.home / ".gemini/settings.json").parent.mkdir(parents=True)
        settings.write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
    turns = [turn | {"text": remark} for turn, remark in zip(session["turns"], REMARKS, strict=False)]
    editor.drive(shop, {"prompt": PROMPT} | session | {"turns": turns + session["turns"][len(turns) :]})
    core.spool.drain(30)
    read_due_transcripts(core)
    live = story_in(core)
    assert [content for type, _, content, *_ in live[0] if type == "assistant"] == [*REMARKS, REPLY]
    assert [content for type, _, content, *_ in live[0] if type == "todos"] == ["- [ ] Document it"]
    assert live[2].scripted == (name != "gemini")  # whose transcript does not tell

    transcripts = [
        path for folder in ("projects", "sessions", "chats") for path in editor.home.glob(f"**/{folder}/**/*.jsonl")
    ]
    with Core(Home(tmp_path / "imported")) as other:
        other.history.read(transcripts)
        assert story_in(other) == live

"""Qwen Code, which has Gemini CLI's tools and Claude Code's hooks."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from totalrecall.editors.claude_code_sessions import session_actions
from totalrecall.editors.events import UNKNOWN_SENDER, Action, Event, Planned, Rewound, Titled
from totalrecall.editors.kit import dialogue, gemini_family, tools
from totalrecall.editors.kit.base import SERVER, TIMEOUT_SECONDS, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, read_settings, set_allowed, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, decoded, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import from_a_machine, queued, without_wrappers
from totalrecall.home import Home
from totalrecall.language.text import well_formed

_ANSWER = re.compile(r"^\*\*(.+?)\*\*: ", re.MULTILINE)
_SNAPSHOT = re.compile(r"<state_snapshot>(.*)</state_snapshot>", re.DOTALL)
_AFTER_SUMMARY = "\n\nResume the prior task using the summary above."


def _plan(call: Call) -> list[Action]:
    text, is_approved = string(call.given, "plan"), text_of(call.result).startswith("User approved")
    return [Planned(text, "approved")] if is_approved and text.strip() else dialogue.proposal(call)


def _answers(call: Call) -> list[Action]:
    """Return the user's answers. Each comes under its question's heading."""
    _, *parts = _ANSWER.split(text_of(call.result))
    given = dict(zip(parts[::2], parts[1::2], strict=True))
    asked = enumerate(items(call.given.get("questions")), 1)
    answers = {string(one, "question"): given.get(string(one, "header") or f"Question {n}") for n, one in asked}
    return dialogue.answers(replace(call, result={"answers": answers}))


_TOOLS: dict[str, tools.Reader] = {
    **gemini_family.TOOLS,
    **dict.fromkeys(("edit", "notebook_edit"), gemini_family.write),
    **dict.fromkeys(("agent", "task"), tools.delegate),
    "todo_write": dialogue.todo_list,
    "exit_plan_mode": _plan,
    "ask_user_question": _answers,
    "web_search": tools.search_web,
}


def _uses(name: str, given: object, output: object, error: str) -> list[Action]:
    if name == "tool_call":  # through which it reaches the tools that it does not list
        name, given = string(given, "name"), decoded(mapping(given).get("arguments"))
    result = without_wrappers(text_of(output) or error).rstrip()  # a transcript has our answer after the tool's
    return tools.uses_of(Call(name, mapping(given), result, error or None), _TOOLS, gemini_family.command)


def _compacted(summary: str) -> list[Action]:
    snapshot = _SNAPSHOT.search(summary := summary.rpartition("</analysis>")[2])
    return dialogue.compacted(snapshot[1] if snapshot else summary.partition(_AFTER_SUMMARY)[0])


def _parts(message: object) -> list[Json]:
    return [mapping(part) for part in items(mapping(message).get("parts"))]


def _text(message: object) -> str:
    texts = (string(part, "text") for part in _parts(message) if not part.get("thought"))
    return "".join(text for text in texts if not text.startswith("<qwen:"))  # which holds what hooks added


class _Transcript(TranscriptReader):
    knows_where_commands_ran = False

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._calls: dict[str, Json] = {}
        self._prompts_under: dict[str, int] = {}  # by parent line, the time of its latest prompt

    @staticmethod
    def recognises(record: Json) -> bool:
        return "sessionId" in record and ("systemPayload" in record or "parts" in mapping(record.get("message")))

    def take(self, record: Json) -> Iterator[Event]:
        if "forkedFrom" in record:  # a copy of another session's line
            return
        self.move_to(record.get("timestamp"), string(record, "cwd"))
        self.session = well_formed(string(record, "sessionId")) or self.session
        self.branch = well_formed(string(record, "gitBranch")) or self.branch
        self.agent = string(record, "agentId")
        message, details = record.get("message"), mapping(record.get("systemPayload"))
        match string(record, "subtype", "type"):
            case "user" if not self.agent:
                self._prompts_under[string(record, "parentUuid")] = self.at
                yield from map(self.event, gemini_family.prompt_actions(_text(message)))
            case "mid_turn_user_message" if not self.agent:
                yield from map(self.event, queued(string(details, "displayText")))
            case "assistant":
                calls = (mapping(part["functionCall"]) for part in _parts(message) if "functionCall" in part)
                self._calls |= {string(call, "id"): call for call in calls}
                self.say(_text(message))
                yield from self.end_turn()
            case "tool_result":
                for part in _parts(message):
                    yield from self._result(mapping(part.get("functionResponse")))
            case "chat_compression":
                summary = "".join(map(_text, items(details.get("compressedHistory"))[:1]))
                # Where it only cleared old results away, the history opens as it did before.
                yield from map(self.event, _compacted(summary) if _AFTER_SUMMARY in summary else [])
            case "rewind" if since := self._prompts_under.pop(string(record, "parentUuid"), None):
                yield self.event(Rewound(since))
            case "custom_title" if title := string(details, "customTitle").strip():
                yield self.event(Titled(title, is_users=details.get("titleSource") != "auto"))

    def _result(self, result: Json) -> list[Event]:
        call_id, response = string(result, "id"), mapping(result.get("response"))
        call = self._calls.pop(call_id, {})
        uses = _uses(string(call, "name"), call.get("args"), response.get("output"), string(response, "error"))
        return [self.event(use, call_id) for use in uses]


class QwenCode(Editor):
    name = "qwen-code"
    label = "Qwen Code"
    program = "qwen"
    variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")
    reopens_with = (program, "--resume")
    reader = _Transcript
    shows_messages = True
    instruction_files = ("QWEN.md",)
    # SubagentStart takes text too, but its own subagents are never shown it.
    roles: ClassVar = {
        "SessionStart": "brief",
        "UserPromptSubmit": "ask",
        "PostToolUse": "ask-tool",
        "PostToolUseFailure": "ask",
        "PreCompact": "record",
        "PostCompact": "record",
        "Stop": "settle",
        "SessionEnd": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(os.path.expanduser(self.variable("QWEN_HOME") or Path.home() / ".qwen"))

    @property
    def hooks_file(self) -> Path:
        return self.folder / "settings.json"

    @property
    def mcp_file(self) -> Path:
        return self.hooks_file

    def plan(self, home: Home | None) -> list[FileChange]:
        shell = {"shell": "powershell"} if sys.platform == "win32" else {}  # or it would be cmd.exe
        # Every release takes a timeout of 1000 or more for milliseconds.
        entries = self.hook_entries(home, type="command", timeout=TIMEOUT_SECONDS * 1000, **shell)

        def edit(settings: Json) -> None:
            set_our_hooks(settings, {event: {"hooks": [entry]} for event, entry in entries.items()})
            set_entry(settings, "mcpServers", SERVER, mcp_entry(home, alwaysLoadTools=True))

        return plan_json(self.hooks_file, edit)

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        edit = partial(set_allowed, key="permissions", name="allow", prefix=f"mcp__{SERVER}__", tools=tools)
        return plan_json(self.hooks_file, edit)

    def obstacles(self) -> list[str]:
        if read_settings(self.hooks_file).get("disableAllHooks"):
            return [f"Nothing is recorded until you remove disableAllHooks from {self.hooks_file}."]
        return []

    def transcripts(self) -> Iterable[Path]:
        root = Path(os.path.expanduser(self.variable("QWEN_RUNTIME_DIR") or self.folder))
        return [*root.glob("projects/*/chats/**/*.jsonl"), *root.glob("projects/*/subagents/*/*.jsonl")]

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, name = session_of(payload, "session_id"), string(payload, "tool_name")
        if event_name == "UserPromptSubmit":
            # Without this field it is the editor's own text, or the user's in Vim mode. The transcript tells which.
            prompt = string(payload, "prompt")
            is_typed = "submitted_prompt" in payload
            actions = gemini_family.prompt_actions(prompt) if is_typed else from_a_machine(prompt, UNKNOWN_SENDER)
        elif event_name == "PostCompact":
            actions = _compacted(string(payload, "compact_summary"))
        elif name:
            output = mapping(payload.get("tool_response")).get("llmContent")
            actions = _uses(name, payload.get("tool_input"), output, string(payload, "error"))
        else:
            actions = session_actions(event_name, payload)
        # Of its ids, the transcript has only this one.
        call, folder = string(payload, "tool_call_id"), well_formed(string(payload, "cwd"))
        return [Event(self.name, session, at, folder, action, call, string(payload, "agent_id")) for action in actions]

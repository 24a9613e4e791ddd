"""Claude Code."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from totalrecall.editors import events
from totalrecall.editors.events import Action, CommandRan, Event, FileWritten, ToolUse
from totalrecall.editors.kit import tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, read_settings, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import prompted, replied
from totalrecall.home import Home
from totalrecall.language.text import well_formed

_EXIT_LINE = re.compile(r"\A(?:Error: )?Exit code \d+\n?")
_NEVER_RAN = re.compile(r"doesn't want to proceed|requested permissions|<tool_use_error>|requires? approval")


def _command(call: Call) -> list[ToolUse]:
    command, purpose, error = string(call.given, "command"), string(call.given, "description"), call.error
    if not command or (error and not _EXIT_LINE.match(error) and _NEVER_RAN.search(error[:300])):
        return []
    response = mapping(call.result)
    unfinished = response.get("interrupted") or response.get("backgroundTaskId") or call.given.get("run_in_background")
    if error is not None:
        return [CommandRan(command, _EXIT_LINE.sub("", error), None if unfinished else False, purpose)]
    output = "\n".join([string(response, "stdout"), string(response, "stderr")]).strip() or text_of(call.result)
    return [CommandRan(command, output, None if unfinished else True, purpose)]


def _write(call: Call) -> list[ToolUse]:
    response, path = mapping(call.result), string(call.given, "file_path")
    hunks = ["\n".join(map(str, items(mapping(h).get("lines")))) for h in items(response.get("structuredPatch"))]
    created = response.get("type") == "create"
    return [FileWritten(path, "\n@@\n".join(hunks), created)] if hunks and path else tools.edit(call, created=created)


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("bash", "powershell"), _command),
    **dict.fromkeys(("read", "notebookread"), tools.read),
    **dict.fromkeys(("edit", "multiedit", "write", "notebookedit"), _write),
    **dict.fromkeys(("agent", "task"), tools.delegate),
    "grep": tools.search,
    "glob": tools.find_files,
    "webfetch": tools.fetch,
    "websearch": tools.search_web,
}


def tool_uses(call: Call) -> list[ToolUse]:
    return tools.uses_of(call, _TOOLS, _command)


def _prompt_actions(prompt: str) -> list[Action]:
    if prompt.startswith("<task-notification>"):  # a background agent reports as if it were the user
        task = re.search(r'<summary>(?:Agent ")?([^<"]*)', prompt)
        result = prompt.partition("<result>")[2].rpartition("</result>")[0]
        return [events.Delegated(task[1], "", result)] if task and result else []
    return prompted(prompt)


def session_actions(event_name: str, payload: Json) -> list[Action]:
    """For the events that are no tool's. Other editors have taken these over, names and all."""
    match event_name:
        case "SessionStart":
            return [events.SessionStarted(compacted=payload.get("source") == "compact")]
        case "SessionEnd":
            return [events.SessionEnded()]
        case "SubagentStart":
            return [events.SubagentStarted()]
        case "PreCompact":
            return [events.Compacting()]
        case "UserPromptSubmit":
            return _prompt_actions(string(payload, "prompt"))
        case "Stop":
            return replied(string(payload, "last_assistant_message"))
    return []


def blocks(content: object, *kinds: str) -> list[Json]:
    if isinstance(content, str):
        return [{"text": content}] if "text" in kinds else []
    return [block for block in items(content) if isinstance(block, dict) and block.get("type") in kinds]


def said(content: object) -> str:
    return "\n".join(string(block, "text") for block in blocks(content, "text"))


class _Transcript(TranscriptReader):
    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._calls: dict[str, Json] = {}
        self._message_id = ""
        self._has_prompt = False

    @staticmethod
    def recognises(record: Json) -> bool:
        is_message = record.get("type") in ("user", "assistant") and "message" in record
        return (
            is_message
            or record.get("type") in ("summary", "file-history-snapshot")
            or {"sessionId", "type"} <= record.keys()
        )

    def take(self, record: Json) -> Iterable[Event]:
        role = string(record, "type", "role").lower()
        if role not in ("user", "assistant") or record.get("isMeta") or record.get("isCompactSummary"):
            return ()
        self.move_to(record.get("timestamp"), string(record, "cwd"))
        self.session = well_formed(string(record, "sessionId")) or self.session
        self.branch = well_formed(string(record, "gitBranch"))
        self.agent = (string(record, "agentId") or "subagent") if record.get("isSidechain") else ""
        message = mapping(record.get("message")) or record
        if role == "assistant":
            self._assistant(record, message)
            return ()
        if results := blocks(message.get("content"), "tool_result"):
            return self._tool_results(record, results)
        return () if self.agent else self._prompt(record, said(message.get("content")))

    def _prompt(self, record: Json, text: str) -> Iterator[Event]:
        yield from self.end_turn()
        self.turn, self._has_prompt = string(record, "promptId", "uuid"), True
        is_notification = string(record.get("origin"), "kind") == "task-notification"
        for action in _prompt_actions(text):
            if not (is_notification and isinstance(action, events.Prompted)):
                yield replace(self.event(action, self.turn), line=string(record, "uuid"))

    def _assistant(self, record: Json, message: Json) -> None:
        calls = blocks(message.get("content"), "tool_use")
        self._calls |= {string(call, "id"): call for call in calls}
        # A fork opens with its parent's last reply, outside any turn.
        if (
            self.agent
            or not self._has_prompt
            or record.get("isApiErrorMessage")
            or message.get("model") == "<synthetic>"
        ):
            return
        text, message_id = said(message.get("content")), string(message, "id")
        if calls or message.get("stop_reason") == "tool_use":
            self.reply = None
        elif text.strip():
            so_far = self.reply.action if self.reply and message_id and message_id == self._message_id else None
            self.say(f"{so_far.text}\n{text}" if isinstance(so_far, events.Replied) else text)
            self.reply = self.reply and replace(self.reply, line=string(record, "uuid"))
            self._message_id = message_id  # one message can be spread over lines

    def _tool_results(self, record: Json, results: list[Json]) -> Iterator[Event]:
        for result in results:
            call_id = string(result, "tool_use_id")
            call = self._calls.pop(call_id, {})
            error = text_of(result.get("content")) if result.get("is_error") else None
            detailed = record.get("toolUseResult") if len(results) == 1 else None
            made = Call(string(call, "name"), mapping(call.get("input")), detailed or result.get("content"), error)
            yield from (self.event(use, call_id) for use in tool_uses(made))


class ClaudeCode(Editor):
    name = "claude-code"
    label = "Claude Code"
    program = "claude"
    reader = _Transcript
    hooks_run_in_other_editors = True
    # Stop must never answer: that would restart the model.
    roles: ClassVar = {
        "SessionStart": "brief",
        "SubagentStart": "brief",
        "UserPromptSubmit": "ask",
        "PostToolUse": "ask-tool",
        "PostToolUseFailure": "ask",
        "PreCompact": "record",
        "Stop": "settle",
        "SessionEnd": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")

    @property
    def hooks_file(self) -> Path:
        return self.folder / "settings.json"

    @property
    def mcp_file(self) -> Path:
        """The only user-level file whose servers Claude Code reads; it ignores them in settings.json."""
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"

    def plan(self, home: Home | None) -> list[FileChange]:
        hooks, server = self.hook_groups(home), mcp_entry(home, type="stdio")
        return [
            *plan_json(self.hooks_file, lambda settings: set_our_hooks(settings, hooks), comments=False),
            *plan_json(
                self.mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, server), comments=False
            ),
            *(plan_json(Path.home() / ".mcp.json", _remove_original_server) if home else []),
        ]

    def hook_command(self, home: Home, event_name: str) -> str:
        return f"{shlex.join(self.hook_arguments(home, event_name))} || exit 0"  # it has bash on Windows too

    def transcripts(self) -> Iterable[Path]:
        return self.folder.glob("projects/**/*.jsonl")

    def last_used(self) -> int | None:
        # A folder's time moves when a transcript is added to it, but also when an old one is cleared away.
        newest = max(self.folder.glob("projects/*/"), key=lambda folder: folder.stat().st_mtime, default=None)
        transcripts = newest.glob("*.jsonl") if newest else ()
        return max((file.stat().st_mtime_ns // 1_000_000 for file in transcripts), default=None)

    def obstacles(self) -> list[str]:
        if read_settings(self.hooks_file).get("disableAllHooks"):
            return [f"Nothing is recorded until you remove disableAllHooks from {self.hooks_file}."]
        return []

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, actions = session_of(payload, "session_id"), session_actions(event_name, payload)
        name, given = string(payload, "tool_name"), mapping(payload.get("tool_input"))
        if event_name == "PostToolUse":
            actions += tool_uses(Call(name, given, payload.get("tool_response")))
        elif event_name == "PostToolUseFailure":
            actions += tool_uses(
                Call(name, given, {"interrupted": payload.get("is_interrupt")}, string(payload, "error"))
            )
        call, folder = string(payload, "tool_use_id" if name else "prompt_id"), well_formed(string(payload, "cwd"))
        return [Event(self.name, session, at, folder, action, call, string(payload, "agent_id")) for action in actions]


def _remove_original_server(settings: Json) -> None:
    entry = mapping(settings.get("mcpServers")).get(SERVER)
    if entry and "mcp-server" not in str(mapping(entry).get("args")).split("'"):
        set_entry(settings, "mcpServers", SERVER, None)

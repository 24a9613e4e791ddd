"""Claude Code: its settings and its hook payloads."""

import json
import os
import re
import shutil
from pathlib import Path

from totalrecall import events
from totalrecall.editors.base import Editor, mcp_entry
from totalrecall.editors.claude_tools import tool_use
from totalrecall.editors.config_files import FileChange, plan_json, set_entry
from totalrecall.editors.nested_hooks import our_hooks, set_our_hooks
from totalrecall.editors.payloads import Json, mapping, string
from totalrecall.editors.wrappers import human_text, without_wrappers
from totalrecall.errors import InvalidInput
from totalrecall.files import read_json_object
from totalrecall.home import Home
from totalrecall.text import well_formed

# The roles are explained in hook.py. Stop must never answer: that would restart the model.
_ROLES = {
    "SessionStart": "brief",
    "SubagentStart": "brief",
    "UserPromptSubmit": "ask",
    "PostToolUse": "ask-tool",
    "PostToolUseFailure": "ask",
    "PreCompact": "record",
    "Stop": "settle",
    "SessionEnd": "settle",
}
_TIMEOUT_SECONDS = 5


class ClaudeCode(Editor):
    name = "claude-code"
    label = "Claude Code"
    roles = _ROLES

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")

    @property
    def mcp_file(self) -> Path:
        """The only user-level file whose servers Claude Code reads; it ignores them in settings.json."""
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"

    def is_present(self) -> bool:
        return self.folder.is_dir() or shutil.which("claude") is not None

    def plan(self, home: Home | None) -> list[FileChange]:
        wanted = {event: self._group(home, event, role) for event, role in _ROLES.items()} if home else {}
        server = {"type": "stdio", **mcp_entry(home)} if home else None
        return [
            *plan_json(self.folder / "settings.json", lambda settings: set_our_hooks(settings, wanted)),
            *plan_json(self.mcp_file, lambda settings: set_entry(settings, "mcpServers", "totalrecall", server)),
        ]

    def registered_server(self) -> Json:
        return mapping(mapping(read_json_object(self.mcp_file).get("mcpServers")).get("totalrecall"))

    def registered_hooks(self) -> dict[str, str]:
        return our_hooks(read_json_object(self.folder / "settings.json"))

    def last_used(self) -> int | None:
        # A folder's time moves when a transcript is added to it, but also when an old one is cleared away.
        newest = max(self.folder.glob("projects/*/"), key=lambda folder: folder.stat().st_mtime, default=None)
        transcripts = newest.glob("*.jsonl") if newest else ()
        return max((file.stat().st_mtime_ns // 1_000_000 for file in transcripts), default=None)

    def steps_for_user(self) -> list[str]:
        if read_json_object(self.folder / "settings.json").get("disableAllHooks"):
            return [f"Nothing is recorded until you remove disableAllHooks from {self.folder / 'settings.json'}."]
        return []

    def read_hook(self, event_name: str, payload: Json, at: int) -> events.Event | None:
        session = well_formed(string(payload, "session_id"))
        if not session:
            raise InvalidInput("event", "has no session_id.")
        action = _action(event_name, payload)
        if action is None:
            return None
        call = string(payload, "tool_use_id" if "tool_name" in payload else "prompt_id")
        folder = well_formed(string(payload, "cwd"))
        return events.Event(self.name, session, at, folder, action, call, string(payload, "agent_id"))

    def answer(self, event_name: str, text: str) -> str:
        return json.dumps({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}})

    def _group(self, home: Home, event: str, role: str) -> Json:
        command = self.hook_command(home, event, role)
        return {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}


def _action(event_name: str, payload: Json) -> events.Action | None:
    name, given = string(payload, "tool_name"), mapping(payload.get("tool_input"))
    match event_name:
        case "SessionStart":
            return events.SessionStarted(compacted=payload.get("source") == "compact")
        case "SessionEnd":
            return events.SessionEnded()
        case "SubagentStart":
            return events.SubagentStarted()
        case "PreCompact":
            return events.Compacting()
        case "UserPromptSubmit":
            return prompt_action(string(payload, "prompt"))
        case "Stop":
            return events.Replied(without_wrappers(string(payload, "last_assistant_message")))
        case "PostToolUse":
            return tool_use(name, given, payload.get("tool_response"))
        case "PostToolUseFailure":
            return tool_use(name, given, {"interrupted": payload.get("is_interrupt")}, string(payload, "error"))
    return None


def prompt_action(prompt: str) -> events.Action | None:
    if prompt.startswith("<task-notification>"):  # a background agent reports as if it were the user
        task = re.search(r'<summary>(?:Agent ")?([^<"]*)', prompt)
        result = prompt.partition("<result>")[2].rpartition("</result>")[0]
        return events.Delegated(task[1], "", result) if task and result else None
    text = human_text(prompt)
    return events.Prompted(text) if text else None

"""VS Code, with Copilot's Local sessions."""

import os
import sys
from pathlib import Path
from typing import ClassVar

from totalrecall.editors.claude_code_sessions import session_actions
from totalrecall.editors.copilot_cli import is_copilot_clis
from totalrecall.editors.events import Event, ToolUse
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.base import SERVER, TIMEOUT_SECONDS, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, items, mapping, session_of, string
from totalrecall.editors.kit.tools import Call
from totalrecall.home import Home
from totalrecall.language.text import well_formed


def _many_edits(call: Call) -> list[ToolUse]:
    return [use for one in items(call.given.get("replacements")) for use in tools.edit(Call("", mapping(one)))]


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("replace_string_in_file", "insert_edit_into_file"), tools.edit),
    **dict.fromkeys(("grep_search", "semantic_search"), tools.search),
    "run_in_terminal": tools.command_without_status,
    "read_file": tools.read,
    "create_file": lambda call: tools.edit(call, created=True),
    "multi_replace_string_in_file": _many_edits,
    "apply_patch": tools.patch,
    "file_search": tools.find_files,
    "fetch_webpage": tools.fetch,
    "manage_todo_list": dialogue.todo_list,
    "runsubagent": tools.delegate,
}


def user_folder() -> Path:
    bases = {
        "win32": os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming",
        "darwin": Path.home() / "Library" / "Application Support",
    }
    return Path(bases.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "Code/User"


class VsCode(Editor):
    name = "vscode"
    label = "VS Code"
    program = "code"
    servers_key = "servers"
    hooks_run_in_other_editors = True
    roles: ClassVar = {
        "SessionStart": "brief",
        "UserPromptSubmit": "ask",
        "PostToolUse": "ask",
        "PreCompact": "record",
        "Stop": "settle",
    }

    @property
    def folder(self) -> Path:
        return user_folder()

    @property
    def hooks_file(self) -> Path:
        return Path.home() / ".copilot" / "hooks" / "totalrecall.json"

    @property
    def mcp_file(self) -> Path:
        return self.folder / "mcp.json"

    def plan(self, home: Home | None) -> list[FileChange]:
        hooks = self.hook_entries(home, type="command", timeout=TIMEOUT_SECONDS)
        server = mcp_entry(home, "--editor", self.name, type="stdio")
        return [
            *plan_json(self.hooks_file, lambda settings: set_our_hooks(settings, hooks)),
            *plan_json(self.mcp_file, lambda settings: set_entry(settings, "servers", SERVER, server)),
        ]

    def steps_for_user(self) -> list[str]:
        return ["VS Code asks whether you trust the totalrecall MCP server when it first starts it."]

    def is_sender_of(self, payload: Json) -> bool:
        """Return whether VS Code sent this payload.

        Claude Code's own payloads have no time, and name a transcript in its own folder.
        """
        is_claudes = "prompt_id" in payload or "projects" in Path(string(payload, "transcript_path")).parts
        has_its_form = "hookEventName" in payload or ("timestamp" in payload and not is_claudes)
        return has_its_form and not is_copilot_clis(payload)

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, actions = session_of(payload, "session_id", "sessionId"), session_actions(event_name, payload)
        if event_name == "PostToolUse":
            call = Call(string(payload, "tool_name"), mapping(payload.get("tool_input")), payload.get("tool_response"))
            actions += tools.uses_of(call, _TOOLS)
        folder, call_id = well_formed(string(payload, "cwd")), string(payload, "tool_use_id")
        numbered = enumerate(actions)
        return [Event(self.name, session, at, folder, action, call_id and f"{call_id}:{n}") for n, action in numbered]

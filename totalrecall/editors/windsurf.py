"""Windsurf, now Devin Desktop.

Cascade's hooks take no answer, so a rule has the model ask for the briefing. The newer agent runs Claude Code's hooks.
"""

import os
import re
import sys
from pathlib import Path
from typing import ClassVar

from totalrecall.editors.claude_code_sessions import session_actions
from totalrecall.editors.events import Action, CommandRan, Delegated, Event, ToolUse
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, mapping, session_of, string, text_of
from totalrecall.editors.kit.rules import plan_rules_file, plan_rules_section
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.wrappers import prompted, replied
from totalrecall.home import Home

_STEP = re.compile(r"^(?:\*[^*\n].*\*|- \(.*\) Triggered Rule: .*)$\n?", re.MULTILINE)  # as in *Created file `a.py`*
_SHELL_HEADING = re.compile(r"\AOutput from command in shell \S+:\n")
_EXIT_CODE = re.compile(r"\s*^Exit code: (-?\d+)\s*\Z", re.MULTILINE)


def _command(call: Call) -> list[ToolUse]:
    """Read a command. Its `success` says only that the command was started."""
    line, output = string(call.given, "command"), _SHELL_HEADING.sub("", text_of(call.result))
    if line and (ending := _EXIT_CODE.search(output, max(len(output) - 100, 0))):
        return [CommandRan(line, output[: ending.start()], ending[1] == "0")]
    return tools.command_without_status(Call(call.name, call.given, output, call.error))


def _patch(call: Call) -> list[ToolUse]:
    """Read a patch. The name of its one argument is not documented."""
    return tools.patch(Call(call.name, {"patch": string(call.given, *call.given)}))


def _subagent(call: Call) -> list[ToolUse]:
    brief, answer = string(call.given, "task"), "" if call.given.get("is_background") else text_of(call.result)
    return [Delegated(string(call.given, "title") or brief, brief, answer)] if brief else []


def _mcp(call: Call) -> list[ToolUse]:
    server, tool = string(call.given, "server_name"), string(call.given, "tool_name")
    return tools.asked(server, tool, call.given.get("arguments"), call.result) if server else []


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("read", "notebook_read"), tools.read),
    **dict.fromkeys(("edit", "notebook_edit"), tools.edit),
    **dict.fromkeys(("mcp_list_servers", "mcp_list_tools", "mcp_read_resource"), lambda _: []),
    "write": lambda call: tools.edit(call, created=text_of(call.result).startswith("File created")),
    "exec": _command,
    "apply_patch": _patch,
    "grep": tools.search,
    "glob": tools.find_files,
    "webfetch": tools.fetch,
    "web_search": tools.search_web,
    "todo_write": dialogue.todo_list,
    "exit_plan_mode": dialogue.proposal,
    "run_subagent": _subagent,
    "mcp_call_tool": _mcp,
}


class Windsurf(Editor):
    name = "windsurf"
    label = "Windsurf"
    program = "windsurf"
    roles: ClassVar = {
        "pre_user_prompt": "settle",  # there is no event for a session's start, at which to start the worker
        "post_read_code": "record",
        "post_write_code": "record",
        "post_run_command": "record",
        "post_mcp_tool_use": "record",
        "post_cascade_response": "settle",
    }
    borrowed_roles: ClassVar = {
        "SessionStart": "brief",
        "UserPromptSubmit": "ask",
        "PostToolUse": "ask-tool",
        "Stop": "settle",
        "SessionEnd": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path.home() / ".codeium" / "windsurf"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    @property
    def mcp_file(self) -> Path:
        return self.folder / "mcp_config.json"

    @property
    def _new_folder(self) -> Path:
        base = os.environ.get("APPDATA") if sys.platform == "win32" else None
        return Path(base or Path.home() / ".config") / "devin"

    def is_present(self) -> bool:
        return super().is_present() or self._new_folder.is_dir()

    def plan(self, home: Home | None) -> list[FileChange]:
        hooks, server = self.hook_entries(home, show_output=False), mcp_entry(home, "--editor", self.name)
        changes = plan_json(self.hooks_file, lambda settings: set_our_hooks(settings, hooks))
        mcp_files = [self.mcp_file]
        if self._new_folder.is_dir():
            mcp_files.append(self._new_folder / "mcp_config.json")
        for file in mcp_files:
            changes += plan_json(file, lambda settings: set_entry(settings, "mcpServers", SERVER, server))
        return changes + plan_rules_section(self.folder / "memories" / "global_rules.md", wanted=bool(home))

    def plan_rules(self, repository: Path, *, wanted: bool) -> list[FileChange]:
        folder = repository / (".devin" if (repository / ".devin/rules").is_dir() else ".windsurf")
        return plan_rules_file(folder / "rules" / "totalrecall.md", "trigger: always_on", wanted=wanted)

    def is_sender_of(self, payload: Json) -> bool:
        """Return whether this editor sent the payload.

        The others that run Claude Code's hooks all say where they are.
        """
        says_where = payload.keys() & {"cwd", "transcript_path", "workspace_roots"}
        return string(payload, "hook_event_name") in self.borrowed_roles and not says_where

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        if event_name in self.borrowed_roles:
            # Without its ids for calls, which start again in each subagent.
            actions = session_actions(event_name, payload) + _tool_uses(payload)
            return [Event(self.name, session_of(payload, "session_id"), at, "", action) for action in actions]
        session = session_of(payload, "trajectory_id")
        turn = string(payload, "execution_id") if event_name in ("pre_user_prompt", "post_cascade_response") else ""
        # It names no folder, but runs its hooks in the workspace.
        return [
            Event(self.name, session, at, "", action, turn)
            for action in _actions(event_name, mapping(payload.get("tool_info")))
        ]


def _tool_uses(payload: Json) -> list[Action]:
    response = payload.get("tool_response")
    error = string(response, "error", "output") if mapping(response).get("success") is False else None
    call = Call(string(payload, "tool_name"), mapping(payload.get("tool_input")), response, error)
    return tools.uses_of(call, _TOOLS, _command)


def _actions(event_name: str, info: Json) -> list[Action]:
    match event_name:
        case "pre_user_prompt":
            return prompted(string(info, "user_prompt"))
        case "post_cascade_response":
            first, *rest = string(info, "response").split("### Planner Response")
            pieces = [_STEP.sub("", piece) for piece in rest or [first]]
            return [action for piece in [*filter(str.strip, pieces)] or [""] for action in replied(piece)]
        case "post_read_code":
            return [*tools.read(Call("", info))]
        case "post_write_code":
            return [*tools.edit(Call("", info))]
        case "post_run_command":
            return [*tools.command_without_status(Call("", {"command": info.get("command_line")}))]
        case "post_mcp_tool_use":
            server, tool = string(info, "mcp_server_name"), string(info, "mcp_tool_name")
            return [*tools.asked(server, tool, info.get("mcp_tool_arguments"), info.get("mcp_result"))]
    return []

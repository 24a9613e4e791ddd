"""Windsurf, now Devin Desktop. Its hooks take no answer, so a rule has the model ask for the briefing."""

import os
import re
import sys
from pathlib import Path
from typing import ClassVar

from totalrecall.editors.events import Action, Event
from totalrecall.editors.kit import tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, mapping, session_of, string
from totalrecall.editors.kit.rules import plan_rules_file, plan_rules_section
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.wrappers import prompted, replied
from totalrecall.home import Home

_STEP = re.compile(r"^(?:\*[^*\n].*\*|- \(.*\) Triggered Rule: .*)$\n?", re.MULTILINE)  # as in *Created file `a.py`*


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

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session = session_of(payload, "trajectory_id")
        turn = string(payload, "execution_id") if event_name in ("pre_user_prompt", "post_cascade_response") else ""
        # It names no folder, but runs its hooks in the workspace.
        return [
            Event(self.name, session, at, "", action, turn)
            for action in _actions(event_name, mapping(payload.get("tool_info")))
        ]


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

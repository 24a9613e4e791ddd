"""Cline. A hook is a script named after its event, and only those for tools reach the model."""

import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from totalrecall.editors import events
from totalrecall.editors.events import Action, Event, ToolUse
from totalrecall.editors.kit import dialogue, shells, tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, plan_own_file, set_entry
from totalrecall.editors.kit.hook_lists import is_our_hook
from totalrecall.editors.kit.payloads import Json, decoded, first_folder, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.rules import plan_rules_file
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.wrappers import prompted, replied, unwrapped
from totalrecall.editors.vscode import user_folder
from totalrecall.home import Home
from totalrecall.hook import read


def _for_each_item(reader: tools.Reader, field: str, *lists: str) -> tools.Reader:
    """For a tool that takes a list where others take one."""

    def read_all(call: Call) -> list[Action]:
        asked = [item for name in lists for item in items(decoded(call.given.get(name)))] or [call.given]
        answers = items(decoded(call.result))
        if len(answers) != len(asked):
            answers = [call.result] * len(asked)
        calls = (
            replace(call, given=mapping(one) or {field: one}, result=answer, error=string(answer, "error") or None)
            for one, answer in zip(asked, answers, strict=True)
        )
        return [use for one in calls for use in reader(one if len(asked) > 1 else replace(one, error=call.error))]

    return read_all


def _mcp(call: Call) -> list[ToolUse]:
    server, tool = string(call.given, "server_name"), string(call.given, "tool_name")
    return tools.asked(server, tool, call.given.get("arguments"), call.result)


def _answer(call: Call) -> list[Action]:
    answer, question = re.sub(r"</?answer>", "", text_of(call.result)).strip(), string(call.given, "question")
    return [events.Prompted(answer, "answer", question)] if answer and question else []


_command = _for_each_item(tools.command_without_status, "command", "commands")
_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("execute_command", "run_commands"), _command),
    **dict.fromkeys(("read_file", "read_files"), _for_each_item(tools.read, "path", "files", "file_paths")),
    **dict.fromkeys(("write_to_file", "replace_in_file", "editor"), tools.edit),
    **dict.fromkeys(("search_files", "search_codebase"), _for_each_item(tools.search, "query", "queries")),
    **dict.fromkeys(("web_fetch", "fetch_web_content"), _for_each_item(tools.fetch, "url", "requests")),
    **dict.fromkeys(("ask_followup_question", "ask_question"), _answer),
    "plan_mode_respond": dialogue.proposal,
    "apply_patch": tools.patch,
    "use_mcp_tool": _mcp,
}


class Cline(Editor):
    name = "cline"
    label = "Cline"
    program = "cline"
    briefed_late = True
    roles: ClassVar = {
        "TaskStart": "settle",
        "UserPromptSubmit": "record",
        "PostToolUse": "ask",
        "TaskComplete": "settle",
        "TaskCancel": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("CLINE_DATA_DIR") or Path.home() / ".cline" / "data")

    @property
    def hooks_file(self) -> Path:
        return Path.home() / "Documents" / "Cline" / "Hooks"

    @property
    def mcp_file(self) -> Path:
        return Path(os.environ.get("CLINE_MCP_SETTINGS_PATH") or self.folder / "settings" / "cline_mcp_settings.json")

    @property
    def _old_mcp_file(self) -> Path:
        return user_folder() / "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"

    def is_present(self) -> bool:
        return super().is_present() or (Path.home() / ".cline").is_dir() or self._old_mcp_file.parents[1].is_dir()

    def plan(self, home: Home | None) -> list[FileChange]:
        server = mcp_entry(home, "--editor", self.name)
        changes = plan_json(self.mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, server))
        # The original program's entry is in the older file, which Cline copies over once.
        changes += plan_json(self._old_mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, None))
        for event in self.roles:
            script = shells.script_of(self.hook_command(home, event)) if home else None
            changes += plan_own_file(self._script(event), script, executable=True)
        return changes + plan_rules_file(self.hooks_file.with_name("Rules") / "totalrecall.md", wanted=bool(home))

    def plan_rules(self, repository: Path, *, wanted: bool) -> list[FileChange]:
        return plan_rules_file(repository / ".clinerules" / "totalrecall.md", wanted=wanted)

    def registered_hooks(self) -> dict[str, str]:
        lines = ((event, line) for event in self.roles for line in read(str(self._script(event))).splitlines())
        return {event: line for event, line in lines if is_our_hook(line)}

    def launch(self, event_name: str, command: str, payload: str) -> shells.Launch:
        return shells.as_script(self._script(event_name), payload)

    def steps_for_user(self) -> list[str]:
        return ["Turn on Hooks in Cline's feature settings, if they are off."]

    def obstacles(self) -> list[str]:
        ours = self.registered_hooks()
        return [
            f"{self._script(event)} is yours, and was left as it is. To record that event, have it pass its input to: "
            + self.hook_command(Home.locate(), event)
            for event in self.roles
            if event not in ours and self._script(event).exists()
        ]

    def answer(self, event_name: str, text: str) -> str:
        return json.dumps({"cancel": False, "contextModification": text})

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, folder = session_of(payload, "taskId"), first_folder(payload.get("workspaceRoots"))
        details = mapping(payload.get(event_name[:1].lower() + event_name[1:]))
        return [Event(self.name, session, at, folder, action) for action in _actions(event_name, details)]

    def _script(self, event: str) -> Path:
        return self.hooks_file / (f"{event}.ps1" if sys.platform == "win32" else event)


def _actions(event_name: str, details: Json) -> list[Action]:
    match event_name:
        case "TaskStart":
            return [events.SessionStarted()]
        case "UserPromptSubmit":
            return prompted(unwrapped(string(details, "prompt")))
        case "TaskComplete" | "TaskCancel":
            return [*replied(string(details.get("taskMetadata"), "result")), events.SessionEnded()]
        case "PostToolUse":
            error = string(details, "result") if details.get("success") is False else None
            call = Call(string(details, "toolName"), mapping(details.get("parameters")), details.get("result"), error)
            return [*tools.uses_of(call, _TOOLS, _command), *dialogue.checklist(string(call.given, "task_progress"))]
    return []

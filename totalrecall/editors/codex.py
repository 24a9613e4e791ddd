"""Codex."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from totalrecall.editors.claude_code_sessions import session_actions
from totalrecall.editors.codex_sessions import (
    CODEX_TOOLS,
    CodexTranscript,
    command_in_transcript,
    typed_in,
    with_own_id,
)
from totalrecall.editors.events import (
    Action,
    Event,
    RanByScript,
)
from totalrecall.editors.kit import tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, plan_text, text_in
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.jsonl import plain_path
from totalrecall.editors.kit.payloads import (
    Json,
    mapping,
    session_of,
    string,
)
from totalrecall.editors.kit.tools import Call
from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.language.text import well_formed

# Codex waits for a server only if it is `required`, and then will not start without it.
# Should ours be gone, this answers in its place, with no tools.
_OR_EMPTY_SERVER = (
    """"$@" || while read -r line; do case $line in *'"id":'*) id=${line#*'"id":'}; """
    """case $line in *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"""
    """"serverInfo":{"name":"totalrecall","version":"0"}}';; *'"tools/list"'*) reply='"result":{"tools":[]}';; """
    """*) reply='"error":{"code":-32601,"message":"not installed"}';; esac; """
    """echo '{"jsonrpc":"2.0","id":'"${id%%[,\\}]*},$reply}";; esac; done"""
)


class Codex(Editor):
    name = "codex"
    label = "Codex"
    program = "codex"
    variables = ("CODEX_HOME",)
    reopens_with = (program, "resume")
    reader = CodexTranscript
    shows_messages = True
    instruction_files = ("AGENTS.md",)
    roles: ClassVar = {
        "SessionStart": "brief",
        "UserPromptSubmit": "ask",
        "PostToolUse": "ask",
        "Stop": "settle",
        "SessionEnd": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(self.variable("CODEX_HOME") or Path.home() / ".codex")

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    @property
    def mcp_file(self) -> Path:
        return self.folder / "config.toml"

    def plan(self, home: Home | None) -> list[FileChange]:
        hooks, server = self.hook_groups(home), mcp_entry(home)
        if home:
            hooks["SessionEnd"] = self.hook_groups(home, timeout=3)["SessionEnd"]  # the most that it allows
        if server and sys.platform != "win32":
            arguments = ["-c", _OR_EMPTY_SERVER, "sh", server["command"], *server["args"]]
            server |= {"command": "/bin/sh", "args": arguments, "required": True, "startup_timeout_sec": 30}
        return [
            *plan_json(self.hooks_file, lambda settings: set_our_hooks(settings, hooks), comments=False),
            *plan_text(self.mcp_file, lambda text: self._with_server(text, server)),
        ]

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        def edit(text: str) -> str:
            import tomlkit

            config = self._parse(text)
            server = mapping(mapping(config.unwrap().get("mcp_servers")).get(SERVER))
            if not (new := [tool for tool in tools if server and tool not in mapping(server.get("tools"))]):
                return text
            table = config["mcp_servers"][SERVER].setdefault("tools", tomlkit.inline_table())
            for tool in new:
                table[tool] = tomlkit.inline_table().add("approval_mode", "approve")
            return tomlkit.dumps(config)

        return plan_text(self.mcp_file, edit) if tools else []  # they go with our entry

    def registered_server(self) -> Json:
        config = self._parse(text_in(self.mcp_file).removeprefix("\ufeff")).unwrap()
        return mapping(mapping(config.get("mcp_servers")).get(SERVER))

    def steps_for_user(self) -> list[str]:
        return ["Codex skips new and changed hooks until you trust them: start it, type /hooks, and approve ours."]

    def transcripts(self) -> Iterable[Path]:
        files = (file for name in ("sessions", "archived_sessions") for file in self.folder.glob(f"{name}/**/*.jsonl*"))
        return [file for file in files if plain_path(file).suffix == ".jsonl"]

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, call = session_of(payload, "session_id"), string(payload, "tool_use_id", "turn_id")
        actions: list[Action] = session_actions(event_name, payload | {"prompt": typed_in(string(payload, "prompt"))})
        if event_name == "PostToolUse":
            call, name = string(payload, "tool_use_id"), string(payload, "tool_name")
            recorded = command_in_transcript(string(payload, "transcript_path"), call) if name == "Bash" else []
            made = Call(name, mapping(payload.get("tool_input")), payload.get("tool_response"))
            actions += recorded or tools.uses_of(made, CODEX_TOOLS)
        # It keeps no transcript of `exec --ephemeral`, nor of the threads that it runs for itself.
        if event_name == "UserPromptSubmit" and actions and payload.get("transcript_path", "") is None:
            actions.append(RanByScript())
        folder, agent = well_formed(string(payload, "cwd")), string(payload, "agent_id")
        return [with_own_id(Event(self.name, session, at, folder, action, call, agent)) for action in actions]

    def _parse(self, text: str) -> Any:
        import tomlkit

        try:
            return tomlkit.parse(text)
        except tomlkit.exceptions.TOMLKitError as error:
            raise RecallError(f"{self.mcp_file}: {error}. The file was left as it is; correct it.") from None

    def _with_server(self, text: str, entry: Json | None) -> str:
        import tomlkit

        config = self._parse(text)
        servers = config.unwrap().get("mcp_servers", {})
        if not isinstance(servers, dict):
            raise RecallError(f"{self.mcp_file}: mcp_servers should be a table. The file was left as it is.")
        if entry is None:
            if SERVER not in servers:
                return text
            return _without_server(text, config)
        present = mapping(servers.get(SERVER))
        entry = entry | {"env": mapping(present.get("env")) | entry["env"]}
        if all(present.get(name) == value for name, value in entry.items()):
            return text
        variables = tomlkit.inline_table()
        variables.update(entry["env"])
        fields = entry | {"env": variables}
        if present:  # what the user added to it, such as approvals, stays
            table = config["mcp_servers"][SERVER]
            if isinstance(present.get("env"), dict):  # replacing it would drop the comments below it
                table["env"].update(fields.pop("env"))
            table.update(fields)
        elif isinstance(config.get("mcp_servers"), tomlkit.items.InlineTable):
            config["mcp_servers"][SERVER] = entry
        else:  # at the end, where it can take no other table's keys or comments
            added = f"[mcp_servers.{SERVER}]\n{tomlkit.dumps(fields)}"
            return text.removesuffix("\n") + "\n\n" + added if text else added
        return tomlkit.dumps(config)


def _without_server(text: str, config: Any) -> str:
    """Return the settings without our MCP server.

    Comments below our table belong to it in TOML's eyes, but to the user in fact.
    """
    ours = re.compile(
        rf"\n?^\[mcp_servers\.{SERVER}(?:\.[^\]\n]+)?\]\n(?:[\w\"-]+ *= *(?:\[\n[^\]]*\]|.+)\n)*(?=\s*(?:[#\[]|\Z))",
        re.M,
    )
    if f"mcp_servers.{SERVER}" not in (cut := ours.sub("", text)) and cut != text:
        return cut
    del config["mcp_servers"][SERVER]
    return str(config.as_string())

"""Claude Code."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from totalrecall.editors.claude_code_sessions import ClaudeTranscript, disowning, session_actions, tool_uses
from totalrecall.editors.events import Event
from totalrecall.editors.kit import shells
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, read_settings, set_allowed, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, lines_naming, mapping, session_of, string
from totalrecall.editors.kit.tools import Call
from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.language.text import well_formed

_TAIL_BYTES = 300_000


class ClaudeCode(Editor):
    name = "claude-code"
    label = "Claude Code"
    program = "claude"
    variables = ("CLAUDE_CONFIG_DIR",)
    reopens_with = (program, "--resume")
    reader = ClaudeTranscript
    shows_messages = True
    hooks_run_in_other_editors = True
    optional_events = ("PostCompact",)
    # Stop must never answer: that would restart the model.
    roles: ClassVar = {
        "SessionStart": "brief",
        "SubagentStart": "brief",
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
        return Path(self.variable("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")

    @property
    def hooks_file(self) -> Path:
        return self.folder / "settings.json"

    @property
    def mcp_file(self) -> Path:
        """Return the only user-level file whose servers Claude Code reads; it ignores them in settings.json."""
        return Path(self.variable("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"

    def plan(self, home: Home | None) -> list[FileChange]:
        hooks, server = self.hook_groups(home), mcp_entry(home, type="stdio")
        return [
            *plan_json(self.hooks_file, lambda settings: set_our_hooks(settings, hooks), comments=False),
            *plan_json(
                self.mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, server), comments=False
            ),
            *(plan_json(Path.home() / ".mcp.json", _remove_original_server) if home else []),
        ]

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        edit = partial(set_allowed, key="permissions", name="allow", prefix=f"mcp__{SERVER}__", tools=tools)
        return plan_json(self.hooks_file, edit, comments=False)

    def launch(self, event_name: str, command: str, payload: str) -> shells.Launch:
        if sys.platform == "win32" and (bash := _git_bash()):
            return shells.Launch([bash, "-c", command], payload)
        return super().launch(event_name, command, payload)

    def transcripts(self) -> Iterable[Path]:
        return self.folder.glob("projects/**/*.jsonl")

    def notes_beside(self, transcripts: Path) -> Iterable[Path]:
        return transcripts.glob("memory/*.md")

    def notes_about(self, root: str | None) -> Iterable[Path]:
        settings = Path(root, ".claude", "settings.local.json") if root else self.hooks_file
        folders = [self.folder / "projects" / re.sub(r"[^A-Za-z0-9]", "-", root) / "memory"] if root else []
        with suppress(RecallError):
            # A repository's shared settings could name any folder, so as in the editor, only the user's own count.
            if chosen := string(read_settings(settings), "autoMemoryDirectory"):
                folders.append(Path(root or "", os.path.expanduser(chosen)))
        return [note for folder in folders if folder.is_absolute() for note in folder.glob("*.md")]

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
        if event_name in ("UserPromptSubmit", "Stop"):  # the prompt's line may be written only after its hook
            lines = lines_naming(string(payload, "transcript_path"), string(payload, "prompt_id"), _TAIL_BYTES)
            sent = disowning(lines[0]) if lines else []
            actions = sent + actions if event_name == "Stop" else sent or actions
        elif event_name == "PostToolUse":
            actions += tool_uses(Call(name, given, payload.get("tool_response")))
        elif event_name == "PostToolUseFailure":
            actions += tool_uses(
                Call(name, given, {"interrupted": payload.get("is_interrupt")}, string(payload, "error"))
            )
        call, folder = string(payload, "tool_use_id" if name else "prompt_id"), well_formed(string(payload, "cwd"))
        return [Event(self.name, session, at, folder, action, call, string(payload, "agent_id")) for action in actions]


def _git_bash() -> str:
    """Return the path of Git Bash. Where there is none, Claude Code runs hooks in PowerShell."""
    git = shutil.which("git")
    beside_git = os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "bash.exe") if git else ""
    return next(filter(os.path.isfile, [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), beside_git]), "")


def _remove_original_server(settings: Json) -> None:
    entry = mapping(settings.get("mcpServers")).get(SERVER)
    if entry and "mcp-server" not in str(mapping(entry).get("args")).split("'"):
        set_entry(settings, "mcpServers", SERVER, None)

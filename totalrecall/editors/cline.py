"""Cline, as an extension and as a CLI. A hook is a script named after its event. Only tools' reach the model."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from totalrecall.editors import events
from totalrecall.editors.claude_code_sessions import blocks, said
from totalrecall.editors.events import Action, CommandRan, Event, ToolUse
from totalrecall.editors.kit import dialogue, shells, tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, plan_own_file, section, set_entry
from totalrecall.editors.kit.hook_lists import is_our_hook
from totalrecall.editors.kit.jsonl import JsonLines
from totalrecall.editors.kit.payloads import Json, decoded, first_folder, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.rules import plan_rules_file
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import prompted, replied, unwrapped
from totalrecall.editors.vscode import user_folder
from totalrecall.home import Home
from totalrecall.hook import read
from totalrecall.language.text import well_formed

_LOST_RESULT = re.compile(r"(?:\[object Object\],?)+")  # all that the extension passes on of a structured result
_SHELL_NOTES = re.compile(r"^\[(?:Command exited with code -?\d+|stderr)\]\n?", re.MULTILINE)
_SUBMITTED = re.compile(r"\ASubmission recorded \(\w+\): ")


def _error_in(result: object) -> str | None:
    """Return the error in a tool's result.

    A result can say that it failed inside an event that says that all went well.
    """
    return string(result, "error") or ("It failed." if mapping(result).get("success") is False else None)


def _for_each_item(reader: tools.Reader, field: str, *lists: str) -> tools.Reader:
    """Return a reader for a tool that takes a list where others take one."""

    def read_all(call: Call) -> Iterator[Action]:
        listed = (decoded(call.given[name]) for name in lists if call.given.get(name))
        asked = [item for value in listed for item in items(value) or [value]] or [call.given]
        answers = items(call.result)
        if len(answers) != len(asked):
            answers = [call.result] * len(asked)
        for one, answer in zip(asked, answers, strict=True):
            made = Call(call.name, mapping(one) or {field: one}, answer, call.error or _error_in(answer))
            if made.error is None or reader is _one_command:
                yield from reader(made)

    return lambda call: list(read_all(call))


def _one_command(call: Call) -> list[ToolUse]:
    line = " ".join([string(call.given, "command"), *map(shlex.quote, map(str, items(call.given.get("args"))))])
    if isinstance(passed := mapping(call.result).get("success"), bool) and line:
        return [CommandRan(line, _SHELL_NOTES.sub("", text_of(call.result)) or call.error or "", passed)]
    if mapping(call.result).keys() == {"error"}:  # it was refused
        return []
    return tools.command_without_status(replace(call, given=call.given | {"command": line}))


def _edit(call: Call) -> list[ToolUse]:
    return tools.edit(call, created=text_of(call.result).startswith("File created"))


def _mcp(call: Call) -> list[ToolUse]:
    server, tool = string(call.given, "server_name"), string(call.given, "tool_name")
    return tools.asked(server, tool, call.given.get("arguments"), call.result)


def _answer(call: Call) -> list[Action]:
    answer, question = re.sub(r"</?answer>", "", text_of(call.result)).strip(), string(call.given, "question")
    return [events.Prompted(answer, "answer", question)] if answer and question else []


_command = _for_each_item(_one_command, "command", "commands")
_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("execute_command", "run_commands"), _command),
    **dict.fromkeys(("read_file", "read_files"), _for_each_item(tools.read, "path", "files", "file_paths")),
    **dict.fromkeys(("write_to_file", "replace_in_file", "editor"), _edit),
    **dict.fromkeys(("search_files", "search_codebase"), _for_each_item(tools.search, "query", "queries")),
    **dict.fromkeys(("web_fetch", "fetch_web_content"), _for_each_item(tools.fetch, "url", "requests")),
    **dict.fromkeys(("ask_followup_question", "ask_question"), _answer),
    "plan_mode_respond": dialogue.proposal,
    "apply_patch": tools.patch,
    "use_mcp_tool": _mcp,
}


def _tool_actions(name: str, parameters: object, output: object, *, failed: bool) -> list[Action]:
    given, result = mapping(parameters), "" if _LOST_RESULT.fullmatch(str(output)) else decoded(output)
    if not (mapping(result).keys() & {"success", "error"} or any("success" in mapping(one) for one in items(result))):
        result = result and output  # the tool's own text, which happens to be JSON
    error = _error_in(result) or (text_of(result) if failed else None)
    server, _, tool = name.partition("__")
    if tool:
        return [] if error is not None else list(tools.asked(server, tool, _as_text(given), result))
    uses = tools.uses_of(Call(name, given, result, error), _TOOLS, _command)
    return [*uses, *dialogue.checklist(string(given, "task_progress"))]


def _as_text(given: Json) -> Json:
    """Return a call's parameters as text. Hooks get each parameter as text, and the transcript has it as it was."""
    return {
        name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        for name, value in given.items()
    }


def _call_id(session: str, call: str, place: int) -> str:
    """Return a unique id for a part of a call.

    One call can run several commands, and some providers count their calls from the start in each session.
    """
    return call and f"{session}:{call}:{place}"


class _Transcript(TranscriptReader):
    """The CLI's. The extension's hooks name a session otherwise than its files do, so those would be stored twice."""

    @staticmethod
    def recognises(record: Json) -> bool:
        return {"agent", "sessionId", "messages"} <= record.keys() and "projectHash" not in record

    def take(self, record: Json) -> Iterator[Event]:
        about = next(iter(JsonLines(manifest)), {}) if (manifest := self._manifest()).is_file() else {}
        if record.get("agent") != "lead" or (string(record.get("origin"), "source") or about.get("source")) != "cli":
            return
        self.session = well_formed(string(record, "sessionId")) or self.session
        self.move_to(about.get("started_at"), string(about, "workspace_root", "cwd"))
        calls: dict[str, Json] = {}
        for message in map(mapping, items(record.get("messages"))):
            self.move_to(message.get("ts"))
            calls |= {string(call, "id"): call for call in blocks(message.get("content"), "tool_use")}
            yield from map(self.event, _speech_in(message))
            for result in blocks(message.get("content"), "tool_result"):
                yield from self._result(calls.pop(string(result, "tool_use_id"), {}), result)
        if about.get("interactive") is False:
            yield self.event(events.RanByScript())

    def _manifest(self) -> Path:
        return self.path.with_name(self.path.name.replace(".messages.", "."))

    def _result(self, call: Json, result: Json) -> Iterator[Event]:
        name, failed = string(call, "name"), bool(result.get("is_error"))
        if name == "submit_and_exit" and not failed:
            yield from map(self.event, replied(string(call.get("input"), "summary")))
        for place, action in enumerate(_tool_actions(name, call.get("input"), result.get("content"), failed=failed)):
            yield self.event(action, _call_id(self.session, string(call, "id"), place))


def _speech_in(message: Json) -> list[Action]:
    text, about = said(message.get("content")), mapping(message.get("metadata"))
    if message.get("role") == "assistant":
        return replied(text) if text.strip() else []
    is_clines_own = about.get("userRunSpan") == 0 or about.keys() & {"displayRole", "kind"}
    return [] if is_clines_own or text.startswith("[SYSTEM]") else prompted(unwrapped(text))


class Cline(Editor):
    name = "cline"
    label = "Cline"
    program = "cline"
    variables = ("CLINE_DATA_DIR", "CLINE_MCP_SETTINGS_PATH", "CLINE_DIR")
    briefed_late = True
    reader = _Transcript
    roles: ClassVar = {
        "TaskStart": "settle",
        "UserPromptSubmit": "record",
        "PostToolUse": "ask",
        "TaskComplete": "settle",
        "TaskCancel": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(
            self.variable("CLINE_DATA_DIR") or Path(self.variable("CLINE_DIR") or Path.home() / ".cline", "data")
        )

    @property
    def hooks_file(self) -> Path:
        return _documents_folder() / "Cline" / "Hooks"

    @property
    def _hook_folders(self) -> list[Path]:
        """Return the folders that Cline reads hooks from.

        The CLI looks in ~/Documents even where the system's folder is another.
        """
        folders = (Path.home() / "Documents" / "Cline" / "Hooks", self.hooks_file)
        return list({os.path.realpath(folder): folder for folder in folders}.values())

    @property
    def mcp_file(self) -> Path:
        return Path(self.variable("CLINE_MCP_SETTINGS_PATH") or self.folder / "settings" / "cline_mcp_settings.json")

    @property
    def _old_mcp_file(self) -> Path:
        return user_folder() / "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"

    def is_present(self) -> bool:
        return super().is_present() or (Path.home() / ".cline").is_dir() or self._old_mcp_file.parents[1].is_dir()

    def plan(self, home: Home | None) -> list[FileChange]:
        server = mcp_entry(home, "--editor", self.name, timeout=60)  # or it gives up on a slow start after 10 s
        changes = plan_json(self.mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, server))
        # The original program's entry is in the older file, which Cline copies over once.
        changes += plan_json(self._old_mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, None))
        for folder in self._hook_folders:
            for event in self.roles:
                script = shells.script_of(self.hook_command(home, event)) if home else None
                changes += plan_own_file(folder / self._script(event).name, script, executable=True)
            changes += plan_rules_file(folder.with_name("Rules") / "totalrecall.md", wanted=bool(home))
        return changes

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        def edit(settings: Json) -> None:
            if tools and (server := mapping(settings.get("mcpServers")).get(SERVER)):  # they go with our entry
                server["autoApprove"] = list(dict.fromkeys([*section(server, "autoApprove", []), *tools]))

        return plan_json(self.mcp_file, edit)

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
        session, folder = (
            _root_session(payload) or session_of(payload, "taskId"),
            first_folder(payload.get("workspaceRoots")),
        )
        call = string(payload.get("tool_result"), "id")
        agent = string(payload, "agent_id") if payload.get("parent_agent_id") else ""
        if agent and event_name != "PostToolUse":
            return []
        actions = enumerate(_actions(event_name, payload))
        return [
            Event(self.name, session, at, folder, action, _call_id(session, call, n), agent) for n, action in actions
        ]

    def transcripts(self) -> Iterable[Path]:
        return self.folder.glob("sessions/*/*.messages.json")

    def transcript_of(self, payload: Json) -> str:
        session = Path(_root_session(payload)).name
        return session and str(self.folder / "sessions" / session / f"{session}.messages.json")

    def _script(self, event: str) -> Path:
        return self.hooks_file / (f"{event}.ps1" if sys.platform == "win32" else event)


def _documents_folder() -> Path:
    """Return the Documents folder as the extension finds it.

    OneDrive moves it, and Linux desktops translate its name.
    """
    found = ""
    if sys.platform == "win32":
        import ctypes

        path, my_documents = ctypes.create_unicode_buffer(1024), 5
        ctypes.windll.shell32.SHGetFolderPathW(None, my_documents, None, 0, path)
        found = path.value
    elif sys.platform == "linux":
        with suppress(OSError, subprocess.SubprocessError):
            found = os.fsdecode(subprocess.check_output(["xdg-user-dir", "DOCUMENTS"], timeout=5)).strip()
    return Path(found or Path.home() / "Documents")


def _root_session(payload: Json) -> str:
    """Return the root session's id, which only the CLI sends. Its `taskId` is not the id of its transcript."""
    return well_formed(string(payload.get("sessionContext"), "rootSessionId"))


def _actions(event_name: str, payload: Json) -> list[Action]:
    details = mapping(payload.get(event_name[:1].lower() + event_name[1:]))
    match event_name:
        case "TaskStart":
            return [events.SessionStarted()]
        case "UserPromptSubmit":
            # The CLI sends its own reminders to the model here, and leaves the user's request to the transcript.
            prompt = string(details, "prompt")
            return prompted(unwrapped(prompt)) if not _root_session(payload) or "<user_input" in prompt else []
        case "TaskComplete" | "TaskCancel":
            reply = string(payload.get("turn"), "outputText") or string(details.get("taskMetadata"), "result")
            return [*replied(_SUBMITTED.sub("", reply)), events.SessionEnded()]
        case "PostToolUse":
            name, given = string(details, "toolName"), details.get("parameters")
            return _tool_actions(name, given, details.get("result"), failed=details.get("success") is False)
    return []

"""Codex."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from totalrecall.editors.claude_code import session_actions
from totalrecall.editors.events import (
    Action,
    CommandRan,
    Event,
    FileWritten,
    Planned,
    Prompted,
    RanByScript,
    Rewound,
    TodosChanged,
    ToolUse,
)
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, plan_text, text_in
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.jsonl import plain_path
from totalrecall.editors.kit.payloads import Json, decoded, diff_of, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import prompted
from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.language.text import well_formed

_TAIL_BYTES = 2_000_000
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_MACHINE_WRITTEN = re.compile(r"\s*<([\w -]+)[^>]*>.*</\1>\s*$|Warning: ", re.DOTALL)
_PATCH_AS_A_LINE = re.compile(r"""apply_patch <<['"]?(\w+)['"]?\n(?P<text>.*)\n\1\n?""", re.DOTALL)
_ATTACHMENT = re.compile(r"</?image\b[^>]*>")
_PLAN_STEP = re.compile(r"""step["']?: *("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'),\s*["']?status["']?: *["'](\w+)""")
_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
# Codex waits for a server only if it is `required`, and then will not start without it.
# Should ours be gone, this answers in its place, with no tools.
_OR_EMPTY_SERVER = (
    """"$@" || while read -r line; do case $line in *'"id":'*) id=${line#*'"id":'}; """
    """case $line in *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"""
    """"serverInfo":{"name":"totalrecall","version":"0"}}';; *'"tools/list"'*) reply='"result":{"tools":[]}';; """
    """*) reply='"error":{"code":-32601,"message":"not installed"}';; esac; """
    """echo '{"jsonrpc":"2.0","id":'"${id%%[,\\}]*},$reply}";; esac; done"""
)


def _line_of(command: object) -> str:
    words = [str(word) for word in items(command)]
    if len(words) == 3 and words[1] in ("-lc", "-c", "-Command"):
        return words[2]
    return command if isinstance(command, str) else shlex.join(words)


def _outcome(result: object) -> tuple[str, int | None]:
    """Return a call's output and exit code, from each form that they have had."""
    fields = mapping(decoded(result))
    text = string(fields, "output", "stdout") if "metadata" in fields or "exitCode" in fields else text_of(result)
    code = fields.get("exitCode", mapping(fields.get("metadata")).get("exit_code"))
    head, has_head, output = text.partition("\nOutput:\n")
    if has_head and "Wall time" in head[:200]:
        text, code = output, int(found[1]) if (found := _EXIT_CODE.search(head)) else code
    return text, code if isinstance(code, int) else None


def _command(call: Call) -> list[ToolUse]:
    command = call.given.get("command") or call.given.get("cmd")
    if items(command)[:1] == ["apply_patch"]:
        return _patch(replace(call, given={"patch": items(command)[-1]}))
    line = _line_of(command)
    if patch := _PATCH_AS_A_LINE.fullmatch(line):  # Codex applies it itself, and its transcript has only the change
        return _patch(replace(call, given={"patch": patch["text"]}))
    output, code = _outcome(call.result)
    return [CommandRan(line, output, code == 0, has_status=code is not None)] if line else []


def _patch(call: Call) -> list[ToolUse]:
    output, code = _outcome(call.result)
    return [] if code or re.match(r"apply_patch verification failed|patch rejected", output) else tools.patch(call)


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("bash", "shell", "shell_command", "exec_command", "local_shell", "run_shell_command"), _command),
    "apply_patch": _patch,
    "update_plan": dialogue.todo_list,
    "request_user_input": dialogue.answers,
}


def _todos_in_script(script: str) -> list[Action]:
    """Return the to-do lists that a script sets.

    Newer transcripts show `update_plan` only in the JavaScript that called it.
    """
    actions: list[Action] = []
    for arguments in script.split("tools.update_plan(")[1:]:
        found = _PLAN_STEP.findall(arguments.partition("await tools.")[0])
        steps = [
            {"step": text_of(decoded(f"[{text}]")) if text[0] == '"' else text[1:-1], "status": status}
            for text, status in found
        ]
        actions += dialogue.todo_list(Call("", {"plan": steps})) if steps else []
    return actions


def _with_own_id(event: Event) -> Event:
    """Return the event with an id of its own.

    One patch changes many files under one id, and a to-do list's id is known only to the hook.
    """
    if isinstance(event.action, TodosChanged):
        return replace(event, call="")
    if isinstance(event.action, FileWritten) and event.call:
        return replace(event, call=f"{event.call}:{os.path.normpath(os.path.join(event.folder, event.action.path))}")
    return event


def _typed(prompt: str) -> str:
    """Return a prompt without the open files that the IDE extension lists first."""
    return _ATTACHMENT.sub("", prompt.rpartition("## My request for Codex:")[2]).strip()


def _finished(item: Json) -> list[ToolUse]:
    """Return the tool uses in an item, or in the event that ends a call in older files."""
    if item.get("status") == "declined":
        return []
    match item.get("type"):
        case "CommandExecution" | "exec_command_end" if line := _line_of(item.get("command")):
            output, code = string(item, "aggregated_output", "stderr", "stdout"), item.get("exit_code")
            return [CommandRan(line, output, None if code is None else code == 0)]
        case "FileChange" | "patch_apply_end" if item.get("status") != "failed" and item.get("success", True):
            return [_change(path, mapping(change)) for path, change in mapping(item.get("changes")).items()]
        case "McpToolCall" | "mcp_tool_call_end" if (result := mapping(item.get("result"))) and "Err" not in result:
            call = mapping(item.get("invocation")) or item
            return tools.asked(
                string(call, "server"), string(call, "tool"), call.get("arguments"), result.get("Ok", result)
            )
        case "WebSearch" | "Extension" | "web_search_end":
            return tools.search_web(Call("", item))
    return []


def _change(path: str, change: Json) -> FileWritten:
    created = change.get("type") == "add"
    diff = diff_of("", string(change, "content")) if created else tools.changed_lines(string(change, "unified_diff"))
    return FileWritten(path, diff, created)


class _Transcript(TranscriptReader):
    """Most things are written twice, as an event and as the model saw them. Either may be missing."""

    knows_where_commands_ran = False

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._has_header = False
        self._has_items = False
        self._prompt: tuple[str, bool] | None = None  # not given out yet; True if it came from an event
        self._calls: dict[str, Call] = {}
        self._is_scripted = False
        self._said = ""
        self._turns: list[tuple[str, int]] = []  # each one's id and time
        self._proposed: list[Event] = []

    @staticmethod
    def recognises(record: Json) -> bool:
        is_early = {"role", "created_at"} <= record.keys() or {"id", "instructions"} <= record.keys()
        return is_early or "record_type" in record or record.get("type") in _LINE_TYPES

    def take(self, record: Json) -> Iterator[Event]:
        payload, line = mapping(record.get("payload")) or record, record.get("type")
        kind = string(payload, "type") or ("message" if "role" in payload else "")
        if line == "session_meta" or "instructions" in record:
            self._header(payload)
        elif line == "turn_context" or kind == "task_started":
            self.turn = string(payload, "turn_id") or self.turn
            self.move_to(None, string(payload, "cwd"))
        elif kind == "task_complete":
            yield from self._give_all()
        elif kind == "thread_rolled_back":
            yield from self._roll_back(payload.get("num_turns"))
        elif line == "compacted":
            yield from self._give_all()
            self.move_to(record.get("timestamp"))
            yield from map(self.event, dialogue.compacted(string(payload, "message")))  # often it is encrypted
        elif line == "event_msg":
            self._has_items |= string(payload.get("item"), "type") == "UserMessage"
            yield from self._item(record, mapping(payload.get("item")) or payload)
        elif kind == "message" and not self._has_items:
            yield from self._message(record, payload)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call", "tool_call"):
            yield from self._give_all()
            name = string(payload, "name") or string(payload.get("function"), "name") or "shell"
            given = decoded(payload.get("arguments") or payload.get("action") or payload.get("input"))
            if name == "exec":
                self.move_to(record.get("timestamp"))
                yield from map(self.event, _todos_in_script(string(payload, "input")))
            elif name.lower() in _TOOLS:
                self._calls[string(payload, "call_id")] = Call(name, mapping(given) or {"input": given})
        elif kind.endswith(("_output", "_result")) and (call := self._calls.pop(string(payload, "call_id"), None)):
            self.move_to(record.get("timestamp"))
            answered = replace(call, result=payload.get("output") or payload.get("result"))
            yield from self._uses(tools.uses_of(answered, _TOOLS), string(payload, "call_id"))

    def finish(self) -> Iterable[Event]:
        return [*self._give_all(), *([self.event(RanByScript())] if self._is_scripted else [])]

    def _give_all(self) -> list[Event]:
        return [*self._give_prompt(), *self.end_turn()]

    def _roll_back(self, turns: object) -> Iterator[Event]:
        yield from self._give_all()
        if isinstance(turns, int) and turns > 0 and (undone := self._turns[-turns:]):
            del self._turns[-turns:]
            yield self.event(Rewound(undone[0][1]))

    def _header(self, header: Json) -> None:
        if not self._has_header:  # a fork goes on with its parent's
            self._has_header = True
            self.session = well_formed(string(header, "id")) or self.session
            self.branch = well_formed(string(header.get("git"), "branch"))
            self.remote = well_formed(string(header.get("git"), "repository_url"))
            self.commit = string(header.get("git"), "commit_hash")
            self.move_to(header.get("timestamp"), string(header, "cwd"))
            self._is_scripted = header.get("source") == "exec"
            if "subagent" in mapping(header.get("source")):
                self.agent = self.session
                self.session = well_formed(string(header, "parent_thread_id", "session_id")) or self.session

    def _item(self, record: Json, item: Json) -> Iterator[Event]:
        text = string(item, "message") or text_of(item.get("content"))
        if item.get("type") in ("UserMessage", "user_message"):
            yield from self._take_prompt(record, text, from_event=True)
        elif item.get("type") in ("AgentMessage", "agent_message"):
            yield from self._answer(record, text)
        elif item.get("type") == "Plan" and (plan := string(item, "text")):
            yield from self._give_all()
            self.move_to(record.get("timestamp"))
            self._proposed = [self.event(Planned(plan, "approved"), string(item, "id"))]
            yield self.event(Planned(plan, "proposed"), string(item, "id"))
        elif uses := _finished(item):
            yield from self._give_all()
            self.move_to(record.get("timestamp"))
            self._calls.pop(call_id := string(item, "call_id", "id"), None)
            yield from self._uses(uses, call_id)

    def _message(self, record: Json, message: Json) -> Iterator[Event]:
        text = text_of(message.get("content")) or string(message, "message")
        if message.get("role") == "assistant":
            yield from self._answer(record, text)
        elif message.get("role") == "user":
            if not self.folder and (named := re.search(r"<cwd>([^<]+)</cwd>", text)):
                self.move_to(None, named[1])
            if not _MACHINE_WRITTEN.match(_typed(text)):
                yield from self._take_prompt(record, text, from_event=False)

    def _take_prompt(self, record: Json, text: str, *, from_event: bool) -> Iterator[Event]:
        if self.agent or not prompted(text := _typed(text)):
            return
        yield from self.end_turn()
        if self._prompt and self._prompt[1] == from_event:
            yield from self._give_prompt()
        if from_event or not self._prompt:
            self.move_to(record.get("timestamp") or record.get("created_at"))
            self._prompt = text, from_event

    def _give_prompt(self) -> list[Event]:
        waiting, self._prompt = self._prompt, None
        if not waiting:
            return []
        actions, approved = prompted(waiting[0]), self._proposed if waiting[0].startswith("Implement the plan") else []
        self._said, self._proposed = "", []
        if self.turn and self._turns and self._turns[-1][0] == self.turn:
            actions = [replace(a, occasion="queued") if isinstance(a, Prompted) else a for a in actions]
        else:
            self._turns.append((self.turn, self.at))
        return [*approved, *(self.event(action, self.turn) for action in actions)]

    def _answer(self, record: Json, text: str) -> Iterator[Event]:
        yield from self._give_prompt()
        if text == self._said:
            return
        self._said = text
        yield from self.end_turn()
        for call_id, call in self._calls.items():  # their results were not kept
            yield from self._uses(tools.uses_of(call, _TOOLS), call_id)
        self._calls.clear()
        self.move_to(record.get("timestamp") or record.get("created_at"))
        self.say(text)

    def _uses(self, uses: Iterable[Action], call_id: str) -> list[Event]:
        return [_with_own_id(self.event(use, call_id)) for use in uses]


def _command_in_transcript(transcript: str, call_id: str) -> list[ToolUse]:
    """Return a command as the transcript has it. Only there is its exit code."""
    with suppress(OSError, ValueError):
        if call_id and os.path.isfile(transcript):
            with open(transcript, "rb") as file:
                file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
                lines = [line.decode(errors="replace") for line in file if call_id.encode() in line]
            payloads = (mapping(mapping(decoded(line)).get("payload")) for line in lines)
            return next(filter(None, (_finished(mapping(p.get("item")) or p) for p in payloads)), [])
    return []


class Codex(Editor):
    name = "codex"
    label = "Codex"
    program = "codex"
    reopens_with = (program, "resume")
    reader = _Transcript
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
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")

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
        actions: list[Action] = session_actions(event_name, payload | {"prompt": _typed(string(payload, "prompt"))})
        if event_name == "PostToolUse":
            call, name = string(payload, "tool_use_id"), string(payload, "tool_name")
            recorded = _command_in_transcript(string(payload, "transcript_path"), call) if name == "Bash" else []
            made = Call(name, mapping(payload.get("tool_input")), payload.get("tool_response"))
            actions += recorded or tools.uses_of(made, _TOOLS)
        folder, agent = well_formed(string(payload, "cwd")), string(payload, "agent_id")
        return [_with_own_id(Event(self.name, session, at, folder, action, call, agent)) for action in actions]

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

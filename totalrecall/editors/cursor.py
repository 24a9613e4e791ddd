"""Cursor."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from totalrecall import times
from totalrecall.editors import events
from totalrecall.editors.claude_code_sessions import blocks, said
from totalrecall.editors.events import Action, CommandRan, Event, ToolUse
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.base import SERVER, TIMEOUT_SECONDS, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, decoded, first_folder, mapping, session_of, string, text_of
from totalrecall.editors.kit.rules import plan_rules_file
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import prompted, replied, unwrapped
from totalrecall.home import Home
from totalrecall.language.text import well_formed

# Cursor names an MCP tool without its server. A test holds this against the server's own list.
OUR_TOOLS = re.compile(
    r"(?i)mcp:(?:(?:semantic_)?search|timeline|get_(?:observations|context|tasks)|embedding_stats|store_knowledge|blame"
    r"|how|history|working_now|(?:save|update|forget)_memory|forget_many|save_lesson|read_past_sessions"
    r"|resume_session|generate_report|rec_context_\w+)$"
)
# Many servers have a `search`. Matches "Open any id with get_observations.", but not "3 results".
_OUR_SEARCH = re.compile(r"get_observations|Nothing found in ")


def _command(call: Call) -> list[ToolUse]:
    result, line = mapping(call.result), string(call.given, "command")
    if line and isinstance(code := result.get("exitCode", result.get("exit_code")), int):
        output = "\n".join([string(result, "output", "stdout"), string(result, "stderr")]).strip()
        return [CommandRan(line, output, code == 0, string(call.given, "description"))]
    return tools.command_without_status(call)


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("shell", "bash", "run_terminal_cmd"), _command),
    **dict.fromkeys(("read", "readfile", "read_file"), tools.read),
    **dict.fromkeys(("write", "edit", "strreplace", "edit_file", "search_replace"), tools.edit),
    **dict.fromkeys(("grep", "rg", "semanticsearch", "codebase_search"), tools.search),
    **dict.fromkeys(("task", "agent"), tools.delegate),
    **dict.fromkeys(("todowrite", "todo_write"), dialogue.todo_list),
    **dict.fromkeys(("createplan", "create_plan"), dialogue.proposal),
    "applypatch": tools.patch,
    "glob": tools.find_files,
    "webfetch": tools.fetch,
    "websearch": tools.search_web,
}


def _uses(call: Call) -> list[Action]:
    if call.name.upper().startswith("MCP:"):
        is_anothers = call.name[4:].lower() == "search" and call.result and not _OUR_SEARCH.search(str(call.result))
        is_kept = call.error is None and (is_anothers or not OUR_TOOLS.match(call.name))
        return [*tools.asked("an MCP server", call.name[4:], call.given, call.result)] if is_kept else []
    return tools.uses_of(call, _TOOLS, _command)


def _with_identity(event: Event) -> Event:
    """Return the event with an id that hook and transcript share.

    A transcript has neither ids nor results, so an event is known by what was asked for.
    """
    match event.action:
        case events.FileRead(path) | events.FileWritten(path):
            subject = os.path.basename(path)
        case CommandRan(subject) | events.Researched(_, subject) | events.Delegated(subject):
            pass
        case _:
            return event
    return replace(event, identity=f"{type(event.action).__name__}:{subject}")


def _folder_named(slug: str, inside: Path) -> Path | None:
    """Return the folder that a project's name stands for.

    Cursor names a project by its path, with a dash for each run of other characters.
    """
    with suppress(OSError):
        for child in inside.iterdir():
            name = re.sub(r"[^A-Za-z0-9]+", "-", child.name).strip("-")
            if name == slug and child.is_dir():
                return child
            if name and slug.startswith(f"{name}-") and (found := _folder_named(slug[len(name) + 1 :], child)):
                return found
    return None


class _Transcript(TranscriptReader):
    has_times = False

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._calls: list[Call] = []
        if path.parent.name == path.stem:
            self.session = well_formed(path.stem)
        elif path.parent.name == "subagents":
            self.agent, self.session = self.session, well_formed(path.parents[1].name)

    @staticmethod
    def recognises(record: Json) -> bool:
        return "type" not in record and "role" in record and isinstance(record.get("message"), dict)

    def read(self, records: Iterable[Json]) -> Iterator[Event]:
        return map(_with_identity, super().read(records))

    def take(self, record: Json) -> Iterator[Event]:
        content = mapping(record.get("message")).get("content")
        results = blocks(content, "tool_result", "tool-result")
        yield from self._end_calls([text_of(result.get("content")) for result in results])
        text = said(content).replace("[REDACTED]", "").strip()  # where its reasoning was
        if record.get("role") == "assistant":
            for call in blocks(content, "tool_use", "tool_call"):
                given = call.get("input")
                self._calls.append(Call(string(call, "name"), mapping(given) or {"input": given}))
            self.say(text)
            yield from self.end_turn()
        elif record.get("role") == "user" and not results and not self.agent:
            yield from map(self.event, prompted(unwrapped(text)))

    def finish(self) -> Iterable[Event]:
        # A call at the end of a fresh file may still be running, and its hook will know more.
        return self._end_calls([]) if self.at < times.now() - times.HOUR else []

    def find_folder(self, known: Iterable[str]) -> str:
        slug = next((folder.parent.name for folder in self.path.parents if folder.name == "agent-transcripts"), "")
        start = (slug[2:], Path(f"{slug[:1]}:/")) if os.name == "nt" else (slug, Path("/"))
        return str(_folder_named(*start) or "") if slug else ""

    def _end_calls(self, results: list[str]) -> list[Event]:
        calls, self._calls = self._calls, []
        if len(results) == len(calls):
            calls = [replace(call, result=result) for call, result in zip(calls, results, strict=True)]
        return [self.event(use) for call in calls for use in _uses(call)]


class Cursor(Editor):
    name = "cursor"
    label = "Cursor"
    program = "cursor"
    reader = _Transcript
    puts_payload_in_command = True
    optional_events = ("afterFileEdit",)
    # The events for single tools repeat postToolUse. Only afterFileEdit adds something: what changed.
    roles: ClassVar = {
        "sessionStart": "brief",
        "beforeSubmitPrompt": "ask",
        "afterFileEdit": "record",
        "postToolUse": "ask",
        "postToolUseFailure": "ask",
        "afterAgentResponse": "record",
        "preCompact": "record",
        "stop": "settle",
        "sessionEnd": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path.home() / ".cursor"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    @property
    def mcp_file(self) -> Path:
        return self.folder / "mcp.json"

    def plan(self, home: Home | None) -> list[FileChange]:
        def edit(settings: Json) -> None:
            if home:
                settings.setdefault("version", 1)
            set_our_hooks(settings, self.hook_entries(home, timeout=TIMEOUT_SECONDS))

        server = mcp_entry(home, "--editor", self.name, "--folder", "${workspaceFolder}")
        return [
            *plan_json(self.hooks_file, edit),
            *plan_json(self.mcp_file, lambda settings: set_entry(settings, "mcpServers", SERVER, server)),
        ]

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        def edit(settings: Json) -> None:
            # Beginning this list would switch off the one that the user keeps in Cursor's own settings.
            if isinstance(allowed := settings.get("mcpAllowlist"), list):
                kept = [rule for rule in allowed if tools or not str(rule).startswith(f"{SERVER}:")]
                settings["mcpAllowlist"] = kept + [
                    f"{SERVER}:{tool}" for tool in tools if f"{SERVER}:{tool}" not in kept
                ]

        return plan_json(self.folder / "permissions.json", edit)

    def plan_rules(self, repository: Path, *, wanted: bool) -> list[FileChange]:
        return plan_rules_file(repository / ".cursor/rules/totalrecall.mdc", "alwaysApply: true", wanted=wanted)

    def steps_for_user(self) -> list[str]:
        return ["It can lose the briefing. For a rule that asks for it: totalrecall install --cursor --rules"]

    def is_sender_of(self, payload: Json) -> bool:
        return "cursor_version" in payload

    def answer(self, event_name: str, text: str) -> str:
        if event_name == "beforeSubmitPrompt":
            return json.dumps({"continue": True, "additional_context": text})
        return json.dumps({"additional_context": text}) if self.roles.get(event_name) in ("brief", "ask") else ""

    def transcripts(self) -> Iterable[Path]:
        return self.folder.glob("projects/*/agent-transcripts/**/*.jsonl")

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session = session_of(payload, "conversation_id", "session_id")
        folder = first_folder(payload.get("workspace_roots")) or first_folder([payload.get("cwd")])
        if not folder:  # a user's hooks run in ~/.cursor, which is no project
            folder = _Transcript(self.name, Path(string(payload, "transcript_path")), at).find_folder([])
        actions = _actions(event_name, payload)
        return [_with_identity(Event(self.name, session, at, folder or str(Path.home()), action)) for action in actions]


def _actions(event_name: str, payload: Json) -> list[Action]:
    call = Call(string(payload, "tool_name"), mapping(decoded(payload.get("tool_input"))))
    match event_name:
        case "sessionStart":
            return [events.SessionStarted()]
        case "sessionEnd":
            return [events.SessionEnded()]
        case "preCompact":
            return [events.Compacting()]
        case "beforeSubmitPrompt":
            return prompted(string(payload, "prompt"))
        case "afterAgentResponse" | "stop":
            return replied(string(payload, "text"))
        case "afterFileEdit":
            return [*tools.edit(Call("", payload))]
        case "postToolUse":
            # Even a change of one line comes as a Write, with the whole file for its content.
            given = {name: value for name, value in call.given.items() if (call.name, name) != ("Write", "content")}
            uses = _uses(Call(call.name, given, decoded(payload.get("tool_output"))))
            return [replace(use, may_repeat=True) if isinstance(use, events.FileWritten) else use for use in uses]
        case "postToolUseFailure" if payload.get("failure_type") != "permission_denied":
            return (
                [] if payload.get("is_interrupt") else [*_uses(replace(call, error=string(payload, "error_message")))]
            )
    return []

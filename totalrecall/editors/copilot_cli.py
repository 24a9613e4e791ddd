"""GitHub Copilot CLI. It and VS Code each run the other's hooks, as they load them from one folder."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from totalrecall.editors import events
from totalrecall.editors.events import A_HOOK, Action, CommandRan, Event, Prompted, TodosChanged, ToolUse
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.base import SERVER, TIMEOUT_SECONDS, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, read_settings, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, decoded, mapping, session_of, string
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import from_a_machine, prompted, queued, replied
from totalrecall.home import Home
from totalrecall.language.text import well_formed

_STATUS = re.compile(r"\n?<(?:[^<>\n]{0,200} with exit code (-?\d+)|command with [^<>\n]{1,400})>\s*\Z")
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from postToolUse hooks:\n')
_ANSWER = re.compile(r"User (?:responded|selected): *(.+)", re.DOTALL)
_QUOTED = r"'(?:[^']|'')*+'"
_STATEMENT = re.compile(rf"(?:{_QUOTED}|[^;'])++")
_INSERT = re.compile(r"(?is)\s*insert\s+(?:or\s+\w+\s+)?into\s+todos\s*\(([^()]*)\)\s*values(.*)")
_UPDATE = re.compile(
    rf"(?is)\s*update\s+todos\s+set\b.*?\bstatus\s*=\s*'(\w+)'.*\bwhere\s+id\s*(?:=|in\b)((?:{_QUOTED}|[\s(),])++)$"
)
_ROW = re.compile(rf"\(((?:{_QUOTED}|[^()'])*+)\)")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,()']+")
_NOTICES: dict[str, Action] = {
    "sessionStart": events.SessionStarted(),
    "subagentStart": events.SubagentStarted(),
    "preCompact": events.Compacting(),
    "agentStop": events.Replied(""),  # only the transcript has the words
    "sessionEnd": events.SessionEnded(),
}


def _command(call: Call) -> list[ToolUse]:
    line, output = string(call.given, "command"), str(call.result)
    status = _STATUS.search(output)
    passed = status[1] == "0" if status and status[1] else None
    output = output[: status.start()] if status else output
    return [CommandRan(line, output, passed, string(call.given, "description"))] if line else []


def _write(call: Call) -> list[ToolUse]:
    change = {"old_string": call.given.get("old_str"), "new_string": string(call.given, "new_str", "file_text")}
    return tools.edit(replace(call, given=call.given | change), created="file_text" in call.given)


def _values(sql: str) -> list[str]:
    return [value[1:-1].replace("''", "'") if value[0] == "'" else value for value in _VALUE.findall(sql)]


def _todos(call: Call) -> list[Action]:
    """Return the changes that a call makes to the to-do list.

    Its to-do list is a table, which the model changes with SQL.
    """
    rows: list[Json] = []
    for statement in _STATEMENT.findall(string(call.given, "query")):
        if insert := _INSERT.match(statement):
            columns = _values(insert[1].lower())
            given = (values for values in map(_values, _ROW.findall(insert[2])) if len(values) == len(columns))
            rows += [dict(zip(columns, values, strict=True)) for values in given]
        elif update := _UPDATE.match(statement):
            rows += [{"id": name, "status": update[1]} for name in _values(update[2])]
    return [TodosChanged(tuple(map(dialogue.todo, rows)), is_update=True)] if rows else []


def _answer(call: Call) -> list[Action]:
    answer = _ANSWER.match(str(call.result))
    return [Prompted(answer[1].strip(), "answer", string(call.given, "question", "message"))] if answer else []


# Hooks in VS Code's form get Claude Code's names for the tools.
_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("bash", "powershell"), _command),
    **dict.fromkeys(("view", "read"), tools.read),
    **dict.fromkeys(("edit", "create", "write"), _write),
    **dict.fromkeys(("grep", "rg"), tools.search),
    **dict.fromkeys(("task", "agent"), tools.delegate),
    **dict.fromkeys(("web_fetch", "webfetch"), tools.fetch),
    **dict.fromkeys(("web_search", "websearch"), tools.search_web),
    **dict.fromkeys(("ask_user", "askuserquestion"), _answer),
    "apply_patch": tools.patch,
    "glob": tools.find_files,
    "sql": _todos,
    "exit_plan_mode": lambda call: dialogue.proposal(replace(call, given={"plan": call.given.get("summary")})),
    "task_complete": lambda call: replied(string(call.given, "summary")),
}


def _uses(name: str, given: object, result: str) -> list[Action]:
    """Return the actions for a call that succeeded, as does a command that ran and failed."""
    if isinstance(given := decoded(given), str):  # only a patch is no object
        name, given = "apply_patch", {"patch": given}
    server, _, tool = name.rpartition("-")
    if server:
        return list(tools.asked(server, tool, given, result))
    return tools.uses_of(Call(name, mapping(given), result), _TOOLS)


def _root(chosen: str | None) -> Path:
    return Path(chosen or Path.home() / ".copilot")


def _session_folder(session: str) -> Path | None:
    folder = _root(os.environ.get("COPILOT_HOME")) / "session-state" / session
    return folder if re.fullmatch(r"[\w-]+", session) and os.path.isdir(folder) else None


def is_copilot_clis(payload: Json) -> bool:
    """Return whether Copilot CLI sent this payload.

    To VS Code's hooks it sends a payload just like VS Code's own. Only its files show whose session that is.
    """
    is_its_own_form = isinstance(payload.get("timestamp"), int) and "sessionId" in payload
    return is_its_own_form or "parent_agent_id" in payload or bool(_session_folder(string(payload, "session_id")))


class _Transcript(TranscriptReader):
    """Hooks get no call ids, so the transcript's are not passed on either."""

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._calls: dict[str, Json] = {}
        self._reason_to_go_on = ""  # which a stop hook gave, and which comes back as a prompt
        self._was_unattended: set[bool] = set()  # in each of its runs

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("session.start", "session.resume", "user.message") and "data" in record

    def take(self, record: Json) -> Iterator[Event]:
        data = mapping(record.get("data"))
        self.move_to(record.get("timestamp"))
        self.agent = string(record, "agentId") or string(data, "parentToolCallId")
        match string(record, "type"):
            case "tool.execution_start":
                self._calls[string(data, "toolCallId")] = data
            case "tool.execution_complete":
                call = self._calls.pop(string(data, "toolCallId"), {})
                result = _FROM_HOOKS.split(string(data.get("result"), "content"))[0]
                if data.get("success"):
                    yield from map(self.event, _uses(string(call, "toolName"), call.get("arguments"), result))
            case _ if self.agent:
                return
            case "session.start" | "session.resume" | "session.context_changed":
                self.session = well_formed(string(data, "sessionId")) or self.session
                self._move_into(mapping(data.get("context")) or data)
            case "system.message":
                self._was_unattended.add("running in non-interactive mode" in string(data, "content")[:500])
            case "hook.end" if data.get("hookType") == "agentStop":
                self._reason_to_go_on = string(data.get("output"), "reason") or self._reason_to_go_on
            case "user.message" if self._reason_to_go_on and self._reason_to_go_on in string(data, "content"):
                self._reason_to_go_on = ""
                yield from map(self.event, from_a_machine(string(data, "content"), A_HOOK))
            case "user.message" if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
                read = queued if data.get("delivery") == "steering" else prompted
                yield from map(self.event, read(string(data, "content")))
            case "assistant.message":
                self.say(string(data, "content"))
                yield from self.end_turn()
            case "session.compaction_complete":
                yield from map(self.event, dialogue.compacted(string(data, "summaryContent")))

    def finish(self) -> Iterable[Event]:
        self.agent = ""
        return [self.event(events.RanByScript())] if self._was_unattended == {True} else []

    def _move_into(self, context: Json) -> None:
        self.move_to(None, string(context, "cwd"))
        self.branch = well_formed(string(context, "branch"))
        self.commit = self.commit or string(context, "headCommit")
        if (host := string(context, "repositoryHost")) and not self.remote:
            self.remote = well_formed(f"https://{host}/{string(context, 'repository')}")


class CopilotCli(Editor):
    name = "copilot-cli"
    label = "Copilot CLI"
    program = "copilot"
    variables = ("COPILOT_HOME",)
    reopens_with = (program, "--resume")
    reader = _Transcript
    hooks_run_in_other_editors = True
    roles: ClassVar = {
        "sessionStart": "brief",
        "subagentStart": "brief",
        "userPromptSubmitted": "ask",
        "postToolUse": "ask",
        "preCompact": "record",
        "agentStop": "settle",
        "sessionEnd": "settle",
    }
    event_aliases: ClassVar = {
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "userPromptSubmitted",
        "PostToolUse": "postToolUse",
        "PreCompact": "preCompact",
        "Stop": "agentStop",
    }

    @property
    def folder(self) -> Path:
        return (
            _root(self.variable("COPILOT_HOME")) / "session-state"
        )  # the folder above it is there for VS Code's hooks too

    @property
    def hooks_file(self) -> Path:
        return _root(self.variable("COPILOT_HOME")) / "hooks" / "totalrecall-cli.json"

    @property
    def mcp_file(self) -> Path:
        return _root(self.variable("COPILOT_HOME")) / "mcp-config.json"

    def plan(self, home: Home | None) -> list[FileChange]:
        hooks = self.hook_entries(home, type="command", timeoutSec=TIMEOUT_SECONDS)
        server = mcp_entry(home, type="local", tools=self.registered_server().get("tools", ["*"]), deferTools="never")

        def edit_hooks(settings: Json) -> None:
            if hooks:
                settings.setdefault("version", 1)
            set_our_hooks(settings, hooks)
            if settings:  # it reports a file that lacks this key as broken
                settings.setdefault("hooks", {})

        def edit_servers(settings: Json) -> None:
            if server or SERVER in mapping(settings.get("mcpServers")):
                set_entry(settings, "mcpServers", SERVER, server)
                settings.setdefault("mcpServers", {})  # likewise

        return [*plan_json(self.hooks_file, edit_hooks), *plan_json(self.mcp_file, edit_servers)]

    def obstacles(self) -> list[str]:
        files = [
            file
            for file in (_root(self.variable("COPILOT_HOME")) / "settings.json", self.hooks_file)
            if _has_hooks_off(file)
        ]
        return [f"Nothing is recorded until you remove disableAllHooks from {file}." for file in files]

    def transcripts(self) -> Iterable[Path]:
        return [*self.folder.glob("*/events.jsonl"), *self.folder.glob("*.jsonl")]

    def transcript_of(self, payload: Json) -> str:
        folder = _session_folder(string(payload, "sessionId", "session_id"))  # as few events name the file
        return str(folder / "events.jsonl") if folder else string(payload, "transcriptPath", "transcript_path")

    def is_sender_of(self, payload: Json) -> bool:
        return is_copilot_clis(payload)

    def answer(self, event_name: str, text: str) -> str:
        return json.dumps({"additionalContext": text})

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        # A subagent has a session id of its own.
        session, agent = session_of(payload, "sessionId", "session_id"), string(payload, "agentId", "agent_id")
        if parent := well_formed(string(payload, "parentAgentId", "parent_agent_id")):
            if not _session_folder(parent):  # it is a subagent too, and only the transcript tells of which session
                return []
            session = parent
        actions = [_NOTICES[event_name]] if event_name in _NOTICES else []
        if event_name == "postToolUse":
            name, given = string(payload, "toolName", "tool_name"), payload.get("toolArgs", payload.get("tool_input"))
            result = payload.get("toolResult", payload.get("tool_result"))
            if string(result, "resultType", "result_type") == "success":
                actions = _uses(name, given, string(result, "textResultForLlm", "text_result_for_llm"))
        elif event_name == "agentStop" and payload.get("stop_hook_active"):
            actions.insert(0, events.Disowned(A_HOOK))
        elif event_name == "userPromptSubmitted" and not agent:
            actions = prompted(string(payload, "prompt"))
        folder = well_formed(string(payload, "cwd"))
        return [Event(self.name, session, at, folder, action, agent=agent) for action in actions]


def _has_hooks_off(file: Path) -> bool:
    return bool(read_settings(file).get("disableAllHooks"))

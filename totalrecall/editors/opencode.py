"""OpenCode. It has plugins where others have hooks, and keeps all its sessions in one SQLite database."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar

from totalrecall.editors import events
from totalrecall.editors.events import Action, CommandRan, Event, Prompted, ToolUse
from totalrecall.editors.kit import dialogue, shells, tools
from totalrecall.editors.kit.base import SERVER, Editor, mcp_entry
from totalrecall.editors.kit.config_files import MARK, FileChange, plan_json, plan_own_file, set_entry, text_in
from totalrecall.editors.kit.payloads import Json, decoded, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.source import Source, Stamp
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import human_text, prompted, replied, without_wrappers
from totalrecall.errors import InvalidInput
from totalrecall.home import Home
from totalrecall.language.text import well_formed

_HOOKS_IN_PLUGIN = re.compile(r"^const HOOKS = (.*);\r?$", re.MULTILINE)
_SHELL_NOTES = re.compile(r"\s*<(shell|bash)_metadata>.*</\1_metadata>\s*\Z", re.DOTALL)
_FEEDBACK = re.compile(r"The user rejected permission .*? feedback: (.*)", re.DOTALL)
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
_BUILT_IN = {"invalid", "list", "lsp", "skill", "batch", "todoread", "plan_enter", "plan_exit"}


def _command(call: Call) -> list[ToolUse]:
    line, about = string(call.given, "command"), mapping(mapping(call.result).get("metadata"))
    if not line or call.error is not None:  # it was refused, or never started
        return []
    output = _SHELL_NOTES.sub("", text_of(call.result)).removeprefix("(no output)")
    passed = about["exit"] == 0 if isinstance(about.get("exit"), int) else None
    return [CommandRan(line, output, passed, string(call.given, "description"))]


def _write(call: Call) -> list[ToolUse]:
    return tools.edit(call, created=mapping(mapping(call.result).get("metadata")).get("exists") is False)


def _patch(call: Call) -> list[ToolUse]:
    return tools.patch(replace(call, given={"patch": call.given.get("patchText")}))


def _read(call: Call) -> list[ToolUse]:
    return [] if "<type>directory</type>" in text_of(call.result)[:1000] else tools.read(call)


def _grep(call: Call) -> list[ToolUse]:
    paths = re.findall(r"(?m)^(\S.{0,300}):$", text_of(call.result)[:20_000])
    return tools.search(replace(call, result={"filenames": paths}))


def _delegate(call: Call) -> list[ToolUse]:
    answer = text_of(call.result).partition("<task_result>")[2].rpartition("</task_result>")[0]
    return tools.delegate(replace(call, result=answer.strip()))


def _answers(call: Call) -> list[Action]:
    chosen = items(mapping(mapping(call.result).get("metadata")).get("answers"))
    return dialogue.answers(replace(call, result={"answers": {str(place): one for place, one in enumerate(chosen)}}))


_TOOLS: dict[str, tools.Reader] = {
    **dict.fromkeys(("bash", "shell"), _command),
    **dict.fromkeys(("edit", "multiedit", "write"), _write),
    **dict.fromkeys(("apply_patch", "patch"), _patch),
    "read": _read,
    "grep": _grep,
    "glob": tools.find_files,
    "task": _delegate,
    "todowrite": dialogue.todo_list,
    "question": _answers,
    "webfetch": tools.fetch,
    "websearch": tools.search_web,
}


def _tool_actions(part: Json) -> list[Action]:
    """Return the actions of a tool call. The plugin sends a call in the shape in which the database has it."""
    name, state = string(part, "tool"), mapping(part.get("state"))
    given, error = mapping(state.get("input")), string(state, "error") or None
    if feedback := _FEEDBACK.match(error or ""):
        subject = f"{name} {string(given, 'command', 'filePath', 'url', 'description')}".strip()
        return [Prompted(reason, "refusal", subject)] if (reason := human_text(feedback[1])) else []
    output = without_wrappers(text_of(state.get("output"))).rstrip()
    server, _, tool = name.partition("_")
    if tool and name not in _TOOLS and name not in _BUILT_IN and error is None:  # an MCP tool is SERVER_TOOL
        return list(tools.asked(server, tool, given, output))
    return tools.uses_of(Call(name, given, {"output": output, "metadata": state.get("metadata")}, error), _TOOLS)


def _text_in(parts: object) -> str:
    """Return a message's text without what OpenCode and its plugins add."""
    written = (part for part in map(mapping, items(parts)) if not (part.get("synthetic") or part.get("ignored")))
    return "\n".join(string(part, "text") for part in written if part.get("type") == "text")


def _prompt_actions(parts: object) -> list[Action]:
    text = _text_in(parts)
    if re.fullmatch(r'"(?:[^"\\]|\\.)* (?:[^"\\]|\\.)*"', text, re.DOTALL):  # as `opencode run` quotes its argument
        text = text[1:-1].replace('\\"', '"')
    return prompted(text)


def _call_id(session: str, part: Json) -> str:
    """Return a unique id for a call. Some providers count their calls, from the start in each session."""
    return f"{session}:{string(part, 'callID')}"


class _Database(Source):
    """The path of a database stands for all its sessions, and DATABASE/SESSION for one with its subagents."""

    _FAMILY = (
        "WITH RECURSIVE family(id) AS (SELECT ?1 UNION SELECT s.id FROM session s JOIN family f ON s.parent_id = f.id)"
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._file, self._session = (path, "") if path.suffix == ".db" else (path.parent, path.name)

    def _rows(self, sql: str) -> Iterator[Any]:
        import apsw

        try:
            with closing(apsw.Connection(str(self._file), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
                connection.set_busy_timeout(2000)
                yield from connection.execute(sql, (self._session,) if "?1" in sql else ())
        except (apsw.Error, UnicodeError) as error:
            raise InvalidInput(str(self._file), f"cannot be read as OpenCode's database ({error}).") from error

    def transcripts(self) -> list[Path]:
        try:
            sessions = self._rows("SELECT id FROM session WHERE parent_id IS NULL AND ?1 IN ('', id)")
            return [self._file / session for (session,) in sessions]
        except InvalidInput:  # which reading it will report
            return super().transcripts()

    def stamp(self) -> Stamp:
        if not self._session:
            return super().stamp()
        [(size, modified)] = self._rows(
            f"{self._FAMILY} SELECT total(octet_length(data)), max(coalesce(max(time_updated), 0),"
            " coalesce((SELECT time_updated FROM session WHERE id = ?1), 0)) FROM part WHERE session_id IN family"
        )
        return Stamp(int(size), modified * 1_000_000)

    def last_message_at(self) -> int | None:
        with suppress(InvalidInput):
            for (at,) in self._rows("SELECT time_created FROM message ORDER BY rowid DESC LIMIT 1"):
                return int(at)
        return None

    def __iter__(self) -> Iterator[Json]:
        names = ("id", "directory", "title", "permission", "time_created")
        for row in self._rows(f"SELECT {', '.join(names)} FROM session WHERE id = ?1"):
            yield {"opencode_session": dict(zip(names, row, strict=True))}
        # As bytes, because JavaScript can store half an emoji as text that is not UTF-8.
        messages = self._rows(
            f"{self._FAMILY} SELECT id, session_id, CAST(data AS BLOB), (SELECT CAST(group_concat(data ORDER BY id)"
            " AS BLOB) FROM part WHERE message_id = m.id) FROM message m WHERE session_id IN family"
            " ORDER BY time_created, id"
        )
        for number, (message, session, info, parts) in enumerate(messages, 1):
            record = decoded((b'{"info": %s, "parts": [%s]}' % (info, parts or b"")).decode(errors="replace"))
            if isinstance(record, dict):
                self.read += 1
                yield record | {"id": message, "session": session}
            else:
                self.skipped += 1
                self.first_skipped = self.first_skipped or number


class _Transcript(TranscriptReader):
    knows_where_commands_ran = False

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._about: Json = {}
        self._started_at = 0
        self._has_prompt = False

    @staticmethod
    def source_at(path: Path) -> Source | None:
        database = path.parent if path.name.startswith("ses_") else path
        return _Database(path) if database.match("opencode*.db") else None

    @staticmethod
    def recognises(record: Json) -> bool:
        return "opencode_session" in record

    def take(self, record: Json) -> Iterator[Event]:
        if about := mapping(record.get("opencode_session")):
            self._about, self.session = about, well_formed(string(about, "id")) or self.session
            self.move_to(about.get("time_created"), string(about, "directory"))
            self._started_at = self.at
            return
        info, parts, message = mapping(record.get("info")), items(record.get("parts")), string(record, "id")
        self.move_to(mapping(info.get("time")).get("created"))
        if self.at < self._started_at:  # a fork opens with copies of its parent's messages
            return
        self.agent = "" if string(record, "session") == self.session else string(record, "session")
        if info.get("role") == "user":
            self._has_prompt = True
            yield from (self.event(action, message) for action in _prompt_actions(parts) if not self.agent)
        elif info.get("summary") is True:
            is_whole = info.get("finish") and not info.get("error")
            yield from map(self.event, dialogue.compacted(_text_in(parts)) if is_whole else [])
        else:
            for part in map(mapping, parts):
                yield from self._part(part, message)

    def _part(self, part: Json, message: str) -> Iterator[Event]:
        state = mapping(part.get("state"))
        if part.get("type") == "tool" and state.get("status") in ("completed", "error"):
            self.move_to(mapping(state.get("time")).get("end"))
            yield from (self.event(action, _call_id(self.session, part)) for action in _tool_actions(part))
        elif (time := mapping(part.get("time"))).get("end") and not self.agent:  # with no end, it is being written
            self.move_to(time.get("start"))
            yield from (self.event(action, message) for action in replied(_text_in([part])) if _text_in([part]))

    def finish(self) -> Iterator[Event]:
        self.agent, title = "", string(self._about, "title").strip()
        if self._has_prompt and title and not _UNTITLED.match(title):
            yield self.event(events.Titled(title))
        # `opencode run` forbids questions, as nobody is there to answer.
        rules = map(mapping, items(decoded(self._about.get("permission"))))
        if any((rule.get("permission"), rule.get("action")) == ("question", "deny") for rule in rules):
            yield self.event(events.RanByScript())


class OpenCode(Editor):
    name = "opencode"
    label = "OpenCode"
    program = "opencode"
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
    reopens_with = (program, "--session")
    reader = _Transcript
    servers_key = "mcp"
    roles: ClassVar = {
        "session.start": "brief",
        "chat.message": "ask",
        "tool.execute.after": "ask",
        "session.idle": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(self.variable("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "plugins" / "totalrecall.js"

    @property
    def _settings_files(self) -> list[Path]:
        """Return the settings files. OpenCode merges them, and the first has the last word."""
        return [self.folder / "opencode.jsonc", self.folder / "opencode.json"]

    @property
    def mcp_file(self) -> Path:
        return next(filter(Path.exists, self._settings_files), self._settings_files[-1])

    def plan(self, home: Home | None) -> list[FileChange]:
        changes = plan_own_file(self.hooks_file, self._plugin(home) if home else None)
        for file in self._settings_files:
            changes += _plan_server(file, home if file == self.mcp_file else None)
        return changes

    def _plugin(self, home: Home) -> str:
        hooks = json.dumps({event: self.hook_arguments(home, event) for event in self.roles})
        source = files(__package__).joinpath("opencode_plugin.js").read_text("utf-8")
        return f"// {MARK}\n{_HOOKS_IN_PLUGIN.sub(lambda _: f'const HOOKS = {hooks};', source)}"

    def registered_hooks(self) -> dict[str, str]:
        found = _HOOKS_IN_PLUGIN.search(text_in(self.hooks_file))
        hooks = mapping(decoded(found[1])) if found else {}
        return {event: shlex.join(map(str, items(arguments))) for event, arguments in hooks.items()}

    def launch(self, event_name: str, command: str, payload: str) -> shells.Launch:
        return shells.Launch(shlex.split(command), payload)  # the plugin uses no shell

    def registered_server(self) -> Json:
        entry = super().registered_server()
        program, *arguments = items(entry.get("command")) or [""]
        return {"command": program, "args": arguments, "env": entry.get("environment")} if program else {}

    def transcripts(self) -> Iterable[Path]:
        data = Path(self.variable("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "opencode"
        return data.glob("opencode*.db")

    def last_used(self) -> int | None:
        """Return when a session last changed. The file's own time moves whenever OpenCode is opened."""
        return max(filter(None, (_Database(file).last_message_at() for file in self.transcripts())), default=None)

    def answer(self, event_name: str, text: str) -> str:
        return text

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, agent = session_of(payload, "session_id"), string(payload, "agent_id")
        call = _call_id(session, payload) if "callID" in payload else string(payload, "message_id")
        actions: list[Action] = []
        match event_name:
            case "session.start" if agent:
                actions = [events.SubagentStarted()]
            case "session.start":
                actions = [events.SessionStarted(compacted=payload.get("source") == "compact")]
            case "chat.message" if not agent:
                actions = _prompt_actions(payload.get("parts"))
            case "tool.execute.after":
                actions = _tool_actions(payload)
            case "session.idle" if not agent:
                actions = replied(string(payload, "text"))
        folder = well_formed(string(payload, "cwd"))
        return [Event(self.name, session, at, folder, action, call, agent) for action in actions]


def _plan_server(file: Path, home: Home | None) -> list[FileChange]:
    server = mcp_entry(home)
    entry = server and {"type": "local", "command": [server["command"], *server["args"]], "environment": server["env"]}
    return plan_json(file, lambda settings: set_entry(settings, "mcp", SERVER, entry, variables="environment"))

"""What Codex's tool calls, prompts and transcripts mean."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from totalrecall.editors.events import (
    Action,
    CommandRan,
    Event,
    FileWritten,
    Planned,
    Prompted,
    RanByScript,
    Rewound,
    Titled,
    TodosChanged,
    ToolUse,
)
from totalrecall.editors.kit import dialogue, tools
from totalrecall.editors.kit.payloads import (
    Json,
    decoded,
    diff_of,
    items,
    lines_naming,
    mapping,
    string,
    text_of,
)
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import prompted
from totalrecall.language.text import well_formed

_TAIL_BYTES = 2_000_000
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_MACHINE_WRITTEN = re.compile(r"\s*<([\w -]+)[^>]*>.*</\1>\s*$|Warning: ", re.DOTALL)
_PATCH_AS_A_LINE = re.compile(r"""apply_patch <<['"]?(\w+)['"]?\n(?P<text>.*)\n\1\n?""", re.DOTALL)
_ATTACHMENT = re.compile(r"</?image\b[^>]*>")

_REQUEST_FOLLOWS = re.compile(r"(?m)## My request for Codex:|^## My request:")
_PLAN_STEP = re.compile(r"""step["']?: *("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'),\s*["']?status["']?: *["'](\w+)""")
_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")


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


CODEX_TOOLS: dict[str, tools.Reader] = {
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


def with_own_id(event: Event) -> Event:
    """Return the event with an id of its own.

    One patch changes many files under one id, and a to-do list's id is known only to the hook.
    """
    if isinstance(event.action, TodosChanged):
        return replace(event, call="")
    if isinstance(event.action, FileWritten) and event.call:
        return replace(event, call=f"{event.call}:{os.path.normpath(os.path.join(event.folder, event.action.path))}")
    return event


def typed_in(prompt: str) -> str:
    """Return a prompt without the open or mentioned files that the IDE extension and the desktop app list first."""
    return _ATTACHMENT.sub("", _REQUEST_FOLLOWS.split(prompt, maxsplit=1)[-1]).strip()


@lru_cache(maxsize=4)
def _names_in(index: Path, _version: int) -> dict[str, str]:
    lines = (mapping(decoded(line)) for line in index.read_text("utf-8-sig", "replace").splitlines())
    return {string(line, "id"): string(line, "thread_name") for line in lines}


def _name_of(transcript: Path, session: str) -> str:
    """Return the name that the user gave a session, which is kept in an index above the transcripts."""
    for folder in transcript.parents[:5]:
        with suppress(OSError):
            index = folder / "session_index.jsonl"
            return _names_in(index, index.stat().st_mtime_ns).get(session, "").strip()
    return ""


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


class CodexTranscript(TranscriptReader):
    """Most things are written twice, as an event and as the model saw them. Either may be missing."""

    knows_where_commands_ran = False

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._has_header = False
        self._has_items = False
        self._prompt: tuple[str, bool] | None = None  # not given out yet; True if it came from an event
        self._calls: dict[str, Call] = {}
        self._is_scripted = False
        self._is_hidden = False  # a thread that the editor runs for itself
        self._goal = ""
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
        elif self._is_hidden:
            return
        elif kind == "thread_goal_updated":
            yield from self._take_goal(record, string(payload.get("goal"), "objective").strip())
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
            elif name.lower() in CODEX_TOOLS:
                self._calls[string(payload, "call_id")] = Call(name, mapping(given) or {"input": given})
        elif kind.endswith(("_output", "_result")) and (call := self._calls.pop(string(payload, "call_id"), None)):
            self.move_to(record.get("timestamp"))
            answered = replace(call, result=payload.get("output") or payload.get("result"))
            yield from self._uses(tools.uses_of(answered, CODEX_TOOLS), string(payload, "call_id"))

    def finish(self) -> Iterable[Event]:
        rest = self._give_all()
        if not self.agent and self._turns and (name := _name_of(self.path, self.session)):
            rest.append(self.event(Titled(name, is_users=True)))
        return [*rest, *([self.event(RanByScript())] if self._is_scripted else [])]

    def event(self, action: Action, call: str = "") -> Event:
        return replace(super().event(action, call), is_copy=self.turn.startswith("external-import-turn"))

    def _take_goal(self, record: Json, objective: str) -> Iterator[Event]:
        """Yield a new goal as the user's request, which is in no message of theirs."""
        if objective and objective != self._goal and not self.agent:
            yield from self._give_all()
            self.move_to(record.get("timestamp"))
            self._goal = objective
            self._turns.append(("", self.at))
            yield self.event(Prompted(objective))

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
            self._is_scripted = header.get("source") == "exec" or header.get("thread_source") == "automation"
            source = mapping(header.get("source"))
            self._is_hidden = "internal" in source or source.get("subagent") == "memory_consolidation"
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
            if not _MACHINE_WRITTEN.match(typed_in(text)):
                yield from self._take_prompt(record, text, from_event=False)

    def _take_prompt(self, record: Json, text: str, *, from_event: bool) -> Iterator[Event]:
        if self.agent or not prompted(text := typed_in(text)):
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
        if text in (self._said, "<EXTERNAL SESSION IMPORTED>"):
            return
        self._said = text
        yield from self.end_turn()
        for call_id, call in self._calls.items():  # their results were not kept
            yield from self._uses(tools.uses_of(call, CODEX_TOOLS), call_id)
        self._calls.clear()
        self.move_to(record.get("timestamp") or record.get("created_at"))
        self.say(text)

    def _uses(self, uses: Iterable[Action], call_id: str) -> list[Event]:
        return [with_own_id(self.event(use, call_id)) for use in uses]


def command_in_transcript(transcript: str, call_id: str) -> list[ToolUse]:
    """Return a command as the transcript has it. Only there is its exit code."""
    payloads = (mapping(line.get("payload")) for line in lines_naming(transcript, call_id, _TAIL_BYTES))
    return next(filter(None, (_finished(mapping(p.get("item")) or p) for p in payloads)), [])

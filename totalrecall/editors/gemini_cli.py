"""Gemini CLI."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from totalrecall.editors.claude_code_sessions import session_actions
from totalrecall.editors.events import A_HOOK, Action, Disowned, Event, Replied, Rewound
from totalrecall.editors.kit import dialogue, gemini_family, tools
from totalrecall.editors.kit.base import SERVER, TIMEOUT_SECONDS, Editor, mcp_entry
from totalrecall.editors.kit.config_files import FileChange, plan_json, read_settings, set_allowed, set_entry
from totalrecall.editors.kit.hook_lists import set_our_hooks
from totalrecall.editors.kit.payloads import Json, items, mapping, session_of, string, text_of
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wrappers import from_a_machine, replied
from totalrecall.home import Home
from totalrecall.hook import read
from totalrecall.language.text import well_formed

_WRAPPER = re.compile(r"\n?</?untrusted_context>\n?")
_SNAPSHOT = re.compile(r"(?:\A|</scratchpad>)\s*<state_snapshot>(.*)</state_snapshot>\s*\Z", re.DOTALL)
_TOOLS: dict[str, tools.Reader] = {
    **gemini_family.TOOLS,
    "write_todos": dialogue.todo_list,
    "ask_user": dialogue.answers,
    "google_web_search": tools.search_web,
}


def _uses(name: str, given: object, output: object, error: object) -> list[Action]:
    result = None if output is None else _WRAPPER.sub("", text_of(output))
    return tools.uses_of(
        Call(name, mapping(given), result, str(error) if error else None), _TOOLS, gemini_family.command
    )


def _text(message: Json) -> str:
    content = message.get("displayContent") or message.get("content") or message.get("parts")
    return text_of([part for part in items(content) or [content] if not mapping(part).get("thought")])


def _with_identity(event: Event) -> Event:
    """Return the event with an id that hook and transcript share.

    The hook gives all that was said in a turn, and the transcript gives it in pieces. Both end alike.
    """
    if isinstance(event.action, Replied):
        return replace(event, identity=event.action.text.strip().rpartition("\n")[2].strip())
    return event


class _Transcript(TranscriptReader):
    """Hooks get no call ids, so the transcript's are not passed on either."""

    def __init__(self, editor: str, path: Path, at: int) -> None:
        super().__init__(editor, path, at)
        self._done: set[int] = set()  # a record is written again whenever it changes
        self._folder_hash = ""
        self._prompt_times: dict[str, int] = {}
        self._speaking = ""  # the id of the record whose text has not been given out
        self._follows_summary = False
        self._last_prompt = "", ""  # as it was shown, and as it was sent

    @staticmethod
    def recognises(record: Json) -> bool:
        is_message = record.get("type") in ("user", "gemini") and {"id", "content"} <= record.keys()
        return is_message or "projectHash" in record or {"history", "lastUpdated"} <= record.keys()

    def read(self, records: Iterable[Json]) -> Iterator[Event]:
        return map(_with_identity, super().read(records))

    def take(self, record: Json) -> Iterator[Event]:
        if "projectHash" in record:
            self.session = well_formed(string(record, "sessionId")) or self.session
            self._folder_hash = string(record, "projectHash")
            self.agent = self.session if record.get("kind") == "subagent" else ""
        if since := self._prompt_times.pop(string(record, "$rewindTo"), None):
            yield from self.end_turn()
            yield self.event(Rewound(since))
        whole = mapping(record.get("$set")) or record
        for message in map(mapping, items(whole.get("messages") or whole.get("history")) or [record]):
            role = string(message, "type", "role")
            if role == "user" and not self.agent:
                yield from self._user(message, _text(message))
            elif role in ("gemini", "model"):
                yield from self._model(message, _text(message))

    def _user(self, message: Json, text: str) -> Iterator[Event]:
        snapshot = _SNAPSHOT.search(text)
        actions = dialogue.compacted(snapshot[1]) if snapshot else gemini_family.prompt_actions(text)
        sent = _text(message | {"displayContent": None})
        # A stop hook's reason is shown as the prompt that it follows.
        if (
            text == self._last_prompt[0]
            and sent != self._last_prompt[1]
            and text not in sent
            and not text.startswith("/")
        ):
            actions = from_a_machine(sent, A_HOOK)
        elif actions:
            self._last_prompt = text, sent
        if actions and self._is_new(message, "said"):
            yield from self.end_turn()
            self.move_to(message.get("timestamp") or message.get("ts"))
            self._follows_summary = bool(snapshot)
            if "id" in message:
                self._prompt_times[string(message, "id")] = self.at
            yield from map(self.event, actions)

    def _model(self, message: Json, text: str) -> Iterator[Event]:
        self.move_to(message.get("timestamp") or message.get("ts"))
        is_newer_version = self.reply and "id" in message and message["id"] == self._speaking
        if text and (is_newer_version or self._is_new(message, "said")):
            if not is_newer_version:
                yield from self.end_turn()
            if not (self._follows_summary and text.startswith("Got it.")):  # the editor's words, in the model's name
                self.say(text)
            self._speaking, self._follows_summary = string(message, "id"), False
        for call in items(message.get("toolCalls")):
            yield from self.end_turn()
            yield from self._call(mapping(call))

    def find_folder(self, known: Iterable[str]) -> str:
        roots = (read(str(folder / ".project_root")) for folder in self.path.parents[:3])
        hashed = (root for root in known if hashlib.sha256(root.encode()).hexdigest() == self._folder_hash)
        return next(filter(None, roots), "") or next(hashed, "")

    def _call(self, call: Json) -> list[Event]:
        if call.get("status", "success") not in ("success", "error") or not self._is_new(call, "called"):
            return []
        self.move_to(call.get("timestamp"))
        answers = [mapping(mapping(part).get("functionResponse")).get("response") for part in items(call.get("result"))]
        response = mapping(answers[0]) if answers else {}
        output = response.get("output", response.get("error"))
        return list(map(self.event, _uses(string(call, "name"), call.get("args"), output, response.get("error"))))

    def _is_new(self, record: Json, version: str) -> bool:
        mark = hash((string(record, "id"), version))
        is_new = mark not in self._done or "id" not in record
        self._done.add(mark)
        return is_new


class GeminiCli(Editor):
    name = "gemini-cli"
    label = "Gemini CLI"
    program = "gemini"
    variables = ("GEMINI_CLI_HOME",)
    reopens_with = (program, "--resume")
    reader = _Transcript
    shows_messages = True
    instruction_files = ("GEMINI.md",)
    roles: ClassVar = {
        "SessionStart": "brief",
        "BeforeAgent": "ask",
        "AfterTool": "ask",
        "AfterAgent": "settle",
        "SessionEnd": "settle",
    }

    @property
    def folder(self) -> Path:
        return Path(self.variable("GEMINI_CLI_HOME") or Path.home()) / ".gemini"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "settings.json"

    @property
    def mcp_file(self) -> Path:
        return self.hooks_file

    def plan(self, home: Home | None) -> list[FileChange]:
        def edit(settings: Json) -> None:
            set_our_hooks(settings, self.hook_groups(home, timeout=TIMEOUT_SECONDS * 1000))  # in milliseconds
            set_entry(settings, "mcpServers", SERVER, mcp_entry(home))

        return plan_json(self.hooks_file, edit)

    def plan_permissions(self, tools: list[str]) -> list[FileChange]:
        return plan_json(
            self.hooks_file, partial(set_allowed, key="tools", name="allowed", prefix=f"mcp_{SERVER}_", tools=tools)
        )

    def obstacles(self) -> list[str]:
        if mapping(read_settings(self.hooks_file).get("hooksConfig")).get("enabled") is False:
            return [f"Nothing is recorded until you turn on hooksConfig.enabled in {self.hooks_file}."]
        return []

    def transcripts(self) -> Iterable[Path]:
        return [*self.folder.glob("tmp/*/chats/**/*.jsonl"), *self.folder.glob("tmp/*/chats/*.json")]

    def read_hook(self, event_name: str, payload: Json, at: int) -> list[Event]:
        session, response = session_of(payload, "session_id"), mapping(payload.get("tool_response"))
        actions = session_actions(event_name, payload)
        if event_name == "BeforeAgent":
            actions = gemini_family.prompt_actions(string(payload, "prompt"))
        elif event_name == "AfterAgent":
            actions = replied(string(payload, "prompt_response").removeprefix("[no response text]"))
            actions = [Disowned(A_HOOK), *actions] if payload.get("stop_hook_active") else actions
        elif event_name == "AfterTool":
            name, given = string(payload, "tool_name"), payload.get("tool_input")
            actions += _uses(name, given, response.get("llmContent"), response.get("error"))
        folder = well_formed(string(payload, "cwd"))
        return [_with_identity(Event(self.name, session, at, folder, action)) for action in actions]

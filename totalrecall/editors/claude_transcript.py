"""Claude Code's transcripts, read as the events that its hooks would have given."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from totalrecall import events
from totalrecall.editors.claude_code import ClaudeCode, prompt_action
from totalrecall.editors.claude_tools import tool_use
from totalrecall.editors.payloads import Json, items, mapping, string, text_of
from totalrecall.editors.wrappers import without_wrappers
from totalrecall.errors import InvalidInput
from totalrecall.text import well_formed
from totalrecall.times import parse_moment


def _blocks(content: object, kind: str) -> list[Json]:
    if isinstance(content, str):
        return [{"text": content}] if kind == "text" else []
    return [block for block in items(content) if mapping(block).get("type") == kind]


def _said(content: object) -> str:
    return "\n".join(string(block, "text") for block in _blocks(content, "text"))


class TranscriptReader:
    """`at` dates the records that come before the first one with a time."""

    def __init__(self, session: str, at: int) -> None:
        self._latest = events.Event(ClaudeCode.name, session, at, "", events.SessionStarted())
        self._turn = ""
        self._calls: dict[str, Json] = {}
        self._reply: tuple[str, events.Event] | None = None  # its message id, and the text so far
        self._occurrences: Counter[int] = Counter()

    def read(self, records: Iterable[Json]) -> Iterator[events.Event]:
        for record in records:
            message = mapping(record.get("message")) or record
            role = string(record, "type", "role").lower()
            if role not in ("user", "assistant") or record.get("isMeta") or record.get("isCompactSummary"):
                continue
            self._move_to(record)
            if role == "assistant":
                self._assistant(record, message)
            elif results := _blocks(message.get("content"), "tool_result"):
                yield from self._tool_results(record, results)
            elif not record.get("isSidechain"):
                yield from self._end_turn()
                self._turn = string(record, "promptId", "uuid")
                if action := prompt_action(_said(message.get("content"))):
                    yield self._numbered(replace(self._latest, action=action, call=self._turn))
        yield from self._end_turn()

    def _move_to(self, record: Json) -> None:
        at = self._latest.at
        with suppress(InvalidInput):
            at = parse_moment("timestamp", record.get("timestamp") or at)
        folder = well_formed(string(record, "cwd")) or self._latest.folder
        self._latest = replace(self._latest, at=at, folder=folder, agent=string(record, "agentId"))

    def _assistant(self, record: Json, message: Json) -> None:
        """Only the text that ends a turn is a reply. What comes before a tool call is commentary."""
        calls = _blocks(message.get("content"), "tool_use")
        self._calls |= {string(call, "id"): call for call in calls}
        if record.get("isSidechain") or record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        text, message_id = without_wrappers(_said(message.get("content"))), string(message, "id")
        if calls:
            self._reply = None
        elif text.strip():
            if self._reply and self._reply[0] == message_id and isinstance(self._reply[1].action, events.Replied):
                text = f"{self._reply[1].action.text}\n{text}"  # one message, spread over lines
            self._reply = message_id, replace(self._latest, action=events.Replied(text), call=self._turn)

    def _tool_results(self, record: Json, results: list[Json]) -> Iterator[events.Event]:
        for result in results:
            call_id = string(result, "tool_use_id")
            call = self._calls.pop(call_id, {})
            error = text_of(result.get("content")) if result.get("is_error") else None
            detailed = record.get("toolUseResult") if len(results) == 1 else None
            use = tool_use(string(call, "name"), mapping(call.get("input")), detailed or result.get("content"), error)
            if use:
                yield replace(self._latest, action=use, call=call_id)

    def _end_turn(self) -> Iterator[events.Event]:
        if self._reply:
            yield self._numbered(self._reply[1])
        self._reply = None

    def _numbered(self, event: events.Event) -> events.Event:
        if event.call:
            return event
        self._occurrences[hash(event.action)] += 1
        return replace(event, occurrence=self._occurrences[hash(event.action)] - 1)

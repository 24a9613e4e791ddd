"""Reading what `hook.envelope` wrote."""

import codecs
import json
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from totalrecall import hook
from totalrecall.editors import EDITORS, editor_named
from totalrecall.editors.events import Event, Prompted, RanByScript
from totalrecall.editors.kit.base import Editor
from totalrecall.editors.kit.payloads import string
from totalrecall.errors import InvalidInput
from totalrecall.language.text import well_formed
from totalrecall.memory.redaction import redact_captured, redact_values
from totalrecall.projects.checkout import Checkout

PROBE = "totalrecall_probe"  # the one field of a payload that `doctor` sends
_FIELDS = 9
_SET_ASIDE_BYTES = 200_000


@dataclass(frozen=True)
class Envelope:
    header: list[str]
    payload: bytes

    @classmethod
    def open(cls, record: bytes) -> "Envelope":
        *header, payload = record.split(b"\0", _FIELDS)
        if len(header) != _FIELDS or header[0].split()[:1] != [b"1"] or not header[1].isdigit():
            raise InvalidInput("event", "was not written by this release's hook.")
        return cls([os.fsdecode(field) for field in header], payload)

    @property
    def editor(self) -> str:
        return self.header[2]

    @property
    def event_name(self) -> str:
        return self.header[3]

    @property
    def project(self) -> str:
        """Return the value of TOTALRECALL_PROJECT, as the editor had it."""
        return self.header[4]

    @property
    def is_attended(self) -> bool:
        """Return False if the editor said that nobody is at the keyboard."""
        return self._noted.get("CLAUDE_CODE_SESSION_ATTENDED") != "0" or self.sender[0].name != "claude-code"

    @property
    def process(self) -> int | None:
        """Return the id of the process that ran the hook's command."""
        noted = self._noted.get("TOTALRECALL_PARENT", "")
        return int(noted) if noted.isdecimal() and 0 < int(noted) < 2**31 else None

    @property
    def mode_problems(self) -> list[str]:
        if (mode := self._noted.get("TOTALRECALL_MODE", "").lower()) in ("", "on", "off", "quiet"):
            return []
        return [f"TOTALRECALL_MODE={mode} is neither off nor quiet, so this session is recorded as usual."]

    @property
    def _is_scripted(self) -> bool:
        """Return whether a script runs the session. Editors use the SDK too, so there the transcript tells."""
        return not self.is_attended and self._noted.get("CLAUDE_CODE_ENTRYPOINT") not in ("sdk-ts", "sdk-py")

    @cached_property
    def _noted(self) -> dict[str, str]:
        return {name: value for name, _, value in (word.partition("=") for word in self.header[0].split())}

    @property
    def probe(self) -> str | None:
        opening = self.payload[:64].lstrip(codecs.BOM_UTF8)  # which PowerShell can put before it
        return str(self._parsed[PROBE]) if opening.startswith(b'{"%s"' % PROBE.encode()) else None

    @cached_property
    def sender(self) -> tuple[Editor, str]:
        """Return the editor and its name for the event.

        Some editors run another's hooks, with payloads of their own.
        """
        host = editor_named(self.editor)
        other = next((e for e in EDITORS if host.hooks_run_in_other_editors and e.is_sender_of(self._parsed)), None)
        if other is None:
            return host, self.event_name
        name = string(self._parsed, "hook_event_name", "hookEventName") or self.event_name
        return other, other.event_aliases.get(name, name)

    @property
    def transcript(self) -> str:
        path = well_formed(self.sender[0].transcript_of(self._parsed))
        return path if self.sender[0].reader and "\0" not in path else ""

    def events(self) -> list[Event]:
        """Return the events in the payload: none for what is not worth remembering."""
        editor, event_name = self.sender
        is_second_copy = editor.name != self.editor and event_name not in editor.borrowed_roles
        if self.probe or (is_second_copy and editor.is_connected()):  # then its own hook has it too
            return []
        read = editor.read_hook(event_name, self._parsed, int(self.header[1]) // 1_000_000)
        if self._is_scripted and any(isinstance(event.action, Prompted) for event in read):
            read.append(replace(read[-1], action=RanByScript()))
        return [replace(event, folder=os.path.join(self.header[5], event.folder)) for event in read]

    def answer(self, text: str, line: str = "") -> str:
        """Return what the hook prints to give the assistant a text, and where the editor can, the person a line."""
        editor, event_name = self.sender
        answer = text and editor.answer(event_name, text)
        return (
            json.dumps(json.loads(answer or "{}") | {"systemMessage": line})
            if line and editor.shows_messages
            else answer
        )

    def checkout(self, event: Event) -> Checkout:
        folder, *repository = self.header[5:]
        if os.path.normpath(event.folder) == folder:
            return Checkout.seen(folder, *repository)
        return Checkout.at(event.folder)

    def redacted(self) -> bytes:
        """Return the same record, safe to keep and still fit to be replayed."""

        def clean(text: str) -> str:
            return redact_captured(text, _SET_ASIDE_BYTES)

        try:
            payload = json.dumps(redact_values(self._parsed, clean))
        except (InvalidInput, RecursionError):
            payload = redact_unparsed(self.payload)
        return os.fsencode("\0".join(self.header)) + b"\0" + payload.encode()

    @cached_property
    def _parsed(self) -> dict[str, Any]:
        text = self.payload.decode(errors="replace").lstrip("\ufeff")
        try:
            if len(self.payload) >= hook.MAX_INPUT:  # the hook kept only the head
                from pydantic_core import from_json

                payload = from_json(text, allow_partial="trailing-strings")
            else:
                payload = json.loads(text, strict=False)
        except (ValueError, RecursionError) as error:
            raise InvalidInput("event", f"is not valid JSON ({error}).") from None
        if not isinstance(payload, dict):
            raise InvalidInput("event", "is not a JSON object.")
        return payload


def redact_unparsed(data: bytes) -> str:
    # Secrets are recognised by what surrounds them, which JSON's escapes would hide.
    text = data.decode(errors="replace").replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
    return redact_captured(text, _SET_ASIDE_BYTES)

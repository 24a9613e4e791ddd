"""The secrets that no single text shows: those that the session has met before, or that a command prints."""

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from totalrecall.capture.observations import only_showed_files
from totalrecall.editors import events
from totalrecall.editors.events import Event
from totalrecall.language.text import keep_ends, printable
from totalrecall.memory.recurring import SessionSecrets
from totalrecall.memory.redaction import secrets_in
from totalrecall.memory.redaction.blocks import private_parts
from totalrecall.memory.redaction.commands import printed_secrets, values_of_secret_file
from totalrecall.memory.redaction.files import is_secret_file
from totalrecall.memory.redaction.values import looks_chosen, looks_random

_READ = 100_000  # bytes of each text
_PRIVATE_PIECE = re.compile(r"[^\n,;]+")


def without_secrets(event: Event, known: SessionSecrets) -> tuple[Event, list[str]]:
    """Learn an event's secrets, and return it without all that are known, and the values that are new."""
    action = event.action
    texts = {field.name: getattr(action, field.name) for field in fields(action)}
    texts = {name: keep_ends(printable(text), 10 * _READ) for name, text in texts.items() if isinstance(text, str)}
    new = known.learn(_secrets_of(action, list(texts.values()), known))
    changes: dict[str, Any] = {
        name: clean for name, text in texts.items() if (clean := known.remove_from(text)) != text
    }
    if isinstance(action, events.TodosChanged):
        items = tuple(replace(todo, text=known.remove_from(todo.text)) for todo in action.items)
        changes |= {"items": items} if items != action.items else {}
    return replace(event, action=replace(action, **changes)) if changes else event, new


def _secrets_of(action: events.Action, texts: list[str], known: SessionSecrets) -> Iterator[str]:
    if isinstance(action, events.CommandRan):
        command, output = texts[:2]
        yield from printed_secrets(command[:_READ], output[:_READ])
        texts = [command] if only_showed_files(action, command) else texts
    elif isinstance(action, events.FileWritten) and is_secret_file(action.path):
        yield from values_of_secret_file(re.sub(r"(?m)^[-+ ]|^@@$", "", action.diff[:_READ]))
    for text in texts:
        if isinstance(action, events.Prompted):
            yield from (piece for private in private_parts(text) for piece in _pieces_of(private))
        # In code and its output, what stands after `token =` is mostly an example.
        is_meant = text is texts[0] and isinstance(action, events.Prompted | events.CommandRan)
        is_meant |= isinstance(action, events.Researched) and text is texts[1]
        for value in secrets_in(text := keep_ends(text, _READ)):
            if looks_random(value) or (is_meant and not known.is_ordinary(value, text)):
                yield value


def _pieces_of(private: str) -> Iterator[str]:
    """Yield a private text whole, its parts, and each word in it that is no ordinary one."""
    yield private.strip()
    yield from (piece for part in _PRIVATE_PIECE.findall(private) if len(piece := part.strip(" .\t\r")) >= 12)
    yield from secrets_in(private)
    words = (word.strip(".,;:\"'`()") for word in re.split(r"[\s=]", private))
    yield from (word for word in words if looks_chosen(word) or re.fullmatch(r"\S+@\S+|\+?[\d-]{6,}", word))

"""The secrets that no single text shows: those that the session has met before, or that a command prints."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from totalrecall.capture.observations import only_showed_files
from totalrecall.editors import events
from totalrecall.editors.events import Event
from totalrecall.language.secret_files import is_secret_file
from totalrecall.language.text import keep_ends, printable
from totalrecall.memory.recurring import SessionSecrets
from totalrecall.memory.redaction import redact, secrets_in
from totalrecall.memory.redaction.blocks import private_parts
from totalrecall.memory.redaction.commands import printed_secrets, values_of_secret_file
from totalrecall.memory.redaction.values import looks_chosen, looks_random

_READ = 100_000  # bytes of each text
_SHORTEST_WORD = 6
_PRIVATE_PIECE = re.compile(r"[^\n,;]+")


class Secret(NamedTuple):
    value: str
    may_be_a_word: bool = False  # it is none if other sessions use it too, as in `POSTGRES_PASSWORD=postgres`


def secrets_of(action: events.Action) -> list[Secret]:
    """Return the values in an event that must not be stored if they come again."""
    texts, found = list(_texts_of(action).values()), list[str]()
    if isinstance(action, events.CommandRan):
        command, output = texts[:2]
        found += printed_secrets(command[:_READ], output[:_READ])
        texts = [command] if only_showed_files(action, command) else texts
    elif isinstance(action, events.FileWritten) and is_secret_file(action.path):
        found += values_of_secret_file(re.sub(r"(?m)^[-+ ]|^@@$", "", action.diff[:_READ]))
    elif isinstance(action, events.FileRead):
        found += values_of_secret_file(action.secret_text[:_READ])
    words = []
    for text in texts:
        if isinstance(action, events.Prompted):
            found += (piece for private in private_parts(text) for piece in _pieces_of(private))
        # In code and its output, what stands after `token =` is mostly an example.
        is_meant = text is texts[0] and isinstance(action, events.Prompted | events.CommandRan)
        is_meant |= isinstance(action, events.Researched) and text is texts[1]
        for value in secrets_in(text := keep_ends(text, _READ).strip("\n")):
            if looks_random(value) or (is_meant and looks_chosen(value)):
                found.append(value)
            elif is_meant and len(value) >= _SHORTEST_WORD and value.casefold() not in redact(text).casefold():
                words.append(Secret(value, may_be_a_word=True))
    return [*map(Secret, found), *words]


def without_secrets(event: Event, known: SessionSecrets) -> Event:
    """Return an event without its session's secrets. It is the same object if it held none."""
    action = event.action
    texts = _texts_of(action) if known else {}
    changes: dict[str, Any] = {
        name: clean for name, text in texts.items() if (clean := known.remove_from(text)) != text
    }
    if isinstance(action, events.TodosChanged):
        items = tuple(replace(todo, text=known.remove_from(todo.text)) for todo in action.items)
        changes |= {"items": items} if items != action.items else {}
    return replace(event, action=replace(action, **changes)) if changes else event


def _texts_of(action: events.Action) -> dict[str, str]:
    return {
        name: keep_ends(printable(text), 10 * _READ) for name, text in vars(action).items() if isinstance(text, str)
    }


def _pieces_of(private: str) -> Iterator[str]:
    """Yield a private text whole, its parts, and each word in it that is no ordinary one."""
    yield private.strip()
    yield from (piece for part in _PRIVATE_PIECE.findall(private) if len(piece := part.strip(" .\t\r")) >= 12)
    yield from secrets_in(private)
    words = (word.strip(".,;:\"'`()") for word in re.split(r"[\s=]", private))
    yield from (word for word in words if looks_chosen(word) or re.fullmatch(r"\S+@\S+|\+?[\d-]{6,}", word))

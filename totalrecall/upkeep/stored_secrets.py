"""Secrets that an earlier release stored and today's rules recognise: finding them, and taking them out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from totalrecall.errors import RecallError
from totalrecall.memory.redaction import REDACTED, holds_secret, redact, redact_values, secrets_in
from totalrecall.memory.redaction.values import looks_random
from totalrecall.memory.writer import Writer
from totalrecall.model.records import Memory, Scope
from totalrecall.store import Store
from totalrecall.store.loose_texts import LooseTexts
from totalrecall.story.deriving import Deriver
from totalrecall.times import Clock
from totalrecall.upkeep.backups import Backups, Visited
from totalrecall.version import __version__

_PAGE = 500
_TELLING = 8  # characters of a secret's beginning
_CLEAN_BACKUPS, _CLEAN_UP_TO = "secrets.clean_backups", "secrets.clean_up_to"


@dataclass(frozen=True)
class Found:
    memories: list[int]
    other_texts: int  # in versions, checkpoints, tasks and the like
    backups: Visited


class StoredSecrets:
    def __init__(self, store: Store, backups: Backups, clock: Clock) -> None:
        self._store = store
        self._backups = backups
        self._clock = clock

    def find(self) -> Found:
        last = self._store.memories.last_id_given()
        memories = [memory.id for memory in _memories_with_secrets(self._store)]
        others = _count_other_texts(self._store)
        if not (memories or others):
            self._store.state.set(_CLEAN_UP_TO, {__version__: last})
        return Found(memories, others, self._in_backups(remove=False))

    def remove(self) -> None:
        _remove(self._store, self._clock)
        self._in_backups(remove=True)
        if not self._store.db.erase_log():
            raise RecallError("They are removed, but for old pages that another program has open. Close it.")

    def _in_backups(self, *, remove: bool) -> Visited:
        """Look for secrets in the backups.

        Unpacking is slow, so one that this release has found clean is not looked into again.
        """

        def act(copy: Store) -> bool:
            if (holds := _holds_any(copy)) and remove:
                _remove(copy, self._clock)
            return holds

        marks = {path: _mark_of(path) for path in self._backups.files()}
        known = self._store.state.get(_CLEAN_BACKUPS) or []
        visited = self._backups.visit([path for path in marks if marks[path] not in known], act, keep_changes=remove)
        with self._store.transaction():
            clean = [mark for path, mark in marks.items() if path not in visited.found + visited.failed]
            self._store.state.set(_CLEAN_BACKUPS, clean)
        return visited


def _mark_of(path: Path) -> str:
    return f"{__version__} {path.name} {path.stat().st_ctime_ns}"


def _clean_up_to(store: Store) -> int:
    """Return the last id of a store when this release found it clean. Each edit since has been redacted."""
    return int((store.state.get(_CLEAN_UP_TO) or {}).get(__version__, 0))


def _count_other_texts(store: Store) -> int:
    return 0 if _clean_up_to(store) else sum(holds_secret(text.value) for text in LooseTexts(store.db))


def _memories_with_secrets(store: Store) -> Iterator[Memory]:
    after = _clean_up_to(store)
    while page := store.memories.in_order_of_id(Scope(history=True), after, _PAGE):
        yield from (memory for memory in page if holds_secret(memory.texts))
        after = page[-1].id


def _holds_any(store: Store) -> bool:
    return any(_memories_with_secrets(store)) or bool(_count_other_texts(store))


def _remove(store: Store, clock: Clock) -> None:
    """Take the secrets out of the records, make what is derived from those again, and then clean what is left."""
    writer = Writer(store, clock)
    found = list(_memories_with_secrets(store))
    secrets = {memory.id: list(filter(looks_random, secrets_in(memory.content))) for memory in found}
    with store.transaction():
        for memory in store.memories.get_many(secrets):
            if memory.kind not in ("summary", "knowledge"):
                _overwrite(writer, memory, secrets[memory.id])
        for session_id in {memory.session_id for memory in found if memory.session_id}:
            Deriver(store, writer).rebuild(session_id)
        for memory in found:
            # What could not be made again may quote a secret without its name.
            summaries = store.memories.summaries(Scope(session_id=memory.session_id), -1) if memory.session_id else []
            related = [memory.id, *store.memories.derived_from([memory.id]), *(summary.id for summary in summaries)]
            for other in store.memories.get_many(related):
                _overwrite(writer, other, secrets[memory.id])
        everywhere = {secret for some in secrets.values() for secret in some}
        for text in (loose := LooseTexts(store.db)):
            if (cleaned := _cleaned(text.value, everywhere)) != text.value:
                loose.change(text, cleaned)


def _overwrite(writer: Writer, memory: Memory, secrets: Iterable[str]) -> None:
    if _cleaned(memory.texts, secrets) != memory.texts:
        title, content, details = _cleaned([memory.title, memory.content, memory.details.as_dict()], secrets)
        writer.overwrite(
            memory, replace(memory, title=title, content=content, details=memory.details.from_dict(details))
        )


def _cleaned(value: Any, secrets: Iterable[str]) -> Any:
    return redact_values(value, partial(_without, secrets=secrets))


def _without(text: str, secrets: Iterable[str]) -> str:
    """Remove secrets from a text.

    A title or a snapshot may have been cut in the middle of one, or lost the layout that gave it away.
    """
    text = redact(text)
    for secret in secrets:
        first, *rests = text.split(secret[:_TELLING])
        text = REDACTED.join([first, *(_after_common_start(rest, secret[_TELLING:]) for rest in rests)])
    return text


def _after_common_start(text: str, other: str) -> str:
    shortest = min(len(text), len(other))
    return text[next((at for at in range(shortest) if text[at] != other[at]), shortest) :]

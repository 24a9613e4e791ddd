"""The live feed. Every listener reads the change log at its own pace.

So writes from other processes show up, a listener that comes back misses nothing, and one that stalls
holds up nobody and fills no queue.
"""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from werkzeug.exceptions import TooManyRequests

from totalrecall.sdk.results import Entry, jsonable
from totalrecall.service.control import wait_until
from totalrecall.store import Store

MAX_LISTENERS = 50
_POLL_SECONDS = 0.2
_BATCH = 100


@dataclass(frozen=True)
class Notice:
    seq: int  # pass the last one seen as `after` to resume
    event: str
    data: dict[str, Any]


class Feed:
    def __init__(self, store: Store, stopping: threading.Event) -> None:
        self._store = store
        self._stopping = stopping
        self._listeners: set[object] = set()

    def check_room(self) -> None:
        if len(self._listeners) >= MAX_LISTENERS:
            raise TooManyRequests(f"The feed serves {MAX_LISTENERS} listeners at most. Close one first.")

    def follow(self, after: int | None) -> Generator[list[Notice], None, None]:
        """`connected`, then changes as they come. An empty batch lets the caller look at its connection."""
        latest = self._store.changes.latest()
        seq = latest if after is None else min(after, latest)
        with self._listening():
            yield [Notice(seq, "connected", {"seq": seq})]
            while not self._stopping.is_set():
                changes = self._store.changes.after(seq, _BATCH)
                seq = changes[-1].seq if changes else seq
                yield [
                    Notice(change.seq, _event_name(change.subject, change.action), data)
                    for change in changes
                    if (data := self._describe(change.subject, change.action, change.subject_id))
                ]
                if len(changes) < _BATCH:
                    self._stopping.wait(_POLL_SECONDS)

    def wait_for_listeners(self, seconds: float) -> None:
        wait_until(lambda: not self._listeners, seconds)

    @contextmanager
    def _listening(self) -> Iterator[None]:
        self._listeners.add(listener := object())
        try:
            yield
        finally:
            self._listeners.discard(listener)

    def _describe(self, subject: str, action: str, subject_id: int) -> dict[str, Any] | None:
        """None for what has been deleted since."""
        if action in ("deleted", "restored"):
            return {"id": subject_id}
        if subject == "checkpoint":
            return None
        if subject == "session":
            session = self._store.sessions.get(subject_id)
            return {"id": session.id, "project": session.project, "session": session.key} if session else None
        memory = self._store.memories.get(subject_id)
        return jsonable(Entry.of(memory)) if memory else None


def _event_name(subject: str, action: str) -> str:
    return f"{'observation' if subject == 'knowledge' else subject}-{action}"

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

from totalrecall.core import Core
from totalrecall.model.records import Session
from totalrecall.operations.changes import Change, ChangeLog
from totalrecall.sdk.results import Entry, jsonable
from totalrecall.service.control import wait_until

MAX_LISTENERS = 50
_POLL_SECONDS = 0.2
_BATCH = 100


@dataclass(frozen=True)
class FeedEvent:
    seq: int  # pass the last one seen as `after` to resume
    event: str
    data: dict[str, Any]


class Feed:
    def __init__(self, core: Core, stopping: threading.Event) -> None:
        self._core = core
        self._stopping = stopping
        self._listeners: set[object] = set()

    def check_room(self) -> None:
        if len(self._listeners) >= MAX_LISTENERS:
            raise TooManyRequests(f"The feed serves {MAX_LISTENERS} listeners at most. Close one first.")

    def follow(self, after: int | None) -> Generator[list[FeedEvent], None, None]:
        """Yield `connected`, then changes as they come. An empty batch lets the caller look at its connection."""
        log = ChangeLog(self._core, after)
        with self._listening():
            yield [FeedEvent(log.seq, "connected", {"seq": log.seq})]
            while not self._stopping.is_set():
                changes = log.read(_BATCH)
                yield [
                    FeedEvent(change.seq, _event_name(change.subject, change.action), data)
                    for change in changes
                    if (data := _describe(change))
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


def _describe(change: Change) -> dict[str, Any] | None:
    """Describe a change, or return None for what has been deleted since."""
    if change.action in ("deleted", "restored") or change.subject == "project":
        return {"id": change.subject_id}
    if isinstance(current := change.current, Session):
        return {"id": current.id, "project": current.project, "session": current.key}
    return jsonable(Entry.of(current)) if current else None


def _event_name(subject: str, action: str) -> str:
    return f"{'observation' if subject == 'knowledge' else subject}-{action}"

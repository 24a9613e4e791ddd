"""Sending to another service: in order, at its pace, and again after a failure or a restart."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from socksio import SOCKSError

from totalrecall.core import Core
from totalrecall.errors import RecallError
from totalrecall.model.kinds import Summary
from totalrecall.model.records import Memory
from totalrecall.network import NetworkMisconfigured, advice_on, client_options
from totalrecall.store import Store
from totalrecall.store.deliveries import QueuedPost
from totalrecall.story.summaries import rendered
from totalrecall.times import DAY, HOUR, SECOND
from totalrecall.version import __version__

_SPACING = SECOND  # both Slack and GitHub ask for this
_FIRST_RETRY = 2 * SECOND
_MOST_ATTEMPTS = 80  # about three days
_LONGEST_HOLD = DAY
_REQUEST_SECONDS = 15


class TryLater(RecallError):
    def __init__(self, reason: str, hold: int = 0) -> None:
        """Describe a delivery that must wait. `hold` is how long the service wants to hear nothing at all from us."""
        super().__init__(f"{reason} It will be tried again.")
        self.hold = hold


def summary_of(store: Store, session_key: str) -> Memory | None:
    session = store.sessions.with_key(session_key)
    summary = store.memories.summary_of(session.id) if session else None
    return summary and rendered(store, summary)


def sections(summary: Memory) -> dict[str, str]:
    """Return what is worth telling others of a session."""
    told = summary.details_as(Summary)
    texts = {
        "Asked": told.request,
        "Outcome": told.completed,
        "Learned": told.learned,
        "Next": told.next_steps,
        "Notes": told.notes,
        "Changed": ", ".join(summary.files_modified),
    }
    return {label: text for label, text in texts.items() if text.strip()}


def request(
    service: str, method: str, url: str, headers: dict[str, str] | None = None, **options: Any
) -> httpx.Response:
    """Make an HTTP request. No error names the address, which may be the secret."""
    headers = {"User-Agent": f"totalrecall/{__version__}"} | (headers or {})
    try:
        return httpx.request(method, url, headers=headers, timeout=_REQUEST_SECONDS, **client_options(url), **options)
    except NetworkMisconfigured as error:
        raise TryLater(str(error)) from None
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
        raise TryLater(f"{service} could not be reached ({type(error).__name__}).{advice_on(error)}") from None


def retry_after(response: httpx.Response, now: int) -> int:
    """Return how many milliseconds a response asks us to wait, from seconds or from a date."""
    given = response.headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        return (
            int(given) * SECOND
            if given.isdecimal()
            else max(int(parsedate_to_datetime(given).timestamp()) * SECOND - now, 0)
        )
    return 0


class Outbox:
    def __init__(self, core: Core, plugin: str, send: Callable[[QueuedPost, Memory], int | None]) -> None:
        """Prepare a plugin's deliveries.

        `send` returns the service's id for what it made. It raises TryLater, or RecallError to give up.
        """
        self._store = core.store
        self._clock = core.clock
        self._plugin = plugin
        self._send = send
        self._hold_key = f"deliveries.{plugin}.held_until"
        self._store.deliveries.hurry(plugin, self._clock())  # its settings may have been corrected

    def enqueue(self, session: str, target: str = "", *, again: bool = False) -> None:
        known = self._store.deliveries.get(self._plugin, session, target)
        if known is None or (again and known.due_at is None):
            self._store.deliveries.put(
                replace(known or QueuedPost(self._plugin, session, target), due_at=self._clock())
            )

    def is_due(self) -> bool:
        waiting, now = self._store.deliveries.next_waiting(self._plugin), self._clock()
        # A time that is too far ahead was set by a clock that has been put back since.
        return waiting is not None and not any(
            0 < (until or 0) - now <= _LONGEST_HOLD for until in (waiting.due_at, self._store.state.get(self._hold_key))
        )

    def send_next(self) -> None:
        queue = self._store.deliveries
        if (delivery := queue.next_waiting(self._plugin)) is None:
            return
        attempts, hold = delivery.attempts + 1, _SPACING
        pause = min(_FIRST_RETRY << delivery.attempts, HOUR)
        # Noted first, as a crash may come after the service has taken it.
        queue.put(after := replace(delivery, attempts=attempts, due_at=self._clock() + pause))
        try:
            summary = summary_of(self._store, delivery.session)
            remote_id = self._send(delivery, summary) if summary else delivery.remote_id
            after = replace(delivery, due_at=None, attempts=0, remote_id=remote_id)
        except TryLater as error:
            hold = min(max(error.hold, hold), _LONGEST_HOLD)
            after = replace(after, due_at=self._clock() + pause if attempts < _MOST_ATTEMPTS else None)
            raise
        except RecallError:
            after = replace(after, due_at=None)
            raise
        finally:
            with self._store.transaction():
                queue.put(after)
                self._store.state.set(self._hold_key, self._clock() + hold)

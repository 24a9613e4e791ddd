"""One-use tickets, for browser streams, which cannot send the token in a header."""

import secrets
import threading

from totalrecall.times import SECOND, Clock

_LIFETIME = 30 * SECOND


class Tickets:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._expiry: dict[str, int] = {}
        self._lock = threading.Lock()

    def issue(self) -> str:
        ticket, now = secrets.token_urlsafe(24), self._clock()
        with self._lock:
            self._expiry = {other: expiry for other, expiry in self._expiry.items() if expiry > now}
            self._expiry[ticket] = now + _LIFETIME
        return ticket

    def redeem(self, ticket: str) -> bool:
        with self._lock:
            return self._expiry.pop(ticket, 0) > self._clock()

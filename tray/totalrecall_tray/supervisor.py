"""Keeping the worker running, unless the user has stopped it or it will not stay up."""

import time
from collections.abc import Callable

from totalrecall.service.control import WorkerControl

RESTART_DELAYS = (2, 8, 30)  # seconds; when these are used up within the window, it gives up
WINDOW_SECONDS = 600


class Supervisor:
    def __init__(
        self, control: WorkerControl, on_giving_up: Callable[[], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.has_given_up = False
        self._control = control
        self._on_giving_up = on_giving_up
        self._clock = clock
        self._restarts: list[float] = []
        self._down_since: float | None = None

    def tick(self) -> None:
        """Check on the worker. A worker that is already running is adopted as it is."""
        now = self._clock()
        if self._control.is_starting or self._control.is_alive or self._control.stopped_by_user:
            self._down_since = None
            if self.has_given_up and (self._control.address() or self._control.stopped_by_user):
                self.reset()
            return
        if self.has_given_up:
            return
        self._restarts = [at for at in self._restarts if now - at < WINDOW_SECONDS]
        self._down_since = now if self._down_since is None else self._down_since
        if len(self._restarts) == len(RESTART_DELAYS):
            self.has_given_up = True
            self._on_giving_up()
        elif now - self._down_since >= RESTART_DELAYS[len(self._restarts)]:
            self._restarts.append(now)
            self._down_since = None
            self._control.start_on_demand()

    def reset(self) -> None:
        self.has_given_up = False
        self._restarts.clear()

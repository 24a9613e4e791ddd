"""What the tray does. Its work runs on one thread of its own, so the menu never waits for the worker."""

import logging
import queue
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from totalrecall import hook, times
from totalrecall.capture.pausing import Pause
from totalrecall.errors import RecallError, WorkerUnavailable
from totalrecall.home import Home
from totalrecall.language.text import count, one_line
from totalrecall.service.control import WorkerControl
from totalrecall.service.login import tray_item
from totalrecall_tray.panel import Action, Item, Panel, State, View
from totalrecall_tray.supervisor import Supervisor

_TICK_SECONDS = 1
_STATUS_SECONDS = 5
_DOUBLE_CLICK_SECONDS = 1
_MISSES_TOLERATED = 3
_SESSIONS_NAMED = 5
_BACKUP_SECONDS = 1800

log = logging.getLogger("totalrecall.tray")


class Tray:
    def __init__(self, home: Home, panel: Panel, browse: Callable[[str], object] = webbrowser.open) -> None:
        self._home = home
        self._panel = panel
        self._browse = browse
        self._control = WorkerControl(home)
        self._pause = Pause(home)
        self._login = tray_item(home)
        self._at_login = self._login.is_installed()
        self._supervisor = Supervisor(self._control, self._say_it_gave_up)
        self._work: queue.SimpleQueue[Action] = queue.SimpleQueue()
        self._status: dict[str, Any] = {}
        self._misses = 0
        self._next_status = 0.0
        self._opening_until = 0.0
        self._quitting = False

    def run(self, *, start_worker: bool) -> None:
        """Run the tray until Quit, which also stops the worker."""
        if start_worker:
            self._work.put(self._start)
        thread = threading.Thread(target=self._loop, name="tray")
        try:
            self._panel.run(self.view(), thread.start)
        finally:
            self.quit()
            if thread.ident:
                thread.join()

    def quit(self) -> None:
        self._quitting = True
        self._work.put(lambda: None)

    def view(self) -> View:
        state, status = self._describe()
        running, queued = self._control.address() is not None, self._queued
        menu = (
            Item("Open dashboard", self.open_dashboard),
            Item(status),
            *([Item(progress["text"])] if (progress := self._status.get("progress")) else []),
            *(Item(one_line(problem, 70)) for problem in self._status.get("problems", [])[:1]),
            *map(self._session_item, self._status.get("working", [])[:_SESSIONS_NAMED]),
            Item(),
            Item("Start", None if running else queued(self._start)),
            Item("Stop", queued(self._stop) if running else None),
            Item("Pause capture", self._toggle_pause, self._pause.is_on),
            Item(),
            Item("Weekly report", partial(self.open_dashboard, "/report")),
            Item("Back up now", queued(self._back_up)),
            Item("Start at login", queued(self._toggle_login), self._at_login),
            Item("Open logs", queued(lambda: self._open(self._home.logs.as_uri()))),
            Item(),
            Item("Quit", self.quit),
        )
        return View(state, f"Total Recall - {status}", menu)

    def open_dashboard(self, page: str = "") -> None:
        """Open the dashboard. No panel reports a double click as such, only two clicks."""

        def open_it() -> None:
            try:
                self._open(self._control.dashboard_link(self._control.start(), page))
            finally:
                self._opening_until = time.monotonic() + _DOUBLE_CLICK_SECONDS

        if time.monotonic() >= self._opening_until:
            self._opening_until = float("inf")
            self._work.put(open_it)

    def tick(self) -> None:
        self._supervisor.tick()
        if self._control.address() is None:
            self._status, self._misses, self._next_status = {}, 0, 0
        elif time.monotonic() >= self._next_status:
            self._next_status = time.monotonic() + _STATUS_SECONDS
            try:
                self._status, self._misses = self._control.call("GET", "/api/status", seconds=3), 0
                self._show_notices()
            except RecallError:
                self._misses += 1

    def _loop(self) -> None:
        shown: View | None = None
        while not self._quitting and not self._home.tray_quit.exists():
            try:
                with suppress(queue.Empty):
                    self._work.get(timeout=_TICK_SECONDS)()
                self.tick()
                if (view := self.view()) != shown:
                    self._panel.show(shown := view)
            except (RecallError, OSError) as error:
                log.error("%s", error)
                self._notify("That did not work", str(error))
            except Exception:  # the icon must outlive a fault in one of its actions
                log.exception("The tray failed")
        try:
            self._control.stop(for_good=False)
        finally:
            self._panel.stop()

    def _session_item(self, working: dict[str, Any]) -> Item:
        label = one_line(f"{working['editor']} in {working['project']}: {working['task']}", 70)
        return Item(label, partial(self.open_dashboard, f"/sessions/{working['session_id']}"))

    def _describe(self) -> tuple[State, str]:
        if self._supervisor.has_given_up:
            return "attention", "The worker keeps failing; see the logs"
        if self._misses >= _MISSES_TOLERATED:
            return "attention", "The worker does not answer"
        state: State = "paused" if self._pause.is_on else "running" if self._status else "stopped"
        if not self._status:
            return state, "Stopped" if self._control.stopped_by_user else "Starting"
        last = _describe_last_capture(self._status["last_capture"])
        figures = f"{count(self._status['today'], 'memory', 'memories')} today, {last}"
        return "attention" if self._status["problems"] else state, f"{state.capitalize()}: {figures}"

    def _show_notices(self) -> None:
        for notice in self._control.call("GET", "/api/notices", seconds=3):
            if self._notify(notice["title"], notice["body"], notice["page"]):
                self._control.call("DELETE", f"/api/notices/{notice['id']}", seconds=3)

    def _notify(self, title: str, body: str, page: str = "") -> bool:
        lines = "\n".join(one_line(line, 250) for line in body.split("\n"))[:250]
        return self._panel.notify(title, lines, partial(self.open_dashboard, page))

    def _say_it_gave_up(self) -> None:
        reason = hook.read(str(self._home.worker_failure)) or "Choose Open logs to see why."
        self._notify("The worker keeps failing", f"Events are kept until it runs again. {reason}")

    def _queued(self, action: Action) -> Action:
        return partial(self._work.put, action)

    def _open(self, link: str) -> None:
        # A browser that was not running yet may not return until it is closed.
        threading.Thread(target=self._browse, args=(link,), daemon=True).start()

    def _start(self) -> None:
        self._supervisor.reset()
        self._control.start()

    def _stop(self) -> None:
        self._control.stop()

    def _toggle_pause(self) -> None:
        """Pause or resume capture at once: it must not wait behind a backup."""
        (self._pause.end if self._pause.is_on else self._pause.begin)()
        self._work.put(lambda: None)

    def _toggle_login(self) -> None:
        (self._login.uninstall if self._login.is_installed() else self._login.install)()
        self._at_login = self._login.is_installed()

    def _back_up(self) -> None:
        try:
            name = self._control.call("POST", "/api/backup/create", seconds=_BACKUP_SECONDS)["filename"]
        except WorkerUnavailable:
            from totalrecall.core import Core

            with Core(self._home) as core:
                name = core.back_up()[0].path.name
        self._notify("Backed up", name)


def _describe_last_capture(capture: str | None) -> str:
    if capture is None:
        return "nothing captured yet"
    at = datetime.fromisoformat(capture).astimezone()
    day = times.describe_day(round(at.timestamp() * times.SECOND), times.now())
    return f"last capture {at:%H:%M}" if day == "today" else f"last capture {day}"

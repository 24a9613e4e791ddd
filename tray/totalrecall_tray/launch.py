"""Starting the tray: once per data folder, on whatever panel this desktop has."""

import argparse
import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing

from filelock import FileLock, Timeout

from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.service.control import WorkerControl
from totalrecall.service.environment import restore_environment
from totalrecall.service.logs import log_to
from totalrecall_tray.panel import Panel
from totalrecall_tray.tray import Tray

_PANEL_WAIT_AT_LOGIN = 30  # seconds; the panel may start after us

log = logging.getLogger("totalrecall.tray")


def launch(home: Home, say: Callable[[str], None], *, at_login: bool = False) -> None:
    """Start the tray. At login, a worker that the user has stopped stays stopped."""
    home.create()
    if at_login:
        restore_environment(home)
    log_to(home.logs / "tray.log", "INFO")
    try:
        with FileLock(home.tray_lock, timeout=0.5):
            home.tray_quit.unlink(missing_ok=True)
            _run(home, say, at_login)
    except Timeout:
        say("The tray is already running.")


def _run(home: Home, say: Callable[[str], None], at_login: bool) -> None:
    control = WorkerControl(home)
    start_worker = not (at_login and control.stopped_by_user)
    panel = find_panel(_PANEL_WAIT_AT_LOGIN if at_login else 0)
    if panel is None:
        where = f"runs without an icon, at {control.start().url}" if start_worker else "stays stopped"
        say(f"There is no display or no tray here, so the worker {where}")
        return
    tray = Tray(home, panel)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: tray.quit())
    tray.run(start_worker=start_worker)


def find_panel(wait_seconds: float) -> Panel | None:
    # pystray fails in its own ways with no desktop, and none of them is an ImportError.
    try:
        if sys.platform.startswith("linux"):
            return _linux_panel(time.monotonic() + wait_seconds)
        if sys.platform == "darwin":
            from totalrecall_tray.macos import MacPanel

            return MacPanel()
        from totalrecall_tray.pystray_panel import PystrayPanel

        return PystrayPanel()
    except Exception as error:
        log.warning("No tray: %r", error)
        return None


def _linux_panel(deadline: float) -> Panel | None:
    from totalrecall_tray.bus import Bus
    from totalrecall_tray.status_notifier import WATCHER, StatusNotifierPanel

    bus = Bus.connect()
    while True:
        if bus and bus.has_owner(WATCHER):
            return StatusNotifierPanel(bus)
        if _has_x11_tray():
            os.environ["PYSTRAY_BACKEND"] = "xorg"  # the only one that needs no system packages
            from totalrecall_tray.x11 import X11Panel

            return X11Panel(bus)
        if time.monotonic() >= deadline:
            return None
        time.sleep(1)


def _has_x11_tray() -> bool:
    """Return whether X11 has a system tray. Without one, pystray would run on unseen."""
    if not os.environ.get("DISPLAY"):
        return False
    from Xlib.display import Display

    with closing(Display()) as display:
        selection = display.intern_atom(f"_NET_SYSTEM_TRAY_S{display.get_default_screen()}")
        return bool(display.get_selection_owner(selection))


def main() -> None:
    """Run the windowless launcher. It has no console, so it speaks to the log."""
    parser = argparse.ArgumentParser(prog="totalrecall-tray")
    parser.add_argument("--at-login", action="store_true")
    parser.add_argument("data_dir", nargs="?")
    options = parser.parse_args()
    try:
        launch(Home.locate(options.data_dir), log.info, at_login=options.at_login)
    except RecallError as error:
        log.error("%s", error)
        sys.exit(1)
    except Exception:
        log.exception("The tray could not run")
        os._exit(1)  # pystray leaves a thread that waits for ever, and the process would stay unseen

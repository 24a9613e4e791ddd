"""The tray of older Linux panels. pystray docks the icon there, but takes no clicks and has no menu."""

import logging
import queue
import threading
from contextlib import closing

from Xlib import X
from Xlib.display import Display
from Xlib.protocol.event import ButtonRelease, ClientMessage

from totalrecall_tray.bus import Bus, Notifier
from totalrecall_tray.panel import Action
from totalrecall_tray.pystray_panel import PystrayPanel
from totalrecall_tray.x11_menu import PopupMenu

_LEFT, _RIGHT = 1, 3

log = logging.getLogger("totalrecall.tray")


class X11Panel(PystrayPanel):
    opaque = True

    def __init__(self, bus: Bus | None) -> None:
        super().__init__()
        self._notifier = Notifier(bus)
        self._actions: queue.SimpleQueue[Action] = queue.SimpleQueue()
        self._waker = Display()
        # These are private to pystray, which is why its version is pinned.
        events = X.ExposureMask | X.StructureNotifyMask | X.ButtonPressMask | X.ButtonReleaseMask
        self._icon._window.change_attributes(event_mask=events)
        self._icon._message_handlers |= {
            X.ButtonPress: lambda _: None,
            X.ButtonRelease: self._on_button_release,
            X.ClientMessage: self._run_queued_actions,
        }
        # pystray asks to be docked at every change of the picture, and trayer can then shrink the icon to a line.
        dock = self._icon._dock_window
        self._icon._dock_window = lambda: self._icon._systray_manager or dock()

    def notify(self, title: str, body: str, on_click: Action) -> bool:
        return self._notifier.notify(title, body, on_click)

    def _on_event_thread(self, action: Action) -> None:
        """Run an action through a second connection. With two threads on one, Xlib can leave a request unsent."""
        self._actions.put(action)
        window = self._waker.create_resource_object("window", self._icon._window.id)
        wake = self._waker.get_atom("_TOTALRECALL_WAKE")
        window.send_event(ClientMessage(window=window, client_type=wake, data=(32, [0] * 5)))
        self._waker.sync()

    def _run_queued_actions(self, _: ClientMessage) -> None:
        while not self._actions.empty():
            try:
                self._actions.get()()
            except Exception:  # pystray would end its loop
                log.exception("The icon could not be updated")

    def _on_button_release(self, event: ButtonRelease) -> None:
        # On release, as until then the pointer is grabbed and the menu could not have it.
        if event.detail == _LEFT:
            self._view.activate(0)
        elif event.detail == _RIGHT:
            threading.Thread(target=self._offer_menu, args=(event.root_x, event.root_y), daemon=True).start()

    def _offer_menu(self, x: int, y: int) -> None:
        view = self._view
        with closing(PopupMenu(view.menu, x, y)) as menu:
            view.activate(menu.choose())

"""The tray of older Linux panels. pystray docks the icon there, but takes no clicks and has no menu."""

import threading
from contextlib import closing

from Xlib import X
from Xlib.protocol.event import ButtonRelease

from totalrecall_tray.bus import Bus, Notifier
from totalrecall_tray.panel import Action, View
from totalrecall_tray.pystray_panel import PystrayPanel
from totalrecall_tray.x11_menu import PopupMenu

_LEFT, _RIGHT = 1, 3


class X11Panel(PystrayPanel):
    opaque = True

    def __init__(self, bus: Bus | None) -> None:
        super().__init__()
        self._notifier = Notifier(bus)
        # These are private to pystray, which is why its version is pinned.
        events = X.ExposureMask | X.StructureNotifyMask | X.ButtonPressMask | X.ButtonReleaseMask
        self._icon._window.change_attributes(event_mask=events)
        self._icon._message_handlers |= {X.ButtonPress: lambda _: None, X.ButtonRelease: self._released}

    def show(self, view: View) -> None:
        super().show(view)
        self._flush()

    def stop(self) -> None:
        super().stop()
        self._flush()

    def _flush(self) -> None:
        """Xlib skips pystray's own flush while this thread is still sending, and nothing else would send it."""
        self._icon._display.flush()

    def notify(self, title: str, body: str, on_click: Action) -> bool:
        return self._notifier.notify(title, body, on_click)

    def _released(self, event: ButtonRelease) -> None:
        # On release, as until then the pointer is grabbed and the menu could not have it.
        if event.detail == _LEFT:
            self._view.activate(0)
        elif event.detail == _RIGHT:
            threading.Thread(target=self._offer_menu, args=(event.root_x, event.root_y), daemon=True).start()

    def _offer_menu(self, x: int, y: int) -> None:
        view = self._view
        with closing(PopupMenu(view.menu, x, y)) as menu:
            view.activate(menu.choose())

"""The tray of Windows, through pystray, which macOS and X11 build on. Importing this picks its backend."""

from collections.abc import Iterator
from functools import partial

import pystray

from totalrecall_tray.icon import draw_icon
from totalrecall_tray.panel import Action, View

_SIZE = 64


class PystrayPanel:
    opaque = False

    def __init__(self) -> None:
        self._view = View("stopped", "", ())
        self._icon = pystray.Icon("totalrecall", menu=pystray.Menu(self._items))

    def run(self, view: View, on_ready: Action) -> None:
        def ready(_: pystray.Icon) -> None:
            self._on_event_thread(self._show_icon)
            on_ready()

        self._view = view
        self._icon.icon = draw_icon(view.state, _SIZE, opaque=self.opaque)
        self._icon.run(ready)

    def show(self, view: View) -> None:
        self._on_event_thread(partial(self._draw, view))

    def notify(self, title: str, body: str, on_click: Action) -> bool:
        """Show a notification. Neither system tells pystray of a click on it."""
        self._icon.notify(body, title)
        return True

    def stop(self) -> None:
        self._on_event_thread(self._icon.stop)

    def _on_event_thread(self, action: Action) -> None:
        """Run an action that changes the icon.

        Every change to the icon passes here. Windows takes them from any thread.
        """
        action()

    def _draw(self, view: View) -> None:
        before, self._view = self._view, view
        if view.state != before.state:
            self._icon.icon = draw_icon(view.state, _SIZE, opaque=self.opaque)
        self._icon.title = view.tooltip.encode("ascii", "replace").decode()[:120]  # X11 takes Latin-1, Windows 128
        self._icon.update_menu()

    def _show_icon(self) -> None:
        self._icon.visible = True

    def _items(self) -> Iterator[pystray.MenuItem]:
        view = self._view
        for position, item in enumerate(view.menu):
            yield (
                pystray.MenuItem(
                    item.label.replace("&", "&&"),
                    partial(self._on_item_chosen, view, position),
                    checked=None if item.checked is None else lambda _, on=item.checked: on,
                    default=position == 0,
                    enabled=item.enabled,
                )
                if item.label
                else pystray.Menu.SEPARATOR
            )

    @staticmethod
    def _on_item_chosen(view: View, position: int, *_: object) -> None:
        view.activate(position)

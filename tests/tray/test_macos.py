"""AppKit is not here. pystray's own logic runs on a backend that notes which thread calls it."""

import queue
import sys
import threading
from types import SimpleNamespace
from unittest.mock import MagicMock

from totalrecall_tray.panel import Item, View


def test_only_the_main_thread_touches_the_menu_bar(monkeypatch):
    monkeypatch.setenv("PYSTRAY_BACKEND", "dummy")
    import pystray

    main_loop, touched = queue.SimpleQueue(), []

    class Icon(pystray.Icon):
        def _run(self):
            self._mark_ready()
            while "stop" not in dict(touched):
                main_loop.get(timeout=60)()

    for name in ("show", "hide", "update_icon", "update_title", "update_menu", "stop"):
        setattr(Icon, f"_{name}", lambda _, name=name: touched.append((name, threading.current_thread())))
    monkeypatch.setattr(pystray, "Icon", Icon)
    monkeypatch.setitem(sys.modules, "PyObjCTools.AppHelper", SimpleNamespace(callAfter=main_loop.put))
    monkeypatch.setitem(sys.modules, "AppKit", appkit := MagicMock())
    from totalrecall_tray.macos import MacPanel

    def as_the_tray_does():
        panel.show(View("running", "Running", (Item("Quit", panel.stop),)))
        panel.stop()

    panel = MacPanel()
    panel.run(View("stopped", "Stopped", ()), as_the_tray_does)
    assert {name for name, _ in touched} == {"show", "update_icon", "update_title", "update_menu", "stop"}
    assert {thread for _, thread in touched} == {threading.current_thread()}
    application = appkit.NSApplication.sharedApplication()
    application.setActivationPolicy_.assert_called_once_with(appkit.NSApplicationActivationPolicyAccessory)

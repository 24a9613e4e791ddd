"""The menu bar of macOS. AppKit allows only the main thread to touch it, and pystray does not see to that."""

from PyObjCTools.AppHelper import callAfter

from totalrecall_tray.panel import Action
from totalrecall_tray.pystray_panel import PystrayPanel


class MacPanel(PystrayPanel):
    def _on_event_thread(self, action: Action) -> None:
        callAfter(action)

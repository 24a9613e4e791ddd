"""The menu bar of macOS. AppKit allows only the main thread to touch it, and pystray does not see to that."""

from AppKit import NSApplication, NSApplicationActivationPolicyAccessory
from PyObjCTools.AppHelper import callAfter

from totalrecall_tray.panel import Action
from totalrecall_tray.pystray_panel import PystrayPanel


class MacPanel(PystrayPanel):
    def __init__(self) -> None:
        # Python is an ordinary application to macOS, and would have an icon in the Dock.
        NSApplication.sharedApplication().setActivationPolicy_(NSApplicationActivationPolicyAccessory)
        super().__init__()

    def _on_event_thread(self, action: Action) -> None:
        callAfter(action)

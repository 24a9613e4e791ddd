"""A real desktop of our own: Xvfb, a private D-Bus, a window manager, a notification daemon and a panel."""

import json
import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from PIL import ImageColor, ImageGrab

from tests.support import eventually
from totalrecall_tray.icon import TILES

PROGRAMS = ("Xvfb", "dbus-daemon", "openbox", "dunst", "dunstctl", "trayer", "xfce4-panel", "xdotool")
XFCE_PANEL = """<?xml version="1.0" encoding="UTF-8"?>
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array"><value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="size" type="uint" value="36"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property>
</channel>
"""


class Desktop:
    def __init__(self):
        self._processes = []
        self.panel = None

    def spawn(self, *command, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._processes.append(subprocess.Popen(command, **quiet | options))
        return self._processes[-1]

    def start(self, monkeypatch):
        def first_line(*command):
            return self.spawn(*command, stdout=subprocess.PIPE, text=True).stdout.readline().strip()

        monkeypatch.setenv(
            "DISPLAY", ":" + first_line("Xvfb", "-displayfd", "1", "-screen", "0", "900x600x24", "-noreset")
        )
        monkeypatch.setenv("NO_AT_BRIDGE", "1")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", first_line("dbus-daemon", "--session", "--print-address"))
        self.spawn("openbox")
        settings = Path.home() / ".config/dunst/dunstrc"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[urgency_normal]\ntimeout = 0\n")  # a notification waits for a slow test
        self.spawn("dunst")

    def start_panel(self, kind):
        from jeepney import message_bus
        from jeepney.io.blocking import open_dbus_connection

        from totalrecall_tray.launch import _has_x11_tray
        from totalrecall_tray.status_notifier import WATCHER

        if kind == "xembed":
            self.panel = self.spawn(
                "trayer", "--edge", "top", "--align", "left", "--height", "32", "--widthtype", "request"
            )
            eventually(_has_x11_tray)
        else:
            settings = Path.home() / ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml"
            settings.parent.mkdir(parents=True, exist_ok=True)
            settings.write_text(XFCE_PANEL)
            self.panel = self.spawn("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
            with open_dbus_connection() as bus:
                eventually(lambda: bus.send_and_get_reply(message_bus.NameHasOwner(WATCHER)).body[0])

    def close(self):
        with ExitStack() as ending:  # one that hangs must not keep the others alive
            for process in self._processes:
                ending.callback(process.kill)
                ending.callback(process.wait, 30)
                ending.callback(process.terminate)

    def screenshot(self):
        return ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")

    def find_icon(self, state):
        """Its middle, by its colour, once the panel shows it in this state."""

        def look():
            corner, tile = self.screenshot().crop((0, 0, 120, 40)), ImageColor.getrgb(TILES[state])
            points = [(x, y) for x in range(120) for y in range(40) if corner.getpixel((x, y)) == tile]
            return len(points) > 40 and [sum(axis) // len(points) for axis in zip(*points, strict=True)]

        return eventually(look)

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], check=True)

    def double_click(self, state):
        self.xdotool("mousemove", *self.find_icon(state), "click", "--repeat", 2, "--delay", 100, 1)

    def open_menu(self, state):
        def below_any_tooltip():
            return self.screenshot().crop((0, 120, 120, 140)).tobytes()

        icon, bare = self.find_icon(state), below_any_tooltip()
        self.xdotool("mousemove", *icon, "sleep", 0.5, "mousedown", 3, "sleep", 0.1, "mouseup", 3)
        eventually(lambda: below_any_tooltip() != bare)
        time.sleep(0.5)  # nothing shows when it has taken the keyboard

    def choose(self, state, *keys):
        self.open_menu(state)
        self.xdotool("key", "--delay", 100, *keys, "Return")

    def dunstctl(self, *arguments):
        return subprocess.run(["dunstctl", *arguments], capture_output=True, text=True).stdout

    def past_notifications(self):
        self.dunstctl("close-all")
        [history] = json.loads(self.dunstctl("history"))["data"]
        return [(entry["summary"]["data"], entry["body"]["data"]) for entry in history]

"""The tray of current Linux desktops: StatusNotifierItem and dbusmenu, spoken directly over D-Bus."""

import threading
from typing import Any

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)
from PIL import Image

from totalrecall_tray.bus import Bus, Notifier
from totalrecall_tray.icon import draw_icon
from totalrecall_tray.panel import Action, Item, State, View

WATCHER = "org.kde.StatusNotifierWatcher"
_ITEM = DBusAddress("/StatusNotifierItem", interface="org.kde.StatusNotifierItem")
_MENU = DBusAddress("/MenuBar", interface="com.canonical.dbusmenu")
_SIZES = (16, 22, 32, 48, 64)

Variant = tuple[str, Any]
Reply = tuple[str, tuple[Any, ...]]  # a signature, and the values


def _pixmaps(state: State) -> list[tuple[int, int, bytes]]:
    def argb(size: int) -> bytes:
        red, green, blue, alpha = draw_icon(state, size).split()
        return Image.merge("RGBA", (alpha, red, green, blue)).tobytes()

    return [(size, size, argb(size)) for size in _SIZES]


def _item_properties(item: Item) -> dict[str, Variant]:
    if not item.label:
        return {"type": ("s", "separator")}
    # A single underscore would mark an access key.
    properties: dict[str, Variant] = {"label": ("s", item.label.replace("_", "__")), "enabled": ("b", item.enabled)}
    if item.checked is not None:
        properties |= {"toggle-type": ("s", "checkmark"), "toggle-state": ("i", int(item.checked))}
    return properties


def _layout(view: View) -> list[set[str]]:
    return [set(_item_properties(item)) for item in view.menu]


class StatusNotifierPanel:
    """Menu id 0 is the menu itself. Panels garble a row whose kind changes, so a new layout has new ids."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._view = View("stopped", "", ())
        self._rows: dict[int, Item] = {}
        self._revision = 1
        self._stopped = threading.Event()
        self.notify = Notifier(bus).notify

    def run(self, view: View, on_ready: Action) -> None:
        self._take(view)
        self._bus.on(MatchRule(type="method_call"), self._answer)
        panel_restarts = MatchRule(type="signal", interface=message_bus.interface, member="NameOwnerChanged")
        panel_restarts.add_arg_condition(0, WATCHER)
        self._bus.on(panel_restarts, lambda _: self._register())
        self._register()
        on_ready()
        self._stopped.wait()

    def show(self, view: View) -> None:
        before = self._rows
        self._take(view)
        self._revision += 1
        for signal in ("NewIcon", "NewToolTip"):
            self._bus.send(new_signal(_ITEM, signal))
        changed = [(number, _item_properties(item)) for number, item in self._rows.items() if number in before]
        self._bus.send(new_signal(_MENU, "ItemsPropertiesUpdated", "a(ia{sv})a(ias)", (changed, [])))
        self._bus.send(new_signal(_MENU, "LayoutUpdated", "ui", (self._revision, 0)))

    def stop(self) -> None:
        self._stopped.set()

    def _take(self, view: View) -> None:
        is_same_layout = _layout(view) == _layout(self._view)
        first = min(self._rows, default=1) if is_same_layout else max(self._rows, default=0) + 1
        self._view, self._rows = view, dict(enumerate(view.menu, first))

    def _register(self) -> None:
        # Not awaited: the panel may ask for our properties before it replies.
        watcher = DBusAddress("/StatusNotifierWatcher", WATCHER, WATCHER)
        self._bus.send(new_method_call(watcher, "RegisterStatusNotifierItem", "s", (self._bus.name,)))

    def _answer(self, call: Message) -> None:
        path, member = (call.header.fields[name] for name in (HeaderFields.path, HeaderFields.member))
        reply = self._reply(path, member, call.body)
        if reply is None:
            self._bus.send(new_error(call, "org.freedesktop.DBus.Error.UnknownMethod", "s", (member,)))
        else:
            self._bus.send(new_method_return(call, reply[0] or None, reply[1]))

    def _reply(self, path: str, member: str, body: tuple[Any, ...]) -> Reply | None:
        properties = self._menu_properties if path == _MENU.object_path else self._icon_properties
        match member:
            case "GetAll":
                return "a{sv}", (properties(),)
            case "Get" if body[1] in properties():
                return "v", (properties()[body[1]],)
            case "Activate":
                self._view.activate(0)
                return "", ()
            case "SecondaryActivate" | "ContextMenu" | "Scroll" | "Ping":
                return "", ()
        return self._menu_reply(member, body)

    def _menu_reply(self, member: str, body: tuple[Any, ...]) -> Reply | None:
        items = {number: _item_properties(item) for number, item in self._rows.items()}
        match member:
            case "GetLayout":
                children: list[Variant] = [("(ia{sv}av)", (number, item, [])) for number, item in items.items()]
                root = (0, {"children-display": ("s", "submenu")}, children)
                return "u(ia{sv}av)", (self._revision, (body[0], items[body[0]], []) if body[0] in items else root)
            case "GetGroupProperties":
                return "a(ia{sv})", ([pair for pair in items.items() if not body[0] or pair[0] in body[0]],)
            case "GetProperty" if body[1] in items.get(body[0], {}):
                return "v", (items[body[0]][body[1]],)
            case "Event" | "EventGroup":
                for number, event, *_ in [body] if member == "Event" else body[0]:
                    if event == "clicked" and (row := self._rows.get(number)) and row.action:
                        row.action()
                return ("", ()) if member == "Event" else ("ai", ([],))
            case "AboutToShow":
                return "b", (False,)
            case "AboutToShowGroup":
                return "aiai", ([], [])
        return None

    def _icon_properties(self) -> dict[str, Variant]:
        texts = {"Category": "ApplicationStatus", "Id": "totalrecall", "Title": "Total Recall", "Status": "Active"}
        texts |= dict.fromkeys(("IconName", "IconThemePath", "AttentionIconName", "OverlayIconName"), "")
        return {name: ("s", text) for name, text in texts.items()} | {
            "IconPixmap": ("a(iiay)", _pixmaps(self._view.state)),
            "ToolTip": ("(sa(iiay)ss)", ("", [], self._view.tooltip, "")),
            "ItemIsMenu": ("b", False),
            "Menu": ("o", _MENU.object_path),
            "WindowId": ("i", 0),
        }

    @staticmethod
    def _menu_properties() -> dict[str, Variant]:
        return {
            "Version": ("u", 3),
            "TextDirection": ("s", "ltr"),
            "Status": ("s", "normal"),
            "IconThemePath": ("as", []),
        }

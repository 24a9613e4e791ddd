"""The D-Bus session bus, and desktop notifications over it."""

import logging
import queue
import threading
from collections.abc import Callable
from html import escape
from typing import Any

from jeepney import DBusAddress, HeaderFields, MatchRule, Message, MessageType, message_bus, new_method_call
from jeepney.io.threading import DBusRouter, open_dbus_connection

from totalrecall_tray.panel import Action

_CALL_SECONDS = 5
_NOTIFICATIONS = DBusAddress(
    "/org/freedesktop/Notifications", "org.freedesktop.Notifications", "org.freedesktop.Notifications"
)

log = logging.getLogger("totalrecall.tray")


class Bus:
    def __init__(self) -> None:
        self._router = DBusRouter(open_dbus_connection("SESSION"))
        self._incoming: queue.Queue[Message] = queue.Queue()
        self._handlers: list[tuple[MatchRule, Callable[[Message], None]]] = []
        self._router.filter(MatchRule(), queue=self._incoming)
        threading.Thread(target=self._dispatch, name="bus", daemon=True).start()

    @classmethod
    def connect(cls) -> "Bus | None":
        try:
            return cls()
        except (KeyError, OSError, ValueError, RuntimeError):  # no address, or none that can be used
            return None

    @property
    def name(self) -> str:
        return str(self._router.unique_name)

    def call(self, message: Message) -> tuple[Any, ...] | None:
        """Call a method on the bus. Return None if nobody answered, or the answer was an error."""
        try:
            reply = self._router.send_and_get_reply(message, timeout=_CALL_SECONDS)
        except Exception as error:  # a timeout, or the bus has gone
            log.warning("No answer over D-Bus: %r", error)
            return None
        return None if reply.header.message_type == MessageType.error else tuple(reply.body)

    def send(self, message: Message) -> None:
        self._router.send(message)

    def has_owner(self, name: str) -> bool:
        return self.call(message_bus.NameHasOwner(name)) == (True,)

    def on(self, rule: MatchRule, handler: Callable[[Message], None]) -> None:
        self._handlers.append((rule, handler))
        if rule.message_type == MessageType.signal:
            self.call(message_bus.AddMatch(rule))

    def _dispatch(self) -> None:
        while True:
            message = self._incoming.get()
            try:
                for rule, handler in self._handlers:
                    if rule.matches(message):
                        handler(message)
            except Exception:
                log.exception("A %s over D-Bus failed", message.header.fields.get(HeaderFields.member))


class Notifier:
    def __init__(self, bus: Bus | None) -> None:
        self._bus = bus
        self._on_click: dict[int, Action] = {}
        if bus:
            bus.on(MatchRule(type="signal", interface=_NOTIFICATIONS.interface, member="ActionInvoked"), self._clicked)

    def notify(self, title: str, body: str, on_click: Action) -> bool:
        abilities = self._bus and self._bus.call(new_method_call(_NOTIFICATIONS, "GetCapabilities"))
        if not self._bus or not abilities:
            return False
        text = escape(body, quote=False) if "body-markup" in abilities[0] else body
        fields: tuple[Any, ...] = ("Total Recall", 0, "", title, text, ["default", "Open"], {}, -1)
        shown = self._bus.call(new_method_call(_NOTIFICATIONS, "Notify", "susssasa{sv}i", fields))
        if shown:
            self._on_click[shown[0]] = on_click
        return shown is not None

    def _clicked(self, message: Message) -> None:
        if action := self._on_click.pop(message.body[0], None):
            action()

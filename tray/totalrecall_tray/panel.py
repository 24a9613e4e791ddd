"""What the tray shows, and what a desktop must provide to show it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol

State = Literal["running", "paused", "stopped", "attention"]
Action = Callable[[], None]


@dataclass(frozen=True)
class Item:
    """One without a label is a separator, and one without an action is greyed out."""

    label: str = ""
    action: Action | None = field(default=None, compare=False)
    checked: bool | None = None
    enabled: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "enabled", self.action is not None)  # compared, where the action is not


@dataclass(frozen=True)
class View:
    state: State
    tooltip: str
    menu: tuple[Item, ...]  # the first is also what a click on the icon does

    def activate(self, position: int) -> None:
        if 0 <= position < len(self.menu) and (action := self.menu[position].action):
            action()


class Panel(Protocol):
    def run(self, view: View, on_ready: Action) -> None:
        """Run the panel on the main thread, until `stop`."""

    def show(self, view: View) -> None: ...

    def notify(self, title: str, body: str, on_click: Action) -> bool:
        """Show a notification. Return False if nothing could show it."""

    def stop(self) -> None: ...

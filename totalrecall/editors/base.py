"""What an editor's module provides."""

import shlex
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from totalrecall import hook
from totalrecall.editors.config_files import FileChange
from totalrecall.editors.payloads import Json
from totalrecall.errors import RecallError
from totalrecall.events import Event
from totalrecall.home import Home


class Editor(ABC):
    name: str  # as in `totalrecall install --NAME`
    label: str
    roles: ClassVar[dict[str, str]]  # the events that we hook, each with its role in hook.py

    @abstractmethod
    def is_present(self) -> bool: ...

    @abstractmethod
    def plan(self, home: Home | None) -> list[FileChange]:
        """The changes that wire the editor to this data folder, or with None, unwire it."""

    @abstractmethod
    def registered_hooks(self) -> dict[str, str]:
        """Our command for each event, as the editor's settings have it now."""

    @abstractmethod
    def registered_server(self) -> Json:
        """Our MCP entry, as the editor's settings have it now; empty if there is none."""

    @abstractmethod
    def read_hook(self, event_name: str, payload: Json, at: int) -> Event | None: ...

    @abstractmethod
    def answer(self, event_name: str, text: str) -> str:
        """What the hook prints to put `text` before the model."""

    def last_used(self) -> int | None:
        """When the editor was last used, by its own files."""
        return None

    def steps_for_user(self) -> list[str]:
        """What only the user can do before our hooks run."""
        return []

    def is_connected(self) -> bool:
        try:
            return bool(self.registered_hooks())
        except RecallError:  # the editor cannot read such settings either
            return False

    def hook_command(self, home: Home, event_name: str, role: str) -> str:
        python, script, data = (Path(path).as_posix() for path in (sys.executable, hook.__file__, home.root))
        # Python exits 2 when its script is gone, and status 2 blocks the user's prompt.
        return shlex.join([python, "-I", "-S", script, data, self.name, event_name, role]) + " || exit 0"


def mcp_entry(home: Home) -> Json:
    # -P, or a folder called totalrecall in the user's project would be imported in our place.
    arguments = ["-P", "-m", "totalrecall", "mcp-server"]
    return {"command": sys.executable, "args": arguments, "env": {"TOTALRECALL_DATA_DIR": str(home.root)}}


def is_our_hook(command: str) -> bool:
    return "totalrecall/hook.py" in command and " -I -S " in command

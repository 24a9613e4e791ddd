"""How each enabled plugin stands. In files, so that a plugin never waits for the database, nor a restore rewinds it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from totalrecall.errors import RecallError
from totalrecall.files import read_json_object, write_atomically
from totalrecall.home import Home

PluginState = Literal["registered", "initializing", "active", "error", "destroyed"]


@dataclass
class PluginRecord:
    name: str
    cursor: int  # the last change that it has been told of
    state: PluginState = "initializing"
    running: str = ""  # the hook that has been called, and has not returned
    attempt: int = 0  # the change that it was called for
    error: str | None = None
    failed_at: int = 0

    def save(self, home: Home) -> None:
        write_atomically(home.plugin_records / f"{self.name}.json", json.dumps(vars(self)).encode())


def plugin_records(home: Home) -> dict[str, PluginRecord]:
    found = {}
    for path in home.plugin_records.glob("*.json"):
        with suppress(RecallError, TypeError):  # the plugin then starts from the present
            found[path.stem] = PluginRecord(**read_json_object(path))
    return found


def drop_plugin_record(home: Home, name: str) -> None:
    (home.plugin_records / f"{name}.json").unlink(missing_ok=True)

"""Finding plugins, and switching them. Nothing here runs a plugin's code."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from totalrecall.core import Core
from totalrecall.errors import NotFound
from totalrecall.language.text import one_line
from totalrecall.settings import PLUGIN_NAME, Settings
from totalrecall.upkeep.plugin_records import PluginRecord, PluginState, drop_plugin_record, plugin_records
from totalrecall.version import __version__

ENTRY_POINTS = "totalrecall.plugins"
BUILT_IN = "built in"
_OURS = {
    "slack": "Posts each finished session's summary to Slack",
    "github": "Records references to GitHub issues and pull requests, and can comment on them",
}


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    description: str
    source: str  # BUILT_IN, an entry point's target, or a file's path
    enabled: bool = False
    state: PluginState = "registered"
    error: str | None = None


def plain_name(name: str) -> str:
    """Return a plugin's name without the prefix that the original's packages had."""
    return name.strip().lower().removeprefix("totalrecall-plugin-")


def enabled_plugins(settings: Settings) -> dict[str, dict[str, Any]]:
    return {plain_name(entry["name"]): entry for entry in settings.plugins if entry.get("enabled", True)}


def _in_file(name: str, path: Path) -> Plugin:
    path, version, description = path / "__init__.py" if path.is_dir() else path, "", ""
    with suppress(OSError, SyntaxError, ValueError):  # it says why when it is enabled
        module = ast.parse(path.read_bytes())
        description = one_line((ast.get_docstring(module) or "").partition("\n")[0], 200)
        stated = re.search(r"^__version__ = '(.+)'", ast.unparse(module), re.MULTILINE)
        version = stated[1] if stated else ""
    return Plugin(name, version, description, str(path))


class Catalogue:
    def __init__(self, core: Core) -> None:
        self._core = core

    def all(self, *, is_running: bool) -> list[Plugin]:
        settings, records = self._core.config.settings, plugin_records(self._core.home)
        listed = []
        for name, plugin in sorted(self._found().items()):
            record, is_on = records.get(name), name in enabled_plugins(settings)
            state: PluginState = record.state if record else "initializing"
            if not (is_on and (is_running or state == "error")):
                was_on = not is_on and any(plain_name(entry["name"]) == name for entry in settings.plugins)
                state = "destroyed" if was_on else "registered"
            listed.append(replace(plugin, enabled=is_on, state=state, error=record.error if is_on and record else None))
        return listed

    def named(self, name: str, *, is_running: bool = True) -> Plugin:
        if found := next((one for one in self.all(is_running=is_running) if one.name == plain_name(name)), None):
            return found
        raise NotFound(f"No plugin is called {name!r}. `totalrecall plugins list` shows them.")

    def switch(self, name: str, *, on: bool) -> None:
        """Enable or disable a plugin.

        A plugin hears of what happens from the moment that it is enabled, also while no worker runs.
        """
        core, plugin = self._core, self.named(name)
        record = plugin_records(core.home).get(plugin.name) if plugin.enabled else None
        if on:
            core.catch_up()
            PluginRecord(plugin.name, record.cursor if record else core.store.changes.latest()).save(core.home)
        entries = {plain_name(entry["name"]): entry for entry in core.config.checked().plugins}
        entries[plugin.name] = entries.get(plugin.name, {"name": plugin.name}) | {"enabled": on}
        core.config.set("plugins", list(entries.values()))
        if not on:
            drop_plugin_record(core.home, plugin.name)
            core.store.deliveries.cancel(plugin.name)

    def _found(self) -> dict[str, Plugin]:
        """Return the plugins by name.

        Of two with one name, a path in the settings wins over the folder, and that over a package.
        """
        home, found = self._core.home, []
        for point in entry_points(group=ENTRY_POINTS):
            facts = point.dist.metadata.json if point.dist else {}
            found.append(Plugin(point.name, str(facts.get("version", "")), str(facts.get("summary", "")), point.value))
        found += (_in_file(path.stem, path) for path in home.plugins.glob("*.py"))
        found += (_in_file(path.parent.name, path) for path in home.plugins.glob("*/__init__.py"))
        for entry in self._core.config.settings.plugins:
            if "path" in entry or not any(plain_name(other.name) == plain_name(entry["name"]) for other in found):
                path = Path(entry.get("path", f"{entry['name']}.py")).expanduser()
                found.append(_in_file(entry["name"], home.plugins / path))
        found += (Plugin(name, __version__, description, BUILT_IN) for name, description in _OURS.items())
        named = (replace(plugin, name=plain_name(plugin.name)) for plugin in found)
        return {plugin.name: plugin for plugin in named if re.fullmatch(PLUGIN_NAME, plugin.name)}

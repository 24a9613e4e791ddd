"""The worker's child processes: one for each enabled plugin, the hub, and an import. Each ends with the worker."""

import subprocess
import threading
import time
from dataclasses import dataclass

from totalrecall.core import Core
from totalrecall.operations.changes import ChangeLog
from totalrecall.operations.results import PluginRecord, drop_plugin_record, plugin_records
from totalrecall.plugins.catalogue import Catalogue, Plugin, enabled_plugins
from totalrecall.service.chores import has_history_waiting
from totalrecall.service.control import spawn_detached, wait_until

_HUB, _IMPORT = "(hub)", "(import)"  # no plugin has such a name
_MODULES = {_HUB: "totalrecall.worker.syncing", _IMPORT: "totalrecall.service.importing"}
_LOOK_SECONDS = 1
_START_SECONDS = 20
_EXIT_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 600


@dataclass
class _Child:
    settings: object  # it starts again when these change
    process: "subprocess.Popen[bytes] | None" = None
    crashes: int = 0
    start_at: float = 0


class Children:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._children: dict[str, _Child] = {}
        self._lock = threading.RLock()
        self._is_closed = False

    def step(self) -> float:
        """Start and stop children until they are those that the settings ask for."""
        with self._lock:
            if self._is_closed or self._core.config.problems:  # then nobody knows what is wanted
                return _LOOK_SECONDS
            wanted = self._wanted()
            self._stop([name for name, child in self._children.items() if wanted.get(name) != child.settings])
            for name in plugin_records(self._core.home).keys() - wanted.keys():
                drop_plugin_record(self._core.home, name)
            for name, settings in wanted.items():
                self._keep_running(name, self._children.setdefault(name, _Child(settings)))
        return _LOOK_SECONDS

    def switch_plugin(self, name: str, *, on: bool) -> Plugin:
        """Enable or disable a plugin, and return once it has started, failed or stopped.

        Enabling again starts it afresh.
        """
        catalogue = Catalogue(self._core)
        with self._lock:
            name = catalogue.named(name).name
            self._stop([name] if name in self._children else [])
            catalogue.switch(name, on=on)
            self.step()
        wait_until(
            lambda: getattr(plugin_records(self._core.home).get(name), "state", "") != "initializing", _START_SECONDS
        )
        return catalogue.named(name)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop(list(self._children))

    def _wanted(self) -> dict[str, object]:
        settings = self._core.config.settings
        wanted: dict[str, object] = {
            name: (entry, {key: value for key, value in settings.by_key().items() if key.startswith(f"{name}.")})
            for name, entry in enabled_plugins(settings).items()
        }
        if settings.hub_url:
            wanted[_HUB] = settings.hub_url
        if has_history_waiting(self._core) or self._is_running(_IMPORT):  # which reports after its last file
            wanted[_IMPORT] = settings.excluded
        return wanted

    def _is_running(self, name: str) -> bool:
        child = self._children.get(name)
        return bool(child and child.process and child.process.poll() is None)

    def _keep_running(self, name: str, child: _Child) -> None:
        if child.process and (status := child.process.poll()) is not None:
            child.process.communicate()
            child.process, child.crashes = None, child.crashes + 1
            cannot_start = name not in _MODULES and self._note_crash(name, status)
            child.start_at = (
                float("inf") if cannot_start else time.monotonic() + min(2**child.crashes, _LONGEST_PAUSE_SECONDS)
            )
        if child.process is None and time.monotonic() >= child.start_at:
            home = self._core.home
            root = str(home.root)
            module = [_MODULES[name], root] if name in _MODULES else ["totalrecall.plugins", root, name]
            child.process = spawn_detached(module, home, ends_with_parent=True)

    def _note_crash(self, name: str, status: int) -> bool:
        """Note a plugin's crash. Return whether it could not even start, and so would fail in the same way again."""
        home = self._core.home
        record = plugin_records(home).get(name) or PluginRecord(name, ChangeLog(self._core).seq)
        if record.state == "error" and not record.running and not status:
            return True
        step, record.running = record.running or "It", ""
        record.error = (
            f"{step} did not return in time, or ended its process. See {home.logs / f'plugin-{name}.hang.log'}."
        )
        record.state, record.failed_at = "error", self._core.clock()
        record.cursor = max(record.cursor, record.attempt)  # the event that did it is not offered again
        record.save(home)
        return step in ("loading", "init")

    def _stop(self, names: list[str]) -> None:
        processes = [process for name in names if (process := self._children.pop(name).process)]
        for process in processes:
            if process.stdin:
                process.stdin.close()
        wait_until(lambda: all(process.poll() is not None for process in processes), _EXIT_SECONDS)
        for process in processes:
            process.kill()
            process.wait()

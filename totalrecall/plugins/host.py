"""Telling one plugin what the change log says. It has a process to itself, so it can harm nothing else."""

import faulthandler
import importlib.util
import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import EntryPoint
from typing import Any

import pluggy

from totalrecall.core import Core
from totalrecall.errors import RecallError
from totalrecall.language.text import one_line
from totalrecall.memory.redaction import REDACTED, redact
from totalrecall.model.records import OBSERVATIONS
from totalrecall.operations.sessions import describe_session
from totalrecall.plugins import Hooks
from totalrecall.plugins.catalogue import BUILT_IN, ENTRY_POINTS, Catalogue, enabled_plugins
from totalrecall.plugins.deliveries import Outbox, summary_of
from totalrecall.plugins.github import GitHub
from totalrecall.plugins.slack import Slack
from totalrecall.sdk import TotalRecall
from totalrecall.sdk.results import Message, Observation, Session, Summary
from totalrecall.service.logs import log_to
from totalrecall.store.ledgers import Change
from totalrecall.story.summaries import rendered
from totalrecall.upkeep.plugin_records import PluginRecord, plugin_records

HOOK_SECONDS = 10
_DELIVERY_SECONDS = 300
_POLL_SECONDS = 0.5
_BATCH = 200
_SHORTEST_SECRET = 8

log = logging.getLogger("totalrecall.plugins")


def _texts_in(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _texts_in(item)]
    return [value] if isinstance(value, str) and len(value) >= _SHORTEST_SECRET else []


class Host:
    def __init__(self, core: Core, name: str) -> None:
        self._core = core
        self._name = name
        settings = core.config.settings
        self._config = enabled_plugins(settings).get(name, {}).get("config", {})
        self._secrets = _texts_in([self._config, settings.slack_url, settings.github_token, settings.hub_url])
        latest = core.store.changes.latest()
        self._record = plugin_records(core.home).get(name) or PluginRecord(name, latest)
        self._record.cursor = min(self._record.cursor, latest)
        self._manager = pluggy.PluginManager("totalrecall")
        self._manager.add_hookspecs(Hooks)
        self._outbox: Outbox | None = None
        self._summary_told = (0, "")
        log_to(core.home.logs / f"plugin-{name}.log", settings.log_level, self._without_secrets)
        self._hangs = (core.home.logs / f"plugin-{name}.hang.log").open("w")

    def run(self, ending: threading.Event) -> None:
        logger = log.getChild(self._name)
        start = partial(self._manager.hook.init, sdk=cache(self._open_memory), logger=logger, config=self._config)
        is_started = self._attempt("loading", self._load) and self._attempt("init", start)
        self._record.state = "active" if is_started else "error"
        self._save()
        while is_started and not ending.is_set():
            changes = self._core.store.changes.after(self._record.cursor, _BATCH)
            for change in changes:
                if ending.is_set():
                    break
                self._record.attempt = change.seq
                hook, arguments = self._call_for(change)
                if hook and (caller := getattr(self._manager.hook, hook)).get_hookimpls():
                    self._attempt(hook, partial(caller, **arguments))
                self._record.cursor = change.seq
            if changes:
                self._save()
            if self._outbox and self._outbox.is_due() and not ending.is_set():
                self._attempt("sending", self._outbox.send_next, _DELIVERY_SECONDS)
                self._save()
            if len(changes) < _BATCH:
                ending.wait(_POLL_SECONDS)
        if is_started:
            self._attempt("destroy", self._manager.hook.destroy)
            self._save()

    def _load(self) -> None:
        source = Catalogue(self._core).named(self._name).source
        if source == BUILT_IN:
            plugin: Any = {"slack": Slack, "github": GitHub}[self._name](self._core)
            self._outbox = plugin.outbox
        elif os.path.isabs(source):
            spec = importlib.util.spec_from_file_location(f"totalrecall_plugin_{self._name.replace('.', '_')}", source)
            if not (spec and spec.loader and os.path.isfile(source)):
                raise RecallError(f"{source} is no Python file. Correct its path in the `plugins` setting.")
            plugin = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(plugin)
        else:
            plugin = EntryPoint(self._name, source, ENTRY_POINTS).load()
        self._manager.register(plugin)
        self._manager.check_pending()
        if not self._manager.get_hookcallers(plugin):
            raise RecallError("It has no hook. Mark its functions with `totalrecall.plugins.hookimpl`.")

    def _open_memory(self, project: str) -> TotalRecall:
        memory = TotalRecall(project, self._core.home.root)
        memory._core.store.changes.always_from("derived")  # or a plugin would hear its own echo for ever
        return memory

    def _call_for(self, change: Change) -> tuple[str, dict[str, object]]:
        """Return the hook to call for a change: none for what was imported or synced, or has been forgotten since."""
        store = self._core.store
        if change.source or change.action not in ("created", "updated") or change.subject == "checkpoint":
            return "", {}
        if change.subject == "session" and (session := store.sessions.get(change.subject_id)):
            summary, described = summary_of(store, session.key), Session.of(describe_session(self._core, session))
            if change.action == "created":
                return "on_session_start", {"session": described}
            return "on_session_end", {"session": described, "summary": summary and Summary.of(summary)}
        memory = None if change.subject == "session" else store.memories.get(change.subject_id)
        memory = memory and rendered(store, memory)
        if memory and memory.kind == "summary" and self._summary_told != (memory.id, memory.content):
            self._summary_told = (memory.id, memory.content)
            return "on_summary", {"summary": Summary.of(memory)}
        if memory and change.action == "created" and memory.kind in OBSERVATIONS:
            return "on_observation", {"observation": Observation.of(memory)}
        if memory and change.action == "created" and memory.kind in ("prompt", "message"):
            return "on_message", {"message": Message.of(memory)}
        return "", {}

    def _attempt(self, step: str, call: Callable[[], object], seconds: int = HOOK_SECONDS) -> bool:
        self._record.running = step
        self._save()
        # Its timer is no Python thread, so it ends even a call that never lets go of the interpreter.
        faulthandler.dump_traceback_later(seconds, exit=True, file=self._hangs)
        try:
            call()
        except BaseException as error:
            cause = str(error) if isinstance(error, RecallError) else f"{step} raised {type(error).__name__}: {error}"
            log.error("%s\n%s", cause, "".join(traceback.format_tb(error.__traceback__)))
            self._record.error, self._record.failed_at = one_line(self._without_secrets(cause), 400), self._core.clock()
            return False
        else:
            if step in ("init", "sending") and self._outbox:
                self._record.error = None
            return True
        finally:
            faulthandler.cancel_dump_traceback_later()
            self._record.running = ""

    def _save(self) -> None:
        if self._name in enabled_plugins(self._core.config.settings):
            self._record.save(self._core.home)

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return redact(text)

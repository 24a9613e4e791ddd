"""Proving that each part works, by using it. Every failure names its remedy."""

import json
import os
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from totalrecall.capture.envelope import PROBE
from totalrecall.core import Core
from totalrecall.editors import EDITORS
from totalrecall.editors.kit.base import Editor
from totalrecall.editors.kit.payloads import Json
from totalrecall.editors.kit.wiring import chosen_editors, installations, rewire
from totalrecall.errors import RecallError
from totalrecall.exchange.legacy.adoption import older_database
from totalrecall.home import Home
from totalrecall.language.text import count, some_of
from totalrecall.operations.hub import Hub
from totalrecall.service.control import WorkerControl, wait_until
from totalrecall.times import HOUR, describe_day
from totalrecall.upkeep.stored_secrets import StoredSecrets

_FIX = "Run `totalrecall doctor --fix`."
_RESTORE = "Restore a backup: `totalrecall backup list`, then `totalrecall backup restore FILE`."
_MOST_NAMED = 20
_ARRIVAL_SECONDS = 3
_HANDSHAKE_SECONDS = 30

Outcome = Literal["ok", "warning", "failed"]
Finding = tuple[Outcome, str, str]  # with what was seen, and the remedy


@dataclass(frozen=True)
class Diagnosis:
    name: str
    outcome: Outcome
    detail: str
    remedy: str


def examine(
    home: Home, *, fix: bool, while_mending: Callable[[str], AbstractContextManager[object]] = nullcontext
) -> Iterator[Diagnosis]:
    """Yield the result of each check.

    `while_mending` is given the check's name, and is entered for its repair, which may take minutes.
    """
    try:
        core = Core(home)
    except RecallError as error:
        yield Diagnosis("Database", "failed", "It cannot be opened.", str(error))
        return
    with core:
        doctor = _Doctor(core)
        for name, check, repair in doctor.checks():
            finding = _attempt(check)
            if fix and repair and finding[0] != "ok":
                with while_mending(name):
                    finding = _attempt(partial(_repaired, repair, check))
            yield Diagnosis(name, *finding)


def _attempt(check: Callable[[], Finding]) -> Finding:
    try:
        return check()
    except (RecallError, OSError) as error:
        return "failed", "It could not be checked or mended.", str(error)


def _repaired(repair: Callable[[], object], check: Callable[[], Finding]) -> Finding:
    repair()
    outcome, detail, remedy = check()
    return outcome, f"Fixed. {detail}" if outcome == "ok" else detail, remedy


class _Doctor:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._home = core.home
        self._store = core.store
        self._stored_secrets = StoredSecrets(core.store, core.backups, core.clock)

    def checks(self) -> Iterator[tuple[str, Callable[[], Finding], Callable[[], object] | None]]:
        core = self._core
        yield "Settings", self._settings, None
        yield "Permissions", self._permissions, self._make_private
        yield "Database", self._database, None
        yield "Keyword index", self._keyword_index, self._store.memories.rebuild_keyword_index
        yield "Secrets", self._secrets, self._stored_secrets.remove  # after the index that it writes to is mended
        yield "Vector index", self._vector_index, self._rebuild_vector_index
        yield "Model", self._model, partial(core.indexer.start, download=True)
        chosen = [(editor.name, editor.place) for editor in chosen_editors(self._home)]
        for editor in installations(self._home):
            if (editor.name, editor.place) in chosen or editor.is_connected():
                reconnect = partial(rewire, self._home, editor, connect=True)
                yield f"{editor} hooks", partial(self._hooks, editor), reconnect
                yield f"{editor} MCP", partial(self._mcp, editor), reconnect
            elif editor.is_present():
                yield editor.label, partial(_not_connected, editor), None
        yield "Spool", self._spool, core.spool.retry_set_aside
        yield "Worker", self._worker, None
        if core.config.settings.plugins or core.config.settings.hub_url:
            yield "Plugins and hub", self._sharing, None
        yield "Backups", self._backups, core.back_up

    def _settings(self) -> Finding:
        if problems := self._core.config.problems:
            return "failed", " ".join(problems), f"Correct {self._home.config}, or use `totalrecall config set`."
        return "ok", "All are valid.", ""

    def _paths_with_wrong_permissions(self) -> list[Path]:
        home = self._home
        paths = [] if sys.platform == "win32" else [home.root, home.spool, home.database, home.worker_token]
        return [path for path in paths if path.exists() and path.stat().st_mode & 0o677 != 0o600]

    def _permissions(self) -> Finding:
        if exposed := self._paths_with_wrong_permissions():
            return "failed", f"Not private and writable: {', '.join(map(str, exposed))}", _FIX
        return "ok", "Only you can read the data folder.", ""

    def _make_private(self) -> None:
        for path in self._paths_with_wrong_permissions():
            path.chmod(0o700 if path.is_dir() else 0o600)

    def _database(self) -> Finding:
        if damage := self._store.integrity.damage():
            return "failed", f"It is damaged: {damage[0]}", _RESTORE
        if problems := self._core.health.database_problems():
            return "failed", "It is new, but there are backups of an earlier one.", " ".join(problems)
        if not self._store.memories.total() and (older := older_database(self._home)):
            return "warning", "An older program's memories are not in it.", f"Run `totalrecall import {older}`."
        return "ok", f"It is intact, with {count(self._store.memories.total(), 'memory', 'memories')}.", ""

    def _secrets(self) -> Finding:
        found = self._stored_secrets.find()
        places = [some_of([f"#{memory_id}" for memory_id in found.memories], _MOST_NAMED)] if found.memories else []
        if found.other_texts:
            places.append(f"{count(found.other_texts, 'text')} of versions, checkpoints or tasks")
        places += [path.name for path in found.backups.found]
        if places:
            remedy = "Run `totalrecall doctor --fix` to remove it for good. Change any key that was shared or exported."
            return "failed", f"What looks like a secret is stored in {'; '.join(places)}.", remedy
        if unread := ", ".join(map(str, found.backups.failed)):
            return (
                "warning",
                f"None is in the database, but these cannot be checked: {unread}",
                "Delete them if you can.",
            )
        return "ok", "None is recognised in the database or its backups.", ""

    def _keyword_index(self) -> Finding:
        return _index_finding(self._store.integrity.keyword_index_agrees())

    def _vector_index(self) -> Finding:
        return _index_finding(self._store.integrity.vector_index_agrees())

    def _rebuild_vector_index(self) -> None:
        self._store.vectors.enqueue_missing()
        self._store.vectors.invalidate()
        self._core.indexer.start()

    def _model(self) -> Finding:
        indexer = self._core.indexer
        if not (indexer.start() and indexer.query_vector("a trial")):
            return "warning", "Search is by keyword only.", str(indexer.problem)
        return "ok", f"{self._core.embedder.name} embeds; {self._store.vectors.backlog():,} memories are waiting.", ""

    def _hooks(self, editor: Editor) -> Finding:
        hooks = editor.registered_hooks()
        if obstacles := editor.obstacles():
            return "failed", "The editor will not run them.", " ".join(obstacles)
        if missing := [event for event in editor.roles if event not in hooks and event not in editor.optional_events]:
            return "failed", f"Not registered: {', '.join(missing)}.", _FIX
        if self._core.pause.is_on:
            return "warning", "Capture is paused, so they were not tried.", "Run `totalrecall unpause`."
        for runner in [editor, *_borrowers_of(editor)]:
            if lost := ", ".join(self._lost_events(editor, hooks, runner)):
                return "failed", f"Run as {runner.label} runs them, their events did not arrive: {lost}.", _FIX
        if editor.steps_for_user() and not self._store.sessions.last_capture(editor.name):
            return "warning", "They work, but the editor has not run one yet.", " ".join(editor.steps_for_user())
        return "ok", f"All {len(hooks)} ran, and their events arrived.", ""

    def _lost_events(self, editor: Editor, hooks: dict[str, str], runner: Editor) -> list[str]:
        nonce = uuid.uuid4().hex
        for event, command in hooks.items():
            launch = runner.launch(event, command, json.dumps({PROBE: nonce}))
            with suppress(subprocess.TimeoutExpired, OSError):  # either way, the event is found missing below
                subprocess.run(launch.arguments, input=launch.stdin.encode(), capture_output=True, timeout=10)

        def lost() -> list[str]:
            self._core.spool.drain(_ARRIVAL_SECONDS)
            return [event for event in hooks if self._store.state.get(f"probe.{editor.name}.{event}") != nonce]

        return [] if wait_until(lambda: not lost(), _ARRIVAL_SECONDS) else lost()

    def _mcp(self, editor: Editor) -> Finding:
        entry = editor.registered_server()
        if not entry:
            return "failed", "The server is not registered.", _FIX
        try:
            tools = _count_tools(entry)
        except Exception:  # the client reports a dead server in many ways
            tools = 0
        if not tools:
            return "failed", f"`{entry.get('command')}` did not answer as our MCP server.", _FIX
        return "ok", f"It answered, with {tools} tools.", ""

    def _spool(self) -> Finding:
        self._core.spool.drain(10)
        if problems := self._core.health.spool_problems():
            return "failed", "Events are not being stored.", " ".join(problems)
        return "ok", "Nothing is stuck.", ""

    def _worker(self) -> Finding:
        control = WorkerControl(self._home)
        if not control.stopped_by_user and not control.address():
            control.start()
        if (address := control.address()) is None:
            return "warning", "You have stopped it, so only briefings work.", "Run `totalrecall worker start`."
        control.call("GET", "/api/status", seconds=5)
        if failures := self._core.health.job_problems():
            return "failed", " ".join(failures), "The job is tried again within the hour."
        return "ok", f"It answers at {address.url}.", ""

    def _sharing(self) -> Finding:
        if self._core.config.settings.hub_url:
            Hub(self._core).sync()
        if problems := self._core.health.sharing_problems():
            return "failed", " ".join(problems), "Mend the cause, then run `totalrecall plugins enable NAME`."
        return "ok", "Nothing is failing.", ""

    def _backups(self) -> Finding:
        core, settings = self._core, self._core.config.settings
        newest = next(iter(core.backups.all()), None)
        if newest is None:
            if settings.backups and self._store.memories.total():
                return "warning", "There is none yet.", "Run `totalrecall backup create`."
            return "ok", "There is none yet.", ""
        try:
            core.backups.verify(newest.path)
        except RecallError:
            return "failed", f"The newest, {newest.path.name}, is damaged.", "Run `totalrecall backup create`."
        made = describe_day(newest.created_at, core.clock())
        if settings.backups and core.clock() - newest.created_at > 3 * settings.backup_hours * HOUR:
            return "warning", f"The newest is from {made}.", "Run `totalrecall backup create`."
        return "ok", f"The newest, from {made}, can be restored.", ""


def _borrowers_of(editor: Editor) -> list[Editor]:
    """Return the editors that are recorded only through this editor's hooks, and run them in another way."""
    others = EDITORS if editor.hooks_run_in_other_editors else ()
    return [
        other for other in others if other.puts_payload_in_command and other.is_present() and not other.is_connected()
    ]


def _index_finding(agrees: bool) -> Finding:
    return ("ok", "It agrees with the memories.", "") if agrees else ("failed", "It disagrees with the memories.", _FIX)


def _not_connected(editor: Editor) -> Finding:
    return "warning", "It is installed, but not connected.", f"Run `totalrecall install --{editor.name}`."


def _count_tools(entry: Json) -> int:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    async def shake_hands() -> int:
        server = StdioServerParameters(command=entry["command"], args=entry.get("args", []), env=entry.get("env"))
        with open(os.devnull, "w") as errors, anyio.fail_after(_HANDSHAKE_SECONDS):
            async with Client(stdio_client(server, errors)) as client:
                return len((await client.list_tools()).tools)

    return anyio.run(shake_hands)

"""Finding, starting, stopping and calling the worker from another process."""

import json
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from totalrecall import hook
from totalrecall.errors import NotFound, RecallError, WorkerUnavailable
from totalrecall.files import write_atomically
from totalrecall.home import Home
from totalrecall.settings import Config

START_SECONDS = 30
STOP_SECONDS = 10
CALL_SECONDS = 30
_UNINSTALLED = "uninstalled"


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"


def spawn_detached(arguments: list[str], home: Home, *, ends_with_parent: bool = False) -> "subprocess.Popen[bytes]":
    """Run a module of this installation with no window. By default it outlives its parent."""
    # The variables of whichever session happened to start it mean nothing to a shared process.
    environment = {name: value for name, value in os.environ.items() if name != "TOTALRECALL_PROJECT"}
    environment |= {"TOTALRECALL_DATA_DIR": str(home.root), "TOTALRECALL_MODEL_DIR": str(home.models)}
    environment["OPENBLAS_NUM_THREADS"] = "1"  # or numpy reserves a thread and a buffer for every core
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *arguments],
        stdin=subprocess.PIPE if ends_with_parent else subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=home.root,
        env=environment,
        start_new_session=True,
        creationflags=hook.NO_WINDOW if sys.platform == "win32" else 0,
    )


def when_parent_ends(action: Callable[[], object]) -> None:
    """Run an action when the parent ends. A child spawned with `ends_with_parent` then sees its input close."""

    def watch() -> None:
        _wait_for_end_of_input()
        action()

    threading.Thread(target=watch, daemon=True).start()


def _wait_for_end_of_input() -> None:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # A read that waits holds up every other use of its handle, and loading a library such as numpy is one.
        with suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0), 0)
                time.sleep(0.2)
    else:
        os.read(0, 1)


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True


def quit_tray(home: Home) -> bool:
    """Quit the tray, which takes the worker with it. Return whether one was running."""
    if was_running := hook.is_locked(str(home.tray_lock)):
        home.tray_quit.touch()
        wait_until(lambda: not hook.is_locked(str(home.tray_lock)), 3 * STOP_SECONDS)
    return was_running


class WorkerControl:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def is_starting(self) -> bool:
        """Return whether a worker that this object started still exists. Asking also reaps one that has ended."""
        return self._child is not None and self._child.poll() is None

    @property
    def is_alive(self) -> bool:
        return hook.is_locked(str(self._home.worker_lock))

    @property
    def stopped_by_user(self) -> bool:
        return self._home.stopped.exists()

    def address(self) -> Address | None:
        """Return the worker's address, or None unless it is alive: after a crash, anyone could be listening on its
        port.
        """
        # The lock first: whoever holds it has removed the address of the worker before.
        if not self.is_alive or len(recorded := hook.read(str(self._home.worker_address)).split()) != 3:
            return None
        return Address(recorded[0], int(recorded[1]), int(recorded[2]))

    def token(self) -> str:
        return hook.read(str(self._home.worker_token))

    def ensure_token(self) -> str:
        """Return the token, making it under the worker's lock.

        It survives restarts, so open dashboards stay signed in.
        """
        if len(self.token()) < 32:
            write_atomically(self._home.worker_token, secrets.token_hex(32).encode())
        return self.token()

    def start_on_demand(self) -> None:
        """Start the worker without waiting for it."""
        if not (self.stopped_by_user or self.is_starting or self.is_alive):
            self._child = spawn_detached(["totalrecall.worker"], self._home)

    def start(self) -> Address:
        """Start the worker, and return once it serves."""
        Config(self._home.config).checked()
        self._home.create()
        self._home.stopped.unlink(missing_ok=True)
        # One that is on its way out is waited for, and then replaced.
        wait_until(self._answers_or_is_gone, START_SECONDS)
        self.start_on_demand()
        wait_until(self._answers_or_is_gone, START_SECONDS)
        if (address := self.address()) and self._answers():
            return address
        reason = hook.read(str(self._home.worker_failure)) or f"See {self._home.logs / 'worker.log'}."
        raise WorkerUnavailable(f"The worker did not start. {reason}")

    def stop(self, *, for_good: bool = True) -> bool:
        """Stop the worker, and return whether it was running.

        With `for_good`, hooks and MCP will not start it again.
        """
        if for_good:
            self._home.create()
            self._home.stopped.touch()
        wait_until(lambda: self.address() or not (self.is_starting or self.is_alive), START_SECONDS)
        if (address := self.address()) is None:
            return False
        try:
            self.call("POST", "/api/worker/stop", seconds=2)  # Windows has no signal that asks nicely
        except RecallError:
            self._signal(address, signal.SIGTERM)
        if not wait_until(lambda: self.address() != address, STOP_SECONDS):
            self._signal(address, getattr(signal, "SIGKILL", signal.SIGTERM))
        wait_until(lambda: not self.is_alive or self.address() not in (None, address), STOP_SECONDS)
        wait_until(lambda: not self.is_starting, STOP_SECONDS)
        return True

    def stop_until_reinstalled(self) -> None:
        """Stop it until the next install. An editor that is still open would otherwise start it again."""
        if self._home.root.is_dir():
            self._home.stopped.write_text(_UNINSTALLED)
            self.stop()

    def allow_start_after_install(self) -> None:
        if hook.read(str(self._home.stopped)) == _UNINSTALLED:
            self._home.stopped.unlink()

    def dashboard_link(self, address: Address, page: str = "") -> str:
        """Return a link to the dashboard. The token rides in the fragment, which browsers never send."""
        if page:
            page += "&" if "?" in page else "?"
        return f"{address.url}/#{page}token={self.token()}"

    def call(self, method: str, path: str, body: object = None, *, seconds: float = CALL_SECONDS) -> Any:
        import httpx

        if (address := self.address()) is None:
            raise WorkerUnavailable("The worker is not running. Run `totalrecall worker start`.")
        try:
            # Without trust_env, no proxy ever sees the token. Loopback needs no certificates loaded.
            response = httpx.request(
                method,
                address.url + path,
                content=None if body is None else json.dumps(body),
                headers={"X-Worker-Token": self.token(), "Content-Type": "application/json"},
                timeout=seconds,
                trust_env=False,
                verify=False,
            )
            answer = response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise WorkerUnavailable(
                f"The worker did not answer ({type(error).__name__}). Run `totalrecall worker restart`."
            ) from error
        if response.is_error:
            raise (NotFound if response.status_code == 404 else RecallError)(answer["error"])
        return answer

    def _signal(self, worker: Address, number: int) -> None:
        if self.address() == worker:  # it still holds the lock, so the pid is still its own
            with suppress(ProcessLookupError):
                os.kill(worker.pid, number)

    def _answers_or_is_gone(self) -> bool:
        return not (self.is_starting or self.is_alive) or self._answers()

    def _answers(self) -> bool:
        try:
            return bool(self.call("GET", "/health", seconds=2))
        except RecallError:
            return False

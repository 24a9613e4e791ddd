"""The worker process: one per data folder, from taking the lock to a clean exit."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from filelock import BaseFileLock, FileLock

from totalrecall.core import Core
from totalrecall.editors.kit.wiring import update_after_upgrade
from totalrecall.errors import RecallError, WorkerUnavailable, explain_os_error
from totalrecall.files import when_free, write_atomically
from totalrecall.home import Home
from totalrecall.service.control import Address, WorkerControl, wait_until
from totalrecall.service.footprint import limit_memory
from totalrecall.service.logs import log_to
from totalrecall.settings import Config, Settings

_PORTS_TRIED = 50
_LEAVING_SECONDS = 0.5  # for a worker on its way out
_LOCK_SECONDS = 10  # a hook that looks at the lock holds it for an instant
_THREAD_EXIT_SECONDS = 3

log = logging.getLogger(__name__)


class AlreadyRunning(WorkerUnavailable):
    pass


def serve(home: Home, on_ready: Callable[[Address], None] = lambda _: None) -> None:
    """Serve until a signal or a request says stop."""
    limit_memory()
    try:
        lock = _take_lock(home)
    except OSError as error:
        raise WorkerUnavailable(explain_os_error(error, home.root)) from error
    try:
        home.worker_failure.unlink(missing_ok=True)
        config = Config(home.config)
        log_to(home.logs / "worker.log", config.settings.log_level)
        settings = config.checked()
        with Core(home, creates_folder=False) as core:
            update_after_upgrade(home)
            _run(core, settings, on_ready)
    except (RecallError, OSError) as error:
        log.error("The worker cannot run: %s", error)
        with suppress(OSError):
            write_atomically(home.worker_failure, str(error).encode())
        raise WorkerUnavailable(str(error)) from error
    finally:
        when_free(lambda: home.worker_address.unlink(missing_ok=True))  # whoever stops it is watching this file
        lock.release()


def _take_lock(home: Home) -> BaseFileLock:
    """Take the worker's lock.

    Clients trust the address while the lock is held, so one that a crash left must go before it is taken.
    """
    # One start at a time, or this could remove the address of a worker that started meanwhile.
    with FileLock(home.worker_start_lock):
        if not wait_until(lambda: not WorkerControl(home).is_alive, _LEAVING_SECONDS):
            raise AlreadyRunning("A worker is already running for this data folder.")
        home.worker_address.unlink(missing_ok=True)
        lock = FileLock(home.worker_lock)
        lock.acquire(timeout=_LOCK_SECONDS)
        return lock


def _run(core: Core, settings: Settings, on_ready: Callable[[Address], None]) -> None:
    from werkzeug.serving import make_server

    from totalrecall.worker.app import create_app
    from totalrecall.worker.background import start_jobs, start_threads
    from totalrecall.worker.state import Worker

    worker = Worker(core, WorkerControl(core.home).ensure_token())
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: worker.stopping.set())
    with _listen(settings.worker_host, settings.worker_port) as listener:
        address = worker.address = Address(settings.worker_host, listener.getsockname()[1], os.getpid())
        server = make_server(address.host, address.port, create_app(worker), threaded=True, fd=listener.fileno())
    threading.Thread(target=server.serve_forever, name="http", daemon=True).start()
    scheduler = start_jobs(worker)
    threads = start_threads(worker, scheduler)
    write_atomically(core.home.worker_address, f"{address.host} {address.port} {address.pid}\n".encode())
    log.info("Serving on %s", address.url)
    on_ready(address)
    # Without its lock file a second worker could start, so this one leaves with its folder.
    while not worker.stopping.wait(1) and core.home.worker_lock.exists():
        pass
    worker.stopping.set()
    scheduler.shutdown(wait=False)
    worker.children.close()
    for thread in threads:
        thread.join(_THREAD_EXIT_SECONDS)
    worker.feed.wait_for_listeners(_THREAD_EXIT_SECONDS)
    server.shutdown()
    server.server_close()
    log.info("Stopped")


def _listen(host: str, first_port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in range(first_port, min(first_port + _PORTS_TRIED, 65536)):
        with suppress(OSError):
            return socket.create_server((host, port), family=family, backlog=128)
    return socket.create_server((host, 0), family=family, backlog=128)

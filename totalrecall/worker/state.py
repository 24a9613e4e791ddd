"""What one worker's routes and threads share."""

import logging
import threading
import time
import traceback
from collections import deque

from flask import current_app

from totalrecall.core import Core
from totalrecall.errors import RecallError, StoreClosed
from totalrecall.operations.results import describe_failure
from totalrecall.service.control import Address
from totalrecall.worker.children import Children
from totalrecall.worker.feed import Feed
from totalrecall.worker.proof import Proofs
from totalrecall.worker.tickets import Tickets

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, core: Core, token: str) -> None:
        self.core = core
        self.token = token
        self.proofs = Proofs(token)
        self.address: Address | None = None
        self.started = time.monotonic()
        self.stopping = threading.Event()
        self.tickets = Tickets(core.clock)
        self.feed = Feed(core, self.stopping)
        self.children = Children(core)
        self.errors: deque[tuple[int, str]] = deque(maxlen=1000)

    def report(self, where: str, error: Exception) -> None:
        if isinstance(error, StoreClosed):
            return
        expected = isinstance(error, RecallError)
        message = f"{where}: {error if expected else describe_failure(error)}"
        self.errors.append((self.core.clock(), message))
        log.error("%s%s", message, "" if expected else "\n" + "".join(traceback.format_tb(error.__traceback__)))


def worker() -> Worker:
    found: Worker = current_app.extensions["totalrecall"]
    return found


def core() -> Core:
    return worker().core

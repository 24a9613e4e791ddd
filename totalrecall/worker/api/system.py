"""Routes about the worker itself."""

import os
import time

from flask import Response
from pydantic import BaseModel

from totalrecall.operations import searching
from totalrecall.operations.results import Status
from totalrecall.operations.system import ReadStatus
from totalrecall.times import HOUR, to_datetime, to_iso
from totalrecall.version import __version__
from totalrecall.worker.access import is_signed_in
from totalrecall.worker.api.common import blueprint, respond, returns
from totalrecall.worker.state import core, worker

api = blueprint("worker")


class EmbeddingHealth(BaseModel):
    total: int
    embedded: int
    blob_type: int
    text_type: int = 0
    zero_length: int = 0


class Diagnostics(BaseModel):
    errors_last_hour: int
    last_error: str | None
    embedding_health: EmbeddingHealth


class Health(BaseModel):
    status: str
    timestamp: int
    version: str
    uptime_seconds: int
    pid: int
    diagnostics: Diagnostics


class Ticket(BaseModel):
    ticket: str


@api.get("/health", responses={200: Health}, security=[{}])
def health() -> Response:
    """Whether the worker is up. Needs no token, except to see the last error."""
    state, now = worker(), core().clock()
    embeddings = searching.embeddings(core())
    errors = list(state.errors)
    last_error = f"{to_iso(to_datetime(errors[-1][0]))} {errors[-1][1]}" if errors and is_signed_in() else None
    return respond(
        Health(
            status="ok",
            timestamp=now,
            version=__version__,
            uptime_seconds=int(time.monotonic() - state.started),
            pid=os.getpid(),
            diagnostics=Diagnostics(
                errors_last_hour=sum(at > now - HOUR for at, _ in errors),
                last_error=last_error,
                embedding_health=EmbeddingHealth(
                    total=embeddings.total, embedded=embeddings.embedded, blob_type=embeddings.embedded
                ),
            ),
        )
    )


@api.get("/api/status", responses=returns(Status, "WorkerStatus"))
def status() -> Response:
    """Backlogs, and anything that keeps capture from working."""
    address = worker().address
    return respond(ReadStatus(url=address.url if address else None, pid=os.getpid()).run(core()))


@api.post("/api/ticket", responses={200: Ticket})
def ticket() -> Response:
    """A ticket that opens the live feed once, within 30 seconds."""
    return respond(Ticket(ticket=worker().tickets.issue()))


@api.post("/api/worker/stop", doc_ui=False)
def stop() -> Response:
    worker().stopping.set()
    return respond({"success": True})

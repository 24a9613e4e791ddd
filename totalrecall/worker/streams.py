"""The live feed as Server-Sent Events and over a WebSocket."""

import json
import socket
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from flask import Blueprint, Response, request
from flask_sock import Sock
from simple_websocket import ConnectionClosed, Server

from totalrecall.errors import InvalidInput
from totalrecall.sdk.results import jsonable
from totalrecall.worker.state import worker

GOING_AWAY = 1001
_KEEP_ALIVE_SECONDS = 5  # a write is also how a listener that has left is noticed
_STALLED_SECONDS = 60

streams = Blueprint("streams", __name__)
sock = Sock()


def _resume_point() -> int | None:
    after = request.headers.get("Last-Event-ID") or request.args.get("after")
    if after and not (after.isascii() and after.isdecimal() and len(after) < 19):
        raise InvalidInput("after", "must be the `seq` of an earlier event.")
    return int(after) if after else None


@streams.before_request
def _refuse_before_streaming() -> None:
    _resume_point()
    worker().feed.check_room()
    if link := request.environ.get("werkzeug.socket"):
        link.settimeout(_STALLED_SECONDS)  # or a listener that never reads would keep its place for ever


@streams.get("/events")
def server_sent_events() -> Response:
    batches = worker().feed.follow(_resume_point())

    def frames() -> Iterator[str]:
        quiet_since = time.monotonic()
        with closing(batches):
            for batch in batches:
                if batch or time.monotonic() - quiet_since > _KEEP_ALIVE_SECONDS:
                    quiet_since = time.monotonic()
                    text = (f"id: {n.seq}\nevent: {n.event}\ndata: {json.dumps(n.data)}\n\n" for n in batch)
                    yield "".join(text) or ": keep-alive\n\n"

    return Response(frames(), mimetype="text/event-stream")


@sock.route("/ws", bp=streams)  # type: ignore[untyped-decorator]
def websocket(ws: Server) -> None:
    try:
        with closing(worker().feed.follow(_resume_point())) as batches, suppress(ConnectionClosed, OSError):
            for batch in batches:
                for event in batch:
                    ws.send(json.dumps(jsonable(event)))
                while ws.receive(timeout=0) is not None:  # raises once the client has gone
                    pass
    finally:
        _hang_up(ws)


def _hang_up(ws: Server) -> None:
    with suppress(ConnectionClosed, OSError):
        ws.close(GOING_AWAY)
    ws.thread.join(1)
    # Werkzeug would write an HTTP response after the close frame, which browsers report as an error.
    with suppress(OSError):
        ws.sock.shutdown(socket.SHUT_RDWR)

"""Who may talk to the worker: this machine's own programs, with the token. Never another web page."""

import hmac
import re

from flask import Response, request
from werkzeug.exceptions import Forbidden, Unauthorized

from totalrecall.worker.state import worker

_LOOPBACK_HOST = re.compile(r"(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_OPEN_PATHS = ("/", "/health", "/ui/access", "/ui/proof", "/api/docs", "/api/docs/openapi.json")
_STREAMS = ("/ws", "/events")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard() -> None:
    host = request.headers.get("Host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        raise Forbidden("Host: the worker answers only to localhost and 127.0.0.1.")
    # Another port of this machine is another origin too.
    if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}".lower():
        raise Forbidden("Origin: other web pages may not call the worker.")
    if request.path in _OPEN_PATHS or request.endpoint == "static":
        return
    if not is_signed_in():
        raise Unauthorized(
            "X-Worker-Token: send the contents of worker.token from the data folder, in this header or as a "
            "bearer token. For the dashboard, run `totalrecall open`."
        )


def is_signed_in() -> bool:
    state = worker()
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    offered = request.headers.get("X-Worker-Token") or (bearer if scheme.lower() == "bearer" else "")
    if any(
        hmac.compare_digest(offered.strip().encode(), key.encode()) for key in (state.token, state.proofs.page_pass)
    ):
        return True
    if request.path in _STREAMS and state.tickets.redeem(request.args.get("ticket", "")):
        return True
    return not state.core.config.settings.require_token


def harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response

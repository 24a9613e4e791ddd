"""The routes behind the thin doors: the hook, the command line and the MCP relay. They are no public API."""

import time
from typing import Any

from flask import Response, request
from pydantic import BaseModel

from totalrecall.hook import ASK_SECONDS
from totalrecall.mcp.toolbox import Call, Caller
from totalrecall.mcp.tools import run_tool
from totalrecall.operations.briefing import AnswerHook
from totalrecall.worker.api.common import blueprint, respond
from totalrecall.worker.state import core, worker

api = blueprint("doors")


class ToolCall(BaseModel):
    name: str
    arguments: dict[str, Any]
    caller: Caller


@api.post("/api/hook", doc_ui=False)
def answer_hook() -> Response:
    deadline = request.headers.get("X-Deadline", time.monotonic() + ASK_SECONDS, type=float)
    return Response(AnswerHook(record=request.get_data(), deadline=deadline).run(core()), mimetype="application/json")


@api.post("/api/tool", doc_ui=False)
def answer_tool_call(body: ToolCall) -> Response:
    return respond({"text": run_tool(body.name, body.arguments, Call(core(), body.caller))})


@api.post("/api/command", doc_ui=False)
def answer_command() -> Response:
    from totalrecall.cli.visits import run_for_visitor

    address = worker().address
    return Response(run_for_visitor(core(), address.url if address else None, request.get_data()))


@api.post("/api/mcp", doc_ui=False)
def answer_mcp() -> Response:
    """An empty request only asks whether this route is here."""
    from totalrecall.mcp.server import answer

    return Response(request.get_data() and answer(core().home, core(), request.get_data()))


def prepare_doors() -> None:
    """Load what the doors need, which would hold up the worker's start, and else their first visitor."""
    import totalrecall.cli.visits
    import totalrecall.mcp.server  # noqa: F401
    from totalrecall.mcp.listing import listed_tools

    listed_tools()

"""Every tool, by name."""

from typing import Any

from pydantic import ValidationError

from totalrecall.errors import NotFound, invalid_fields
from totalrecall.language.text import keep_ends, printable, visible
from totalrecall.mcp import asking_tools as asking
from totalrecall.mcp import context_tools as contexts
from totalrecall.mcp import lesson_tools as lessons
from totalrecall.mcp import reading_tools as reading
from totalrecall.mcp import writing_tools as writing
from totalrecall.mcp.toolbox import MAX_REPLY, Call, Tool, size_of
from totalrecall.operations.system import refuse_unless_recording

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for module in (reading, asking, lessons, writing, contexts) for tool in module.TOOLS
}

# What a user can allow once and for all, as it changes nothing that they have stored.
HARMLESS = [name for name, tool in TOOLS.items() if tool.effect == "reads" or tool in lessons.TOOLS]


def run_tool(name: str, arguments: dict[str, Any], call: Call) -> str:
    """Run a tool in the worker, or in the MCP server itself while the worker is stopped."""
    if name not in TOOLS:
        raise NotFound(f"There is no tool called {name!r}. The tools are {', '.join(TOOLS)}.")
    try:
        tool = TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
    if tool.stores_text:
        refuse_unless_recording(call.core, call.folder, call.caller.session, is_off=call.caller.is_off)
    call.core.catch_up()
    reply = visible(tool.run(call) if isinstance(tool, contexts.Get) else printable(tool.run(call)))  # keeps its CRLF
    return reply if size_of(reply) <= MAX_REPLY else keep_ends(reply, MAX_REPLY)

"""How the tools are described to a model. Every session pays for this, so it says only what helps to call one."""

import inspect
from functools import cache
from typing import Any

from mcp import types

from totalrecall.mcp.toolbox import Tool
from totalrecall.mcp.tools import TOOLS

# A call that is past a limit is told the limit.
_UNSAID = ("title", "default", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


@cache
def listed_tools() -> list[types.Tool]:
    return list(map(_describe, TOOLS.values()))


def _describe(tool: type[Tool]) -> types.Tool:
    schema = tool.model_json_schema()
    for name in tool.explained_by.model_fields if tool.explained_by else ():
        schema["properties"].get(name, {}).pop("description", None)
    return types.Tool(
        name=tool.name,
        description=inspect.getdoc(tool),
        input_schema=_plain(
            {name: part for name, part in schema.items() if name != "description"}, schema.get("$defs", {})
        ),
        annotations=types.ToolAnnotations(
            title=tool.name.replace("_", " ").capitalize(),
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "destroys",
            idempotent_hint=tool.effect != "adds" or tool.name == "store_knowledge",
            open_world_hint=False,
        ),
        _meta={"anthropic/alwaysLoad": True} if tool.always_loaded else None,
    )


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Return a schema with its definitions in place. Some clients and models stumble over a union with null."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | {"description": None} | schema
    if options := [_plain(one, definitions) for one in schema.pop("anyOf", ()) if one != {"type": "null"}]:
        schema |= options[0] if len(options) == 1 else {"anyOf": options}
    if "items" in schema:
        schema["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        schema["properties"] = {name: _plain(one, definitions) for name, one in schema["properties"].items()}
    return {
        name: part
        for name, part in schema.items()
        if name not in (*_UNSAID, "$defs") and (part or name == "properties")
    }

"""Each named context as an MCP prompt, which editors offer as a slash command."""

import re
from collections import Counter

from totalrecall.errors import NotFound
from totalrecall.language.text import visible
from totalrecall.mcp.toolbox import Call
from totalrecall.operations.contexts import Library
from totalrecall.operations.wire import Context, Filters


def prompts(call: Call) -> dict[str, Context]:
    """Return the contexts by their command's name. Namesakes get their id behind it, except one local one."""
    contexts = Library(call.core).listing(call.project(None), Filters())
    slugs = {context.id: "-".join(re.findall(r"[\w-]+", context.name)) or context.id for context in contexts}
    local = Counter(slugs[context.id] for context in contexts if context.source == "local")
    every = Counter(slugs.values())

    def name_of(context: Context) -> str:
        slug = slugs[context.id]
        return slug if every[slug] == 1 or (context.source == "local" and local[slug] == 1) else f"{slug}-{context.id}"

    return {name_of(context): _as_shown(context) for context in contexts}


def use_prompt(call: Call, name: str) -> Context:
    if (context := prompts(call).get(name)) is None:
        raise NotFound(f"There is no prompt called {name!r}.")
    return _as_shown(Library(call.core).use(None, context.id, "mcp"))


def _as_shown(context: Context) -> Context:
    description = context.description and visible(context.description)
    return context.model_copy(update={"content": visible(context.content), "description": description})

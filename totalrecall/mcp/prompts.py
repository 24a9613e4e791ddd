"""The MCP prompts, which editors offer as slash commands: one of ours, and each named context."""

import re
from collections import Counter
from dataclasses import dataclass

from totalrecall.errors import NotFound
from totalrecall.language.text import visible
from totalrecall.mcp.toolbox import Call
from totalrecall.operations.contexts import Library
from totalrecall.operations.lessons import LEARN_PROMPT
from totalrecall.operations.wire import Context, Filters


@dataclass(frozen=True)
class Prompt:
    content: str
    description: str | None


_LEARN = Prompt(
    "Learn from this project's past sessions. Call read_past_sessions with no argument, tell me what it will take, and"
    " then follow what each page says.",
    "Read digests of past sessions, newest first, and save their lessons.",
)


def prompts(call: Call) -> dict[str, Prompt]:
    return {LEARN_PROMPT: _LEARN} | {name: _as_shown(context) for name, context in _contexts(call).items()}


def _contexts(call: Call) -> dict[str, Context]:
    """Return the contexts by their command's name. Namesakes get their id behind it, except one local one."""
    contexts = Library(call.core).listing(call.project(None), Filters())
    slugs = {context.id: "-".join(re.findall(r"[\w-]+", context.name)) or context.id for context in contexts}
    local = Counter(slugs[context.id] for context in contexts if context.source == "local")
    every = Counter(slugs.values())

    def name_of(context: Context) -> str:
        slug = slugs[context.id]
        return slug if every[slug] == 1 or (context.source == "local" and local[slug] == 1) else f"{slug}-{context.id}"

    return {name_of(context): context for context in contexts}


def use_prompt(call: Call, name: str) -> Prompt:
    if context := _contexts(call).get(name):
        return _as_shown(Library(call.core).use(None, context.id, "mcp"))
    if name != LEARN_PROMPT:
        raise NotFound(f"There is no prompt called {name!r}.")
    return _LEARN


def _as_shown(context: Context) -> Prompt:
    return Prompt(visible(context.content), context.description and visible(context.description))

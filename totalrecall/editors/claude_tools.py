"""Claude Code's tools. Hook payloads and transcripts describe a call in the same way."""

import re

from totalrecall.editors.payloads import Json, diff_of, items, mapping, readable, string, text_of
from totalrecall.events import CommandRan, Delegated, FileRead, FileWritten, Researched, ToolUse

_EXIT_LINE = re.compile(r"\A(?:Error: )?Exit code \d+\n?")
_NEVER_RAN = re.compile(r"doesn't want to proceed|requested permissions|<tool_use_error>|requires? approval")
_GREP_HIT = re.compile(r"^([^\s:]{1,300}\.\w{1,8}):", re.MULTILINE)


def tool_use(name: str, given: Json, result: object, error: str | None = None) -> ToolUse | None:
    """None for bookkeeping, for our own tools, and for calls that did nothing."""
    response = mapping(result)
    path = string(given, "file_path", "notebook_path")
    if name in ("Bash", "PowerShell"):
        return _command(given, result, error)
    if error is not None:
        return None
    if name in ("Read", "NotebookRead") and path:
        return FileRead(path)
    if name in ("Edit", "MultiEdit", "Write", "NotebookEdit") and path:
        return FileWritten(path, _diff(given, response), created=response.get("type") == "create")
    if name in ("Grep", "Glob"):
        found = items(response.get("filenames")) or _GREP_HIT.findall(string(response, "content"))
        paths = tuple(dict.fromkeys(path for path in found if isinstance(path, str)))
        verb = "Searched the code for" if name == "Grep" else "Looked for files matching"
        return Researched(verb, string(given, "pattern"), paths=paths if name == "Grep" else ())
    if name == "WebFetch":
        return Researched("Fetched", string(given, "url"), readable(text_of(result)))
    if name == "WebSearch":
        prose = [part for part in items(response.get("results")) if isinstance(part, str)]
        return Researched("Searched the web for", string(given, "query"), "\n".join(prose))
    if name in ("Agent", "Task"):
        answer = "" if response.get("isAsync") else text_of(result)
        return Delegated(string(given, "description", "subagent_type"), string(given, "prompt"), answer)
    if name.startswith("mcp__") and "totalrecall" not in name.lower():
        _, server, tool = (*name.split("__", 2), "")[:3]
        return Researched(f"Asked {server} ({tool})", readable(given, ", "), readable(text_of(result)))
    return None


def _command(given: Json, result: object, error: str | None) -> CommandRan | None:
    command, purpose = string(given, "command"), string(given, "description")
    if not command or (error and not _EXIT_LINE.match(error) and _NEVER_RAN.search(error[:300])):
        return None
    response = mapping(result)
    unfinished = response.get("interrupted") or response.get("backgroundTaskId") or given.get("run_in_background")
    if error is not None:
        return CommandRan(command, _EXIT_LINE.sub("", error), None if unfinished else False, purpose)
    output = "\n".join([string(response, "stdout"), string(response, "stderr")]).strip() or text_of(result)
    return CommandRan(command, output, None if unfinished else True, purpose)


def _diff(given: Json, response: Json) -> str:
    hunks = ["\n".join(map(str, items(mapping(h).get("lines")))) for h in items(response.get("structuredPatch"))]
    if not hunks:
        hunks = [
            diff_of(string(edit, "old_string"), string(edit, "new_string", "content", "new_source"))
            for edit in items(given.get("edits")) or [given]
        ]
    return "\n@@\n".join(hunks)

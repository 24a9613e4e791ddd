"""Readers for the kinds of tool that every editor has. Each editor maps its own tools' names to them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from totalrecall.editors.events import (
    Action,
    CommandRan,
    Delegated,
    FileRead,
    FileWritten,
    Researched,
    ToolFailed,
    ToolUse,
)
from totalrecall.editors.kit.payloads import Json, diff_of, items, mapping, readable, string, text_of
from totalrecall.language.secret_files import is_secret_file

_PATH = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_OLD = ("old_string", "oldString", "old_text")
_NEW = ("new_string", "newString", "new_text", "content", "contents", "new_source", "code", "code_edit", "diff")
# Matches the start of "  12: PORT=80", but not of "12345".
_LINE_NUMBER = re.compile(r"(?m)^ *\d+(?:[→\t]|[:.] | ?\| ?)")
_SEARCH_HIT = re.compile(r"^(?:File: (\S{1,300})$|([^\s:]{1,300}\.\w{1,8}):)", re.MULTILINE)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    name: str
    given: Json
    result: object = None
    error: str | None = None


Reader = Callable[[Call], Sequence[Action]]


def uses_of(call: Call, readers: Mapping[str, Reader], shell: Reader | None = None) -> list[Action]:
    """Return the actions of a tool call.

    Nothing for bookkeeping, for our own tools, and for calls that did nothing.
    Only a command's failure is recorded.
    """
    reader = readers.get(call.name.lower()) or (mcp if call.name.lower().startswith(("mcp_", "mcp:")) else None)
    if call.error is not None and not (reader and reader is shell):
        return [ToolFailed(call.error)] if reader and "totalrecall" not in call.name.lower() else []
    return list(reader(call)) if reader else []


def read(call: Call) -> list[ToolUse]:
    path, shown = string(call.given, *_PATH), mapping(call.result).get("file", call.result)
    text = _LINE_NUMBER.sub("", text_of(shown)) if is_secret_file(path) else ""
    return [FileRead(path, text)] if path else []


def edit(call: Call, *, created: bool = False) -> list[ToolUse]:
    path, edits = string(call.given, *_PATH), items(call.given.get("edits")) or [call.given]
    diff = "\n@@\n".join(diff_of(string(one, *_OLD), string(one, *_NEW)) for one in edits)
    return [FileWritten(path, diff, created)] if path else []


def patch(call: Call) -> list[ToolUse]:
    """Read OpenAI's patch format, in which one call changes many files."""
    _, *parts = _PATCHED_FILE.split(string(call.given, "command", "input", "patch"))
    files = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [FileWritten(path.strip(), changed_lines(body), created=verb == "Add") for verb, path, body in files]


def changed_lines(diff: str) -> str:
    """Return a unified diff without its headers."""
    lines = ("@@" if line.startswith("@@") else line for line in diff.splitlines())
    return "\n".join(line for line in lines if not line.startswith(("*** ", "+++ ", "--- "))).removeprefix("@@\n")


def command_without_status(call: Call) -> list[ToolUse]:
    line, purpose = string(call.given, "command"), string(call.given, "description", "explanation")
    output, failed = call.error or text_of(call.result), call.error is not None
    return [CommandRan(line, output, False if failed else None, purpose, has_status=failed)] if line else []


def search(call: Call) -> list[ToolUse]:
    listed = items(mapping(call.result).get("filenames"))
    found = listed or map("".join, _SEARCH_HIT.findall(text_of(call.result)[:20_000]))
    paths = tuple(dict.fromkeys(path for path in found if isinstance(path, str)))
    return _researched(
        "Searched the code for", string(call.given, "pattern", "query", "regex"), "", paths, _place(call)
    )


def find_files(call: Call) -> list[ToolUse]:
    return _researched(
        "Looked for files matching", string(call.given, "pattern", "glob_pattern", "query"), place=_place(call)
    )


def _place(call: Call) -> str:
    return string(call.given, "path", "dir_path", "target_directory")


def fetch(call: Call) -> list[ToolUse]:
    address = string(call.given, "url", "prompt") or readable(call.given.get("urls") or "", ", ")
    return _researched("Fetched", address, readable(text_of(call.result)))


def search_web(call: Call) -> list[ToolUse]:
    prose = [part for part in items(mapping(call.result).get("results")) if isinstance(part, str)]
    answer = "\n".join(prose) or readable(text_of(call.result))
    return _researched("Searched the web for", string(call.given, "query", "search_term"), answer)


def delegate(call: Call) -> list[ToolUse]:
    answer = "" if mapping(call.result).get("isAsync") else readable(text_of(call.result))
    brief = string(call.given, "prompt")
    task = string(call.given, "description", "subagent_type") or brief
    return [Delegated(task, brief, answer)] if task else []


def mcp(call: Call) -> list[ToolUse]:
    server, _, tool = call.name[4:].lstrip("_").partition("__" if "__" in call.name else "_")
    return asked(server, tool, call.given, call.result)


def asked(server: str, tool: str, given: object, result: object) -> list[ToolUse]:
    if "totalrecall" in f"{server}{tool}".lower():
        return []
    return [Researched(f"Asked {server} ({tool})", readable(given or "", ", "), readable(text_of(result)))]


def _researched(
    verb: str, subject: str, answer: str = "", paths: tuple[str, ...] = (), place: str = ""
) -> list[ToolUse]:
    return [Researched(verb, subject, answer, paths, place)] if subject else []

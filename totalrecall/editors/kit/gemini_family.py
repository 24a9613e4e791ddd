"""What Gemini CLI has in common with the editors that descend from it."""

import re

from totalrecall.editors.events import Action, CommandRan, ToolUse
from totalrecall.editors.kit import tools
from totalrecall.editors.kit.payloads import string, text_of
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.wrappers import prompted

_TRAILER = re.compile(
    r"(?:\n|\\n)(?:Error: \(none\)|Execution Error|Exit Code|Signal|Background PIDs|Process Group PGID)(?::|$)", re.M
)
_EXIT_CODE = re.compile(r"(?:\n|\\n)Exit Code: (-?\d+)")

_OUTPUT = re.compile(r"Output(?: \([\w ]+\))?: ")


def command(call: Call) -> list[ToolUse]:
    if call.result is None and call.error is None:
        return tools.command_without_status(call)
    line, text = string(call.given, "command"), text_of(call.result)
    if not (line and (opening := _OUTPUT.search(text))):  # it was refused, or never started
        return []
    output = _TRAILER.split(text[opening.end() :])[0].removeprefix("(empty)")
    passed = call.error is None and _EXIT_CODE.findall(text)[-1:] in ([], ["0"])
    return [
        CommandRan(line, output, None if call.given.get("is_background") else passed, string(call.given, "description"))
    ]


def write(call: Call) -> list[ToolUse]:
    return tools.edit(call, created="created" in text_of(call.result)[:30].lower())


TOOLS: dict[str, tools.Reader] = {
    "run_shell_command": command,
    "read_file": tools.read,
    "write_file": write,
    "replace": write,
    "grep_search": tools.search,
    "search_file_content": tools.search,
    "glob": tools.find_files,
    "web_fetch": tools.fetch,
}


def prompt_actions(prompt: str) -> list[Action]:
    return prompted(prompt.partition("--- Content from referenced files ---")[0])

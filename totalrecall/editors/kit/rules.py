"""The rules file, for editors in which the briefing may not reach the model."""

import re
from pathlib import Path

from totalrecall.editors.kit.config_files import MARK, FileChange, plan_own_file, plan_text

_RULES = """\
Total Recall remembers earlier sessions in this repository, through the `totalrecall` MCP server.
- Unless a <totalrecall> briefing is already before you, call `get_context` before you start on a task.
- Call `search` before you debug an error or make a design choice.
- Save decisions and the user's standing rules with `store_knowledge`, with the reason.
"""
_START, _END = "<!-- totalrecall:start -->", "<!-- totalrecall:end -->"
_SECTION = re.compile(rf"\n?{_START}.*?{_END}(?:\r?\n)?", re.DOTALL)


def plan_rules_file(path: Path, front_matter: str = "", *, wanted: bool) -> list[FileChange]:
    head = f"---\n{front_matter}\n---\n" if front_matter else ""
    return plan_own_file(path, f"{head}<!-- {MARK} -->\n{_RULES}" if wanted else None)


def plan_rules_section(path: Path, *, wanted: bool) -> list[FileChange]:
    """Plan to add or remove our section in a file that also holds the user's own rules."""
    ours = f"{_START}\n{_RULES}{_END}\n"

    def edit(text: str) -> str:
        if wanted and ours in text:
            return text
        text = _SECTION.sub("", text)
        if not wanted:
            return text
        return f"{text}\n{ours}" if text else ours

    return plan_text(path, edit)

"""One module per editor: its payloads, transcripts and settings files."""

from totalrecall.editors.base import Editor
from totalrecall.editors.claude_code import ClaudeCode

EDITORS: tuple[Editor, ...] = (ClaudeCode(),)


def editor_named(name: str) -> Editor:
    return {editor.name: editor for editor in EDITORS}[name]

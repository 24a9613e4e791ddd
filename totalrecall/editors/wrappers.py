"""Telling a person's words from what editors, and Total Recall itself, wrap around them."""

import re

_TAGS = (
    "totalrecall|system-reminder|hook_context|ide_[a-z_]{1,30}|local-command-[a-z]{1,20}"
    "|command-(?:name|message|args|contents)|bash-(?:input|stdout|stderr)|task-notification"
    "|user-prompt-submit-hook|session-start-hook|persisted-output|environment_context|user_instructions"
    "|teammate-message"
)
_TAG = re.compile(rf"(?:<|&lt;)(/?)({_TAGS})(?: [^<>\n]{{0,300}}?)?(?:>|&gt;)")
_MACHINE_WRITTEN = re.compile(
    r"Warmup$|Caveat: |\[Request interrupted|This session is being continued from|Recalled from earlier sessions"
    r"|/[\w:-]+$|/(?:compact|clear|model|resume|config)\b|\[Image #?\d*\]$|Continue from where you left off\.$"
    r"|(?:# |Contents of \S*)(?:AGENTS|CLAUDE|GEMINI)\.md"
)


def without_wrappers(text: str) -> str:
    """Drops each wrapped block. A tag that is never closed is only being talked about, and stays."""
    spans: list[tuple[int, int]] = []
    opened: dict[str, int] = {}
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.setdefault(tag[2], tag.start())
        elif tag[2] in opened:
            spans.append((opened.pop(tag[2]), tag.end()))
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    return "".join(kept) + text[position:]


def human_text(prompt: str) -> str:
    """Empty if no person wrote any of it."""
    text = without_wrappers(prompt).strip()
    return "" if _MACHINE_WRITTEN.match(text) else text

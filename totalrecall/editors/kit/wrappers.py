"""Telling a person's words from what editors, and Total Recall itself, wrap around them."""

import re

from totalrecall.editors.events import Action, Prompted, Replied

_TAGS = (
    "totalrecall|system-reminder|hook_context|ide_[a-z_]{1,30}|local-command-[a-z]{1,20}"
    "|command-(?:name|message|args|contents)|bash-(?:input|stdout|stderr)|task-notification"
    "|user-prompt-submit-hook|session-start-hook|persisted-output|environment_context|user_instructions"
    "|teammate-message|session_context|state_snapshot|turn_aborted|user_shell_command|subagent_notification"
    "|environment_details|attached_files|open_and_recently_viewed_files|system_reminder|user_info|hook_prompt"
)
_TAG = re.compile(rf"(?:<|&lt;)(/?)({_TAGS})(?: [^<>\n]{{0,300}}?)?(?:>|&gt;)")
_MACHINE_WRITTEN = re.compile(
    r"Warmup$|Caveat: |\[Request interrupted|This session is being continued from|Recalled from earlier sessions"
    r"|/[\w:-]+$|/(?:compact|clear|model|resume|config)\b|\[Image #?\d*\]$|Continue from where you left off\.$"
    r"|(?:# |Contents of \S*)(?:AGENTS|CLAUDE|GEMINI)\.md|System: Please continue"
)
# Tags that hold what the user typed, among what the editor adds.
_TYPED = re.compile(r"<(user_query|task|user_input|user_message|feedback)(?: [^<>]{0,100})?>(.*)</\1>", re.DOTALL)


def without_wrappers(text: str) -> str:
    """Drops each wrapped block. A tag that is never closed is only being talked about, and stays."""
    if "</" not in text and "&lt;/" not in text:
        return text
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


def unwrapped(prompt: str) -> str:
    """For editors that put the user's words in a tag."""
    opening = re.search(r"(?m)^<(?:user_query|task|user_input|user_message|feedback)[ >]", prompt)
    typed = _TYPED.match(prompt, opening.start()) if opening else None
    return typed[2] if typed else prompt


def prompted(prompt: str) -> list[Action]:
    return [Prompted(text)] if (text := human_text(prompt)) else []


def replied(reply: str) -> list[Action]:
    return [Replied(without_wrappers(reply))]

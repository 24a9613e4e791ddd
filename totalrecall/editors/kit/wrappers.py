"""Telling a person's words from what editors, and Total Recall itself, wrap around them."""

import re
from dataclasses import replace
from textwrap import indent

from totalrecall.editors.events import Action, Prompted, Relayed, Replied

_TAGS = (
    "totalrecall|system-reminder|hook_context|ide_[a-z_]{1,30}|local-command-[a-z]{1,20}"
    "|command-(?:name|message|args|contents)|bash-(?:input|stdout|stderr)|task-notification"
    "|user-prompt-submit-hook|session-start-hook|persisted-output|environment_context|user_instructions"
    "|teammate-message|session_context|state_snapshot|turn_aborted|user_shell_command|subagent_notification"
    "|environment_details|attached_files|open_and_recently_viewed_files|system_reminder|user_info|hook_prompt"
    "|bash-exit-code|new-diagnostics|system-note|system_note|mcp-resource|mcp-server-note|launch-selected-element"
    "|codex_internal_context|oai-mem-citation|recommended_plugins|image_resize_notice|current_time_reminder"
    "|mode_notice|discord_message_context|goal_runtime_data|plan-mode-active|skill-args(?:-[a-z]{1,10})?|system-update"
)
_TAG = re.compile(rf"(?:<|&lt;)(/?)({_TAGS})(?: [^<>\n]{{0,300}}?)?(?:>|&gt;)")
_MACHINE_WRITTEN = re.compile(
    r"Warmup$|Caveat: |\[Request interrupted|This session is being continued from|Recalled from earlier sessions"
    r"|/[\w:-]+$|/(?:compact|clear|model|resume|config)\b|\[Image #?\d*\]$|Continue from where you left off\.$"
    r"|(?:# |Contents of \S*)(?:AGENTS|CLAUDE|GEMINI)\.md|System: Please continue"
    r"|Operation stopped by hook|\w+ hook (?:feedback|blocking error)\b[^\n]{0,200}:"
)
_RELAYED = re.compile(
    r"^<((?:teammate|cross-session|agent|non-user)[-_]message|codex_delegation)\b([^<>]{0,500})>(.*?)</\1>",
    re.DOTALL | re.MULTILINE,
)
_SENDER = re.compile(r'\b(?:from|teammate_id)="([^"]{1,100})"')
_LEADING_BLOCK = re.compile(r"<([A-Za-z][\w-]{0,60})(?: [^<>]{0,300})?>(.*?)</\1>\s*", re.DOTALL)
_NAMES_ITS_PURPOSE = re.compile(r"(?i)system|instruction|notification|[_-]context")
_BRIEFS_THE_ASSISTANT = re.compile(r"(?i)\b(?:you|your|the user)\b")
_PASTED = re.compile(r'<pasted_content(?: id="\w+")?>\n?(.*?)\n?</pasted_content(?: id="\w+")?>', re.DOTALL)
_CHANNEL = re.compile(r'<channel (source="[^"]*"[^<>]{0,1000})>(.*)</channel>', re.DOTALL)
_FROM_A_PERSON = re.compile(r'^source="plugin:|\buser(?:_id)?="')
_EXPANDED = re.compile(r'<user_command slash="([^"]+)">.*?</user_command>', re.DOTALL)
_OWN_WORDS = 3  # with fewer beside it, what was pasted is the request
# Tags that hold what the user typed, among what the editor adds.
_TYPED = re.compile(r"<(user_query|task|user_input|user_message|feedback)(?: [^<>]{0,100})?>(.*)</\1>", re.DOTALL)


def without_wrappers(text: str) -> str:
    """Remove each wrapped block. A tag that is never closed is only being talked about, and stays."""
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
    """Return the part of a prompt that a person wrote, which may be nothing."""
    if prompt.startswith("<task-notification>"):  # what follows the block is the editor's too
        return ""
    text = without_wrappers(prompt).strip()
    if "</" in text:
        if channel := _CHANNEL.match(text):
            return channel[2].strip() if _FROM_A_PERSON.search(channel[1]) else ""
        text = _without_instructions(_with_plain_pastes(_EXPANDED.sub(r"/\1", _RELAYED.sub("", text))).strip())
    return "" if _MACHINE_WRITTEN.match(text) or _frame_of(text) else text


def _with_plain_pastes(text: str) -> str:
    """Remove the tags around what was pasted. Beside the user's own words it becomes a quotation."""
    is_all_pasted = len(_PASTED.sub("", text).split()) < _OWN_WORDS
    return _PASTED.sub(lambda found: found[1] if is_all_pasted else f"\n{indent(found[1], '> ', bool)}\n", text)


def _frame_of(text: str) -> re.Match[str] | None:
    """Return the tag and the inside of a prompt that is all one frame, such as a program puts around an event."""
    block = _LEADING_BLOCK.fullmatch(text)
    is_frame = block and ("_" in block[1] or "-" in block[1] or block[1] in ("channel", "heartbeat"))
    return block if is_frame else None


def _without_instructions(text: str) -> str:
    """Remove a launcher's instructions from a prompt.

    Launchers put theirs first, in tags of their own naming. Markup or a log that the user pasted stays.
    """
    while block := _LEADING_BLOCK.match(text):
        is_coined = "_" in block[1] or "-" in block[1]
        is_instruction = _NAMES_ITS_PURPOSE.search(block[1]) or (is_coined and _BRIEFS_THE_ASSISTANT.search(block[2]))
        if not is_instruction or (block.end() == len(text) and not is_coined):
            break
        text = text[block.end() :]
    return text


def unwrapped(prompt: str) -> str:
    """Return the user's words, for editors that put them in a tag."""
    opening = re.search(r"(?m)^<(?:user_query|task|user_input|user_message|feedback)[ >]", prompt)
    typed = _TYPED.match(prompt, opening.start()) if opening else None
    return typed[2] if typed else prompt


def prompted(prompt: str) -> list[Action]:
    """Return the actions in a prompt: what the user wrote, and what other agents did."""
    text, whole = human_text(prompt), without_wrappers(prompt).strip()
    actions: list[Action] = [Prompted(text, whole="" if whole == text else whole)] if text else []
    for _, attributes, words in _RELAYED.findall(prompt):
        sender = _SENDER.search(attributes)
        actions.append(Relayed(words.strip(), sender[1] if sender else "agent", "" if actions else whole))
    if not actions and (frame := _frame_of(whole)) and not _NAMES_ITS_PURPOSE.search(frame[1]):
        actions.append(Relayed(frame[2].strip(), frame[1], whole))
    return actions


def from_a_machine(prompt: str, sender: str) -> list[Action]:
    """Return the actions of a prompt that no person typed, or that none is known to have."""
    return [Relayed(one.text, sender) if isinstance(one, Prompted) else one for one in prompted(prompt)]


def queued(prompt: str) -> list[Action]:
    """Return the actions of a prompt that went into a turn under way."""
    return [replace(one, occasion="queued") if isinstance(one, Prompted) else one for one in prompted(prompt)]


def replied(reply: str) -> list[Action]:
    return [Replied(without_wrappers(reply))]

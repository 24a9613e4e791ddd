"""What happens in a coding session, in no editor's dialect. Hooks and transcripts both produce these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SessionStarted:
    compacted: bool = False


@dataclass(frozen=True)
class SessionEnded:
    pass


@dataclass(frozen=True)
class SubagentStarted:
    pass


@dataclass(frozen=True)
class Compacting:
    pass


@dataclass(frozen=True)
class Prompted:
    text: str


@dataclass(frozen=True)
class Replied:
    text: str


@dataclass(frozen=True)
class FileRead:
    path: str


@dataclass(frozen=True)
class FileWritten:
    path: str
    diff: str
    created: bool = False


@dataclass(frozen=True)
class CommandRan:
    command: str
    output: str
    passed: bool | None  # None when it was interrupted, or is still running
    purpose: str = ""
    has_status: bool = True  # False where the editor does not say how it ended


@dataclass(frozen=True)
class Researched:
    verb: str
    subject: str
    answer: str = ""
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Delegated:
    task: str
    brief: str
    answer: str


ToolUse = FileRead | FileWritten | CommandRan | Researched | Delegated
Action = SessionStarted | SessionEnded | SubagentStarted | Compacting | Prompted | Replied | ToolUse


@dataclass(frozen=True)
class Event:
    editor: str
    session: str
    at: int
    folder: str
    action: Action
    call: str = ""  # the editor's id for the tool call or turn
    agent: str = ""  # set inside a subagent
    branch: str = ""  # as a transcript recorded it
    line: str = ""  # the id of a transcript's line, which a fork keeps where it changes the turn's
    # With no call id, content tells events apart. This stands in for it where hook and transcript word it differently.
    identity: str = ""

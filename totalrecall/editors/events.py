"""What happens in a coding session, in no editor's dialect. Hooks and transcripts both produce these."""

from dataclasses import dataclass

from totalrecall.model.kinds import Occasion, PlanStatus, Todo

UNKNOWN_SENDER, A_HOOK = "unknown sender", "a hook"


@dataclass(frozen=True)
class SessionStarted:
    compacted: bool = False
    cleared: bool = False  # it follows another session in the same terminal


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
class RanByScript:
    """Nobody was at the keyboard in this session, or with `holds` False, someone was after all."""

    holds: bool = True


@dataclass(frozen=True)
class Disowned:
    """A prompt was not the user's after all: the one with this text in this turn, or without a text, the last."""

    sender: str
    text: str = ""


@dataclass(frozen=True)
class Rewound:
    """The user undid all that the transcript has given from this time on."""

    since: int


@dataclass(frozen=True)
class ToolFailed:
    """A tool other than a shell failed. It leaves no record, and its error may be a cue."""

    error: str


@dataclass(frozen=True)
class Prompted:
    text: str
    occasion: Occasion = ""
    about: str = ""  # the question that it answers, or the call that it refuses
    whole: str = ""  # the prompt with what others put into it, if they did. Its key comes from this.


@dataclass(frozen=True)
class Relayed:
    """Words that arrive as a prompt and are not known to be the user's: another agent's, a schedule's or a hook's."""

    text: str
    sender: str
    whole: str = ""


@dataclass(frozen=True)
class Replied:
    """Anything that the assistant says. The last of a turn is its reply."""

    text: str


@dataclass(frozen=True)
class Planned:
    text: str
    status: PlanStatus


@dataclass(frozen=True)
class TodosChanged:
    items: tuple[Todo, ...]
    is_update: bool = False


@dataclass(frozen=True)
class Compacted:
    text: str


@dataclass(frozen=True)
class Titled:
    text: str
    is_users: bool = False


@dataclass(frozen=True)
class PullRequestLinked:
    number: str
    url: str


@dataclass(frozen=True)
class FileRead:
    path: str
    secret_text: str = ""  # of a file of secrets, so that its values are known when they recur; it is never stored


@dataclass(frozen=True)
class FileWritten:
    path: str
    diff: str
    created: bool = False
    may_repeat: bool = False  # another hook may have told of this write just now, and better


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
    place: str = ""  # the file or folder that was searched


@dataclass(frozen=True)
class Delegated:
    task: str
    brief: str
    answer: str


ToolUse = FileRead | FileWritten | CommandRan | Researched | Delegated
Speech = Prompted | Relayed | Replied
Writing = Planned | TodosChanged | Compacted | Titled | PullRequestLinked
Notice = SessionStarted | SessionEnded | SubagentStarted | Compacting | RanByScript | Disowned | Rewound | ToolFailed
Action = Notice | Speech | Writing | ToolUse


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
    is_copy: bool = False  # the editor has copied it from another editor's transcript

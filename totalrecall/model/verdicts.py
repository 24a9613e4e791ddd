"""A verdict is what someone said of a memory, a piece of open work or a session."""

from dataclasses import dataclass
from typing import Literal

USER, ASSISTANT, EDITOR, TEAMMATE = "user", "assistant", "editor", "a teammate"

VerdictKind = Literal[
    # Of a memory. `other` is the global id of the second memory that is named here.
    "confirmed",
    "wrong",  # it is false or dismissed, perhaps only because its source, `other`, is
    "replaced",  # by `other`; with none, it was undone in the editor or withdrawn by a teammate
    "overridden",  # this global rule gives way to `other`, in the project of that
    "compatible",  # it does not contradict `other`
    "pinned",
    "reworded",
    "repeated",  # the record `other` shows it again, or the session with that key saved it again
    "restated",  # the record `other` has the same words, and so gave no rule of its own
    "exhausted",  # nothing more is noticed in this record, as what it gave was forgotten
    "hidden",  # its team's repository is off, or its file has gone; this one stays on its machine
    # Of a piece of open work, by its mark. `other` is the session's key.
    "ticked",
    # Of a session, by its key. `other` is one time, or two with a space between.
    "skipped",  # its transcript adds nothing of that period, which was paused or cleared
    "cut",  # its summary ends there, and later work gets a new one
    "studied",  # its digest has been read for lessons up to that time
]


@dataclass(frozen=True)
class Verdict:
    subject: str
    kind: VerdictKind
    other: str = ""
    holds: bool = True  # false once it has been taken back
    revision: int = 1  # rises with each change, so that two machines agree on the last without a clock
    who: str = USER  # or the assistant, the editor, or a teammate's name
    at: int = 0

    @property
    def times(self) -> list[int]:
        """Return the times that a verdict on a session names."""
        return [int(word) for word in self.other.split() if word.isdecimal()]

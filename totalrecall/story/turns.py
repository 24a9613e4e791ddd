"""A session's records as turns: what the user said, and all that followed until they spoke again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from totalrecall.language.commands import Command
from totalrecall.language.prose import Sentence, read_prose
from totalrecall.language.text import one_line
from totalrecall.memory.paths import is_in_project
from totalrecall.model.kinds import CommandRun, Plan, Prompt
from totalrecall.model.records import Memory
from totalrecall.model.story import Fact, FactKind
from totalrecall.story.wording import LONGEST_QUOTATION, is_canned, is_narration

READ = 20_000  # characters of a message
TURNS_LOOKED_BACK = 8
LONGEST_TURN = 200  # records; a longer turn is derived in pieces, so that one more event costs the same in any
# Matches "Shall I go ahead?", but not "Shall I go with Redis?".
_ASKS_LEAVE = re.compile(r"(?i)\b(?:go ahead|proceed)(?: with (?:th\w+|it|(?:the )?implementation))?\?$")


@dataclass
class Turn:
    records: list[Memory] = field(default_factory=list)
    goes_on: bool = False  # this is a piece of a long turn, and not the last

    @cached_property
    def prompt(self) -> Memory | None:
        """Return the prompt that opens it. None before the first prompt, and in the later pieces of a long turn."""
        return next(filter(is_prompt, self.records[:1]), None)

    @property
    def asked(self) -> str:
        return self.prompt.content[:READ] if self.prompt else ""

    @property
    def occasion(self) -> Prompt:
        return self.prompt.details_as(Prompt) if self.prompt else Prompt.blank()

    @cached_property
    def messages(self) -> list[Memory]:
        return [record for record in self.records if record.type == "assistant" and not is_canned(record.content)]

    @cached_property
    def reply(self) -> Memory | None:
        """Return the assistant's last message, unless that only announced a step after which the turn was cut off."""
        if self.goes_on or not self.messages:
            return None
        sentences = read_prose((last := self.messages[-1]).content[:READ])
        return None if sentences and self.records[-1] is not last and is_narration(sentences[-1].text) else last

    @cached_property
    def reply_prose(self) -> list[Sentence]:
        return read_prose(self.reply.content[:READ]) if self.reply else []

    @property
    def asks_leave(self) -> bool:
        """Return whether its reply tells what it is about to do, and waits for a yes."""
        return any(_ASKS_LEAVE.search(sentence.text) for sentence in self.reply_prose[-1:])

    @cached_property
    def edits(self) -> list[str]:
        """Return a path for each change to one of the project's files."""
        return [path for record in self.records for path in record.files_modified if is_in_project(path)]

    @cached_property
    def did_work(self) -> bool:
        runs = (record.details for record in self.records if isinstance(record.details, CommandRun))
        return bool(self.edits) or any(not Command.parse(run.command).only_looks for run in runs)

    @cached_property
    def plans(self) -> list[Memory]:
        return [record for record in self.records if isinstance(record.details, Plan)]


@dataclass(frozen=True)
class Tally:
    """The details of a turn's own fact. The counts run from the start of its task."""

    ended_at: int = 0
    size: int = 0  # edits and messages
    uncommitted: int = 0  # edits since the last commit
    is_delivered: bool = False  # all that the task changed has been committed
    has_subject: bool = False  # something has been asked for, or changed
    did_work: bool = False
    goes_on: bool = False
    asks_leave: bool = False
    occasion: str = ""
    is_assent: bool = False
    branch: str | None = None


@dataclass(frozen=True)
class EarlierTurn:
    """What the turn being derived may look back on. Its prompt and reply are missing once they have expired."""

    facts: list[Fact]
    prompt: Memory | None = None
    reply: Memory | None = None

    @cached_property
    def tally(self) -> Tally:
        return next((Tally(**fact.details) for fact in self.facts if fact.kind == "turn"), Tally())

    @property
    def task(self) -> int:
        return self.facts[0].task if self.facts else 0

    @property
    def asked(self) -> str:
        return self.prompt.content[:READ] if self.prompt else ""

    @property
    def replied(self) -> str:
        return self.reply.content[:READ] if self.reply else ""

    def of_kind(self, kind: FactKind) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind == kind]


def fact_from(record: Memory, kind: FactKind, text: str = "", subject: str = "", **details: Any) -> Fact:
    """Make a fact that quotes a record. Details that are empty are left out."""
    given = {name: value for name, value in details.items() if value}
    return Fact(kind, one_line(text, LONGEST_QUOTATION), record.id, record.gid, record.created_at, subject, given)


def is_record(memory: Memory) -> bool:
    """Return whether a memory tells what happened, as against being derived from that."""
    return memory.kind in ("prompt", "message", "observation")


def is_prompt(record: Memory) -> bool:
    return record.kind == "prompt" or record.type == "user"


def turns_of(records: Iterable[Memory]) -> list[Turn]:
    """Split records, which begin at the start of a turn, into turns."""
    turns: list[Turn] = []
    for record in records:
        if not turns or is_prompt(record) or len(turns[-1].records) == LONGEST_TURN:
            if turns:
                turns[-1].goes_on = not is_prompt(record)
            turns.append(Turn())
        turns[-1].records.append(record)
    return turns

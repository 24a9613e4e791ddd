"""A session's records as turns: what the user said, and all that followed until they spoke again."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from totalrecall.editors.kit.wrappers import human_text
from totalrecall.language.commands import Command
from totalrecall.language.prose import Sentence, read_prose
from totalrecall.memory.kinds import CommandRun, Fix, Plan, Prompt, SessionTitle
from totalrecall.memory.records import Memory, Quote
from totalrecall.story.wording import is_narration

READ = 20_000  # characters of a message
_OUTSIDE_THE_PROJECT = re.compile(r"/|\w:/")
_ASKS_LEAVE = re.compile(r"(?i)\b(?:go ahead|proceed)(?: with (?:th\w+|it|(?:the )?implementation))?\?$")


@dataclass
class Turn:
    prompt: Quote | None = None  # None for what came before the first
    occasion: Prompt = field(default_factory=Prompt)
    messages: list[Quote] = field(default_factory=list)  # the assistant's
    records: list[Memory] = field(default_factory=list)

    @property
    def asked(self) -> str:
        return self.prompt.text if self.prompt else ""

    @cached_property
    def reply(self) -> Quote | None:
        """The last message, unless the turn was cut off after that had announced a further step."""
        sentences = read_prose(self.messages[-1].text) if self.messages else []
        was_cut_off = sentences and self.records and self.records[-1].id != self.messages[-1].source
        if not self.messages or (was_cut_off and is_narration(sentences[-1].text)):
            return None
        return self.messages[-1]

    @cached_property
    def reply_prose(self) -> list[Sentence]:
        return read_prose(self.reply.text) if self.reply else []

    @property
    def asks_leave(self) -> bool:
        """Whether its reply tells what it is about to do, and waits for a yes."""
        return any(_ASKS_LEAVE.search(sentence.text) for sentence in self.reply_prose[-1:])

    @cached_property
    def edits(self) -> list[str]:
        """A path for each change to one of the project's files."""
        return [path for record in self.records for path in record.files_modified if is_in_project(path)]

    @cached_property
    def did_work(self) -> bool:
        runs = (record.details for record in self.records if isinstance(record.details, CommandRun))
        return bool(self.edits) or any(not Command.parse(run.command).only_looks for run in runs)

    @cached_property
    def plans(self) -> list[Memory]:
        return [record for record in self.records if isinstance(record.details, Plan)]


def is_in_project(path: str) -> bool:
    return not _OUTSIDE_THE_PROJECT.match(path)


def is_record(memory: Memory) -> bool:
    """Whether it tells what happened, as against being derived from that or saved beside it."""
    return memory.kind in ("prompt", "message", "observation") and not isinstance(memory.details, Fix)


def turns_of(records: list[Memory]) -> list[Turn]:
    turns = [Turn()]
    for record in records:
        if isinstance(record.details, SessionTitle):
            continue
        # An earlier release stored some prompts with what the editor had wrapped around them.
        if (record.kind == "prompt" or record.type == "user") and (typed := human_text(record.content[:READ])):
            turns.append(Turn(Quote(typed, record.id), record.details_as(Prompt)))
        elif record.kind == "prompt" and not record.content:  # all of it was taken back
            turns.append(Turn())
        elif record.type == "assistant":
            turns[-1].messages.append(Quote(record.content[:READ], record.id))
        turns[-1].records.append(record)
    return [turn for turn in turns if turn.records]

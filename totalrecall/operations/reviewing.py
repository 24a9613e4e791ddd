"""What assistants were told, what is in doubt, and the user's verdicts."""

from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.curation.instructions import FileName
from totalrecall.curation.reviewing import Question, Ruling, WrittenDown
from totalrecall.errors import NotFound
from totalrecall.memory.checks import check_number
from totalrecall.memory.session_names import is_number, session_with_id
from totalrecall.model.records import MAX_ID, Memory
from totalrecall.operations.declaring import About, MemoryId, a_session, an_id
from totalrecall.operations.filters import InProject
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.entries import knowledge_line
from totalrecall.store import injections
from totalrecall.story.summaries import rendered

LoggedInjection = injections.Injection


@dataclass(frozen=True, kw_only=True)
class ListInjections(InProject):
    """Newest first."""

    limit: Annotated[int, About(low=1, high=1000)] = 10
    session_id: Annotated[int | str | None, a_session()] = None

    def run(self, core: Core) -> list[LoggedInjection]:
        check_number("limit", self.limit, 1)
        return core.store.injections.latest(self.project_id(core), self._session(core), self.limit)

    def _session(self, core: Core) -> int | None:
        try:
            return None if self.session_id is None else session_with_id(core.store, self.session_id).id
        except NotFound:
            if is_number(self.session_id or 0):
                return MAX_ID  # a number that no session has was told nothing
            raise


@dataclass(frozen=True, kw_only=True)
class ListQuestions(InProject):
    """Unconfirmed knowledge, and pairs that seem to contradict each other."""

    def run(self, core: Core) -> list[Question]:
        return core.reviewing.questions(self.project_id(core))


@dataclass(frozen=True, kw_only=True)
class Judge(InProject):
    id: MemoryId
    verdict: Annotated[Ruling, About()]
    everywhere: Annotated[bool, About("With keep: a conflict with a global rule is settled for every project.")] = False
    over: Annotated[int | None, an_id("With keep or keep-both: settle only the conflict with this memory.")] = None

    def run(self, core: Core) -> Memory:
        judged = core.reviewing.judge(
            self.id, self.verdict, self.project_id(core), everywhere=self.everywhere, over=self.over
        )
        return rendered(core.store, judged)


@dataclass(frozen=True, kw_only=True)
class TickOff:
    """Say that a piece of a summary's open work is done, or take that back."""

    summary_id: int
    mark: str
    is_done: bool

    def run(self, core: Core) -> None:
        core.reviewing.tick(self.summary_id, self.mark, is_done=self.is_done)


@dataclass(frozen=True, kw_only=True)
class WriteDown:
    """Add confirmed knowledge to the repository's CLAUDE.md or AGENTS.md."""

    id: MemoryId
    file: Annotated[FileName | None, About("By default, each of the two that is there.")] = None
    folder: str | None = None  # where the user is, which may be one of several checkouts

    def run(self, core: Core) -> WrittenDown:
        return core.reviewing.write_down(self.id, self.file, self._checkout(core))

    def _checkout(self, core: Core) -> str | None:
        if self.folder is None:
            return None
        check_number("id", self.id)
        here = Checkout.at(self.folder)
        project = core.projects.recognise(here)
        return here.root if project and project.id == core.store.memories.require(self.id).project_id else None


def is_open(core: Core, question: Question) -> bool:
    """Return whether a question still waits. The answer to another may have settled it."""
    return all(core.store.memories.require(entry.id).state == "current" for entry in _entries(question))


def describe_entries(core: Core, question: Question) -> list[str]:
    """Describe a question's entries as a briefing would."""
    return [knowledge_line(core.store, entry, core.clock()) for entry in _entries(question)]


def _entries(question: Question) -> list[Memory]:
    return [entry for entry in (question.memory, question.older) if entry]

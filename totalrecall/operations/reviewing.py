"""What assistants were told, what is in doubt, and the user's verdicts."""

from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.errors import NotFound
from totalrecall.memory.checks import check_number
from totalrecall.memory.instructions import FileName
from totalrecall.memory.records import MAX_ID, Memory
from totalrecall.memory.reviewing import Question, Verdict, WrittenDown
from totalrecall.memory.session_names import is_number
from totalrecall.operations.declaring import About, MemoryId, a_session
from totalrecall.operations.filters import InProject
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.entries import knowledge_line
from totalrecall.store import injections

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
            return None if self.session_id is None else core.save.session_with_id(self.session_id).id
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
    verdict: Annotated[Verdict, About()]
    everywhere: Annotated[bool, About("With keep: a conflict with a global rule is settled for every project.")] = False

    def run(self, core: Core) -> Memory:
        return core.reviewing.judge(self.id, self.verdict, self.project_id(core), everywhere=self.everywhere)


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
    """The answer to another may have settled it."""
    return all(core.store.memories.require(entry.id).state == "current" for entry in _entries(question))


def describe_entries(core: Core, question: Question) -> list[str]:
    """As a briefing would put them."""
    return [knowledge_line(core.store, entry, core.clock()) for entry in _entries(question)]


def _entries(question: Question) -> list[Memory]:
    return [entry for entry in (question.memory, question.older) if entry]

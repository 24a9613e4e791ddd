"""Searching, and filling the index for it."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated

from totalrecall.core import Core
from totalrecall.language.text import well_formed
from totalrecall.language.words import indexable
from totalrecall.memory.checks import check_number
from totalrecall.memory.paths import relative_path
from totalrecall.memory.records import MAX_QUERY, Memory, Scope
from totalrecall.operations.declaring import SESSION_HELP, About
from totalrecall.operations.filters import Filters
from totalrecall.operations.sessions import find_session
from totalrecall.recall import answers
from totalrecall.search.engine import MIN_COSINE
from totalrecall.search.ranking import Hit, Mode
from totalrecall.store.keywords import Phrase

_MOST_NAMING = 2000


@dataclass(frozen=True, kw_only=True)
class Query(Filters):
    query: Annotated[str, About(longest=MAX_QUERY)]
    limit: Annotated[int, About(low=1, high=100)] = 20


@dataclass(frozen=True, kw_only=True)
class Search(Query):
    """Every kind of memory, by keyword and, where the model is loaded, by meaning."""

    mode: Annotated[Mode, About()] = "hybrid"
    threshold: float = MIN_COSINE

    file: Annotated[str | None, About("Only what concerns this file or folder.", longest=4096, blank_is_unset=True)] = (
        None
    )
    session: Annotated[str | None, About(f"Only this session. {SESSION_HELP}", blank_is_unset=True)] = None

    def run(self, core: Core) -> list[Hit]:
        scope = self.scope(core, with_global=True)
        if self.session is not None:
            session = find_session(core, self.session)
            scope = replace(scope, project_id=session.project_id, session_id=session.id)
        if self.file is not None:
            scope = replace(scope, among=_concerning(core, self.file, scope))
        return core.search.find(self.query, scope, self.limit, self.mode, self.threshold, with_tasks=True)


@dataclass(frozen=True, kw_only=True)
class Answer(Search):
    """A search whose results are quoted as text."""

    characters: Annotated[int, About("The most that the reply may hold.", low=200, high=100_000)] = answers.DEFAULT_SIZE

    def quoted(self, core: Core, reserved: int = 0) -> str:
        """Empty if nothing is found. The caller keeps `reserved` characters for its own words."""
        size = self.characters - reserved
        return answers.reply(self.run(core), core.clock(), size, with_project=self.project is None)


def _concerning(core: Core, file: str, scope: Scope) -> frozenset[int]:
    """What is tied to a file or names it, and all that was said in the tasks that changed it."""
    project = core.store.projects.get(scope.project_id) if scope.project_id is not None else None
    path = relative_path(
        well_formed(file).replace("\\", "/"), core.projects.folder_of(project) if project else None
    ).rstrip("/")
    tied = core.store.file_links.at_or_under(path)
    said = (core.store.tasks.records_of_those_changing(changed) for changed in {changed for _, changed in tied})
    naming = core.store.keywords.holding(Phrase(indexable(path.lower())), scope, _MOST_NAMING)
    return frozenset(chain((memory_id for memory_id, _ in tied), naming, *said))


@dataclass(frozen=True, kw_only=True)
class KeywordSearch(Query):
    """The specification's search, which gives observations and summaries apart."""

    def run(self, core: Core) -> tuple[list[Memory], list[Memory]]:
        return core.search.by_table(self.query, self.scope(core, with_global=True), self.limit)


@dataclass(frozen=True, kw_only=True)
class Backfill:
    """Embeds waiting memories, newest first, and returns how many."""

    batch_size: Annotated[int, About(low=1, high=500)] = 50

    def run(self, core: Core) -> int:
        check_number("batch_size", self.batch_size, 1)
        return core.indexer.embed_waiting(self.batch_size)


def waiting_to_be_embedded(core: Core) -> int:
    return core.store.vectors.backlog()


def retry_failed_embeddings(core: Core) -> None:
    core.store.vectors.forgive_failures()

"""Searching, and filling the index for it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Annotated

from totalrecall.core import Core
from totalrecall.language.text import some_of, well_formed
from totalrecall.memory.checks import check_number
from totalrecall.memory.paths import relative_path
from totalrecall.memory.session_names import session_named
from totalrecall.model.kinds import Kind
from totalrecall.model.records import MAX_QUERY, OBSERVATIONS, Memory, Scope
from totalrecall.operations.declaring import SESSION_HELP, About
from totalrecall.operations.filters import Filters
from totalrecall.recall import answers
from totalrecall.recall.about_file import concerning, latest_about
from totalrecall.search.engine import MAX_RESULTS, MIN_COSINE
from totalrecall.search.hits import Hit, Mode
from totalrecall.search.indexer import EmbeddingStats
from totalrecall.story.summaries import rendered

_TYPES_NAMED = 25

_ELSEWHERE, _MOST_OF_IT = 20, 0.5  # results read, and the share of the query that one must have


@dataclass(frozen=True, kw_only=True)
class Query(Filters):
    query: Annotated[str, About(longest=MAX_QUERY)]
    limit: Annotated[int, About(low=1, high=100)] = 20


@dataclass(frozen=True, kw_only=True)
class Search(Query):
    """Every kind of memory, by keyword and, where the model is loaded, by meaning."""

    mode: Annotated[Mode, About()] = "hybrid"
    threshold: float = MIN_COSINE

    file: Annotated[
        str | None,
        About("Only what concerns this file or folder; for query '', the latest.", longest=4096, blank_is_unset=True),
    ] = None
    session: Annotated[str | None, About(f"Only this session. {SESSION_HELP}", blank_is_unset=True)] = None

    def run(self, core: Core) -> list[Hit]:
        scope = self.scope(core, with_global=True)
        if self.file is None:  # a path means something only in its own project
            scope = replace(scope, linked=core.projects.linked_to(scope.project_id, self.project))
        if self.session is not None:
            session = session_named(core.store, self.session)
            scope = replace(scope, project_id=session.project_id, session_id=session.id)
        if self.file is not None:
            path = _from_root(core, self.file, scope)
            if not self.query.strip():
                check_number("limit", self.limit, 1, MAX_RESULTS)
                return latest_about(core.store, core.freshness, path, scope, self.limit, core.clock())
            scope = replace(scope, among=concerning(core.store, path, scope))
        root = core.ask_git(self.project) if self.project else None
        return core.search.find(self.query, scope, self.limit, self.mode, self.threshold, with_tasks=True, root=root)


@dataclass(frozen=True, kw_only=True)
class Answer(Search):
    """A search whose results are quoted as text."""

    characters: Annotated[int, About("The most that the reply may hold.", low=200, high=100_000)] = answers.DEFAULT_SIZE

    asking_session: str | None = None  # the editor's own id

    def quoted(self, core: Core, reserved: int = 0) -> str:
        """Return the results as quotations, or an empty string.

        The caller keeps `reserved` characters for its own words.
        """
        size = self.characters - reserved
        # The prompt that set an assistant searching would be its best match, and tells it nothing.
        asker = core.store.sessions.with_key(self.asking_session) if self.asking_session else None
        prompts = core.store.memories.newest(Scope(session_id=asker.id, kinds=("prompt",)), 1) if asker else []
        own = {prompt.id for prompt in prompts}
        hits = [hit for hit in replace(self, limit=self.limit + len(own)).run(core) if hit.memory.id not in own]
        return answers.reply(hits[: self.limit], core.clock(), size, self.project_id(core))

    def advice(self, core: Core) -> str:
        """Return what to try when nothing was found. Other projects are named, and never quoted."""
        if self.project is None or self.file or self.session:
            return self._advice_on_type(core)
        found = core.search.find(self.query, replace(self.scope(core), project_id=None), _ELSEWHERE, "keyword")
        names = list(dict.fromkeys(hit.memory.project for hit in found if hit.signals["coverage"] >= _MOST_OF_IT))
        return f"There are matches in {some_of(names, 5)}." if names else self._advice_on_type(core)

    def _advice_on_type(self, core: Core) -> str:
        """Return advice if nothing at all is of the type asked for, as after a misspelling."""
        types = [name for name, number in core.store.analytics.by_type(Scope()) if number] if self.type else []
        is_unknown = types and self.type not in types
        return (
            f"No memory has the type {self.type!r}. Types in use: {some_of(types, _TYPES_NAMED)}." if is_unknown else ""
        )


def _from_root(core: Core, file: str, scope: Scope) -> str:
    project = core.store.projects.get(scope.project_id) if scope.project_id is not None else None
    root = core.projects.folder_of(project) if project else None
    return relative_path(well_formed(file).replace("\\", "/"), root).rstrip("/")


@dataclass(frozen=True, kw_only=True)
class KeywordSearch(Query):
    """The specification's search, which gives observations and summaries apart."""

    def run(self, core: Core) -> tuple[list[Memory], list[Memory]]:
        def found(*kinds: Kind) -> list[Memory]:
            hits = core.search.find(self.query, self.scope(core, kinds=kinds, with_global=True), self.limit, "keyword")
            return [rendered(core.store, hit.memory) for hit in hits]

        return found(*OBSERVATIONS), found("summary")


@dataclass(frozen=True, kw_only=True)
class Backfill:
    """Embeds waiting memories, newest first, and returns how many."""

    batch_size: Annotated[int, About(low=1, high=500)] = 50

    def run(self, core: Core) -> int:
        check_number("batch_size", self.batch_size, 1)
        return core.indexer.embed_waiting(self.batch_size)


@dataclass(frozen=True)
class Embeddings(EmbeddingStats):
    waiting: int
    model: str
    dimensions: int
    is_ready: bool  # the model is loaded in this process
    problem: str | None


def embeddings(core: Core) -> Embeddings:
    """Return how much can be searched by meaning, and with what."""
    indexer, embedder = core.indexer, core.embedder
    return Embeddings(
        **vars(indexer.stats()),
        waiting=core.store.vectors.backlog(),
        model=embedder.name,
        dimensions=embedder.dimensions,
        is_ready=indexer.is_ready,
        problem=indexer.problem,
    )


def load_model(core: Core, while_downloading: Callable[[], AbstractContextManager[object]] = nullcontext) -> bool:
    """Load the model, downloading it if need be. Returns False if search has to do without."""
    if core.indexer.start():
        return True
    with while_downloading():
        return core.indexer.start(download=True)

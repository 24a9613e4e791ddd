"""Searching, and filling the index for it."""

from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.memory.checks import check_number
from totalrecall.memory.records import MAX_QUERY, Memory
from totalrecall.operations.declaring import About
from totalrecall.operations.filters import Filters
from totalrecall.search.engine import MIN_COSINE
from totalrecall.search.ranking import Hit, Mode


@dataclass(frozen=True, kw_only=True)
class Query(Filters):
    query: Annotated[str, About(longest=MAX_QUERY)]
    limit: Annotated[int, About(low=1, high=100)] = 20


@dataclass(frozen=True, kw_only=True)
class Search(Query):
    """Every kind of memory, by keyword and, where the model is loaded, by meaning."""

    mode: Annotated[Mode, About()] = "hybrid"
    threshold: float = MIN_COSINE

    def run(self, core: Core) -> list[Hit]:
        return core.search.find(self.query, self.scope(core, with_global=True), self.limit, self.mode, self.threshold)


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

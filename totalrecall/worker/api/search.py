"""The original program's routes for search and embeddings."""

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.model.records import MAX_QUERY, Memory
from totalrecall.operations import reading, searching
from totalrecall.operations.models import Request, takes
from totalrecall.operations.wire import ObservationRow, Row, SummaryRow
from totalrecall.worker.api.common import InProject, OptionalBody, blueprint, caught_up, respond
from totalrecall.worker.state import core

api = blueprint("search")


class NonEmptyQuery(InProject):
    q: str = Field(min_length=1, max_length=MAX_QUERY)  # the original refuses an empty one


@takes(searching.KeywordSearch, spelled={"query": "q"})
class KeywordQuery(NonEmptyQuery):
    pass


@takes(searching.Search, without=("mode",), spelled={"query": "q"}, defaults={"limit": 10})
class HybridQuery(NonEmptyQuery):
    pass


class Matches(BaseModel):
    observations: list[ObservationRow]
    summaries: list[SummaryRow]


class TimelineRow(Row):
    type: str
    title: str
    content: str


class HybridRow(TimelineRow):
    id: str  # type: ignore[assignment]  # a string in this route alone
    kind: str
    session: str | None
    score: float
    source: str
    signals: dict[str, float]
    passage: str


class HybridResults(BaseModel):
    results: list[HybridRow]
    count: int


@takes(reading.Timeline)
class Around(Request):
    pass


class Timeline(BaseModel):
    timeline: list[TimelineRow]


class EmbeddingStats(BaseModel):
    total: int
    embedded: int
    percentage: int
    provider: str | None
    model: str
    dimensions: int
    available: bool


@takes(searching.Backfill)
class Backfill(OptionalBody, Request):
    pass


class Backfilled(BaseModel):
    success: bool
    generated: int


@api.get("/api/search", responses={200: Matches})
def keyword_search(query: KeywordQuery) -> Response:
    """Observations and summaries, by keyword."""
    observations, summaries = query.build(searching.KeywordSearch).run(caught_up())
    return respond(
        Matches(observations=list(map(ObservationRow.of, observations)), summaries=list(map(SummaryRow.of, summaries)))
    )


@api.get("/api/hybrid-search", responses={200: HybridResults})
def hybrid_search(query: HybridQuery) -> Response:
    """Every kind of memory, by keyword and meaning."""
    rows = [
        HybridRow.of_record(
            hit.memory,
            **{name: getattr(hit.memory, name) for name in ("kind", "type", "title", "content", "session")},
            id=str(hit.memory.id),
            score=hit.score,
            source=hit.source,
            passage=hit.passage.text,
            signals=hit.signals | {"projectMatch": hit.signals["project"]},
        )
        for hit in query.build(searching.Search).run(caught_up())
    ]
    return respond(HybridResults(results=rows, count=len(rows)))


def _table_of(memory: Memory) -> str:
    return "observation" if memory.kind == "knowledge" else memory.kind


@api.get("/api/timeline", responses={200: Timeline})
def timeline(query: Around) -> Response:
    """A memory among what was said and done around it, oldest first."""
    memories = query.build(reading.Timeline).run(core())
    rows = [TimelineRow.of_record(m, type=_table_of(m), title=m.title, content=m.content) for m in memories]
    return respond(Timeline(timeline=rows))


@api.get("/api/embeddings/stats", responses={200: EmbeddingStats})
def embedding_stats() -> Response:
    """How much can be searched by meaning."""
    state = searching.embeddings(core())
    provider = {"provider": "fastembed" if state.is_ready else None, "available": state.is_ready}
    return respond(EmbeddingStats.model_validate(vars(state) | provider))


@api.post("/api/embeddings/backfill", responses={200: Backfilled})
def backfill(body: Backfill) -> Response:
    """Embed waiting memories now. The worker also does this by itself."""
    ready = searching.embeddings(core()).is_ready
    return respond(Backfilled(success=ready, generated=body.build(searching.Backfill).run(core()) if ready else 0))

"""Hybrid search: keywords and meaning, fused."""

import heapq
from dataclasses import replace

from totalrecall.errors import InvalidInput
from totalrecall.language.text import printable
from totalrecall.memory.checks import check_number, check_text
from totalrecall.memory.cleaning import MAX_TYPE
from totalrecall.memory.kinds import TOOL_TYPES, Kind
from totalrecall.memory.records import MAX_QUERY, OBSERVATIONS, Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.search import ranking
from totalrecall.search.gathering import Gatherer
from totalrecall.search.indexer import Indexer
from totalrecall.search.matching import Matches
from totalrecall.search.passage_matching import Terms
from totalrecall.search.passage_ranking import PassageRanking, is_conversation
from totalrecall.search.query import is_about_tools
from totalrecall.search.ranking import Hit, Mode
from totalrecall.search.retired import Retired
from totalrecall.search.revisions import corrections, with_reversals
from totalrecall.search.signals import Standpoint, boost, signals_of
from totalrecall.store import Store
from totalrecall.times import Clock

MAX_RESULTS = 1000
CANDIDATES = 100
READ_AGAIN = 60  # of them, passage by passage
MIN_COSINE = 0.3  # below this, a memory that shares no word with the query is unrelated
COSINE_FLOOR = 0.2  # what unrelated texts reach; in a small store, the worst candidate says nothing


def _best(scores: dict[int, float], most: int) -> list[int]:
    return heapq.nlargest(most, scores, key=lambda memory_id: (scores[memory_id], memory_id))


class Search:
    def __init__(self, store: Store, indexer: Indexer, freshness: Freshness, clock: Clock) -> None:
        self._freshness = freshness
        self._store = store
        self._gatherer = Gatherer(store, indexer)
        self.keep_warm = self._gatherer.keep_warm
        self._clock = clock

    def by_table(self, text: str, scope: Scope, limit: int) -> tuple[list[Memory], list[Memory]]:
        """The specification's search: observations and summaries apart, by keyword."""
        tables: tuple[tuple[Kind, ...], ...] = (OBSERVATIONS, ("summary",))
        observations, summaries = (
            [hit.memory for hit in self.find(text, replace(scope, kinds=kinds), limit, "keyword")] for kinds in tables
        )
        return observations, summaries

    def find(
        self,
        text: str,
        scope: Scope,
        limit: int,
        mode: Mode = "hybrid",
        min_cosine: float = MIN_COSINE,
        weighed: int = 0,
        with_tasks: bool = False,
    ) -> list[Hit]:
        """The evidence of the first `weighed` results also counts the words that were too common to rank by."""
        check_text("query", text, MAX_QUERY)
        check_text("type", scope.type or "", MAX_TYPE)
        if not isinstance(min_cosine, int | float):
            raise InvalidInput("threshold", "must be a number from 0 to 1.")
        check_number("limit", limit, 1, MAX_RESULTS)
        text = printable(text.replace("\0", " ")).strip()
        now, depth = self._clock(), max(CANDIDATES, limit)
        gathered = self._gatherer.gather(text, scope, mode, depth, now)
        matches, cosines, floor = gathered.matches, gathered.cosines, COSINE_FLOOR
        wants_tools = is_about_tools(text)
        candidates = set(self._by_keyword(matches, depth, wants_tools))
        if vector := gathered.vector:
            nearest = _best(cosines, depth)
            floor = cosines[nearest[-1]] if len(nearest) == depth else min(floor, min_cosine)
            candidates.update(memory_id for memory_id in nearest if cosines[memory_id] >= min_cosine)
            cosines |= self._store.vectors.cosines(vector, candidates - cosines.keys())
        candidates.update(self._store.conflicts.newer_than(candidates, scope))
        memories = self._freshness.checked(self._store.memories.get_many(candidates))
        relevance = matched = _fuse(memories, matches, cosines, floor)
        worth = ranking.worths(memories, text, wants_tools)
        passages = PassageRanking(self._store, matches, gathered.vector, cosines)
        if mode != "vector":
            talk = [memory for memory in memories if is_conversation(memory) and worth[memory.id] == 1]
            relevance = matched | _read_again(talk, matched, matches, passages, max(READ_AGAIN, limit))

        standpoint = Standpoint(now, scope.project_id, self._branch(scope))
        best_keyword = max(matches.scores.values(), default=1)
        hits = []
        for memory in memories:
            keyword, cosine = matches.scores.get(memory.id, 0), cosines.get(memory.id, 0)
            evidence = matches.evidence.get(memory.id, 0)
            signals = signals_of(memory, standpoint) | {
                "fts5": keyword / best_keyword,
                "semantic": cosine,
                "evidence": evidence,
                "coverage": evidence / (matches.possible_evidence or 1),
            }
            source: Mode = "vector" if not keyword else "hybrid" if cosine >= min_cosine else "keyword"
            hits.append(Hit(memory, relevance[memory.id] * worth[memory.id] * boost(signals), source, signals))
        hits = ranking.spread_over_sessions(hits)
        if scope.project_id is not None and not scope.history:
            hits = ranking.lower_echoes(hits, Retired.of(self._store, scope.project_id))
        hits = ranking.lift(hits, corrections(self._store, hits, matched, bool(cosines)))
        hits = with_reversals(self._store, hits, scope, limit)[:limit]
        passages.quote(hits)
        for hit in hits if with_tasks else []:
            if is_conversation(hit.memory) and hit.memory.kind != "summary":
                hit.task = self._store.tasks.at(hit.memory.session_id or 0, hit.memory.created_at)
        _weigh_unread_words(hits[:weighed], matches)
        return hits

    def _by_keyword(self, matches: Matches, depth: int, wants_tools: bool) -> list[int]:
        """Most memories are commands and edits, which would leave no room for prose."""
        if wants_tools or len(matches.scores) <= depth:
            return _best(matches.scores, depth)
        scores = {memory_id: matches.scores[memory_id] for memory_id in _best(matches.scores, 3 * depth)}
        for memory_id in self._store.memories.of_types(scores, TOOL_TYPES):
            scores[memory_id] *= ranking.TOOL_OUTPUT
        return _best(scores, depth)

    def _branch(self, scope: Scope) -> str | None:
        """The one that the project was last worked on."""
        latest = self._store.sessions.recent(scope.project_id, 1) if scope.project_id is not None else []
        return latest[0].branch if latest else None


def _weigh_unread_words(hits: list[Hit], matches: Matches) -> None:
    if not (hits and matches.unread):
        return
    unread, possible = Terms(matches.unread), sum(matches.unread.values())
    for hit in hits:
        memory = hit.memory
        hit.signals["evidence"] += possible * unread.share_in(" ".join([memory.title, memory.full_text, *memory.files]))
        hit.signals["coverage"] = hit.signals["evidence"] / (matches.possible_evidence + possible)


def _read_again(
    talk: list[Memory], own: dict[int, float], matches: Matches, passages: PassageRanking, most: int
) -> dict[int, float]:
    """The relevance of what sessions said and did. Those that are not read again stay below those that are."""
    helped = ranking.in_conversation(talk, own, matches.sessions)
    talk = sorted(talk, key=lambda memory: -helped[memory.id])
    relevance = passages.reorder(talk[:most], helped)
    least = min(relevance.values(), default=0)
    return relevance | {m.id: least * helped[m.id] / (helped[talk[most - 1].id] or 1) for m in talk[most:]}


def _fuse(memories: list[Memory], matches: Matches, cosines: dict[int, float], floor: float) -> dict[int, float]:
    best_keyword = max(matches.scores.values(), default=1)
    span = max(max(cosines.values(), default=0) - floor, 0.1)
    share = ranking.KEYWORD_SHARE if matches.scores else 0
    fused = {}
    for memory in memories:
        keyword = matches.scores.get(memory.id, 0) / best_keyword
        # A memory that is not embedded yet is judged by its words alone.
        semantic = max(cosines[memory.id] - floor, 0) / span if memory.id in cosines else keyword
        fused[memory.id] = share * keyword + (1 - share) * semantic
    return fused

"""Hybrid search: candidates by keyword and by meaning, then their features, then the scorer."""

from collections.abc import Iterable
from functools import cache, partial

from totalrecall.errors import InvalidInput
from totalrecall.language.text import printable
from totalrecall.memory.checks import check_number, check_text
from totalrecall.memory.cleaning import MAX_TYPE
from totalrecall.model.records import MAX_QUERY, Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.repository.present import Present
from totalrecall.search.echoes import RetiredClaims
from totalrecall.search.features import TOOL_OUTPUT, Asked, worths
from totalrecall.search.gathering import Gathered, Gatherer
from totalrecall.search.hits import Hit, Mode
from totalrecall.search.indexer import Indexer
from totalrecall.search.matching import Matches, best
from totalrecall.search.passage_matching import Terms
from totalrecall.search.passages import is_conversation
from totalrecall.search.query import is_a_hash, is_about_tools
from totalrecall.search.revisions import with_corrections, with_reversals
from totalrecall.search.scorer import Scorer
from totalrecall.search.signals import Standpoint, signals_of
from totalrecall.store import Store
from totalrecall.story.reading import task_at
from totalrecall.times import Clock

MAX_RESULTS = 1000
CANDIDATES = 100  # by keyword, and as many by meaning
LEADING = 4  # times as many as are asked for are read, and never fewer than for ten
_MAY_BE_QUOTED = 5  # the best by keyword are read too, as a command counts in full if it has the query as typed
KEYWORD_SHARE = 0.65
MIN_COSINE = 0.3  # below this, a memory that shares no word with the query is unrelated
COSINE_FLOOR = 0.2  # what unrelated texts reach; in a small store, the worst candidate says nothing


def _discounted(scores: dict[int, float], tools: set[int]) -> dict[int, float]:
    """Lower the scores of tool records. Most memories are commands and edits, which would leave no room for prose."""
    return scores | {memory_id: scores[memory_id] * TOOL_OUTPUT for memory_id in tools & scores.keys()}


class Search:
    def __init__(self, store: Store, indexer: Indexer, freshness: Freshness, clock: Clock) -> None:
        self._freshness = freshness
        self._store = store
        self._gatherer = Gatherer(store, indexer)
        self.keep_warm = self._gatherer.keep_warm
        self._clock = clock

    def find(
        self,
        text: str,
        scope: Scope,
        limit: int,
        mode: Mode = "hybrid",
        min_cosine: float = MIN_COSINE,
        weighed: int = 0,
        with_tasks: bool = False,
        thorough: bool = True,
        root: str | None = None,
    ) -> list[Hit]:
        """Search. The evidence of the first `weighed` results also counts the words that were too common to rank by.

        A search that is not `thorough` reads only the leading candidates, which takes half the time.
        `with_tasks`, results also have their labels from git, as of the checkout at `root` or the last one used.
        """
        check_text("query", text, MAX_QUERY)
        check_text("type", scope.type or "", MAX_TYPE)
        if not isinstance(min_cosine, int | float):
            raise InvalidInput("threshold", "must be a number from 0 to 1.")
        check_number("limit", limit, 1, MAX_RESULTS)
        text = printable(text.replace("\0", " ")).strip()
        mode = "keyword" if mode == "hybrid" and is_a_hash(text) else mode  # to the model, all hashes are alike
        present = cache(partial(Present, self._store, root=root))
        with self._store.db.connection():  # one for all its statements, whose pages it has at hand
            hits, matches = self._ranked(text, scope, limit, mode, min_cosine, thorough)
            for hit in hits if with_tasks else []:
                shown = (one.passage.text for one in hit.passages if one is hit.passages[0] or one.keywords)
                hit.memory = present(hit.memory.project_id).labelled(hit.memory, "\n".join(shown))
                if is_conversation(hit.memory) and hit.memory.kind != "summary":
                    hit.task = task_at(self._store, hit.memory, in_brief=True)
        _weigh_unread_words(hits[:weighed], matches)
        return hits

    def _ranked(
        self, text: str, scope: Scope, limit: int, mode: Mode, min_cosine: float, thorough: bool
    ) -> tuple[list[Hit], Matches]:
        now, wants_tools = self._clock(), is_about_tools(text)
        gathered = self._gatherer.gather(text, scope, mode, max(CANDIDATES, limit), now)
        matches, cosines = gathered.matches, gathered.cosines
        memories, floor = self._candidates(gathered, scope, limit, min_cosine, wants_tools, thorough)
        relevance = _fuse([memory.id for memory in memories], matches, cosines, floor)
        standpoint, best_keyword = (
            Standpoint(now, scope.project_id, self._branch(scope)),
            max(matches.scores.values(), default=1),
        )

        def unscored(memory: Memory) -> Hit:
            keyword, cosine, evidence = (
                found.get(memory.id, 0) for found in (matches.scores, cosines, matches.evidence)
            )
            signals = {
                "fts5": keyword / best_keyword,
                "semantic": cosine,
                "evidence": evidence,
                "coverage": evidence / (matches.possible_evidence or 1),
            }
            source: Mode = "vector" if not keyword else "hybrid" if cosine >= min_cosine else "keyword"
            return Hit(memory, 0, source, signals_of(memory, standpoint) | signals)

        scorer = Scorer(
            self._store, Asked(Terms(matches.weights), gathered.vector, cosines, relevance, matches.sessions)
        )
        retired = None if scope.project_id is None or scope.history else RetiredClaims.of(self._store, scope.project_id)
        worth = worths(memories, text, wants_tools)
        hits = scorer.score(list(map(unscored, memories)), worth, retired, scope.linked, by_place=mode != "vector")
        hits = with_reversals(self._store, with_corrections(self._store, hits, relevance, bool(cosines)), scope, limit)[
            :limit
        ]
        scorer.give_passages(hits)
        return hits, matches

    def _candidates(
        self, gathered: Gathered, scope: Scope, limit: int, min_cosine: float, wants_tools: bool, thorough: bool
    ) -> tuple[list[Memory], float]:
        """Return the memories that are worth scoring, and the cosine that counts as no likeness among them."""
        matches, cosines, floor, depth = gathered.matches, gathered.cosines, COSINE_FLOOR, max(CANDIDATES, limit)
        tools = set() if wants_tools else gathered.tools
        candidates = set(best(_discounted(gathered.by_keyword, tools), depth))
        if vector := gathered.vector:
            nearest = best(cosines, depth)
            floor = cosines[nearest[-1]] if len(nearest) == depth else min(floor, min_cosine)
            candidates.update(memory_id for memory_id in nearest if cosines[memory_id] >= min_cosine)
            cosines |= self._store.vectors.cosines(vector, candidates - cosines.keys())
        leading = best(_discounted(_fuse(candidates, matches, cosines, floor), tools), LEADING * max(limit, 10))
        leading += best(gathered.by_keyword, _MAY_BE_QUOTED)
        return self._read(leading, candidates - gathered.tools if thorough else set(), scope), floor

    def _read(self, leading: list[int], others: set[int], scope: Scope) -> list[Memory]:
        """Read the candidates.

        One of the `others` can still rise from any place, if its session turns out to be the one asked about.
        """
        table = self._store.memories
        found = table.get_many(leading + self._store.conflicts.newer_than(leading, scope))
        sessions = {memory.session_id or 0 for memory in found if is_conversation(memory)}
        if sessions and (rest := others.difference(memory.id for memory in found)):
            found += table.get_many(table.of_sessions(rest, sessions))
        return self._freshness.checked(found)

    def _branch(self, scope: Scope) -> str | None:
        """Return the branch that the project was last worked on."""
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


def _fuse(ids: Iterable[int], matches: Matches, cosines: dict[int, float], floor: float) -> dict[int, float]:
    best_keyword = max(matches.scores.values(), default=1)
    span = max(max(cosines.values(), default=0) - floor, 0.1)
    share = KEYWORD_SHARE if matches.scores else 0
    fused = {}
    for memory_id in ids:
        keyword = matches.scores.get(memory_id, 0) / best_keyword
        # A memory that is not embedded yet is judged by its words alone.
        semantic = max(cosines[memory_id] - floor, 0) / span if memory_id in cosines else keyword
        fused[memory_id] = share * keyword + (1 - share) * semantic
    return fused

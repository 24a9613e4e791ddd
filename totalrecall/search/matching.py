"""BM25 over one scope, for each memory and for each conversation as a whole.

A word is weighed by how rare it is in the project, not in the whole store.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from totalrecall.language.dates import named_times
from totalrecall.language.words import specific_words
from totalrecall.model.records import Scope
from totalrecall.search.bm25 import rarity, strength
from totalrecall.search.query import Query
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase, Posting
from totalrecall.times import local_day

# The rarest terms are read first. Once this many postings are in, the commoner ones add little.
POSTINGS_BUDGET = 12_000
_CHORE_EVIDENCE = 0.5  # in a small store, even "fix" can be rare
_UNSEEN = 100  # a small store has not seen enough to call a word common
_DATED_POSTINGS = 1000
_SESSION_LENGTH_NORM = 0.75


@dataclass
class Matches:
    scores: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    sessions: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    # How much of the query a memory holds, where a word that no other memory has counts 1.
    # Unlike a score, it means the same in a store of any size.
    evidence: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    weights: dict[Phrase, float] = field(default_factory=dict)  # of each term that was read
    possible_evidence: float = 0.0
    unread: dict[Phrase, float] = field(default_factory=dict)  # words too common to look up, with their evidence


@dataclass(frozen=True)
class Holders:
    """The memories in scope that hold one term."""

    count: int
    strengths: list[tuple[int, float]]  # by id; in a large store, only of those that may rank
    sessions: int  # in which it was said
    by_session: Counter[int]

    @classmethod
    def of(cls, postings: list[Posting]) -> "Holders":
        said = Counter(session for _, session, _ in postings if session is not None)
        return cls(len(postings), [(memory_id, held_with) for memory_id, _, held_with in postings], len(said), said)


def read_holders(store: Store, query: Query, scope: Scope) -> dict[Phrase, Holders]:
    """Read who holds each term straight from the index, for a small store or a process that searches once."""
    frequencies = {term: store.keywords.frequency(term, POSTINGS_BUDGET) for term in query.terms}
    total, budget, found = store.memories.total(), POSTINGS_BUDGET, {}
    for term, counted in sorted(frequencies.items(), key=lambda item: item[1]):
        if budget <= 0:
            break
        frequency = store.keywords.frequency(term) if counted == POSTINGS_BUDGET else counted
        found[term] = Holders.of(
            store.keywords.postings(term, frequency, total, scope, POSTINGS_BUDGET) if frequency else []
        )
        budget -= found[term].count
    return found


def _evidence(term: Phrase, holders: int, size: int) -> float:
    share = rarity(holders or 1, size + _UNSEEN) / rarity(1, size + _UNSEEN)
    return share * (1 if specific_words(term.text) else _CHORE_EVIDENCE)


def match(
    store: Store,
    text: str,
    query: Query,
    held: dict[Phrase, Holders],
    scope: Scope,
    now: int,
    frequencies: dict[Phrase, int] | None = None,
) -> Matches:
    """Match a query by keyword. `frequencies`, in the whole store, stand in for the terms that were not read."""
    project = store.projects.get(scope.project_id) if scope.project_id is not None else None
    size = max(project.size if project else store.memories.total(), 1)
    matches, terms = Matches(), query.terms
    for term, holders in held.items():
        share = _evidence(term, holders.count, size) if term in query.words else 0.0
        weight = rarity(holders.count, size) * terms[term]
        matches.weights[term] = weight
        matches.possible_evidence += share
        for memory_id, held_with in holders.strengths:
            matches.scores[memory_id] += weight * held_with
            matches.evidence[memory_id] += share
    for term, frequency in (frequencies or {}).items():
        if term not in held and term in query.words:
            matches.unread[term] = _evidence(term, min(frequency, size), size)
    dated = list(map(Holders.of, _dated(store, text, scope, now)))
    for holders in dated:
        for memory_id, _ in holders.strengths:
            matches.scores[memory_id] += rarity(holders.count, size)
    _score_sessions(store, scope, [*held.values(), *dated], matches.sessions)
    return matches


def _dated(store: Store, text: str, scope: Scope, now: int) -> Iterator[list[Posting]]:
    """Yield the postings of the times that a query names.

    A time that the query names is a term, held by the memories of that time.
    """
    if not named_times(text, local_day(now), 2000):
        return
    newest = store.memories.newest(replace(scope, with_global=False), 1)
    for spans in named_times(text, local_day(now), local_day(newest[0].created_at if newest else now).year):
        yield [posting for span in spans for posting in store.keywords.dated(scope, *span, _DATED_POSTINGS)]


def _score_sessions(store: Store, scope: Scope, terms: list[Holders], scores: dict[int, float]) -> None:
    sizes = store.sessions.sizes({session for holders in terms for session in holders.by_session})
    if not sizes:
        return
    sessions, mean_size = store.sessions.count_and_mean_size(scope.project_id)
    for holders in terms:
        weight = rarity(holders.sessions, sessions)
        for session, hits in holders.by_session.items():
            scores[session] += weight * strength(hits, sizes[session] / mean_size, _SESSION_LENGTH_NORM)


def best(scores: dict[int, float], most: int) -> list[int]:
    """Return the ids with the highest scores, the best first."""
    return [memory_id for _, memory_id in sorted(zip(scores.values(), scores, strict=True), reverse=True)[:most]]

"""BM25 over one scope, for each memory and for each conversation as a whole.

A word is weighed by how rare it is in the project, not in the whole store.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from totalrecall.recall.dates import named_times
from totalrecall.recall.query import parse
from totalrecall.records import Scope
from totalrecall.store import Store
from totalrecall.store.keywords import Posting
from totalrecall.times import local_day
from totalrecall.words import specific_words

# The rarest terms are read first. Once this many postings are in, the commoner ones add little.
POSTINGS_BUDGET = 12_000
_CHORE_EVIDENCE = 0.5  # in a small store, even "fix" can be rare
_UNSEEN = 100  # a small store has not seen enough to call a word common
_DATED_POSTINGS = 1000
_SESSION_SATURATION = 1.2
_SESSION_LENGTH_NORM = 0.75


@dataclass
class Matches:
    scores: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    sessions: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    # How much of the query a memory holds, where a word that no other memory has counts 1.
    # Unlike a score, it means the same in a store of any size.
    evidence: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    possible_evidence: float = 0.0


def rarity(holders: int, size: int) -> float:
    return math.log(1 + (max(size - holders, 0) + 0.5) / (holders + 0.5))


def match(store: Store, text: str, scope: Scope, now: int) -> Matches:
    total = store.memories.total()
    project = store.projects.get(scope.project_id) if scope.project_id is not None else None
    size = max(project.size if project else total, 1)
    query, matches, tallies = parse(text), Matches(), []
    terms = query.terms
    frequencies = {term: store.keywords.frequency(term, POSTINGS_BUDGET) for term in terms}
    budget = POSTINGS_BUDGET
    for term in sorted(frequencies, key=frequencies.__getitem__):
        if budget <= 0:
            break
        postings, frequency = [], frequencies[term]
        if frequency:
            frequency = store.keywords.frequency(term) if frequency == POSTINGS_BUDGET else frequency
            postings = store.keywords.postings(term, frequency, total, scope, POSTINGS_BUDGET)
        budget -= len(postings)
        is_word = term in query.words
        share = rarity(len(postings) or 1, size + _UNSEEN) / rarity(1, size + _UNSEEN) * is_word
        share *= 1 if specific_words(term.text) else _CHORE_EVIDENCE
        weight = rarity(len(postings), size) * terms[term]
        matches.possible_evidence += share
        for memory_id, _, strength in postings:
            matches.scores[memory_id] += weight * strength
            matches.evidence[memory_id] += share
        tallies.append(_by_session(postings))
    for postings in _dated(store, text, scope, now):
        for memory_id, _, _ in postings:
            matches.scores[memory_id] += rarity(len(postings), size)
        tallies.append(_by_session(postings))
    _score_sessions(store, scope, tallies, matches.sessions)
    return matches


def _dated(store: Store, text: str, scope: Scope, now: int) -> Iterator[list[Posting]]:
    """A time that the query names is a term, held by the memories of that time."""
    if not named_times(text, local_day(now), 2000):
        return
    newest = store.memories.newest(replace(scope, with_global=False), 1)
    for spans in named_times(text, local_day(now), local_day(newest[0].created_at if newest else now).year):
        yield [posting for span in spans for posting in store.keywords.dated(scope, *span, _DATED_POSTINGS)]


def _by_session(postings: list[Posting]) -> Counter[int]:
    return Counter(session for _, session, _ in postings if session is not None)


def _score_sessions(store: Store, scope: Scope, tallies: list[Counter[int]], scores: dict[int, float]) -> None:
    sizes = store.sessions.sizes({session for tally in tallies for session in tally})
    if not sizes:
        return
    sessions, mean_size = store.sessions.count_and_mean_size(scope.project_id)
    for tally in tallies:
        weight = rarity(len(tally), sessions)
        for session, hits in tally.items():
            length = 1 - _SESSION_LENGTH_NORM + _SESSION_LENGTH_NORM * sizes[session] / mean_size
            scores[session] += weight * hits / (hits + _SESSION_SATURATION * length)

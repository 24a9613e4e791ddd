"""BM25 over one scope. A word is weighed by how rare it is in the project, not in the whole store."""

import math
from collections import defaultdict

from totalrecall.recall.query import Query
from totalrecall.records import Scope
from totalrecall.store import Store

# The rarest terms are read first. Once this many postings are in, the commoner ones add little.
POSTINGS_BUDGET = 12_000


def keyword_scores(store: Store, query: Query, scope: Scope) -> dict[int, float]:
    total = store.memories.total()
    project = store.projects.get(scope.project_id) if scope.project_id is not None else None
    size = project.size if project else total
    frequencies = {term: store.keywords.frequency(term, POSTINGS_BUDGET) for term in query.terms}
    scores: dict[int, float] = defaultdict(float)
    budget = POSTINGS_BUDGET
    for term in sorted(frequencies, key=frequencies.__getitem__):
        frequency = frequencies[term]
        if frequency == 0 or (budget <= 0 and scores):
            continue
        if frequency == POSTINGS_BUDGET:
            frequency = store.keywords.frequency(term)
        postings = store.keywords.postings(term, frequency, total, scope, POSTINGS_BUDGET)
        budget -= len(postings)
        weight = math.log(1 + (max(size - len(postings), 0) + 0.5) / (len(postings) + 0.5))
        for memory_id, _, strength in postings:
            scores[memory_id] += weight * strength
    return scores

"""Keyword matching in a large store: rank by which terms a memory holds, then score only the best exactly."""

from collections import Counter
from collections.abc import Collection, Iterable

import numpy

from totalrecall.model.kinds import TOOL_TYPES
from totalrecall.search.bm25 import rarity, strength
from totalrecall.search.features import TOOL_OUTPUT
from totalrecall.search.file_array import Array
from totalrecall.search.in_memory import InMemoryIndex
from totalrecall.search.matching import POSTINGS_BUDGET, Holders
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

_MOST_SCANNED = 120_000  # postings of all projects, where few of them are in scope
_COMMON = 2000  # memories that hold a term
_SHORTLISTED = 2  # times as many as are wanted
_LENGTH_NORM, _FULL_STRENGTH = 0.75, 2.2  # as in FTS5


class Shortlist:
    def __init__(
        self, store: Store, index: InMemoryIndex, allowed: Array, terms: Collection[Phrase], common: dict[Phrase, int]
    ) -> None:
        """Choose the best memories for a query.

        Reads the rarest terms, until the commoner ones would cost much and add little. `common` has the frequencies of
        the common terms that searches have met, and gains this one's.
        """
        self._store = store
        self._index = index
        first = {term: self._holding(term, _COMMON) for term in terms if term not in common}
        rare = {term: ids for term, ids in first.items() if len(ids) < _COMMON}
        # The frequency of the others is judged by how soon they have occurred so often.
        common |= {term: round(_COMMON / index.share_up_to(first[term][-1])) for term in first.keys() - rare.keys()}
        self.frequencies = {term: len(rare[term]) if term in rare else common[term] for term in terms}
        self._held: dict[Phrase, tuple[int, Array]] = {}  # in the whole store, and the places of those in scope
        in_scope, taken, scanned = numpy.count_nonzero(allowed) / max(index.size, 1), 0, 0
        for term, frequency in sorted(self.frequencies.items(), key=lambda item: item[1]):
            if taken and (taken + frequency * in_scope / 2 > POSTINGS_BUDGET or scanned + frequency > _MOST_SCANNED):
                break
            ids = rare[term] if term in rare else self._holding(term)
            places = index.places_of(ids)
            self._held[term] = (len(ids), places := places[allowed[places]])
            taken, scanned = taken + len(places), scanned + len(ids)
        self._exact: dict[Phrase, dict[int, float]] = {}
        self._chosen = numpy.zeros(index.size, bool)
        self._usual_length = max(float(numpy.mean(index["tokens"][:: 1 + index.size // 500])), 1)

    def score_the_best(self, weights: dict[Phrase, float], wanted: int, wants_tools: bool) -> None:
        index, total = self._index, self._store.memories.total()
        scores = numpy.zeros(index.size, "f4")
        for term, (_, places) in self._held.items():
            scores[places] += weights[term] * rarity(len(places), index.size)
        best = numpy.flatnonzero(scores > 0)
        if len(best) > (count := _SHORTLISTED * wanted):
            worth = 1 if wants_tools else numpy.where(index.among("type", TOOL_TYPES, best), TOOL_OUTPUT, 1)
            best = best[numpy.argpartition(scores[best] * self._estimates(best) * worth, -count)[-count:]]
        self._chosen[best] = True
        for term, (frequency, places) in self._held.items():
            picked = index["id"][places[self._chosen[places]]].tolist()
            self._exact[term] = dict(self._store.keywords.strengths(term, frequency, total, picked) if picked else [])

    def holders(self, also: Iterable[int]) -> dict[Phrase, Holders]:
        """Return each term's strength in the best memories, and an estimate of it in those of `also`."""
        index, sessions, chosen, found = self._index, self._index["session"], self._chosen, {}
        chosen[index.places_of(numpy.fromiter(also, "i8"))] = True
        is_said = index.among("kind", ("prompt", "message"))
        of_interest = numpy.unique(sessions[chosen & is_said])
        for term, (_, places) in self._held.items():
            picked = places[chosen[places]]
            strengths = dict(zip(index["id"][picked].tolist(), self._estimates(picked).tolist(), strict=True))
            hits = numpy.bincount(sessions[places[is_said[places]]], minlength=int(of_interest.max(initial=0)) + 1)
            hits[0] = 0  # those of no session
            shown = of_interest[hits[of_interest] > 0]
            by_session = Counter(dict(zip(shown.tolist(), hits[shown].tolist(), strict=True)))
            exact = list((strengths | self._exact[term]).items())
            found[term] = Holders(len(places), exact, int(numpy.count_nonzero(hits)), by_session)
        return found

    def tools_among(self, ids: Iterable[int]) -> set[int]:
        places = self._index.places_of(numpy.fromiter(ids, "i8"))
        return set(self._index["id"][places[self._index.among("type", TOOL_TYPES, places)]].tolist())

    def _holding(self, term: Phrase, most: int | None = None) -> Array:
        return numpy.fromstring(self._store.keywords.all_holding(term, most), "i8", sep=",")

    def _estimates(self, places: Array) -> Array:
        """Return the strength of a word that these memories hold once."""
        estimates: Array = _FULL_STRENGTH * strength(
            1, self._index["tokens"][places] / self._usual_length, _LENGTH_NORM
        )
        return estimates

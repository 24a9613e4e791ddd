"""Finding, among results, the later word on the same subject."""

from dataclasses import replace

from totalrecall.language.similarity import compare
from totalrecall.language.words import announces_change, content_words
from totalrecall.model.records import Memory, Scope
from totalrecall.search.hits import Hit, in_order
from totalrecall.store import Store
from totalrecall.story.standing import reversals_among

_OVERTURNED, _JUST_ABOVE = 0.9, 1.001
_LEADERS = 5  # only what would be read first is worth correcting
_CONSIDERED = 30
_NEARBY = 4  # messages; a conversation announces a change once, and then talks about it
LEAST_RELEVANCE = 0.4  # of the result that it would pass
SAME_SUBJECT_COSINE = 0.5
SAME_SUBJECT_WORDS = 0.25


def with_corrections(store: Store, hits: list[Hit], matched: dict[int, float], has_vectors: bool) -> list[Hit]:
    """Put each result that corrects another before it. The earlier is called reversed only on the user's word."""
    by_id = {hit.memory.id: hit for hit in hits}
    conflicts = sorted(store.conflicts.among(set(by_id)))
    above = _corrections(store, hits, conflicts, matched, has_vectors)
    for newer, older in sorted(above.items()):
        later = by_id[newer].memory
        was_said = later.origin == "user" or later.kind == "knowledge"
        if (older, newer) in conflicts or (was_said and announces_change(f"{later.title}\n{later.content}")):
            by_id[older].reversed_by = newer
    return _lift(hits, above)


def _corrections(
    store: Store, hits: list[Hit], conflicts: list[tuple[int, int]], matched: dict[int, float], has_vectors: bool
) -> dict[int, int]:
    """Map each result that corrects a better-placed one to that one's id. `matched` is each one's own relevance."""
    rank = {hit.memory.id: place for place, hit in enumerate(hits)}
    above: dict[int, int] = {}
    for older, newer in sorted(conflicts, key=lambda pair: -rank[pair[0]]):
        above[newer] = older
    announcing = store.memories.announcing_change([hit.memory for hit in hits[:_CONSIDERED]], _NEARBY)
    lifted_sessions = set()
    for place, hit in enumerate(hits[:_CONSIDERED]):
        later = hit.memory
        if later.id not in announcing or later.id in above or later.session_id in lifted_sessions:
            continue
        for leader in hits[: min(place, _LEADERS)]:
            earlier = leader.memory
            if (
                (earlier.created_at, earlier.id) < (later.created_at, later.id)
                and (earlier.session_id is None or earlier.session_id != later.session_id)
                and matched[later.id] >= LEAST_RELEVANCE * matched[earlier.id]
                and _same_subject(store, _passage(store, earlier), _passage(store, later), has_vectors)
            ):
                above[later.id] = earlier.id
                lifted_sessions.add(later.session_id or -later.id)
                break
    return above


def with_reversals(store: Store, hits: list[Hit], scope: Scope, limit: int) -> list[Hit]:
    """Label what its own session went on to overturn, and put it after the words that did."""
    leading = hits[:limit]
    reversals = reversals_among(store, [hit.memory for hit in leading])
    by_id = {hit.memory.id: hit for hit in hits}
    for hit in (hit for hit in leading if hit.memory.id in reversals):
        hit.reversed_by = later = reversals[hit.memory.id]
        if later not in by_id:
            for memory in store.memories.newest(
                replace(scope, among=frozenset([later]), session_id=hit.memory.session_id), 1
            ):
                by_id[later] = Hit(memory, 0, hit.source, dict.fromkeys(hit.signals, 0.0))
        if later in by_id:
            by_id[later].score = max(by_id[later].score, hit.score)
            hit.score *= _OVERTURNED
    return in_order(list(by_id.values())) if reversals else hits


def _passage(store: Store, memory: Memory) -> list[Memory]:
    return store.memories.around(memory, _NEARBY) or [memory]


def _same_subject(store: Store, first: list[Memory], second: list[Memory], has_vectors: bool) -> bool:
    cosine = store.vectors.closest_pair([m.id for m in first], [m.id for m in second]) if has_vectors else None
    if cosine is not None:
        return cosine >= SAME_SUBJECT_COSINE
    ours, theirs = (content_words(" ".join(f"{m.title} {m.content[:2000]}" for m in side)) for side in (first, second))
    return compare(ours, theirs).of_shorter >= SAME_SUBJECT_WORDS


def _lift(hits: list[Hit], above: dict[int, int]) -> list[Hit]:
    """Put each memory that is a key of `above` just before the memory that it corrects."""
    by_id = {hit.memory.id: hit for hit in hits}
    for newer, older in sorted(above.items()):
        by_id[newer].score = max(by_id[newer].score, by_id[older].score * _JUST_ABOVE)
    top = max([1.0, *(hit.score for hit in hits)])
    for hit in hits:
        hit.score /= top
    return in_order(hits)

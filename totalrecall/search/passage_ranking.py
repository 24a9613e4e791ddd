"""The second look at a search's leading results: which passage answers, given where it stands in its session."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from totalrecall.language.text import sentences
from totalrecall.memory.records import Memory
from totalrecall.search.matching import Matches
from totalrecall.search.passage_matching import Scored, Terms
from totalrecall.search.passages import is_prose
from totalrecall.search.ranking import Hit
from totalrecall.store import Store
from totalrecall.story.wording import is_narration

# Points, fitted to questions about real sessions; docs/benchmarks.md has the method.
POINTS = {
    "keywords": 1.4,
    "meaning": 2.2,
    "coverage": 1.6,
    "memory": 1.0,  # the first look's relevance, which also knows of dates, paths and titles
    "session's words": 6.5,
    "session's passages": 3.4,
    "session's best": 3.0,
    "session's summary": 1.5,
    "task": 0.6,
    "follows a match": 1.5,
    "length": 1.2,
    "opens its memory": 0.8,
    "gives a reason": 0.5,
    "narration": -1.0,
    "one of many": -0.5,
}
_BY_TYPE = {"plan": 1.0, "delegation": -1.7, "fix": -1.3, "summary": -0.5}
SPREAD = 8  # so many points less make a score smaller by the factor e
_UNRELATED_COSINE = 0.2
_BY_PASSAGE_ALONE = 0.6
_FULL_LENGTH = 400  # characters
_FURTHER_MATCH = 0.6  # what each further memory of a session adds, as a share of the one before
_REPEATS = 0.6  # the share of its words that a passage may have in common with one that is quoted already
_GIVES_A_REASON = re.compile(r"because|since |so that|instead|rather than|cause|due to|the (?:problem|issue|reason)")
_WORD = re.compile(r"\w{3,}")


def is_conversation(memory: Memory) -> bool:
    """Knowledge and notes stand by themselves."""
    was_saved = memory.kind in ("knowledge", "context") or (memory.kind == "observation" and memory.origin != "tool")
    return memory.session_id is not None and not was_saved


class PassageRanking:
    def __init__(self, store: Store, matches: Matches, vector: bytes | None, cosines: dict[int, float]) -> None:
        self._store = store
        self._terms = Terms(matches.weights)
        self._session_words = matches.sessions
        self._vector = vector
        self._cosines = cosines
        self.passages: dict[int, list[Scored]] = {}  # by memory, the best first

    def reorder(self, memories: list[Memory], own: dict[int, float]) -> dict[int, float]:
        """Relevance again. The best stays as relevant as the best was, so that talk gains nothing on knowledge."""
        matched = self._match(memories)
        task_shares = self._task_shares(memories)
        best_match = {m.id: max(matched[m.id]) * (1 if is_prose(m) else 0.5) for m in memories}
        said = {(m.session_id, m.message_index): best_match[m.id] for m in memories}
        support = _session_support(memories, best_match)
        best_of_session = {
            m.session_id or 0: best_match[m.id] for m in sorted(memories, key=lambda m: best_match[m.id])
        }
        summarised = {m.session_id: own.get(m.id, 0) for m in memories if m.kind == "summary"}
        most_words = max((self._session_words.get(m.session_id or 0, 0) for m in memories), default=0) or 1
        points = {}
        for memory in memories:
            session, index = memory.session_id or 0, memory.message_index
            before = 0.0 if index is None else max(said.get((session, index - back), 0) for back in (1, 2))
            points[memory.id] = (
                self._order_passages(memory)
                + _BY_TYPE.get(memory.type, 0)
                + POINTS["memory"] * own.get(memory.id, 0)
                + POINTS["session's words"] * self._session_words.get(session, 0) / most_words
                + POINTS["session's passages"] * support[session]
                + POINTS["session's best"] * best_of_session[session]
                + POINTS["session's summary"] * summarised.get(session, 0)
                + POINTS["task"] * task_shares[memory.id]
                + POINTS["follows a match"] * before
            )
        # A long text matches poorly as a whole, however well one of its passages does.
        by_passage = (_BY_PASSAGE_ALONE * self.passages[m.id][0].coverage for m in memories)
        top, best = max(points.values(), default=0), max([0, *by_passage, *(own.get(m.id, 0) for m in memories)])
        return {memory_id: best * math.exp((value - top) / SPREAD) for memory_id, value in points.items()}

    def quote(self, hits: list[Hit]) -> None:
        """Give each its passages."""
        unread = [hit.memory for hit in hits if hit.memory.id not in self.passages]
        self._match(unread)
        for memory in unread:
            self._order_passages(memory)
        for hit in hits:
            hit.passages = self.passages[hit.memory.id]

    def _match(self, memories: list[Memory]) -> dict[int, list[float]]:
        """Scores each passage by words and meaning, and returns how well it matches, from 0 to 1."""
        scored = {memory.id: self._terms.score(memory) for memory in memories}
        long = [memory_id for memory_id, passages in scored.items() if len(passages) > 1]
        exact = self._store.vectors.passage_cosines(self._vector, long) if self._vector and long else {}
        every = [passage for passages in scored.values() for passage in passages]
        most_keywords = max((passage.keywords for passage in every), default=0) or 1
        span = max(max(self._cosines.values(), default=0) - _UNRELATED_COSINE, 0.1)
        matched = defaultdict(list)
        for memory_id, passages in scored.items():
            whole = self._cosines.get(memory_id)
            for passage in passages:
                keywords = passage.keywords / most_keywords
                guess = (whole or 0) * (0.7 if len(passages) > 1 else 1)  # for one that has no vector of its own
                passage.cosine = exact.get((memory_id, passage.place), guess)
                meaning = keywords if whole is None else max(passage.cosine - _UNRELATED_COSINE, 0) / span
                passage.score = POINTS["keywords"] * keywords + POINTS["meaning"] * meaning
                matched[memory_id].append((keywords + meaning) / 2)
        self.passages |= scored
        return matched

    def _order_passages(self, memory: Memory) -> float:
        """Returns the points of the best."""
        passages = self.passages[memory.id]
        for scored in passages:
            scored.score += _points_by_itself(scored, memory, len(passages))
        passages.sort(key=lambda scored: -scored.score)
        best = passages[0].score
        for scored in passages:
            scored.score = math.exp((scored.score - best) / SPREAD)
        return best

    def _task_shares(self, memories: list[Memory]) -> dict[int, float]:
        """How much of the query each one's task has in its title and request."""
        shares = defaultdict(list)
        for session_id, started_at, text in self._store.tasks.subjects_in({m.session_id or 0 for m in memories}):
            shares[session_id].append((started_at, self._terms.share_in(text)))
        return {
            m.id: next((share for at, share in reversed(shares[m.session_id or 0]) if at <= m.created_at), 0.0)
            for m in memories
        }


def _points_by_itself(scored: Scored, memory: Memory, passages: int) -> float:
    text = scored.passage.text
    # Only short remarks are mostly narration.
    said = sentences(text) if memory.type == "assistant" and len(text) < _FULL_LENGTH else []
    return (
        POINTS["coverage"] * scored.coverage
        + POINTS["length"] * min(len(text) / _FULL_LENGTH, 1)
        + (POINTS["opens its memory"] if scored.place == 0 else 0)
        + (POINTS["gives a reason"] if _GIVES_A_REASON.search(text.lower()) else 0)
        + POINTS["narration"] * sum(map(len, filter(is_narration, said))) / max(len(text), 1)
        + POINTS["one of many"] * math.log(passages)
    )


def _session_support(memories: list[Memory], best_match: dict[int, float]) -> dict[int, float]:
    """From 0 to 1: a session in which several passages match is the one that the query is about."""
    matches = defaultdict(list)
    for memory in memories:
        matches[memory.session_id or 0].append(best_match[memory.id])
    support = {
        session: sum(value * _FURTHER_MATCH**place for place, value in enumerate(sorted(values, reverse=True)[:5]))
        for session, values in matches.items()
    }
    most = max(support.values(), default=0) or 1
    return {session: value / most for session, value in support.items()}


def best_passages(hits: list[Hit]) -> Iterator[tuple[Hit, Scored]]:
    """The best first, without those that repeat an earlier one. Knowledge is never held to be a repeat."""
    given: list[set[str]] = []
    pairs = [(hit, scored) for hit in hits for scored in hit.passages if scored is hit.passages[0] or scored.keywords]
    for hit, scored in sorted(pairs, key=lambda pair: -pair[0].score * pair[1].score):
        words = set(_WORD.findall(scored.passage.text.lower()))
        is_a_repeat = any(len(words & other) > _REPEATS * len(words) for other in given)
        if not (is_a_repeat and is_conversation(hit.memory)):
            given.append(words)
            yield hit, scored

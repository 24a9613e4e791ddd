"""What is known of each candidate of a search, as numbers. The scorer alone says what they are worth."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from totalrecall.language.text import sentences
from totalrecall.model.records import Memory
from totalrecall.search.passage_matching import Scored, Terms
from totalrecall.search.passages import is_prose
from totalrecall.store import Store
from totalrecall.story.reading import subjects_of_tasks
from totalrecall.story.wording import is_narration

TOOL_OUTPUT = 0.45  # what a tool's match counts for, unless the query is about it
# What a message gains from those before and after it, by distance: an answer seldom repeats its question.
_NEIGHBOURS = {-1: 0.4, 1: 0.3, -2: 0.3, 2: 0.3}
_UNRELATED_COSINE = 0.2
_FULL_LENGTH = 400  # characters
_FURTHER_MATCH = 0.6  # what each further memory of a session adds, as a share of the one before
_QUOTED_WORDS = 3  # fewer stand in some output by chance
_BARE = 0.5
# Matches "because the pool is shared", but not "the pool is shared".
_GIVES_A_REASON = re.compile(r"because|since |so that|instead|rather than|cause|due to|the (?:problem|issue|reason)")

Features = dict[str, float]


@dataclass(frozen=True)
class Asked:
    """A query, and what the indexes have said of it."""

    terms: Terms
    vector: bytes | None
    cosines: dict[int, float]
    relevance: dict[int, float]  # of each candidate as a whole, by its words and its meaning
    sessions: dict[int, float]  # how well each session's talk matches the words


def gives_a_reason(text: str) -> bool:
    return bool(_GIVES_A_REASON.search(text.lower()))


def of_passages(store: Store, asked: Asked, memories: list[Memory]) -> dict[int, list[tuple[Scored, Features]]]:
    """Return each memory's passages, with the features that each has by itself."""
    scored = {memory.id: asked.terms.score(memory) for memory in memories}
    long = [memory_id for memory_id, passages in scored.items() if len(passages) > 1]
    exact = store.vectors.passage_cosines(asked.vector, long) if asked.vector and long else {}
    most_keywords = max((passage.keywords for passages in scored.values() for passage in passages), default=0) or 1
    span = max(max(asked.cosines.values(), default=0) - _UNRELATED_COSINE, 0.1)

    def features(memory: Memory, passage: Scored, among: int) -> Features:
        text, whole, keywords = passage.passage.text, asked.cosines.get(memory.id), passage.keywords / most_keywords
        guess = (whole or 0) * (0.7 if among > 1 else 1)  # for one that has no vector of its own
        passage.cosine = exact.get((memory.id, passage.place), guess)
        said = (
            sentences(text) if memory.type == "assistant" and len(text) < _FULL_LENGTH else []
        )  # only short ones narrate
        return {
            "keywords": keywords,
            "meaning": keywords if whole is None else max(passage.cosine - _UNRELATED_COSINE, 0) / span,
            "coverage": passage.coverage,
            "length": min(len(text) / _FULL_LENGTH, 1),
            "opens its memory": passage.place == 0,
            "gives a reason": gives_a_reason(text),
            "narration": sum(map(len, filter(is_narration, said))) / max(len(text), 1),
            "one of many": math.log(among),
        }

    return {m.id: [(passage, features(m, passage, len(scored[m.id]))) for passage in scored[m.id]] for m in memories}


def of_places(
    store: Store, asked: Asked, memories: list[Memory], passages: dict[int, list[tuple[Scored, Features]]]
) -> dict[int, Features]:
    """Return the features that each memory has from its place: among its neighbours, in its task and in its session."""
    match = {
        m.id: max(own["keywords"] + own["meaning"] for _, own in passages[m.id]) / (2 if is_prose(m) else 4)
        for m in memories
    }
    said = {(m.session_id, m.message_index): m.id for m in memories if m.message_index is not None}
    support, tasks = _session_support(memories, match), _task_shares(store, asked.terms, memories)
    best_of_session = {m.session_id: match[m.id] for m in sorted(memories, key=lambda m: match[m.id])}
    summarised = {m.session_id: asked.relevance[m.id] for m in memories if m.kind == "summary"}
    most_words = max((asked.sessions.get(m.session_id or 0, 0) for m in memories), default=0) or 1

    def features(memory: Memory) -> Features:
        session, index = memory.session_id or 0, memory.message_index
        near = {} if index is None else {step: said.get((session, index + step), 0) for step in _NEIGHBOURS}
        return {
            "memory": asked.relevance[memory.id],
            "neighbours": sum(_NEIGHBOURS[step] * asked.relevance.get(other, 0) for step, other in near.items()),
            "follows a match": max((match.get(other, 0) for step, other in near.items() if step < 0), default=0),
            "task": tasks[memory.id],
            "session's words": asked.sessions.get(session, 0) / most_words,
            "session's passages": support[session],
            "session's best": best_of_session[session],
            "session's summary": summarised.get(session, 0),
        }

    return {memory.id: features(memory) for memory in memories}


def worths(memories: list[Memory], query: str, wants_tools: bool) -> dict[int, float]:
    """Return what each memory's match counts for, from 0 to 1.

    Prose answers questions. A command leads if the query's very words stand in it, and in no prose.
    """
    words = query.casefold()
    may_be_quoted = len(words.split()) >= _QUOTED_WORDS
    quoting = [m for m in memories if may_be_quoted and words in f"{m.title}\n{m.content}".casefold()]
    was_said = any(is_prose(m) and m.kind != "summary" for m in quoting)  # those quote commands
    quoted = set() if was_said else {memory.id for memory in quoting}
    return {memory.id: _worth(memory, wants_tools or memory.id in quoted) for memory in memories}


def _worth(memory: Memory, is_wanted: bool) -> float:
    if is_prose(memory):
        return 1
    share = 1 if is_wanted else TOOL_OUTPUT
    # That a file was read says little, however well its short title matches.
    return share * _BARE if memory.type in ("file-read", "todos", "title") else share


def _task_shares(store: Store, terms: Terms, memories: list[Memory]) -> dict[int, float]:
    """Return how much of the query each memory's task has in its title and request."""
    shares = defaultdict(list)
    for session_id, started_at, text in subjects_of_tasks(store, {m.session_id or 0 for m in memories}):
        shares[session_id].append((started_at, terms.share_in(text)))
    return {
        m.id: next((share for at, share in reversed(shares[m.session_id or 0]) if at <= m.created_at), 0.0)
        for m in memories
    }


def _session_support(memories: list[Memory], best_match: dict[int, float]) -> dict[int, float]:
    """Return, from 0 to 1, how many of each session's memories match well."""
    matches = defaultdict(list)
    for memory in memories:
        matches[memory.session_id or 0].append(best_match[memory.id])
    support = {
        session: sum(value * _FURTHER_MATCH**place for place, value in enumerate(sorted(values, reverse=True)[:5]))
        for session, values in matches.items()
    }
    most = max(support.values(), default=0) or 1
    return {session: value / most for session, value in support.items()}

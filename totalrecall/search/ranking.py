"""From matches to an order: relevance first, then what surrounds a memory, then its signals."""

from dataclasses import dataclass, field
from typing import Literal

from totalrecall.language.passages import Passage
from totalrecall.memory.records import Memory, Task
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import is_prose, passages_of
from totalrecall.search.retired import Retired

Mode = Literal["keyword", "vector", "hybrid"]

KEYWORD_SHARE = 0.65
# What a message gains from those before and after it, by distance: an answer seldom repeats its question.
NEIGHBOURS = {-1: 0.4, 1: 0.3, -2: 0.3, 2: 0.3}
SESSION_WEIGHT = 0.7
CROWDING = 0.93  # each further result from one session counts this much less
_LEAST_AFTER_CROWDING = 0.6
_QUOTED_WORDS = 3  # fewer stand in some output by chance
TOOL_OUTPUT = 0.45  # what its match counts for, unless the query is about it
_BARE = 0.5
_ECHO = 0.4
_ECHOES_SOUGHT = 30
_JUST_ABOVE = 1.001


@dataclass(slots=True)
class Hit:
    memory: Memory
    score: float
    source: Mode
    signals: dict[str, float]
    passages: list[Scored] = field(default_factory=list)  # the best first
    reversed_by: int | None = None  # a later memory that overturns it
    task: Task | None = None

    @property
    def passage(self) -> Passage:
        """The best, or the first where there was no query."""
        return self.passages[0].passage if self.passages else passages_of(self.memory)[0]


def best(scores: dict[int, float], most: int) -> list[int]:
    return [memory_id for _, memory_id in sorted(zip(scores.values(), scores, strict=True), reverse=True)[:most]]


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.created_at, -hit.memory.id))


def in_conversation(memories: list[Memory], own: dict[int, float], sessions: dict[int, float]) -> dict[int, float]:
    """Relevance again, with each message helped by its neighbours and its whole session.

    This only reorders messages. The best of them stays as relevant as the best was on its own, so that
    they gain nothing on knowledge and observations.
    """
    said = {(m.session_id, m.message_index): m.id for m in memories if m.session_id and m.message_index is not None}
    best_session = max(sessions.values(), default=0) or 1
    helped = {}
    for (session, index), memory_id in said.items():
        near = sum(weight * own.get(said.get((session, index + step), 0), 0) for step, weight in NEIGHBOURS.items())
        helped[memory_id] = own[memory_id] + near + SESSION_WEIGHT * sessions.get(session, 0) / best_session
    scale = max((own[memory_id] for memory_id in helped), default=0) / (max(helped.values(), default=0) or 1)
    return own | {memory_id: value * scale for memory_id, value in helped.items()}


def worths(memories: list[Memory], query: str, wants_tools: bool) -> dict[int, float]:
    """Prose answers questions. A command leads if the query's very words stand in it, and in no prose."""
    words = query.casefold()
    may_be_quoted = len(words.split()) >= _QUOTED_WORDS
    quoting = [m for m in memories if may_be_quoted and words in f"{m.title}\n{m.content}".casefold()]
    was_said = any(is_prose(m) and m.kind != "summary" and m.type != "fix" for m in quoting)  # those quote commands
    quoted = set() if was_said else {memory.id for memory in quoting}
    return {memory.id: _worth(memory, wants_tools or memory.id in quoted) for memory in memories}


def _worth(memory: Memory, is_wanted: bool) -> float:
    """That a file was read says little, however well its short title matches."""
    if is_prose(memory):
        return 1
    share = 1 if is_wanted else TOOL_OUTPUT
    return share * _BARE if memory.type in ("file-read", "todos", "title") else share


def spread_over_sessions(hits: list[Hit]) -> list[Hit]:
    """So that one long session cannot fill the results."""
    seen: dict[int, int] = {}
    for hit in in_order(hits):
        if hit.memory.kind != "knowledge" and (session := hit.memory.session_id):
            seen[session] = seen.get(session, -1) + 1
            hit.score *= max(CROWDING ** seen[session], _LEAST_AFTER_CROWDING)
    return in_order(hits)


def lower_echoes(hits: list[Hit], retired: Retired) -> list[Hit]:
    """What only repeats a retired claim is still a record of what was said, but is not the answer."""
    for hit in hits[:_ECHOES_SOUGHT]:
        if hit.memory.kind != "knowledge" and retired.is_restated_in(hit.memory.content[:1000]):
            hit.score, hit.signals["decay"] = hit.score * _ECHO, 1.0
    return in_order(hits)


def lift(hits: list[Hit], above: dict[int, int]) -> list[Hit]:
    """Put each memory that is a key of `above` just before the memory that it corrects."""
    by_id = {hit.memory.id: hit for hit in hits}
    for newer, older in sorted(above.items()):
        by_id[newer].score = max(by_id[newer].score, by_id[older].score * _JUST_ABOVE)
    top = max([1.0, *(hit.score for hit in hits)])
    for hit in hits:
        hit.score /= top
    return in_order(hits)

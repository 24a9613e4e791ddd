"""A memory's passages, which are what a search quotes and the model embeds."""

import re
from dataclasses import replace

from totalrecall.editors.kit.wrappers import human_text
from totalrecall.language.passages import Passage, cut
from totalrecall.model.kinds import TOOL_TYPES, Commit, Knowledge, Prompt, PullRequest
from totalrecall.model.records import Draft, Memory

_MOST_EMBEDDED = 48
# By type. The rest is told again by other records of its session.
_OPENING_PASSAGES = {"summary": 1, "delegation": 1, "compaction": 3}
# Each sign would be a token to the model. Backticks stay, as search is worse without the signs around code.
_MARKUP = re.compile(r"[*#|]+|[-=_─]{3,}")


def is_prose(memory: Draft) -> bool:
    return memory.origin != "tool" or memory.type not in TOOL_TYPES


def passages_of(memory: Draft) -> tuple[Passage, ...]:
    text = memory.full_text
    if isinstance(memory.details, Prompt):
        text = f"{memory.details.about}\n{human_text(memory.content) or memory.content}"
    elif isinstance(memory.details, Commit | PullRequest) or not is_prose(memory):
        text = memory.content
    elif isinstance(memory.details, Knowledge):  # bare, an alternative would read as what was decided
        text = replace(memory, details=_labelled(memory.details)).full_text
    return cut(text) or (Passage(memory.title),)


def _labelled(grounds: Knowledge) -> Knowledge:
    """Return knowledge as it is quoted and embedded. Its cues are only searched."""
    reason = grounds.reason and f"Why: {grounds.reason}"
    others = (f"Also considered: {'; '.join(grounds.alternatives)}",) if grounds.alternatives else ()
    return replace(grounds, reason=reason, alternatives=others, commands=(), errors=(), topics=())


def title_beside(memory: Draft) -> str:
    """Return a memory's title, or an empty string where it is only made from the text."""
    is_made_from_it = memory.kind in ("prompt", "message", "summary")
    return (
        ""
        if is_made_from_it or memory.content.lstrip("# ").startswith(memory.title.removesuffix("..."))
        else memory.title
    )


def texts_to_embed(memory: Draft) -> dict[int, str]:
    """Return the texts to embed, keyed by passage number. Of a very long text, passages are taken evenly."""
    if not (is_prose(memory) and memory.details.is_searched):
        return {}
    passages, title = passages_of(memory), title_beside(memory)
    places = [place for place, passage in enumerate(passages) if not passage.is_code] or [0]
    places = places[: _OPENING_PASSAGES.get(memory.type)]
    if len(places) > _MOST_EMBEDDED:
        places = [places[step * (len(places) - 1) // (_MOST_EMBEDDED - 1)] for step in range(_MOST_EMBEDDED)]
    parts = {place: (title, passages[place].heading, passages[place].text) for place in places}
    return {place: _MARKUP.sub(" ", "\n".join(dict.fromkeys(filter(None, texts)))) for place, texts in parts.items()}


def is_conversation(memory: Memory) -> bool:
    """Return whether a memory is part of a session's course. Knowledge and notes stand by themselves."""
    was_saved = memory.kind in ("knowledge", "context") or (memory.kind == "observation" and memory.origin != "tool")
    return memory.session_id is not None and not was_saved

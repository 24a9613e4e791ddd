"""Where a memory came from, which is known by a link, and what merely reads like it."""

import re

from totalrecall.language.text import sentences
from totalrecall.memory.kinds import Summary
from totalrecall.memory.records import OBSERVATIONS, Memory, Scope
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

MOST_LOOK_ALIKES = 20
_SAID = ("prompt", "message")
# A person's name, a long number or an email address.
_PARTICULAR = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+ [A-Z][a-z]+\b|\b\d[\d-]{5,40}\d\b|\b[\w.+-]{1,64}@\w[\w.-]{1,80}\w")


def sources_of(store: Store, memory: Memory) -> list[Memory]:
    """The prompts and messages that it was made from."""
    ids = store.memories.sources(memory.id)
    if isinstance(memory.details, Summary):
        ids += store.tasks.quoted_by(memory.id) + _said_in_its_session(store, memory, memory.details.learned)
    elif memory.kind in OBSERVATIONS and memory.origin != "tool" and not ids:  # saved on purpose
        ids = _said_in_its_session(store, memory, memory.content)
    return [source for source in store.memories.get_many(ids) if source.kind in _SAID]


def look_alikes_of(store: Store, memory: Memory) -> list[Memory]:
    """What repeats it or its particulars. They may well be about something else, so they are only ever named."""
    texts = [memory.content or memory.title]
    if isinstance(summary := memory.details, Summary):
        texts = _sentences(f"{summary.request}\n{summary.last_request}\n{summary.completed}")
    repeating = [other for text in _telling(texts) for other in _holding(store, text, memory)]
    particulars = list(dict.fromkeys(_PARTICULAR.findall(memory.content[:2000])))[:MOST_LOOK_ALIKES]
    rarest_first = sorted((_holding(store, text.casefold(), memory) for text in particulars), key=len)
    found = {other.id: other for holding in (repeating, *rarest_first) for other in holding}
    known = {memory.id, *(source.id for source in sources_of(store, memory))}
    return [other for other in found.values() if other.id not in known]


def _said_in_its_session(store: Store, memory: Memory, text: str) -> list[int]:
    if not (memory.session_id and (quotes := _telling(_sentences(text)))):
        return []
    scope = Scope(session_id=memory.session_id, kinds=("prompt", "message"), until=memory.as_of + 1, history=True)
    return [m.id for m in store.memories.oldest(scope, -1) if any(quote in m.content.casefold() for quote in quotes)]


def _sentences(text: str) -> list[str]:
    return [sentence for line in text.splitlines() for sentence in sentences(line)]


def _telling(texts: list[str]) -> list[str]:
    """A short text such as "yes" turns up in messages that have nothing to do with it."""
    return [part for text in texts if len(part := text.strip(" .!\n")[:300].casefold()) > 12]


def _holding(store: Store, text: str, beside: Memory) -> list[Memory]:
    scope = Scope(project_id=beside.project_id, kinds=("prompt", "message", "observation"), history=True)
    holding = store.memories.get_many(store.keywords.holding(Phrase.of(text), scope, MOST_LOOK_ALIKES))
    return [other for other in holding if text in other.content.casefold()]

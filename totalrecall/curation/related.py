"""What stands beside a memory that is being forgotten: its sources, the reply to it, and what merely reads like it."""

import re
from dataclasses import dataclass

from totalrecall.language.text import one_line, sentences
from totalrecall.model.kinds import Commit, PullRequest, Summary
from totalrecall.model.records import Memory, Scope
from totalrecall.model.story import FactKind
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase
from totalrecall.story.summaries import rendered

MOST_LOOK_ALIKES = 20
_SAID = ("prompt", "message")
_QUOTATIONS: tuple[FactKind, ...] = ("request", "outcome", "decision", "given up", "step")
_EXCERPT = 200
_LONGEST_TURN = 200  # messages
# A person's name, a long number or an email address.
_PARTICULAR = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+ [A-Z][a-z]+\b|\b\d[\d-]{5,40}\d\b|\b[\w.+-]{1,64}@\w[\w.-]{1,80}\w")


@dataclass(frozen=True)
class LookAlike:
    """A memory that may repeat a forgotten one, and that no link makes a copy of it. It is only ever offered."""

    id: int
    session: str | None
    excerpt: str = ""

    @classmethod
    def of(cls, memory: Memory) -> "LookAlike":
        return cls(memory.id, memory.session, one_line(memory.content or memory.title, _EXCERPT))

    def describe(self) -> str:
        return f"#{self.id} (session {self.session[:8]})" if self.session else f"#{self.id}"


def sources_of(store: Store, memory: Memory) -> list[Memory]:
    """Return the messages that a memory was made from, or the command that made a commit or a pull request."""
    ids = store.memories.sources(memory.id) + [fact.source for fact in store.facts.of_kinds(memory.id, _QUOTATIONS)]
    was_made_by_a_command = isinstance(memory.details, Commit | PullRequest)
    return [source for source in store.memories.get_many(ids) if source.kind in _SAID or was_made_by_a_command]


def reply_to(store: Store, prompt: Memory) -> Memory | None:
    """Return the assistant's last message before the user spoke again. None for anything but a prompt."""
    reply = None
    if prompt.kind == "prompt" and prompt.session_id:
        scope = Scope(session_id=prompt.session_id, kinds=("prompt", "message"), history=True)
        for said in store.memories.oldest(scope, _LONGEST_TURN, after=(prompt.created_at, prompt.id)):
            if said.kind == "prompt":
                break
            reply = said if said.type == "assistant" else reply
    return reply


def look_alikes_of(store: Store, memory: Memory) -> list[Memory]:
    """Return what repeats one of a memory's sentences, or a name or number from it."""
    text = memory.content or memory.title
    if isinstance(summary := rendered(store, memory).details, Summary):
        text = f"{summary.request}\n{summary.completed}\n{summary.learned}"
    parts = [sentence.strip(" .!")[:300] for line in text[:4000].splitlines() for sentence in sentences(line)]
    # A short text such as "yes" turns up in messages that have nothing to do with it.
    telling = [part for part in parts if len(part) > 12][:MOST_LOOK_ALIKES]
    particulars = list(dict.fromkeys(_PARTICULAR.findall(memory.content[:2000])))[:MOST_LOOK_ALIKES]
    repeating = [_holding(store, part.casefold(), memory) for part in telling]
    rarest_first = sorted((_holding(store, part.casefold(), memory) for part in particulars), key=len)
    found = {other.id: other for holding in (*repeating, *rarest_first) for other in holding}
    known = {memory.id, *(source.id for source in sources_of(store, memory))}
    return [other for other in found.values() if other.id not in known]


def _holding(store: Store, text: str, beside: Memory) -> list[Memory]:
    scope = Scope(project_id=beside.project_id, kinds=("prompt", "message", "observation"), history=True)
    holding = store.memories.get_many(store.keywords.holding(Phrase.of(text), scope, MOST_LOOK_ALIKES))
    return [other for other in holding if text in other.content.casefold()]

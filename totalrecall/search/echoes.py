"""Recognising text that repeats what was superseded or marked wrong.

A match of text retires nothing. It only lowers a rank, or adds a label.
"""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from totalrecall.language.similarity import compare
from totalrecall.language.text import sentences
from totalrecall.language.words import content_words, without_reason
from totalrecall.memory.contradictions import sentences_contradict
from totalrecall.model.records import Memory
from totalrecall.store import Store

_READ = 200
_SENTENCES_OF_A_MESSAGE = 5
_RESTATES = 0.75  # of its words
_CHOOSES = re.compile(
    r"(?i)\b(?:went with|go(?:ing)? with|chose|pick(?:ed)?|decided|settled on|(?:we|will|'ll|let's) use)\b"
)
_NO_SUBJECT = content_words("stored kept set sent use used run done go seconds minutes hours days")


@dataclass(frozen=True)
class _Claim:
    text: str
    words: set[str]
    own: set[str]  # those that set it apart: not in its replacement, or else its numbers
    successors: set[str]  # only in its replacement
    is_replaced: bool
    label: str

    def is_echoed_by(self, sentence: str, words: set[str]) -> bool:
        if self.successors and compare(self.successors, words).of_first >= 0.5:
            return False  # it tells of the change
        if compare(self.words, words).of_first >= _RESTATES and (not self.own or self.own & words):
            return not sentences_contradict(self.text, sentence)  # the same words with another value put it right
        on_its_subject = (self.words - self.own - _NO_SUBJECT) & words or _CHOOSES.search(sentence)
        return self.is_replaced and bool(self.own and self.own <= words and on_its_subject)


def _lead(memory: Memory) -> str:
    return next(iter(sentences(memory.content[:400])), "")


def claim_words(memory: Memory) -> set[str]:
    return content_words(f"{without_reason(memory.title)} {without_reason(_lead(memory))}")


def _statements(memory: Memory) -> set[str]:
    if memory.kind == "message":
        return set(sentences(memory.content[:1000].replace("\n", " "))[:_SENTENCES_OF_A_MESSAGE])
    return {memory.title, _lead(memory)} if memory.origin != "tool" else set()


_KNOWN: WeakKeyDictionary[Store, tuple[object, "RetiredClaims"]] = WeakKeyDictionary()


class RetiredClaims:
    @classmethod
    def of(cls, store: Store, project_id: int) -> "RetiredClaims":
        """Return a project's claims. They are worked out again only when something retired has changed."""
        version = (project_id, store.memories.retired_version(project_id))
        if (known := _KNOWN.get(store)) is None or known[0] != version:
            known = _KNOWN[store] = (version, cls(store, project_id))
        return known[1]

    def __init__(self, store: Store, project_id: int) -> None:
        self._claims = []
        retired = store.memories.retired(project_id, _READ)
        successors = {m.id: m for m in store.memories.get_many(filter(None, (old.replaced_by for old in retired)))}
        for old in retired:
            new = successors.get(old.replaced_by or 0)
            replacing = claim_words(new) if new else set()
            label = f"may be outdated by #{new.id}" if new else f"may repeat #{old.id}, which no longer holds"
            whole = claim_words(old)
            for text in map(without_reason, _statements(old)):
                words = content_words(text)
                # A title that both share says nothing.
                if len(words) > 1 and (not words <= replacing or words == whole):
                    own = words - replacing if new else {word for word in words if word[0].isdigit()}
                    self._claims.append(_Claim(text, words, own, replacing - whole, new is not None, label))

    def doubt_about(self, text: str) -> str:
        """Return a label for a text that repeats a retired claim, or else nothing."""
        for sentence in (part for line in text.split("\n") for part in sentences(line)) if self._claims else ():
            words = content_words(sentence[:1000])
            for claim in self._claims:
                if not claim.words.isdisjoint(words) and claim.is_echoed_by(sentence, words):
                    return claim.label
        return ""

    def labelled(self, line: str) -> str:
        """Return a line with a label after each sentence that repeats a retired claim."""
        if not self.doubt_about(line):
            return line
        return " ".join(f"{part} [{doubt}]" if (doubt := self.doubt_about(part)) else part for part in sentences(line))

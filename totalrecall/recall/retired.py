"""Keeping a retired decision from coming back through the messages and summaries that repeat it."""

from dataclasses import dataclass

from totalrecall.records import Memory
from totalrecall.store import Store
from totalrecall.text import sentences
from totalrecall.words import content_words

_READ = 200
_RESTATES = 0.7  # of its words
_MENTIONS = 0.5  # of its words, if they take in those that set it apart from its replacement


@dataclass(frozen=True)
class _Claim:
    words: set[str]
    own: set[str]  # not in its replacement
    successors: set[str]  # only in its replacement

    def is_echoed_by(self, words: set[str]) -> bool:
        if self.successors and 2 * len(self.successors & words) >= len(self.successors):
            return False  # it tells of the change
        share = len(self.words & words) / len(self.words)
        return share >= (_MENTIONS if self.own and self.own <= words else _RESTATES) and bool(
            not self.own or self.own & words
        )


def _lead(memory: Memory) -> str:
    return next(iter(sentences(memory.content[:400])), "")


class Retired:
    def __init__(self, store: Store, project_id: int) -> None:
        self._claims = []
        for old in store.memories.retired_knowledge(project_id, _READ):
            new = store.memories.get(old.replaced_by) if old.replaced_by else None
            replacing = content_words(f"{new.title} {_lead(new)}") if new else set()
            whole = content_words(f"{old.title} {_lead(old)}")
            for words in filter(lambda words: len(words) > 1, map(content_words, {old.title, _lead(old)})):
                if not words <= replacing or words == whole:  # a title that both share says nothing
                    self._claims.append(_Claim(words, words - replacing if new else set(), replacing - whole))

    def remove_from(self, text: str) -> str:
        if not self._claims:
            return text
        lines = (" ".join(part for part in sentences(line) if not self._echoes(part)) for line in text.split("\n"))
        return "\n".join(filter(None, lines))

    def _echoes(self, sentence: str) -> bool:
        words = content_words(sentence[:1000])
        return any(claim.is_echoed_by(words) for claim in self._claims)

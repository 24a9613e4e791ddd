"""Leaving out of a session's story what the user has dismissed, replaced or reworded since."""

from dataclasses import dataclass, replace

from totalrecall.language.quotations import is_quoted_from, without_clauses
from totalrecall.language.similarity import compare
from totalrecall.language.text import sentences
from totalrecall.language.words import content_words, specific_words, without_reason
from totalrecall.lessons.statements import notice
from totalrecall.model.kinds import Commit, Plan, PullRequest, SessionTitle
from totalrecall.model.records import MAX_ID, Memory, Scope
from totalrecall.store import Store
from totalrecall.store.memories import Position

_RESTATES = 0.75  # of its words


@dataclass(frozen=True)
class _Retraction:
    text: str
    own: set[str]  # the words that set it apart from what stands
    is_replaced: bool
    since: Position  # the turn in which it was said
    until: Position

    def covers(self, record: Memory) -> bool:
        """Return whether this applies to a record. The editor's title is for the whole session."""
        if isinstance(record.details, SessionTitle):
            return not record.details.is_users
        return self.since <= _position(record) < self.until

    def is_in_sentence(self, sentence: str) -> bool:
        return self._is_in(sentence, 1 if self.is_replaced else len(self.own) / 2)

    def is_in_clause(self, clause: str) -> bool:
        return self._is_in(clause, 1)

    def _is_in(self, text: str, own_words: float) -> bool:
        said, words = content_words(text), content_words(without_reason(self.text))
        if len(said) > 1 and is_quoted_from(text, self.text):
            return True
        if self.own:
            return len(self.own & said) >= own_words
        return bool(words) and compare(words, said).of_first >= _RESTATES


class Retractions:
    """The rules of one session that were taken back. Each touches only the turn that its rule is linked to."""

    def __init__(self, store: Store, session_id: int) -> None:
        self._store = store
        self._scope = Scope(session_id=session_id, history=True)
        self._all = [found for entry in store.memories.judged_knowledge_of(session_id) for found in self._of(entry)]

    def remove_from(self, text: str, record: Memory) -> str:
        """Remove what was taken back from `text`, which is a part of that record."""
        for retraction in (retraction for retraction in self._all if retraction.covers(record)):
            text = without_clauses(text, retraction.is_in_sentence, retraction.is_in_clause)
        return text

    def as_told(self, record: Memory) -> Memory:
        if self._all and record.kind in ("prompt", "message"):
            return replace(record, content=self.remove_from(record.content, record))
        if self._all and isinstance(record.details, SessionTitle | Commit | Plan | PullRequest):
            return replace(record, title=self.remove_from(record.title, record))
        return record

    def _of(self, entry: Memory) -> list[_Retraction]:
        memories, is_retired = self._store.memories, entry.state != "current"
        sources = memories.get_many(memories.sources(entry.id))
        texts = self._old_wordings(sources[0], entry) if sources else []
        if is_retired:
            texts += sentences(entry.statement)[:1]
        if not texts:
            return []
        # What was saved on purpose has no source, and belongs to the turn that was under way.
        said_at = _position(sources[0] if sources else entry)
        prompts = replace(self._scope, type="prompt")
        opening = next(iter(memories.newest(prompts, 1, before=(said_at[0], said_at[1] + 1))), None)
        since = _position(opening) if opening else (0, 0)
        until = next(map(_position, memories.oldest(prompts, 1, after=said_at)), (MAX_ID, 0))
        successor = memories.get(entry.replaced_by or 0) if is_retired else entry
        found = []
        for text in texts:
            rest_of_prompt = opening.content.replace(text.rstrip("."), "") if opening else ""
            standing = content_words(successor.statement if successor else "")
            if entry.state != "superseded":
                standing |= content_words(rest_of_prompt)
            own = specific_words(without_reason(text)) - standing
            found.append(_Retraction(text, own, entry.state == "superseded", since, until))
        return found

    def _old_wordings(self, source: Memory, entry: Memory) -> list[str]:
        """Return an entry's earlier wordings.

        They are not stored, as the rewording may have been meant to erase them.
        """
        said = [statement.text for statement in notice(source.content, by_user=source.origin == "user")]
        stored = {
            other.content for other in self._store.memories.get_many(self._store.memories.derived_from([source.id]))
        }
        return [] if entry.content in said else [text for text in said if text not in stored]


def _position(memory: Memory) -> Position:
    return memory.created_at, memory.id

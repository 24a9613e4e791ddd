"""Quoting, at a prompt, the few passages of earlier sessions that would change the work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from totalrecall.language.passages import LONGEST
from totalrecall.language.similarity import compare
from totalrecall.language.text import one_line, sentences
from totalrecall.language.words import content_words, specific_words
from totalrecall.model.kinds import Plan, Prompt
from totalrecall.model.records import Memory, Scope
from totalrecall.recall.answers import label
from totalrecall.recall.block import quoted
from totalrecall.recall.entries import knowledge_line
from totalrecall.recall.reader import Reader
from totalrecall.recall.relevance import is_clear
from totalrecall.repository.present import Present
from totalrecall.search.echoes import RetiredClaims, claim_words
from totalrecall.search.features import gives_a_reason
from totalrecall.search.hits import Hit, best_passages
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import is_conversation, passages_of, title_beside
from totalrecall.store import Store
from totalrecall.story.retractions import Retractions
from totalrecall.story.wording import is_assent, is_narration

MOST, _MOST_LATER = 3, 1
_SHORT = 400  # characters; a longer prompt brings its own background
_REMARK = 100  # characters
_TURN = 40  # messages, among which a question's reply is looked for
_TALK_READ = 30  # of the conversation's last messages
_KNOWN = 0.7  # the share of a passage's words that the conversation may have already
_RETELLINGS = ("summary", "compaction", "delegation", "system")


@dataclass(frozen=True)
class Entry:
    memory_id: int
    score: float
    line: str


class Quoter:
    def __init__(self, store: Store, reader: Reader, prompt: str, now: int) -> None:
        self._store = store
        self._reader = reader
        self._prompt = prompt
        self._now = now
        scope = Scope(session_id=reader.session_id, kinds=("prompt", "message"))
        talk = store.memories.newest(scope, _TALK_READ) if reader.session_id else []
        self._earlier = content_words("\n".join(said.content[:4000] for said in talk if said.content != prompt))
        self._is_under_way = len(talk) > 1  # the prompt itself is one

    @property
    def is_at_a_loss(self) -> bool:
        """Return whether a short prompt opens the conversation, so that the assistant has little else to go by."""
        return not self._is_under_way and len(self._prompt) <= _SHORT

    def entries(self, hits: list[Hit], size: int) -> list[Entry]:
        """Return the entries to tell, knowledge first. The prompt that it was noticed in would only say it again."""
        knowledge = [hit for hit in hits if hit.memory.kind == "knowledge"]
        found = [
            Entry(h.memory.id, h.score, knowledge_line(self._store, h.memory, self._now, self._reader.project_id))
            for h in knowledge
        ]
        covered = {source for hit in knowledge for source in self._store.memories.sources(hit.memory.id)}
        rest = [
            hit
            for hit in hits
            if hit.memory.kind != "knowledge"
            and not (hit.memory.id in covered or hit.reversed_by or _is_a_rejected_plan(hit.memory))
            and not (hit.memory.type in _RETELLINGS and hit.memory.session_id and hit.memory.origin != "user")
        ]
        most = MOST if self.is_at_a_loss else _MOST_LATER
        if not self._brings_a_subject():  # then only what someone saved on purpose is worth its room
            rest = [hit for hit in rest if not is_conversation(hit.memory)]
        elif self._is_under_way:  # a conversation has its own facts, and a passage that is only near adds none
            rest = [hit for hit in rest if is_clear(hit, size) or not is_conversation(hit.memory)]
        quotations = self._quotations(rest) if rest else iter(())
        return found[:MOST] + list(islice(quotations, max(most - len(found), 0)))

    def _brings_a_subject(self) -> bool:
        """Return whether the prompt turns to something that the conversation has not dealt with."""
        subject = specific_words(self._prompt)
        return len(self._prompt) <= _SHORT * 3 and (
            not self._is_under_way or 2 * len(subject - self._earlier) > len(subject) > 2
        )

    def _quotations(self, hits: list[Hit]) -> Iterator[Entry]:
        given: set[str] = set()
        retired = RetiredClaims.of(self._store, self._reader.project_id)
        present = cache(partial(Present, self._store, root=self._reader.root))
        answered = {hit.memory.id: hit for hit in map(self._with_answer, reversed(hits)) if hit}
        for hit, scored in best_passages(list(answered.values())):
            text = scored.passage.text
            if hit.memory.session_id:
                text = Retractions(self._store, hit.memory.session_id).remove_from(text, hit.memory)
            memory = present(hit.memory.project_id).labelled(hit.memory, text)
            if memory.removed or scored.passage.is_code or retired.doubt_about(text) or not self._is_news(memory, text):
                continue
            if (said := title_beside(memory) + text) not in given:
                given.add(said)
                task = None if hit.task and retired.doubt_about(hit.task.title) else hit.task
                is_elsewhere = memory.branch and self._reader.branch not in (None, memory.branch)
                place = f", on branch {one_line(memory.branch or '', 40)}" if is_elsewhere else ""
                heading = quoted(
                    label(replace(hit, memory=memory, task=task), self._now, self._reader.project_id, place=place), 400
                )
                yield Entry(
                    memory.id, hit.score, f"- {heading}: {quoted(text, 2 * LONGEST)}{self._doubt(memory, text)}"
                )

    def _is_news(self, memory: Memory, text: str) -> bool:
        """Return whether a passage tells something that the conversation lacks, and that could change the work."""
        if not text.strip() or compare(specific_words(text), self._earlier).of_first > _KNOWN:
            return False
        if not is_conversation(memory):  # someone saved it on purpose
            return True
        if memory.kind == "prompt":  # a request or an approval was for another task
            return len(memory.content) <= _SHORT and not is_assent(text) and self._states_something(memory, text)
        told = [sentence for sentence in sentences(text.replace("\n", " ")) if not is_narration(sentence)]
        if 2 * sum(map(len, told)) < len(text) or len(specific_words(text)) < 2:
            return False
        is_a_remark = memory.type == "assistant" and ("|--" in text or self._is_said_in_passing(memory))  # or a table
        return gives_a_reason(text) or (self.is_at_a_loss and not is_a_remark)

    def _is_said_in_passing(self, message: Memory) -> bool:
        """Return whether a message is short, and was followed by more work in its turn."""
        scope, place = (
            Scope(session_id=message.session_id, kinds=("prompt", "observation")),
            (message.created_at, message.id),
        )
        following = self._store.memories.oldest(scope, 1, after=place) if len(message.content) < _REMARK else []
        return any(record.kind == "observation" for record in following)

    def _states_something(self, prompt: Memory, text: str) -> bool:
        decisions = self._store.facts.of_sessions([prompt.session_id or 0], ("decision",))
        return gives_a_reason(text) or any(fact.source == prompt.id for _, fact in decisions)

    def _with_answer(self, hit: Hit) -> Hit | None:
        """Return a hit with its answer, or None.

        A question says nothing without its answer, nor does the same request again, or one that led to nothing.
        """
        memory = hit.memory
        if memory.kind == "prompt" and not self._store.memories.summary_of(memory.session_id):
            return None
        asks = hit.passage.text.endswith("?") or memory.content.casefold() == self._prompt.strip().casefold()
        if memory.kind != "prompt" or memory.details_as(Prompt).about or not asks:
            return hit
        reply = self._reply_to(memory)
        return replace(hit, memory=reply, passages=[Scored(passages_of(reply)[0], 0, 0, 0, score=1)]) if reply else None

    def _reply_to(self, prompt: Memory) -> Memory | None:
        reply = None
        for message in sorted(self._store.memories.around(prompt, _TURN), key=lambda m: m.message_index or 0):
            if (message.message_index or 0) > (prompt.message_index or 0):
                if message.type != "assistant":
                    break
                reply = message
        return reply

    def _doubt(self, memory: Memory, text: str) -> str:
        """Return a warning if a quotation may be outdated.

        The talk that led to a decision is as outdated as the decision.
        """
        for pair in self._store.conflicts.from_session(memory.session_id) if memory.session_id else []:
            older, newer = map(self._store.memories.require, pair)
            if (claim_words(older) - claim_words(newer)) & content_words(text):
                return f" [may be outdated by #{newer.id}]"
        return ""


def _is_a_rejected_plan(memory: Memory) -> bool:
    return isinstance(memory.details, Plan) and memory.details.status == "rejected"

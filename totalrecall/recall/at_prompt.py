"""Quoting, at a prompt, the few passages of earlier sessions that bear on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from totalrecall.language.passages import LONGEST
from totalrecall.language.text import one_line
from totalrecall.language.words import content_words
from totalrecall.model.kinds import Prompt, Summary
from totalrecall.model.records import Memory
from totalrecall.recall.answers import label
from totalrecall.recall.block import quoted
from totalrecall.recall.entries import knowledge_line
from totalrecall.search.echoes import RetiredClaims, claim_words
from totalrecall.search.hits import Hit, best_passages
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import passages_of, title_beside
from totalrecall.store import Store
from totalrecall.story.retractions import Retractions
from totalrecall.story.summaries import rendered
from totalrecall.story.wording import is_passing_remark

MOST = 3
_TURN = 40  # messages, among which a question's reply is looked for


@dataclass(frozen=True)
class Entry:
    memory_id: int
    score: float
    line: str


class Quoter:
    def __init__(self, store: Store, project_id: int, branch: str | None, prompt: str, now: int) -> None:
        self._store = store
        self._retired = RetiredClaims.of(store, project_id)
        self._project_id = project_id
        self._branch = branch
        self._prompt = prompt
        self._now = now

    def entries(self, hits: list[Hit]) -> list[Entry]:
        """Return the entries to tell, knowledge first. The prompt that it was noticed in would only say it again."""
        knowledge = [hit for hit in hits if hit.memory.kind == "knowledge"]
        found = [
            Entry(h.memory.id, h.score, knowledge_line(self._store, h.memory, self._now, self._project_id))
            for h in knowledge
        ]
        covered = {source for hit in knowledge for source in self._store.memories.sources(hit.memory.id)}
        told_at_first_hand = {hit.memory.session_id for hit in hits if hit.memory.kind != "summary"} - {None}
        rest = [
            hit
            for hit in hits
            if hit.memory.kind != "knowledge"
            and not (hit.memory.id in covered or hit.reversed_by)
            and not (hit.memory.kind == "summary" and hit.memory.session_id in told_at_first_hand)
        ]
        return (found + list(islice(self._quotations(rest), MOST)))[:MOST]

    def _quotations(self, hits: list[Hit]) -> Iterator[Entry]:
        given: set[str] = set()
        answered = {hit.memory.id: hit for hit in map(self._with_answer, reversed(hits)) if hit}
        for hit, scored in best_passages(list(answered.values())):
            text = _what_it_says(rendered(self._store, hit.memory), scored.passage.text)
            if hit.memory.session_id:
                text = Retractions(self._store, hit.memory.session_id).remove_from(text, hit.memory)
            if (
                text.strip()
                and not self._retired.doubt_about(text)
                and (said := title_beside(hit.memory) + text) not in given
            ):
                given.add(said)
                if hit.task and self._retired.doubt_about(hit.task.title):
                    hit.task = None
                branch = hit.memory.branch
                place = f", on branch {one_line(branch, 40)}" if branch and self._branch not in (None, branch) else ""
                heading = quoted(label(hit, self._now, place=place), 400)
                line = f"- {heading}: {quoted(text, 2 * LONGEST)}{self._doubt(hit.memory, text)}"
                yield Entry(hit.memory.id, hit.score, line)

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


def _what_it_says(memory: Memory, passage: str) -> str:
    """Return what a passage says: nothing, for a summary's request or a passing remark."""
    if isinstance(summary := memory.details, Summary):
        findings = "\n".join([summary.completed, summary.learned, summary.notes])
        return "\n".join(line for line in findings.splitlines() if line in passage)
    return "" if memory.type == "assistant" and is_passing_remark(passage) else passage

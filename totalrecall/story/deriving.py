"""Keeping a session's facts and its summary's row in line with its records.

A change is followed from the turn that it is in, so a new event costs the same however long its session is.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter

from totalrecall.lessons.noticing import Noticing
from totalrecall.memory.folding import unfolded
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Story
from totalrecall.model.records import MAX_ID, Memory, Scope, Session
from totalrecall.model.story import Fact, FactKind
from totalrecall.store import Store
from totalrecall.store.memories import Position
from totalrecall.story.parts import SessionPart, parts_of
from totalrecall.story.retractions import Retractions
from totalrecall.story.summaries import both_ends, is_worth_a_summary, summary_row
from totalrecall.story.tasks import of_kind, standing_decisions
from totalrecall.story.titles import task_fact
from totalrecall.story.turn_facts import Past, facts_of
from totalrecall.story.turns import TURNS_LOOKED_BACK, EarlierTurn, Tally, Turn, is_prompt, is_record, turns_of

_DECISIONS_LOOKED_BACK = 20
_DISCUSSED: tuple[FactKind, ...] = ("decision", "given up")
_OF_A_REPLY: tuple[FactKind, ...] = ("outcome", "question")
_LOOKED_BACK_ON: tuple[FactKind, ...] = ("turn", "change", "plan", *_OF_A_REPLY)


class Deriver:
    def __init__(self, store: Store, writer: Writer) -> None:
        self._store = store
        self._writer = writer
        self.noticing = Noticing(store, writer)

    def update(self, session_id: int, since: int = 0) -> None:
        """Derive a session's story again from the turn before the moment `since`, at which something changed."""
        session = self._store.sessions.get(session_id)
        if not (session and session.editor):  # a session of the SDK's is summarised by its owner
            return
        with self._store.db.joined():
            for part in parts_of(self._store, session):
                if since < part.until and part.gid not in self._store.tombstones:
                    self._update_part(session, part, since)

    def revise(self, changed: Sequence[Memory]) -> None:
        """Follow memories that have been edited, judged or deleted: their rules and lessons, and their stories."""
        earliest: dict[int, int] = {}
        for memory in changed:
            if memory.session_id and memory.kind != "summary":
                earliest[memory.session_id] = min(memory.created_at, earliest.get(memory.session_id, MAX_ID))
        with self._store.db.joined():
            self.drop_kept_facts([memory.gid for memory in changed])
            for session_id, since in earliest.items():
                self.rebuild(session_id, since)

    def rebuild(self, session_id: int, since: int = 0) -> None:
        """Make all that follows from a session again, from a moment on. What comes out the same is not written."""
        with self._store.db.joined():
            self.noticing.revise(session_id, since)
            self.update(session_id, since)

    def drop_kept_facts(self, source_gids: list[str]) -> None:
        """Delete what quotes these records in the stories that have outlived records, and so cannot be made again."""
        for summary_id, lost in groupby(self._store.facts.delete_quoting(source_gids), key=itemgetter(0)):
            summary = self._store.memories.require(summary_id)
            if session := self._store.sessions.get(summary.session_id or 0):
                self.retitle(session, summary, [task for _, task in lost])

    def retitle(self, session: Session, summary: Memory, tasks: Iterable[int]) -> None:
        """Title some tasks again, and render the summary's row, after their facts have changed."""
        facts = self._store.facts
        last = next((fact.turn for fact in facts.latest(summary.id, "turn", 1)), -1)
        for number in tasks:
            end = next((fact.turn - 1 for fact in facts.earliest(summary.id, "task", 1, number + 1)), last)
            facts.put_task(
                task_fact([fact for fact in both_ends(self._store, summary.id, number, end) if fact.kind != "task"])
            )
        if not isinstance(summary.details, Story):  # someone has written its text
            return
        ends = both_ends(self._store, summary.id, 0, last)
        if is_worth_a_summary(ends):
            self._writer.overwrite(summary, summary_row(session, ends))
        else:
            self._writer.delete(summary)

    def _update_part(self, session: Session, part: SessionPart, since: int) -> None:
        facts, summary = self._store.facts, self._store.memories.with_gid(part.gid)
        number, start = self._first_turn_to_derive(session, part, summary, since)
        turns = self._derive_turns(session, summary, number, turns_of(self._records(session, start, part.until)))
        if summary is None:
            everything = [fact for turn in turns for fact in turn]
            if not is_worth_a_summary(everything):
                return
            titles = [task_fact(list(task)) for _, task in groupby(everything, key=lambda fact: fact.task)]
            row = replace(summary_row(session, everything + titles), created_at=max(session.started_at, part.since))
            summary = self._store.memories.require(self._writer.insert(part.gid, row))
            if self._store.verdicts.ever_on(part.gid):  # from before it was last deleted, or from another machine
                self._writer.apply_verdicts(part.gid)
        for turn in turns:
            facts.put_turn(summary.id, turn[0].turn, turn)
        facts.delete_turns_from(summary.id, number + len(turns))
        tasks = {turn[0].task for turn in turns} | {fact.task for fact in facts.latest(summary.id, "turn", 1, number)}
        facts.delete_tasks_from(summary.id, number, keeping=tasks)
        self.retitle(session, self._store.memories.require(summary.id), sorted(tasks, reverse=True))

    def _first_turn_to_derive(
        self, session: Session, part: SessionPart, summary: Memory | None, since: int
    ) -> tuple[int, Position]:
        """Return the number of the first turn to derive, and the time and id of its first record."""
        facts, kept_until = self._store.facts, session.story_kept_until
        start = facts.last_before(summary.id, "turn", since) if summary else None
        if start and start.at > kept_until:
            return start.turn, (start.at, start.source)
        kept = facts.last_before(summary.id, "turn", kept_until + 1) if summary else None
        return (
            (kept.turn + 1, (max(kept_until, Tally(**kept.details).ended_at) + 1, 0)) if kept else (0, (part.since, 0))
        )

    def _records(self, session: Session, start: Position, until: int) -> list[Memory]:
        stored = self._store.memories.oldest(Scope(session_id=session.id, since=start[0], until=until), -1)
        return [record for record in unfolded(stored) if is_record(record) and (record.created_at, record.id) >= start]

    def _derive_turns(
        self, session: Session, summary: Memory | None, first: int, turns: list[Turn]
    ) -> list[list[Fact]]:
        store, summary_id = self._store, summary.id if summary else 0
        retractions = Retractions(store, session.id)
        earlier = deque(self._earlier_turns(summary_id, first), TURNS_LOOKED_BACK)
        discussed = {
            kind: deque(store.facts.latest(summary_id, kind, _DECISIONS_LOOKED_BACK, first), _DECISIONS_LOOKED_BACK)
            for kind in _DISCUSSED
        }
        to_dos: dict[str, str] = {}

        def to_do_text(item: str) -> str:
            return to_dos.get(item) or store.facts.text_of_to_do(summary_id, item, first)

        derived = []
        for number, turn in enumerate(turns, first):
            past = Past(list(earlier), standing_decisions(list(chain(*discussed.values()))), to_do_text)
            facts = facts_of(turn, Turn(list(map(retractions.as_told, turn.records)), turn.goes_on), number, past)
            derived.append(facts)
            earlier.append(_earlier_turn(facts, {record.id: record for record in turn.records}))
            to_dos |= {fact.details["item"]: fact.text for fact in facts if "item" in fact.details}
            for kind, latest in discussed.items():
                latest.extend(of_kind(facts, kind))
        return derived

    def _earlier_turns(self, summary_id: int, before: int) -> list[EarlierTurn]:
        facts = self._store.facts.of_kinds(summary_id, _LOOKED_BACK_ON, before - TURNS_LOOKED_BACK, before - 1)
        said = self._store.memories.get_many(fact.source for fact in facts if fact.kind in ("turn", *_OF_A_REPLY))
        records = {record.id: record for record in said}
        return [_earlier_turn(list(turn), records) for _, turn in groupby(facts, key=lambda fact: fact.turn)]


def _earlier_turn(facts: list[Fact], records: dict[int, Memory]) -> EarlierTurn:
    opening = records.get(facts[0].source)
    reply = next((records.get(fact.source) for fact in facts if fact.kind in _OF_A_REPLY), None)
    return EarlierTurn(facts, opening if opening and is_prompt(opening) else None, reply)

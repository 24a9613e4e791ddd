"""Storing the rules and lessons that records show, and keeping those that nobody has judged in line with them."""

from dataclasses import replace

from totalrecall.lessons import rules
from totalrecall.lessons.noticed import Noticed, Record
from totalrecall.lessons.pitfalls import is_same_pitfall, may_show_a_pitfall, pitfalls_shown_by
from totalrecall.lessons.requests import is_same_request, repeated_requests_in, requests_in
from totalrecall.lessons.statements import notice
from totalrecall.memory.digests import record_past_digests
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Knowledge, Observation
from totalrecall.model.records import Draft, Memory, Scope
from totalrecall.model.verdicts import USER
from totalrecall.store import Store

_RECORDS = ("prompt", "message", "observation")


class Noticing:
    def __init__(self, store: Store, writer: Writer) -> None:
        self._store = store
        self._writer = writer

    def follow(self, record: Record) -> None:
        """Store what one new record shows."""
        for noticed in self._noticed_in(record):
            self._add(noticed, record)
            self._note_repeats(noticed, record)

    def revise(self, session_id: int, since: int) -> None:
        """Notice a session's rules and lessons again, from a moment on. Only its own machine does."""
        session = self._store.sessions.get(session_id)
        if not (session and session.is_own):
            return
        memories = self._store.memories.oldest(
            Scope(session_id=session_id, since=max(since, session.story_kept_until + 1), history=True), -1
        )
        # Consolidation merges the runs of a command, and with them the order in which it failed and passed.
        has_folded = any(memory.details_as(Observation).folded for memory in memories)
        memories = [memory for memory in memories if not (has_folded and memory.origin == "tool")]
        stored = {self._identity(m, self._store.memories.sources(m.id)): m for m in memories if may_be_noticed(m)}
        records = [
            Record(m.id, m.gid, m, session.root or "") for m in memories if m.state == "current" and m.kind in _RECORDS
        ]
        wanted = {self._identity(n.draft, n.sources): (n, r) for r in records for n in self._noticed_in(r)}
        closed = set()  # a rule that the user reworded must not come back in its old words
        for identity, memory in stored.items():
            if identity[0] and identity not in wanted:
                if is_judged(self._store, memory):
                    closed.add(identity[0])
                else:
                    self._writer.delete(memory)
        for identity, (noticed, record) in wanted.items():
            if (old := stored.get(identity)) is None and identity[0] not in closed:
                self._add(noticed, record)
            elif old and not is_judged(self._store, old):
                # The files that a rule names were looked for when it was said, and may have gone since.
                self._writer.overwrite(old, replace(noticed.draft, files_read=old.files_read))
            self._note_repeats(noticed, record)
        self._drop_repeats_by(memories, {record.id for _, record in wanted.values()})

    @staticmethod
    def _identity(knowledge: Draft, sources: list[int]) -> tuple[int, str]:
        """Return what makes it the same when it is noticed again: its first source, and its words."""
        return min(sources, default=0), knowledge.content

    def _noticed_in(self, record: Record) -> list[Noticed]:
        if record.draft.kind == "observation":
            return pitfalls_shown_by(self._store, record) if may_show_a_pitfall(record.draft) else []
        found, sessions = rules.rules_in(record) or repeated_requests_in(self._store, record), self._store.sessions
        session = sessions.get(record.draft.session_id or 0) if found else None
        if not (session and session.is_scripted):
            return found
        # A script's words are not the user's, except what someone who works in no other way asks to have kept.
        is_only_way = not sessions.has_a_persons(session.project_id)
        return [one for one in found if is_only_way and one.draft.details_as(Knowledge).explicit]

    def _add(self, noticed: Noticed, record: Record) -> None:
        store = self._store
        sources = store.memories.get_many(noticed.sources)
        if any(store.verdicts.on(source.gid, "exhausted") for source in sources):
            return
        if known := self._known_as(noticed.draft):
            # So that forgetting the rule does not make way for this saying of it.
            self._writer.judge(known, "restated", record.gid)
            return
        if memory_id := self._writer.record(noticed.key, noticed.draft, noticed.sources):
            record_past_digests(store, memory_id, noticed.draft.files, record.root, record.draft.created_at or 0)
            if (who := sources[0].reworded_by) not in (None, USER):
                self._writer.judge(store.memories.require(memory_id), "reworded", who=who)

    def _known_as(self, draft: Draft) -> Memory | None:
        """Return the entry that says the same. History counts, or a repeat would bring back what was dismissed."""
        if not draft.is_lesson:
            return rules.known_as(self._store, draft)
        is_same = is_same_pitfall if draft.origin == "tool" else is_same_request
        return next(
            (old for old in self._store.lessons.noticed(draft.project_id, draft.origin) if is_same(old, draft)), None
        )

    def _note_repeats(self, noticed: Noticed, said: Record) -> None:
        if noticed.draft.is_lesson:
            repeated = list(filter(None, [self._known_as(noticed.draft)]))
        else:
            repeated = rules.repeated_by(self._store, noticed.draft, said)
        for known in repeated:
            self._writer.judge(known, "repeated", said.gid)

    def _drop_repeats_by(self, records: list[Memory], showing_something: set[int]) -> None:
        for record in (record for record in records if record.id not in showing_something):
            for verdict in self._store.verdicts.naming(record.gid, "repeated"):
                if known := self._store.memories.with_gid(verdict.subject):
                    self._writer.judge(known, "repeated", record.gid, holds=False)


def may_be_noticed(memory: Memory) -> bool:
    """Return whether a memory is knowledge that records can show. A lesson that the assistant saved is not."""
    return memory.kind == "knowledge" and not (memory.is_lesson and memory.origin == "assistant")


def is_judged(store: Store, memory: Memory) -> bool:
    """Return whether someone has saved, shared or judged a rule or a lesson, so that it must stay as it is."""
    verdicts = store.verdicts
    is_named = store.memories.predecessors(memory.id) or verdicts.naming(memory.gid, "compatible")
    has_verdict = any(verdict.kind not in ("repeated", "restated") for verdict in verdicts.on(memory.gid))
    return bool(has_verdict or memory.confirmed or is_named or store.sharing.share_of(memory.gid))


def may_show_something(record: Draft) -> bool:
    """Return whether a rule or a lesson can follow from a record. This needs no store, so any process can tell."""
    if record.kind in ("prompt", "message"):
        return bool(notice(record.content, by_user=record.origin == "user") or requests_in(record))
    return may_show_a_pitfall(record)

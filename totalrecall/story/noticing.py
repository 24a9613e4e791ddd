"""Storing the rules and fixes that records show, and keeping those that nobody has judged in line with them."""

from dataclasses import replace

from totalrecall.memory.digests import record_past_digests
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Fix, Observation
from totalrecall.model.records import Draft, Memory, Scope
from totalrecall.model.verdicts import USER
from totalrecall.store import Store
from totalrecall.story import rules
from totalrecall.story.fixes import fixes_shown_by, may_show_a_fix
from totalrecall.story.noticed import Noticed, Record
from totalrecall.story.statements import notice
from totalrecall.story.turns import is_record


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
        """Notice a session's rules and fixes again, from a moment on. Only its own machine does."""
        session = self._store.sessions.get(session_id)
        if not (session and session.is_own):
            return
        memories = self._store.memories.oldest(
            Scope(session_id=session_id, since=max(since, session.story_kept_until + 1), history=True), -1
        )
        # Consolidation merges the runs of a command, and with them the order in which it failed and passed.
        has_folded = any(memory.details_as(Observation).folded for memory in memories)
        memories = [memory for memory in memories if not (has_folded and memory.kind == "observation")]
        stored = {
            self._identity(m.type, m.content, self._store.memories.sources(m.id)): m
            for m in memories
            if may_be_noticed(m)
        }
        records = [
            Record(m.id, m.gid, m, session.root or "") for m in memories if m.state == "current" and is_record(m)
        ]
        wanted = {
            self._identity(n.draft.type, n.draft.content, n.sources): (n, r)
            for r in records
            for n in self._noticed_in(r)
        }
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
                files = old.files_read if old.kind == "knowledge" else noticed.draft.files_read
                self._writer.overwrite(old, replace(noticed.draft, files_read=files))
            self._note_repeats(noticed, record)
        self._drop_repeats_by([m for m in memories if m.kind == "prompt"], {record.id for _, record in wanted.values()})

    @staticmethod
    def _identity(type: str, content: str, sources: list[int]) -> tuple[int, str]:
        """Return what makes it the same when it is noticed again: its first source, and a rule's words."""
        return min(sources, default=0), "" if type == "fix" else content

    def _noticed_in(self, record: Record) -> list[Noticed]:
        if record.draft.kind == "observation":
            return fixes_shown_by(self._store, record) if may_show_a_fix(record.draft) else []
        found, sessions = rules.rules_in(record), self._store.sessions
        session = sessions.get(record.draft.session_id or 0) if found else None
        # A script's words are not the user's, except for someone who works in no other way.
        return [] if session and session.is_scripted and sessions.has_a_persons(session.project_id) else found

    def _add(self, noticed: Noticed, record: Record) -> None:
        store = self._store
        sources = store.memories.get_many(noticed.sources)
        if any(store.verdicts.on(source.gid, "exhausted") for source in sources):
            return
        if noticed.draft.kind == "knowledge" and (known := rules.known_as(store, noticed.draft)):
            # So that forgetting the rule does not make way for this saying of it.
            self._writer.judge(known, "restated", record.gid)
            return
        if memory_id := self._writer.record(noticed.key, noticed.draft, noticed.sources):
            record_past_digests(store, memory_id, noticed.draft.files, record.root, record.draft.created_at or 0)
            if noticed.draft.kind == "knowledge" and (who := sources[0].reworded_by) not in (None, USER):
                self._writer.judge(store.memories.require(memory_id), "reworded", who=who)

    def _note_repeats(self, noticed: Noticed, said: Record) -> None:
        if noticed.draft.kind == "knowledge":
            for known in rules.repeated_by(self._store, noticed.draft, said):
                self._writer.judge(known, "repeated", said.gid)

    def _drop_repeats_by(self, prompts: list[Memory], with_rules: set[int]) -> None:
        for prompt in (prompt for prompt in prompts if prompt.id not in with_rules):
            for verdict in self._store.verdicts.naming(prompt.gid, "repeated"):
                if rule := self._store.memories.with_gid(verdict.subject):
                    self._writer.judge(rule, "repeated", prompt.gid, holds=False)


def may_be_noticed(memory: Memory) -> bool:
    return memory.kind == "knowledge" or isinstance(memory.details, Fix)


def is_judged(store: Store, memory: Memory) -> bool:
    """Return whether someone has saved, shared or given a verdict on a rule or a fix, so that it must stay as it is."""
    verdicts = store.verdicts
    is_named = store.memories.predecessors(memory.id) or verdicts.naming(memory.gid, "compatible")
    has_verdict = any(verdict.kind not in ("repeated", "restated") for verdict in verdicts.on(memory.gid))
    is_saved = memory.kind == "knowledge" and memory.confirmed
    return bool(has_verdict or is_saved or is_named or store.sharing.share_of(memory.gid))


def may_show_something(record: Draft) -> bool:
    """Return whether a rule or a fix can follow from a record. This needs no store, so any process can tell."""
    if record.kind in ("prompt", "message"):
        return bool(notice(record.content, by_user=record.origin == "user"))
    return may_show_a_fix(record)

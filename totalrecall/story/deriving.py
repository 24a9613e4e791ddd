"""The second step after recording: storing what follows from a session's records, and keeping it in line with them."""

from dataclasses import replace

from totalrecall.memory.digests import follow_own_edits, record_past_digests
from totalrecall.memory.kinds import Fix, Observation, Summary
from totalrecall.memory.records import Draft, Memory, Scope, Session
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.store import Store
from totalrecall.story import outliving, rules, summaries
from totalrecall.story.derived import VERSION, Derived, Record
from totalrecall.story.fixes import fixes_shown_by, may_show_a_fix
from totalrecall.story.statements import notice
from totalrecall.story.turns import is_record


def may_give_more(record: Draft) -> bool:
    """Whether a rule or a fix can follow from it. This needs no store, so any process can tell."""
    if record.kind in ("prompt", "message"):
        return bool(notice(record.content, by_user=record.origin == "user"))
    return may_show_a_fix(record)


class Deriver:
    def __init__(self, store: Store, writer: Writer) -> None:
        self._store = store
        self._ledger = store.derivations
        self._writer = writer

    def follow(self, record: Record) -> None:
        """Store the rules or fixes that one new record gives. An edit keeps the session's earlier ones true."""
        if (edit := record.draft).type == "file-write" and edit.session_id:
            follow_own_edits(self._store, edit.session_id, record.root, edit.files_modified, 0, edit.created_at or 0)
        for derived in self._derived_from(record) if record.may_give_more else ():
            self._add(derived, record)
            if derived.draft.kind == "knowledge":
                self._note_repeats(derived, record)

    def summarise_own(self, session_id: int) -> None:
        """For a session that has just been recorded here."""
        with self._store.db.joined():
            self._ledger.claim_session(session_id, VERSION)
            self.summarise(session_id)

    def summarise(self, session_id: int, *, even_if_edited: bool = False) -> None:
        if not (session := self._recorded_session(session_id)):
            return
        gid = gid_for(summaries.summary_key(session))
        with self._store.db.joined():
            existing = self._store.memories.with_gid(gid)
            if gid in self._store.tombstones:  # forgotten: the next summary covers only what follows
                self._store.sessions.restart_summary(session.id, session.last_event_at)
                self._store.checkpoints.drop_automatic(session.id)
                outliving.keep_watching(self._store, session.id)
                return
            if existing and existing.state == "wrong" and self._has_gone_on(session, existing):
                self._store.sessions.restart_summary(session.id, existing.as_of)
                self.summarise(session.id)
                return
            is_users_own = existing and existing.details_as(Summary).edited and not even_if_edited
            composed = summaries.compose(self._store, session)
            if existing and is_users_own:
                self._store.tasks.replace(existing.id, session.id, composed.tasks if composed else [], VERSION)
            elif existing and outliving.is_watched(self._store, session.id):
                if self._carry_on(existing, session, composed):
                    self._store.checkpoints.drop_automatic(session.id)
                    if composed:
                        self._put_beside(existing.id, session, composed)
                outliving.keep_watching(self._store, session.id)
                return
            elif composed and (summary_id := self._put(composed.summary, existing)):
                self._put_beside(summary_id, session, composed)
                outliving.keep_watching(self._store, session.id)
                return
            elif existing:
                self._writer.delete(existing)
            self._store.checkpoints.drop_automatic(session.id)

    def complete_foreign(self, session_id: int) -> None:
        """Give a session whose summary was written elsewhere its tasks and its checkpoint, which do not travel."""
        session = self._recorded_session(session_id)
        summary = self._store.memories.with_gid(gid_for(summaries.summary_key(session))) if session else None
        if not session or not summary:
            return
        with self._store.transaction():
            if composed := summaries.compose(self._store, session):
                self._store.sessions.put_in_order(session.id)
                self._put_beside(summary.id, session, composed)
            state, from_records = self._store.state, composed.summary.draft if composed else None
            # After a forgetting, what it tells beyond the records may be just what has to go.
            can_tell = outliving.is_watched(self._store, session.id) or not state.get(f"forgotten_in.{session.id}")
            has_expired = state.get(f"expired_in.{session.id}")
            if has_expired or (can_tell and outliving.tells_more(self._store, summary, from_records)):
                outliving.watch(self._store, session.id)
            else:
                outliving.stop_watching(self._store, session.id)

    def rederive(self, session_id: int, *, even_if_edited: bool = False) -> None:
        """After a record has been edited, judged or forgotten."""
        with self._store.transaction():
            if (session := self._recorded_session(session_id)) and self._ledger.is_own_session(session_id):
                self._revise_rules_and_fixes(session)
            self._revise_earlier_summaries(session_id, even_if_edited)
            self.summarise(session_id, even_if_edited=even_if_edited)

    def rebuild(self, session_id: int) -> None:
        """Make a session's derivations again, except those that could not be made whole or have been judged."""
        with self._store.transaction():
            if session := self._recorded_session(session_id):
                self._revise_rules_and_fixes(session)
                gid = gid_for(summaries.summary_key(session))
                is_replaceable = self._store.memories.id_of(gid) in self._ledger.replaceable(session.id)
                if is_replaceable or not self._store.memories.is_known(gid):
                    self.summarise(session.id)
            self._ledger.finish_session(session_id, VERSION)

    def _carry_on(self, summary: Memory, session: Session, composed: summaries.Composed | None) -> bool:
        """Returns whether it has changed."""
        draft = outliving.carried_on(self._store, summary, composed.summary.draft if composed else None)
        if draft is None:
            self._writer.delete(summary)
        elif draft is not summary:
            self._writer.rewrite(summary, draft)
            self._store.tasks.replace(summary.id, session.id, composed.tasks if composed else [], VERSION)
        return draft is not summary

    def _recorded_session(self, session_id: int) -> Session | None:
        """A session of the SDK's has no editor, and is summarised by its owner."""
        session = self._store.sessions.get(session_id)
        return session if session and session.editor else None

    def _has_gone_on(self, session: Session, summary: Memory) -> bool:
        later = self._store.memories.oldest(Scope(session_id=session.id, since=summary.as_of + 1), -1)
        return any(map(is_record, later))

    def _revise_earlier_summaries(self, session_id: int, even_if_edited: bool) -> None:
        """One that was marked wrong has ended there, and still quotes its own stretch of the session."""
        if not ((session := self._recorded_session(session_id)) and session.summarised_since):
            return
        memories = self._store.memories
        stored = memories.oldest(Scope(session_id=session.id, kinds=("summary",), history=True), -1)
        starts = {
            gid_for(summaries.summary_key(replace(session, summarised_since=since))): since
            for since in (0, *(summary.as_of + 1 for summary in stored))
        }
        for old in stored:
            sources = self._ledger.sources_of(old.id)
            is_earlier = old.as_of < session.summarised_since and (sources or old.gid in starts)
            if not is_earlier or (old.details_as(Summary).edited and not even_if_edited):
                continue
            times = [source.created_at for source in memories.get_many(sources)]
            since = starts.get(old.gid, min(times, default=old.as_of + 1))
            composed = summaries.compose(self._store, replace(session, summarised_since=since), old.as_of + 1)
            if outliving.is_watched(self._store, session.id):
                self._carry_on(old, session, composed)
            elif composed:
                self._writer.rewrite(old, replace(composed.summary.draft, as_of=old.as_of))
                self._store.tasks.replace(old.id, session.id, composed.tasks, VERSION)
            else:
                self._writer.delete(old)

    def _derived_from(self, record: Record) -> list[Derived]:
        if record.draft.kind in ("prompt", "message"):
            return self._rules_in(record)
        return fixes_shown_by(self._store, record) if may_show_a_fix(record.draft) else []

    def _rules_in(self, said: Record) -> list[Derived]:
        """A script's words are not the user's, except for someone who works in no other way."""
        found, sessions = rules.rules_in(said), self._store.sessions
        session = sessions.get(said.draft.session_id or 0) if found else None
        return [] if session and session.is_scripted and sessions.has_a_persons(session.project_id) else found

    def _revise_rules_and_fixes(self, session: Session) -> None:
        memories = self._store.memories.oldest(Scope(session_id=session.id, history=True), -1)
        replaceable = self._ledger.replaceable(session.id)
        records = [Record(m.id, m, m.gid, session.root or "") for m in memories if m.state == "current"]
        knowledge = [memory for memory in memories if memory.kind == "knowledge"]
        self._ledger.clear_repeats(session.id)
        self._revise_rules([r for r in records if r.draft.kind in ("prompt", "message")], knowledge, replaceable)
        # Consolidation merges the runs of a command, and with them the order in which it failed and passed.
        if not any(memory.details_as(Observation).folded for memory in memories):
            fixes = {memory.gid: memory for memory in memories if isinstance(memory.details, Fix)}
            self._revise_fixes([r for r in records if r.draft.kind == "observation"], fixes, replaceable)

    def _revise_rules(self, said: list[Record], knowledge: list[Memory], replaceable: set[int]) -> None:
        """A rule is known by its source and its words, as the key that gave its global id is not stored."""
        stored = {(source, m.content): m for m in knowledge for source in self._store.memories.sources(m.id)}
        wanted = {(record.id, rule.draft.content): (rule, record) for record in said for rule in self._rules_in(record)}
        # A rule that the user reworded must not come back in its old words.
        judged = {place[0] for place, m in stored.items() if m.id not in replaceable and place not in wanted}
        closed = judged | {source for source, _ in wanted if self._ledger.any_spent([source])}
        for place, memory in stored.items():
            if place not in wanted and memory.id in replaceable:
                self._writer.delete(memory)
        for place, (rule, record) in wanted.items():
            if place not in stored and record.id not in closed:
                self._add(rule, record)
            elif place in stored and stored[place].id in replaceable:
                # The files that it names were looked for when it was said, and may have gone since.
                self._put(replace(rule, draft=replace(rule.draft, files_read=stored[place].files_read)), stored[place])
            self._note_repeats(rule, record)

    def _note_repeats(self, rule: Derived, said: Record) -> None:
        for known in rules.repeated_by(self._store, rule.draft, said):
            self._ledger.note_repeat(known, said.id)

    def _revise_fixes(self, observed: list[Record], stored: dict[str, Memory], replaceable: set[int]) -> None:
        wanted: dict[str, tuple[Derived, Record]] = {}
        for record in observed:
            for fix in self._derived_from(record):
                wanted.setdefault(gid_for(fix.key), (fix, record))
        for gid, memory in stored.items():
            if gid not in wanted and memory.id in replaceable:
                self._writer.delete(memory)
        for gid, (fix, record) in wanted.items():
            if gid not in stored:
                if not self._ledger.any_spent(fix.sources):
                    self._add(fix, record)
            elif stored[gid].id in replaceable:
                self._put(fix, stored[gid])

    def _add(self, derived: Derived, record: Record) -> None:
        if derived.draft.kind == "knowledge" and rules.is_known(self._store, derived.draft):
            self._ledger.mark_spent(derived.sources)  # or forgetting what it repeats would make way for it
        elif memory_id := self._put(derived, None):
            record_past_digests(self._store, memory_id, derived.draft.files, record.root, record.draft.created_at or 0)

    def _put(self, derived: Derived, existing: Memory | None) -> int | None:
        """None if it was forgotten, or is stored already."""
        if existing:
            self._writer.rewrite(existing, derived.draft)
        memory_id = existing.id if existing else self._writer.record(derived.key, derived.draft)
        if memory_id:
            self._writer.link(memory_id, sources=derived.quoted)
            self._ledger.note(memory_id, VERSION, derived.sources)
        return memory_id

    def _put_beside(self, summary_id: int, session: Session, composed: summaries.Composed) -> None:
        self._store.tasks.replace(summary_id, session.id, composed.tasks, VERSION)
        self._writer.checkpoint_of(
            session.id, composed.progress, composed.snapshot, session.last_event_at, automatic=True
        )

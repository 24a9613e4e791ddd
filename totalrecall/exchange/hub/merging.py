"""Taking the hub's entries in. Of two concurrent edits the one that reached the hub first stands."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from totalrecall.curation.forgetting import Forgetting
from totalrecall.curation.history import keep_as_superseded
from totalrecall.errors import InvalidInput
from totalrecall.exchange.hub.entries import (
    BEHIND,
    FORGOTTEN,
    REMOVED,
    Entry,
    SessionBody,
    Version,
    is_for_a_team,
    last_edit,
    version_of,
)
from totalrecall.exchange.portable import PortableMemory
from totalrecall.exchange.receiving import PortableReceiver
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Context, Knowledge
from totalrecall.model.records import MAX_ID, Memory, Scope
from totalrecall.model.verdicts import USER
from totalrecall.store import Store, versions
from totalrecall.store.hub import Agreed, HubShare
from totalrecall.story.deriving import Deriver
from totalrecall.upgrade import formats

_JSON_OBJECT = TypeAdapter(dict[str, Any])


@dataclass(frozen=True)
class Parts:
    """What a merge works with."""

    store: Store
    writer: Writer
    receiver: PortableReceiver
    forgetting: Forgetting
    deriver: Deriver


@dataclass
class Outcome:
    project: str
    sent: int = 0
    received: int = 0
    conflicts: int = 0
    erased: int = 0
    retired: int = 0  # written here, and forgotten by someone else
    unreadable: int = 0


class Merge:
    def __init__(self, parts: Parts, share: HubShare, outcome: Outcome, role: str) -> None:
        self._role = role
        self._parts = parts
        self._store = store = parts.store
        self._writer = parts.writer
        self._share = share
        self._outcome = outcome
        self._project_gid = store.projects.gid_of(share.project_id)
        self._shared_projects = {other.project_id for other in store.hub.shares()}
        self._grown: dict[int, int] = {}  # by session, the time of the first record that this batch has added
        self._revised: list[Memory] = []
        self._with_summaries: set[int] = set()  # the sessions whose summary has come, which may tell of missing records

    def take(self, entries: list[Entry]) -> None:
        """Take in entries in one transaction with the cursor, so that an interruption neither skips nor repeats."""
        store, hub, keys = self._store, self._store.hub, [entry.key for entry in entries]
        with store.changes.coming_from("hub"), store.keywords.in_bulk():
            hub.queue_changes(self._share)
            bases, pending = hub.agreed(self._share, keys), hub.pending_among(self._share, keys)
            for entry in entries:
                try:
                    with store.transaction():
                        hub.agree(self._share, [self._take(entry, bases.get(entry.key), entry.key in pending)])
                except (ValidationError, InvalidInput, OverflowError):
                    self._outcome.unreadable += 1
            hub.advance(self._share, entries[-1].seq)
            self._derive()

    def finish(self) -> None:
        """Do what has to wait until all has arrived."""
        hub = self._store.hub
        for waiting in hub.unlinked(self._share):
            if self._parts.receiver.link(waiting.key, *json.loads(waiting.links or "")):
                hub.agree(self._share, [replace(waiting, links=None)])
        self._store.in_batches(map(self._parts.receiver.finish_story, self._with_summaries), "derived")

    def _derive(self) -> None:
        with self._store.changes.coming_from("derived"):
            self._parts.deriver.revise(self._revised)
            for session_id, since in self._grown.items():
                self._store.sessions.put_in_order(session_id)
                if session_id not in self._with_summaries:
                    self._parts.deriver.update(session_id, since)
        self._grown, self._revised = {}, []

    def _take(self, entry: Entry, base: Agreed | None, is_pending: bool) -> Agreed:
        agreed = Agreed(entry.key, entry.seq, entry.edits, "", "")
        if base and (base.seq == entry.seq or last_edit(base.edits) == entry.edit):  # our own, or seen before
            return replace(base, seq=entry.seq)
        if base and entry.edit in base.edits.split() and not base.seq:  # the hub was restored to an earlier day
            self._store.hub.queue(self._share, entry.key)
            return replace(base, seq=entry.seq, edits=f"{base.edits} {BEHIND}")
        if entry.kind == "session":
            self._take_session(SessionBody.model_validate(formats.hub_body(_parsed(entry))))
            return agreed
        memory = self._store.memories.with_gid(entry.key)
        if memory and memory.project_id not in self._shared_projects:  # the hub has no say over other projects
            return agreed
        if entry.kind in (FORGOTTEN, REMOVED):
            self._take_deletion(entry, memory, is_pending)
            return agreed
        if entry.key in self._store.tombstones:  # if it was forgotten here, that has yet to reach the hub
            self._store.hub.queue(self._share, entry.key)
            return agreed
        verdicts = [] if is_pending else self._store.verdicts.on(entry.key)
        theirs = Version(PortableMemory.model_validate(formats.hub_body(_parsed(entry), verdicts)))
        agreed = replace(agreed, text=theirs.text, standing=theirs.standing)
        if memory and entry.edit in self._share.in_flight.split():  # our own; it may have been edited again since
            return agreed
        given = theirs.memory
        if memory is None and self._share.knowledge_only and not is_for_a_team(given.kind, given.confirmed):
            return agreed
        # A team may share one role, so knowledge from there is never taken for this user's own words.
        given.author = given.author if self._share.knowledge_only or given.author != self._role else None
        given.gid, given.project_gid = entry.key, self._project_gid
        given.session = None if self._share.knowledge_only else given.session
        for verdict in given.verdicts:
            verdict.who = USER if verdict.who == self._role else verdict.who
        if memory is None:
            memory = self._store.memories.require(self._parts.receiver.take_memory(given))
        elif not self._merge(memory, theirs, entry, base if base and base.seq else None, is_pending):
            return agreed
        if session_id := memory.session_id:
            self._grown[session_id] = min(memory.created_at, self._grown.get(session_id, MAX_ID))
            self._with_summaries |= {session_id} if memory.kind == "summary" else set()
        links = (given.sources, given.conflicts)
        self._outcome.received += 1
        is_linked = self._parts.receiver.link(entry.key, *links)
        if given.kind == "knowledge":
            self._settle_with_others(entry.key)
        return agreed if is_linked else replace(agreed, links=json.dumps(links))

    def _settle_with_others(self, gid: str) -> None:
        """Settle knowledge that has arrived against its twins.

        Two machines saved the same, or each kept what the other retired. Every machine settles it alike.
        """
        memories = self._store.memories
        [memory] = memories.with_gids([gid])
        successor = memories.get(memory.replaced_by or 0)
        twins = memories.with_content(memory.content_hash, Scope(project_id=memory.project_id, kinds=("knowledge",)))
        with self._store.changes.coming_from("derived"):
            if successor and successor.replaced_by == memory.id:
                newer = max(memory, successor, key=lambda one: (one.created_at, one.gid))
                self._writer.restore(newer)
            twins.sort(key=lambda twin: (not twin.confirmed, twin.gid))
            for twin in twins[1:]:
                self._writer.judge(twin, "replaced", twins[0].gid)
                self._writer.link(twin.id, [twins[0].id])  # so that it is forgotten with the one that stands

    def _take_session(self, body: SessionBody) -> None:
        known = self._store.sessions.with_key(body.session.key)
        if known is None or known.project_id == self._share.project_id:
            cuts = self._store.verdicts.on(body.session.key, "cut")
            self._parts.receiver.take_session(
                body.session.model_copy(update={"project_gid": self._project_gid, "root": None})
            )
            session = self._store.sessions.with_key(body.session.key)
            is_as_before = (
                known and session and (known.editor, known.is_scripted) == (session.editor, session.is_scripted)
            )
            if session and not (is_as_before and cuts == self._store.verdicts.on(session.key, "cut")):
                self._grown[session.id] = 0
            for checkpoint in body.checkpoints:
                self._parts.receiver.take_checkpoint(checkpoint.model_copy(update={"session": body.session.key}))

    def _take_deletion(self, entry: Entry, memory: Memory | None, is_pending: bool) -> None:
        def is_spared(memory: Memory) -> bool:
            return entry.forgotten_by not in (None, self._role) and memory.author in (None, self._role)

        if entry.kind == FORGOTTEN:
            with self._store.changes.coming_from("derived"):  # what was made from it here may be on the hub too
                erased, retired = self._parts.forgetting.follow(entry.erasure, is_spared)
            self._outcome.erased += erased
            self._outcome.retired += retired
        elif memory and memory.project_id == self._share.project_id and not is_pending and memory.kind != "summary":
            self._writer.delete(memory)
            self._outcome.erased += 1

    def _merge(self, memory: Memory, theirs: Version, entry: Entry, base: Agreed | None, is_pending: bool) -> bool:
        """Merge the hub's version of a memory into ours. Returns False if theirs is only what we derive ourselves."""
        ours, given = version_of(self._store, self._share, memory), theirs.memory
        session = self._store.sessions.get(memory.session_id or 0)
        if memory.kind == "summary" and memory.origin == "assistant" and session:
            if given.facts and not session.is_own:
                self._parts.receiver.take_facts(memory.id, given.facts)
            if theirs.is_story or not any(verdict.kind == "reworded" for verdict in given.verdicts):
                return bool(given.facts)
        # A restored backup or a copied folder holds edits that the hub has had since, and built on.
        is_ahead = is_pending and ours.edit not in entry.edits.split() and not ours.is_story
        has_own_text = is_ahead and ours.text != theirs.text and ours.text != (base and base.text)
        if not (has_own_text and base and base.text == theirs.text):
            self._take_text(memory, given)
            if has_own_text:
                self._keep_losing_text(memory, ours, given)
        self._parts.receiver.take_verdicts(given.verdicts, session if memory.kind == "summary" else None)
        self._writer.set_past(memory.id, given.updated_at, memory.use_count, memory.last_used_at)
        if version_of(self._store, self._share, memory).standing != theirs.standing:
            self._store.hub.queue(self._share, entry.key)
        self._revised.append(memory)
        return True

    def _take_text(self, memory: Memory, given: PortableMemory) -> None:
        draft = self._parts.receiver.draft_of(given)
        if draft.kind != memory.kind:
            raise InvalidInput("kind", "cannot change.")
        if isinstance(draft.details, Context) and (used_here := memory.details_as(Context).platforms):
            draft = replace(draft, details=replace(draft.details, platforms=used_here))
        if isinstance(draft.details, Knowledge | Context):  # a pin comes as a verdict
            draft = replace(
                draft, details=replace(draft.details, pinned=bool(self._store.verdicts.on(memory.gid, "pinned")))
            )
        self._writer.overwrite(memory, draft)
        for version in given.versions:
            self._writer.keep_version(memory.id, versions.Version(**version.model_dump()))
        for path, digest in given.digests.items():
            self._store.file_links.set_digest(memory.id, path, digest)
        self._store.checkpoints.refresh_snapshots(self._store.memories.require(memory.id))

    def _keep_losing_text(self, memory: Memory, ours: Version, given: PortableMemory) -> None:
        """Keep the text that lost a conflict as a version of a context, and otherwise as a superseded memory that is
        forgotten with the winner.
        """
        if memory.full_text + memory.title == self._parts.receiver.draft_of(given).full_text + given.title:
            return
        self._outcome.conflicts += 1
        if memory.kind == "context":
            number, reason = (
                f"{memory.details_as(Context).version}+{ours.text[:6]}",
                "Lost to an edit on another machine",
            )
            self._writer.keep_version(
                memory.id, versions.Version(number, memory.updated_at, reason, None, memory.content)
            )
        else:
            keep_as_superseded(self._store, self._writer, memory, ours.text)


def _parsed(entry: Entry) -> dict[str, Any]:
    return _JSON_OBJECT.validate_json(entry.body or "")

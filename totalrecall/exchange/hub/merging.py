"""Taking the hub's entries in. Of two concurrent edits the one that reached the hub first stands."""

import json
from dataclasses import dataclass, replace

from pydantic import ValidationError

from totalrecall.curation.forgetting import Forgetting
from totalrecall.errors import InvalidInput
from totalrecall.exchange.hub.entries import (
    FORGOTTEN,
    REMOVED,
    Entry,
    SessionBody,
    Version,
    is_for_a_team,
    last_edit,
    version_of,
)
from totalrecall.exchange.portable import PortableMemory, PortableReceiver
from totalrecall.memory.history import keep_as_superseded
from totalrecall.memory.kinds import Context, Summary
from totalrecall.memory.records import Memory, Scope
from totalrecall.memory.writer import Writer
from totalrecall.store import Store, versions
from totalrecall.store.hub import Agreed, HubShare
from totalrecall.story import outliving
from totalrecall.story.deriving import Deriver

_BEHIND = "behind"  # in place of an edit's id, so that whatever is here counts as new to the hub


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
        self._to_summarise: set[int] = set()
        self._summarised_elsewhere: set[int] = set()

    def take(self, entries: list[Entry]) -> None:
        """In one transaction with the cursor, so that an interruption neither skips nor repeats."""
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
            self._summarise()

    def finish(self) -> None:
        """What has to wait until all has arrived."""
        hub = self._store.hub
        for waiting in hub.unlinked(self._share):
            if self._parts.receiver.link(waiting.key, *json.loads(waiting.links or "")):
                hub.agree(self._share, [replace(waiting, links=None)])
        self._store.in_batches(map(self._parts.deriver.complete_foreign, self._summarised_elsewhere), "hub")

    def _summarise(self) -> None:
        with self._store.changes.coming_from("derived"):
            while self._to_summarise:
                session_id = self._to_summarise.pop()
                has_forgotten = bool(self._store.state.get(f"forgotten_in.{session_id}"))
                self._parts.deriver.summarise(session_id, even_if_edited=has_forgotten)

    def _take(self, entry: Entry, base: Agreed | None, is_pending: bool) -> Agreed:
        agreed = Agreed(entry.key, entry.seq, entry.edits, "", "")
        if base and (base.seq == entry.seq or last_edit(base.edits) == entry.edit):  # our own, or seen before
            return replace(base, seq=entry.seq)
        if base and entry.edit in base.edits.split() and not base.seq:  # the hub was restored to an earlier day
            self._store.hub.queue(self._share, entry.key)
            return replace(base, seq=entry.seq, edits=f"{base.edits} {_BEHIND}")
        if entry.kind == "session":
            self._take_session(SessionBody.model_validate_json(entry.body or ""))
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
        theirs = Version(PortableMemory.model_validate_json(entry.body or ""))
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
        links = (given.replaced_by, given.sources, given.conflicts)
        if memory is None:
            self._parts.receiver.take_memory(given)
        elif not self._merge(memory, theirs, entry, base if base and base.seq else None, is_pending):
            links = (None, *links[1:])
        if given.session and (session := self._store.sessions.with_key(given.session)):
            if given.kind == "summary" or outliving.is_watched(self._store, session.id):
                self._summarised_elsewhere.add(session.id)
            if given.kind == "summary" and is_pending:
                self._to_summarise.add(session.id)
        self._outcome.received += 1
        is_linked = self._parts.receiver.link(entry.key, *links)
        if given.kind == "knowledge":
            self._settle_with_others(entry.key)
        return agreed if is_linked else replace(agreed, links=json.dumps(links))

    def _settle_with_others(self, gid: str) -> None:
        """Two machines saved the same, or each kept what the other retired. Every machine settles it alike."""
        memories = self._store.memories
        [memory] = memories.with_gids([gid])
        heir = memories.get(memory.replaced_by or 0)
        twins = memories.with_content(memory.content_hash, Scope(project_id=memory.project_id, kinds=("knowledge",)))
        with self._store.changes.coming_from("derived"):
            if heir and heir.replaced_by == memory.id:
                newer = max(memory, heir, key=lambda one: (one.created_at, one.gid))
                self._writer.set_state(newer, "current", at=newer.updated_at)
            twins.sort(key=lambda twin: (not twin.confirmed, twin.gid))
            for twin in twins[1:]:
                self._writer.set_state(twin, "superseded", twins[0].id, at=twin.updated_at)
                self._writer.link(twin.id, sources=[twins[0].id])  # so that it is forgotten with the one that stands

    def _take_session(self, body: SessionBody) -> None:
        known = self._store.sessions.with_key(body.session.key)
        if known is None or known.project_id == self._share.project_id:
            self._parts.receiver.take_session(
                body.session.model_copy(update={"project_gid": self._project_gid, "root": None})
            )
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
        elif memory and memory.project_id == self._share.project_id and not is_pending:
            self._writer.delete(memory)
            self._store.checkpoints.drop_automatic(memory.session_id or 0)
            self._outcome.erased += 1
            if memory.kind == "summary" and self._store.state.get(f"forgotten_in.{memory.session_id}"):
                self._to_summarise.add(memory.session_id or 0)  # it was taken off for what it quoted

    def _merge(self, memory: Memory, theirs: Version, entry: Entry, base: Agreed | None, is_pending: bool) -> bool:
        """Returns whether their standing was taken."""
        ours, given = version_of(self._store, self._share, memory), theirs.memory
        # A restored backup or a copied folder holds edits that the hub has had since, and built on.
        is_ahead = is_pending and ours.edit not in entry.edits.split()
        has_own_text = is_ahead and ours.text != theirs.text and ours.text != (base and base.text)
        has_own_standing = is_ahead and ours.standing != (base and base.standing)
        keeps_text = has_own_text and base and base.text == theirs.text
        is_plain = given.state == "current" and (memory.confirmed or not given.confirmed)
        keeps_standing = has_own_standing and (base.standing == theirs.standing if base else is_plain)
        if not keeps_text:
            self._take_text(memory, given)
        if has_own_text and not keeps_text:
            self._keep_losing_text(memory, ours, given)
        if not keeps_standing:
            if (given.state, given.replaced_by) != (ours.memory.state, ours.memory.replaced_by):
                self._writer.set_state(memory, given.state, at=given.updated_at)
            if given.confirmed and not memory.confirmed:
                self._writer.confirm(memory, at=given.updated_at)
        self._writer.set_past(memory.id, given.updated_at, memory.use_count, memory.last_used_at)
        return not keeps_standing

    def _take_text(self, memory: Memory, given: PortableMemory) -> None:
        draft = self._parts.receiver.draft_of(given)
        if draft.kind != memory.kind:
            raise InvalidInput("kind", "cannot change.")
        if isinstance(draft.details, Context) and (used_here := memory.details_as(Context).platforms):
            draft = replace(draft, details=replace(draft.details, platforms=used_here))
        self._writer.overwrite(memory, draft)
        for version in given.versions:
            self._writer.keep_version(memory.id, versions.Version(**version.model_dump()))
        for path, digest in given.digests.items():
            self._store.file_links.set_digest(memory.id, path, digest)
        self._store.checkpoints.refresh_snapshots(self._store.memories.require(memory.id))

    def _keep_losing_text(self, memory: Memory, ours: Version, given: PortableMemory) -> None:
        """As a version of a context, and otherwise as a superseded memory that is forgotten with the winner."""
        is_worked_out = (
            memory.kind == "summary" and memory.origin == "assistant" and not memory.details_as(Summary).edited
        )
        if (
            is_worked_out
            or memory.full_text + memory.title == self._parts.receiver.draft_of(given).full_text + given.title
        ):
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

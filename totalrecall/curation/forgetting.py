"""Forgetting: a memory and every copy made from it leave the database, and cannot come back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from totalrecall.curation.reach import HUB, Forgettable, copies_elsewhere, describe_reach, erasure_of, key_on_hub
from totalrecall.curation.related import MOST_LOOK_ALIKES, LookAlike, look_alikes_of, reply_to, sources_of
from totalrecall.curation.requoting import revised, written_summaries
from totalrecall.errors import StoreUnavailable
from totalrecall.language.quotations import Revision
from totalrecall.language.text import some_of
from totalrecall.lessons.noticing import may_be_noticed
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Observation
from totalrecall.model.records import Draft, Memory
from totalrecall.model.verdicts import TEAMMATE
from totalrecall.store import Store
from totalrecall.store.attachments import Attachment, is_attachment
from totalrecall.store.tombstones import Erasure
from totalrecall.story.deriving import Deriver
from totalrecall.story.parts import end_with


@dataclass(frozen=True)
class Forgotten:
    ids: list[int]  # the memory, and those that were derived from it
    sources: list[int]  # still stored: the messages that it came from, and then its look-alikes
    backups: list[str]  # files and repositories that may still hold it
    erased: bool  # False while another program's open read keeps old pages in the write-ahead log
    rewritten: list[str] = field(default_factory=list)  # the backups that it was taken out of
    look_alikes: list[LookAlike] = field(default_factory=list)
    reply: LookAlike | None = None  # still stored: the assistant's reply to a forgotten prompt
    goes_to: dict[str, int] = field(default_factory=dict)  # entries that the hub or a team's repository will lose
    stays_on: dict[str, int] = field(default_factory=dict)  # and those that they keep

    def describe(self) -> str:
        return "\n".join([f"Forgot {', '.join(f'#{memory_id}' for memory_id in self.ids)}.", *self.what_is_left()])

    def what_is_left(self) -> list[str]:
        lines = describe_reach(self.goes_to, self.stays_on)
        if not self.erased:
            lines.append("Another program has the database open; the last trace goes when it closes it.")
        if self.rewritten:
            lines.append(f"These backups were rewritten without it: {', '.join(self.rewritten)}")
        if self.backups:
            lines.append(f"These may still hold it: {', '.join(self.backups)}")
        if self.reply:
            lines.append(f'The reply to it, #{self.reply.id}, can be forgotten too: "{self.reply.excerpt}"')
        alike = {other.id for other in self.look_alikes}
        if sources := [f"#{memory_id}" for memory_id in self.sources if memory_id not in alike]:
            lines.append(f"It came from {some_of(sources, MOST_LOOK_ALIKES)}, which can be forgotten too.")
        if alike:
            listed = some_of([other.describe() for other in self.look_alikes], MOST_LOOK_ALIKES)
            lines.append(f"The same text, or a name or number from it, also stands in {listed}. These were left.")
        return lines


class Forgetting:
    def __init__(self, store: Store, writer: Writer, deriver: Deriver) -> None:
        self._store = store
        self._writer = writer
        self._deriver = deriver

    def forget(self, memory_id: int, *, with_sources: bool = False, keep_backups: bool = False) -> Forgotten:
        """Forget one memory, here and wherever it is shared."""
        with self._store.transaction():
            memory = self._store.memories.require(memory_id)
            sources, alike = sources_of(self._store, memory), look_alikes_of(self._store, memory)
            reply = reply_to(self._store, memory)
            gone = self.with_derived([memory, *sources] if with_sources else [memory])
            self.erase(gone, keep_backups=keep_backups)
        forgotten = self.account_for(gone, everywhere=True)
        left = [other.id for other in sources + alike if other.id not in forgotten.ids]
        look_alikes = [LookAlike.of(other) for other in alike if other.id in left]
        return replace(forgotten, sources=left, look_alikes=look_alikes, reply=LookAlike.of(reply) if reply else None)

    def with_derived(self, memories: list[Memory]) -> list[Memory]:
        """Return these memories and all that links say was made from them."""
        found = {memory.id: memory for memory in memories}
        while new := [other for other in self._store.memories.derived_from(found) if other not in found]:
            found |= {memory.id: memory for memory in self._store.memories.get_many(new)}
        return list(found.values())

    def erase(self, things: Sequence[Forgettable], *, everywhere: bool = True, keep_backups: bool = False) -> None:
        """Delete these and leave their tombstones. Call it inside a transaction, and `finish` after that."""
        for thing in things:
            folded = thing.details_as(Observation).folded if isinstance(thing, Memory) else ()
            self._leave_tombstones(thing, [thing.gid, *folded], everywhere, keep_backups)
        self._delete(things)

    def erase_expired(self, summary: Memory, gids: list[str], *, everywhere: bool, keep_backups: bool) -> None:
        """Forget records that have expired, of which a summary's facts and the backups still hold something."""
        self._leave_tombstones(summary, gids, everywhere, keep_backups)
        self._deriver.drop_kept_facts(gids)

    def _leave_tombstones(self, thing: Forgettable, gids: list[str], everywhere: bool, keep_backups: bool) -> None:
        erasure = erasure_of(self._store, thing, everywhere=everywhere, keep_backups=keep_backups)
        self._store.tombstones.add_forgotten(replace(erasure, gid=gid) for gid in gids)
        holder, share = key_on_hub(thing), self._store.hub.share_of(thing.project_id)
        if erasure.to_hub and share and not share.knowledge_only and holder != thing.gid:
            self._store.hub.note_on_hub(share, gids)  # they have no entries of their own, but other machines have them
            self._store.hub.queue(share, holder)

    def erase_branch(self, name: str, project_id: int | None) -> None:
        for session_id in self._store.sessions.erase_branch(name, project_id):
            self._deriver.update(session_id)  # a title may name its branch

    def follow(
        self,
        erasure: Erasure,
        spared: Callable[[Memory], bool] = lambda _: False,
    ) -> tuple[int, int]:
        """Carry out a forgetting that was made elsewhere. Returns how many things were erased, and how many retired.

        A memory that is `spared` is only retired, so that the person who wrote it can restore it.
        """
        found = self._with_gids([erasure.gid])
        retired = [thing for thing in found if isinstance(thing, Memory) and spared(thing)]
        for memory in retired:
            if memory.state == "current":
                self._writer.judge(memory, "replaced", who=TEAMMATE)
        self.erase(
            [thing for thing in found if thing not in retired],
            keep_backups=erasure.keeps_backups,
        )
        if not found and not self._store.tombstones.erasure_of(erasure.gid):  # a backup may hold it
            self._store.tombstones.add_forgotten([erasure])
        self._deriver.revise(retired)
        self._deriver.drop_kept_facts([] if found else [erasure.gid])  # it may have expired here
        return len(found) - len(retired), len(retired)

    def forget_again(self, erasures: list[Erasure]) -> bool:
        """Erase what an older copy of the database still holds of these. Returns whether it held any."""
        if not (lacking := self._store.tombstones.lacking(erasures)):
            return False
        with self._store.transaction():
            self._store.tombstones.add_forgotten(lacking, is_mirrored=True)
            self._delete(found := self._with_gids(gids := [erasure.gid for erasure in lacking]))
            self._deriver.drop_kept_facts(gids)
        self._store.db.erase_log()
        return bool(found)

    def finish(self) -> bool:
        """Write the mirror and empty the log, once the transaction has ended.

        Return False if a reader holds the log.
        """
        self._store.tombstones.write_mirror()
        try:
            return self._store.db.erase_log()
        except StoreUnavailable:  # it is forgotten all the same, so this must not read as a failure
            return False

    def account_for(self, gone: Sequence[Forgettable], *, everywhere: bool) -> Forgotten:
        """Finish a forgetting, and say what else may hold its text."""
        erased, elsewhere = self.finish(), copies_elsewhere(self._store, gone)
        shares = filter(None, (self._store.sharing.share_of(thing.gid) for thing in gone))
        holders = sorted({f"the git history of {share.repository}" for share in shares if share.agreed})
        if HUB in elsewhere and everywhere:
            holders.append("the hub, until the next sync")
        ids = [thing.id for thing in gone if isinstance(thing, Memory)]
        goes_to, stays_on = (elsewhere, {}) if everywhere else ({}, elsewhere)
        return Forgotten(ids, [], holders, erased, goes_to=goes_to, stays_on=stays_on)

    def _with_gids(self, gids: list[str]) -> list[Forgettable]:
        wanted = set(filter(is_attachment, gids))
        attachments = [one for one in self._store.attachments.all() if one.gid in wanted] if wanted else []
        return [*self.with_derived(self._store.memories.with_gids(gids)), *attachments]

    def _delete(self, things: Sequence[Forgettable]) -> None:
        store = self._store
        for attachment in (thing for thing in things if isinstance(thing, Attachment)):
            store.attachments.delete(attachment)
        memories = [thing for thing in things if isinstance(thing, Memory)]
        for memory in memories:
            if may_be_noticed(memory):
                restating = [verdict.other for verdict in store.verdicts.on(memory.gid, "restated")]
                self.exhaust([*store.memories.gids_of(store.memories.sources(memory.id)).values(), *restating])
            elif memory.kind == "summary":
                end_with(store, memory)
        self._writer.delete_all(memories)
        for memory in memories:
            store.verdicts.delete_about(memory.gid)
            store.sharing.forget_their_side(memory.gid)
        for session_id in {memory.session_id for memory in memories if memory.session_id}:
            store.sessions.mark_incomplete(session_id)
            self.unquote(session_id, [memory for memory in memories if memory.session_id == session_id])
        self._deriver.revise(memories)

    def exhaust(self, source_gids: list[str]) -> None:
        """Keep the records that gave a forgotten rule or lesson from giving it again."""
        for source in self._store.memories.with_gids(source_gids):
            self._writer.judge(source, "exhausted")

    def unquote(self, session_id: int, forgotten: Sequence[Draft]) -> None:
        """Take the quotations of forgotten records out of those summaries of their session that are kept as text."""
        for summary in written_summaries(self._store, session_id):
            left = summary
            for text in {
                text for record in forgotten if record.kind != "summary" for text in (record.content, record.title)
            }:
                left = revised(left, Revision(text, ""))
            self._writer.overwrite(
                summary, replace(left, title=left.title or left.type, content=left.content or left.type)
            )

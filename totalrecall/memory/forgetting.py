"""Forgetting: a memory and every copy made from it leave the database, and cannot come back."""

from dataclasses import dataclass, field, replace

from totalrecall.home import Home
from totalrecall.language.text import some_of
from totalrecall.memory.collaborators import Rederiver
from totalrecall.memory.kinds import Observation
from totalrecall.memory.records import Memory
from totalrecall.memory.sources import MOST_LOOK_ALIKES, look_alikes_of, sources_of
from totalrecall.memory.writer import Writer
from totalrecall.store import Store


@dataclass(frozen=True)
class LookAlike:
    """It has the same text, or a name or number from it, and is no source."""

    id: int
    session: str | None

    @classmethod
    def of(cls, memory: Memory) -> "LookAlike":
        return cls(memory.id, memory.session)

    def describe(self) -> str:
        return f"#{self.id} (session {self.session[:8]})" if self.session else f"#{self.id}"


@dataclass(frozen=True)
class Forgotten:
    ids: list[int]  # the memory, and those that were derived from it
    sources: list[int]  # still stored: the messages that it came from, and then its look-alikes
    backups: list[str]  # files and repositories that may still hold it
    erased: bool  # False while another program's open read keeps old pages in the write-ahead log
    rewritten: list[str] = field(default_factory=list)  # the backups that it was taken out of
    look_alikes: list[LookAlike] = field(default_factory=list)

    def describe(self) -> str:
        return "\n".join([f"Forgot {', '.join(f'#{memory_id}' for memory_id in self.ids)}.", *self.what_is_left()])

    def what_is_left(self) -> list[str]:
        lines = []
        if not self.erased:
            lines.append("Another program has the database open; the last trace goes when it closes it.")
        if self.rewritten:
            lines.append(f"These backups were rewritten without it: {', '.join(self.rewritten)}")
        if self.backups:
            lines.append(f"These may still hold it: {', '.join(self.backups)}")
        alike = {other.id for other in self.look_alikes}
        if sources := [f"#{memory_id}" for memory_id in self.sources if memory_id not in alike]:
            lines.append(f"It came from {some_of(sources, MOST_LOOK_ALIKES)}, which can be forgotten too.")
        if alike:
            listed = some_of([other.describe() for other in self.look_alikes], MOST_LOOK_ALIKES)
            lines.append(f"The same text, or a name or number from it, also stands in {listed}. These were left.")
        return lines


class Forgetting:
    def __init__(self, home: Home, store: Store, writer: Writer, deriver: Rederiver) -> None:
        self._home = home
        self._store = store
        self._writer = writer
        self._deriver = deriver

    def forget(self, memory_id: int, *, with_sources: bool = False) -> Forgotten:
        with self._store.transaction():
            memory = self._store.memories.require(memory_id)
            sources, alike = sources_of(self._store, memory), look_alikes_of(self._store, memory)
            gone = self.erase([memory, *sources] if with_sources else [memory])
        forgotten = self.account_for(gone)
        left = [other.id for other in sources + alike if other.id not in forgotten.ids]
        return replace(forgotten, sources=left, look_alikes=[LookAlike.of(m) for m in alike if m.id in left])

    def account_for(self, gone: list[Memory]) -> Forgotten:
        """Once their transaction has ended: empty the log, and find what else may hold them."""
        shares = filter(None, (self._store.sharing.share_of(entry.gid) for entry in gone))
        shared = sorted({f"the git history of {share.repository}" for share in shares if share.agreed})
        if any(self._store.hub.has_sent(entry.gid) for entry in gone):
            shared.append("the hub, until the next sync")
        oldest = min((entry.created_at for entry in gone), default=0) / 1000
        return Forgotten(
            [entry.id for entry in gone],
            [],
            shared + [str(file) for file in sorted(self._home.backups.glob("*.db*")) if file.stat().st_mtime >= oldest],
            erased=self._store.db.erase_log(),
        )

    def erase(self, memories: list[Memory]) -> list[Memory]:
        """Inside a transaction. Returns them with all that was derived from them."""
        gone = self.with_derived(memories)
        self._store.tombstones.add_for_good([gid for m in gone for gid in (m.gid, *m.details_as(Observation).folded)])
        self._delete(gone)
        return gone

    def forget_what_came_back(self) -> None:
        """Forget again whatever an older copy of the database has brought back."""
        gids = [gid for gid in self._store.tombstones.mirrored() if not self._store.tombstones.is_for_good(gid)]
        if gids:
            with self._store.transaction():
                self._store.tombstones.mark_for_good(gids)
                self._delete(self.with_derived(self._store.memories.with_gids(gids)))
            self._store.db.erase_log()

    def with_derived(self, memories: list[Memory]) -> list[Memory]:
        found = {memory.id: memory for memory in memories}
        while new := [other for other in self._store.memories.derived_from(found) if other not in found]:
            found |= {memory.id: memory for memory in self._store.memories.get_many(new)}
        return list(found.values())

    def _delete(self, memories: list[Memory]) -> None:
        for memory in memories:
            self._store.derivations.mark_spent(self._store.memories.sources(memory.id))
        self._writer.delete_all(memories)
        for memory in memories:
            self._store.sharing.forget_their_side(memory.gid)
        for session_id in {memory.session_id for memory in memories if memory.session_id}:
            self._store.state.set(f"forgotten_in.{session_id}", True)  # a summary from the hub may still quote it
            self._deriver.rederive(session_id, even_if_edited=True)

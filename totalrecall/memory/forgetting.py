"""Forgetting: a memory and every copy made from it leave the database, and cannot come back."""

import re
from dataclasses import dataclass, field

from totalrecall.home import Home
from totalrecall.language.text import sentences, some_of
from totalrecall.memory.collaborators import Rederiver
from totalrecall.memory.kinds import Observation, Summary
from totalrecall.memory.records import Memory, Scope
from totalrecall.memory.writer import Writer
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

_MOST_OFFERED = 20
# A person's name, a long number or an email address.
_PARTICULAR = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+ [A-Z][a-z]+\b|\b\d[\d-]{5,40}\d\b|\b[\w.+-]{1,64}@\w[\w.-]{1,80}\w")


@dataclass(frozen=True)
class Forgotten:
    ids: list[int]  # the memory, and those that were derived from it
    sources: list[int]  # still stored: the message that it came from, and others that quote it or its particulars
    backups: list[str]  # files and repositories that may still hold it
    erased: bool  # False while another program's open read keeps old pages in the write-ahead log
    rewritten: list[str] = field(default_factory=list)  # the backups that it was taken out of

    def describe(self) -> str:
        lines = [f"Forgot {', '.join(f'#{memory_id}' for memory_id in self.ids)}."]
        if not self.erased:
            lines.append("Another program has the database open; the last trace goes when it closes it.")
        if self.rewritten:
            lines.append(f"These backups were rewritten without it: {', '.join(self.rewritten)}")
        if self.backups:
            lines.append(f"These may still hold it: {', '.join(self.backups)}")
        if self.sources:
            listed = some_of([f"#{memory_id}" for memory_id in self.sources], _MOST_OFFERED)
            lines.append(
                f"The same text, or a name or number from it, also stands in {listed}, which can be forgotten too."
            )
        return "\n".join(lines)


class Forgetting:
    def __init__(self, home: Home, store: Store, writer: Writer, deriver: Rederiver) -> None:
        self._home = home
        self._store = store
        self._writer = writer
        self._deriver = deriver

    def forget(self, memory_id: int, *, with_sources: bool = False) -> Forgotten:
        with self._store.transaction():
            memory = self._store.memories.require(memory_id)
            sources, mentions = self.sources_of(memory), self._mentions_of(memory)
            gone = self.erase([memory, *sources] if with_sources else [memory])
        shares = filter(None, (self._store.sharing.share_of(entry.gid) for entry in gone))
        shared = sorted({f"the git history of {share.repository}" for share in shares if share.agreed})
        if self._store.hub.has_sent(memory.gid):
            shared.append("the hub, until the next sync")
        ids = [entry.id for entry in gone]
        oldest = min(entry.created_at for entry in gone) / 1000
        return Forgotten(
            ids,
            list(dict.fromkeys(other.id for other in sources + mentions if other.id not in ids)),
            shared + [str(file) for file in sorted(self._home.backups.glob("*.db*")) if file.stat().st_mtime >= oldest],
            erased=self._store.db.erase_log(),
        )

    def erase(self, memories: list[Memory]) -> list[Memory]:
        """Inside a transaction. Returns them with all that was derived from them."""
        gone = self._with_derived(memories)
        self._store.tombstones.add_for_good([gid for m in gone for gid in (m.gid, *m.details_as(Observation).folded)])
        self._delete(gone)
        return gone

    def sources_of(self, memory: Memory) -> list[Memory]:
        """What a memory came from, and whatever else repeats it word for word."""
        memories = self._store.memories
        found = [m for m in memories.get_many(memories.sources(memory.id)) if m.kind in ("prompt", "message")]
        quotes = [memory.content or memory.title]
        if isinstance(summary := memory.details, Summary):
            fields = (summary.request, summary.last_request, summary.completed)
            quotes = [part for text in fields for part in sentences(text.replace("\n", ". "))]
        for quote in quotes:
            # A short text such as "yes" turns up in messages that have nothing to do with it.
            if len(text := quote.strip(" .!\n")[:300].casefold()) > 12:
                found += self._holding(text, memory)
        return list({other.id: other for other in found if other.id != memory.id}.values())

    def forget_what_came_back(self) -> None:
        """Forget again whatever an older copy of the database has brought back."""
        gids = [gid for gid in self._store.tombstones.mirrored() if gid not in self._store.tombstones]
        if gids:
            with self._store.transaction():
                self._store.tombstones.mark_for_good(gids)
                self._delete(self._with_derived(self._store.memories.with_gids(gids)))
            self._store.db.erase_log()

    def _mentions_of(self, memory: Memory) -> list[Memory]:
        """They may well be about something else, so they are only ever named, the rarest particular's first."""
        particulars = list(dict.fromkeys(_PARTICULAR.findall(memory.content[:2000])))[:_MOST_OFFERED]
        found = (self._holding(text.casefold(), memory) for text in particulars)
        return [other for holding in sorted(found, key=len) for other in holding]

    def _holding(self, text: str, beside: Memory) -> list[Memory]:
        scope = Scope(project_id=beside.project_id, kinds=("prompt", "message", "observation"), history=True)
        holding = self._store.memories.get_many(self._store.keywords.holding(Phrase.of(text), scope, _MOST_OFFERED))
        return [other for other in holding if text in other.content.casefold()]

    def _with_derived(self, memories: list[Memory]) -> list[Memory]:
        found = {memory.id: memory for memory in memories}
        while new := [other for other in self._store.memories.derived_from(found) if other not in found]:
            found |= {memory.id: memory for memory in self._store.memories.get_many(new)}
        return list(found.values())

    def _delete(self, memories: list[Memory]) -> None:
        for memory in memories:
            self._store.derivations.mark_spent(self._store.memories.sources(memory.id))
        for memory in memories:
            self._writer.delete(memory)
            self._store.sharing.forget_their_side(memory.gid)
        for session_id in {memory.session_id for memory in memories if memory.session_id}:
            self._store.state.set(f"forgotten_in.{session_id}", True)  # a summary from the hub may still quote it
            self._deriver.rederive(session_id, even_if_edited=True)

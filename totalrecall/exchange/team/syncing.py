"""One exchange with a repository. Each entry is compared with what both sides last agreed on."""

from dataclasses import dataclass, field, replace

from totalrecall.contexts.shared_form import DETAIL_FIELDS, SharedEntry
from totalrecall.errors import InvalidInput
from totalrecall.exchange.team.shared_folder import SharedFile, SharedFolder
from totalrecall.memory.forgetting import Forgetting
from totalrecall.memory.kinds import Context, Knowledge
from totalrecall.memory.records import Draft, Memory
from totalrecall.memory.writer import Writer
from totalrecall.store import Store
from totalrecall.store.sharing import Repository, Share


@dataclass
class SyncReport:
    repository: str
    sent: int = 0
    received: int = 0
    waiting: int = 0  # not taken in, as the repository is not turned on
    conflicts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Exchange:
    def __init__(self, store: Store, writer: Writer, forgetting: Forgetting, repository: Repository) -> None:
        self.report = SyncReport(repository.name)
        self._store = store
        self._writer = writer
        self._forgetting = forgetting
        self._repository = repository
        self._once_sent: dict[str, Share | None] = {}
        self._successors: dict[str, str] = {}

    def run(self, folder: SharedFolder) -> None:
        files, forgotten = folder.read(self._repository.name), folder.forgotten()
        self._share_successors()
        shares = {share.gid: share for share in self._store.sharing.shares(self._repository.name)}
        for gid in dict.fromkeys([*shares, *files]):
            try:
                self._reconcile(folder, gid, shares.get(gid), files.get(gid), gid in forgotten)
            except InvalidInput as error:
                self.report.problems.append(f"{files[gid].path.name if gid in files else gid}: {error}")
        self.link_successors()
        self.report.problems += folder.problems

    def confirm_sent(self) -> None:
        """Only once the other side has it, or a failed push would pass for agreement."""
        with self._store.transaction():
            for gid, share in self._once_sent.items():
                if share:
                    self._store.sharing.put_share(share)
                else:
                    self._store.sharing.remove_share(gid)
        self.report.sent = len(self._once_sent)

    def take(self, entry: SharedEntry, share: Share, memory: Memory | None) -> None:
        """Make our copy theirs."""
        fields = entry.fields
        blank = Draft(
            type="",
            title="",
            content="",
            project_id=self._repository.project_id,
            origin="import",
            details=Context(source="remote", version="1.0.0") if entry.is_context else Knowledge(),
        )
        details = (memory or blank).details
        draft = replace(
            memory or blank,
            type=fields["type"],
            title=fields["name"],
            content=memory.content
            if memory and SharedEntry.of(self._store, memory).content == entry.content
            else entry.content,
            concepts=fields.get("tags", []),
            files_read=fields.get("files", []),
            files_modified=[],
            details=details.from_dict(details.as_dict() | {name: fields.get(name) for name in DETAIL_FIELDS}),
        )
        with self._store.transaction():
            if memory:
                self._writer.rewrite(
                    memory, draft, changes=f"From {self._repository.name}", author=self._repository.name
                )
            stored = self._store.memories.require(memory.id if memory else self._writer.insert(entry.gid, draft))
            self._writer.set_state(stored, "superseded" if "superseded_by" in fields else "current")
            self._store.sharing.put_share(replace(share, agreed=entry.hash, theirs=None))
        if "superseded_by" in fields:
            self._successors[entry.gid] = fields["superseded_by"]
        self.report.received += 1

    def link_successors(self) -> None:
        """Afterwards, as a successor's file may be read later than the one that it replaces."""
        memories = self._store.memories
        for gid, successor_gid in self._successors.items():
            if (old := memories.with_gid(gid)) and (new := memories.with_gid(successor_gid)):
                with self._store.transaction():
                    self._writer.set_state(old, "superseded", new.id)

    def _share_successors(self) -> None:
        for share in self._store.sharing.shares(self._repository.name):
            memory = self._store.memories.with_gid(share.gid)
            if not memory or not memory.replaced_by or SharedEntry.of(self._store, memory).hash == share.agreed:
                continue  # sent already, after which the user may have unshared its successor
            seen = set()
            while memory and memory.replaced_by and memory.id not in seen and not share.withdrawn:
                seen.add(memory.id)
                memory = self._store.memories.get(memory.replaced_by)
                if memory and not self._store.sharing.share_of(memory.gid):
                    self._store.sharing.put_share(Share(memory.gid, share.repository, incoming=False))

    def _reconcile(
        self, folder: SharedFolder, gid: str, share: Share | None, file: SharedFile | None, forgotten: bool
    ) -> None:
        memory = self._store.memories.with_gid(gid)
        if share and (memory is None or share.withdrawn):
            if file:
                file.path.unlink()
            if memory is None and share.agreed:
                folder.mark_forgotten(gid)
            self._once_sent[gid] = None
            return
        if share is None and (gid in self._store.tombstones or self._store.sharing.share_of(gid) or forgotten):
            return  # forgotten here, or shared with another repository
        if file is None and folder.problems and not forgotten and share and share.agreed:
            return  # its file may be one of those that cannot be read
        share = share or Share(gid, self._repository.name, incoming=memory is None or memory.state == "held")
        if memory and memory.state == "held" and file and share.agreed and self._repository.enabled:
            memory = self._show_again(memory, file.entry)
        ours = SharedEntry.of(self._store, memory) if memory else None
        our_hash, their_hash = ours.hash if ours else None, file.entry.hash if file else None
        is_held = memory is not None and memory.state == "held"
        if ours and our_hash != share.agreed and their_hash == share.agreed and not is_held:
            folder.write(ours, file)
            self._once_sent[gid] = replace(share, agreed=our_hash, theirs=None)
        elif our_hash == their_hash and not is_held:
            self._store.sharing.put_share(replace(share, agreed=our_hash, theirs=None))
        elif not self._repository.enabled:
            self.report.waiting += 1
        elif memory and our_hash != share.agreed and not is_held:
            self._store.sharing.put_share(replace(share, theirs=file.entry.render() if file else ""))
            self.report.conflicts.append(f"#{memory.id} {memory.title}")
        elif file:
            self.take(file.entry, share, memory)
        elif memory and (forgotten or share.incoming):  # one's own entry outlives its file
            self.drop(memory, for_good=forgotten)

    def _show_again(self, memory: Memory, theirs: SharedEntry) -> Memory:
        """As it was when it was hidden, with any edit that has not been sent."""
        is_retired = memory.replaced_by or theirs.fields.get("superseded_by") == "nothing"
        with self._store.transaction():
            self._writer.set_state(memory, "superseded" if is_retired else "current", memory.replaced_by)
        self.report.received += 1
        return self._store.memories.require(memory.id)

    def drop(self, memory: Memory, *, for_good: bool) -> None:
        """An entry whose file has merely gone is hidden, and comes back with the file."""
        if for_good:
            self._forgetting.forget(memory.id)
            self._store.sharing.remove_share(memory.gid)
        elif memory.state != "held":
            with self._store.transaction():
                self._writer.set_state(memory, "held", memory.replaced_by)
        self.report.received += for_good or memory.state != "held"

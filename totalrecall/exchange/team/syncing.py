"""One exchange with a repository. Each entry is compared with what both sides last agreed on."""

from dataclasses import dataclass, field, replace
from functools import partial

from totalrecall.contexts.shared_form import DETAIL_FIELDS, SharedEntry
from totalrecall.curation.forgetting import Forgetting
from totalrecall.curation.history import keep_as_superseded, note_rewording
from totalrecall.errors import InvalidInput
from totalrecall.exchange.team.identities import local_id
from totalrecall.exchange.team.shared_folder import Marker, SharedFile, SharedFolder
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Context, Knowledge
from totalrecall.model.records import Draft, Memory
from totalrecall.model.verdicts import TEAMMATE
from totalrecall.store import Store
from totalrecall.store.sharing import Repository, Share
from totalrecall.store.tombstones import Erasure


@dataclass
class SyncReport:
    repository: str
    sent: int = 0
    received: int = 0
    retired: int = 0  # written here, and forgotten by someone else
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
        self._unshared = store.sharing.unshared()

    def run(self, folder: SharedFolder) -> None:
        files, markers = folder.read(partial(local_id, self._store, self._repository)), folder.forgotten()
        self._share_successors()
        shares = {share.gid: share for share in self._store.sharing.shares(self._repository.name)}
        for gid in dict.fromkeys([*shares, *files]):
            forgotten = next(filter(None, map(markers.get, self._store.sharing.ids_elsewhere(gid))), None)
            try:
                self._reconcile(folder, gid, shares.get(gid), files.get(gid), forgotten)
            except InvalidInput as error:
                self.report.problems.append(f"{files[gid].path.name if gid in files else gid}: {error}")
        self.report.problems += folder.problems

    def confirm_sent(self) -> None:
        """Note what was sent, once the other side has it. Otherwise a failed push would pass for agreement."""
        with self._store.transaction():
            for gid, share in self._once_sent.items():
                if share:
                    self._store.sharing.put_share(share)
                else:
                    self._store.sharing.remove_share(gid)
        self.report.sent = len(self._once_sent)

    def take(self, entry: SharedEntry, share: Share, memory: Memory | None, author: str | None = None) -> None:
        """Make our copy theirs. `author` is the teammate who added its file."""
        fields, is_confirmed = entry.fields, entry.is_context or "unconfirmed" not in entry.fields
        blank = Draft(
            type="",
            title="",
            content="",
            project_id=self._repository.project_id,
            origin="import",
            confirmed=is_confirmed,
            author=author,
            # To share a noticed rule is to ask for it to be kept.
            details=Context(source="remote", version="1.0.0")
            if entry.is_context
            else Knowledge(explicit=not is_confirmed),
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
            details=details.from_dict(
                details.as_dict() | {name: fields.get(name) for name in (*DETAIL_FIELDS, "lesson")}
            ),
        )
        with self._store.transaction():
            if memory:
                note_rewording(self._writer, memory, draft, TEAMMATE)
                self._writer.rewrite(
                    memory, draft, changes=f"From {self._repository.name}", author=self._repository.name
                )
            stored = self._store.memories.require(memory.id if memory else self._writer.insert(entry.gid, draft))
            self._take_verdicts(stored, fields.get("superseded_by"), is_confirmed)
            self._store.sharing.put_share(replace(share, agreed=entry.hash, theirs=None, is_own_edit=False))
        self.report.received += 1

    def _take_verdicts(self, memory: Memory, successor: str | None, is_confirmed: bool) -> None:
        """Give a memory the verdicts that its file shows. Its `successor` is a global id, or the word "nothing"."""
        wanted = None if successor is None else ("replaced", "" if successor == "nothing" else successor)
        for verdict in self._store.verdicts.on(memory.gid, "hidden", "wrong", "replaced"):
            if (verdict.kind, verdict.other) != wanted:
                self._writer.judge(memory, verdict.kind, verdict.other, holds=False, who=TEAMMATE)
        if wanted:
            self._writer.judge(memory, "replaced", wanted[1], who=TEAMMATE)
        if memory.confirmed != is_confirmed:
            self._writer.judge(memory, "confirmed", holds=is_confirmed, who=TEAMMATE)
        for replaced in self._store.verdicts.naming(memory.gid, "replaced"):  # its file may have been read first
            self._writer.apply_verdicts(replaced.subject)

    def _share_successors(self) -> None:
        for share in self._store.sharing.shares(self._repository.name):
            memory = self._store.memories.with_gid(share.gid)
            if not memory or not memory.replaced_by or SharedEntry.of(self._store, memory).hash == share.agreed:
                continue  # sent already, after which the user may have unshared its successor
            seen = set()
            while memory and memory.replaced_by and memory.id not in seen and not share.withdrawn:
                seen.add(memory.id)
                memory = self._store.memories.get(memory.replaced_by)
                if memory and memory.gid not in self._unshared and not self._store.sharing.share_of(memory.gid):
                    self._store.sharing.put_share(Share(memory.gid, share.repository, incoming=False))

    def _reconcile(
        self, folder: SharedFolder, gid: str, share: Share | None, file: SharedFile | None, forgotten: Marker | None
    ) -> None:
        memory = self._store.memories.with_gid(gid)
        is_forgotten_here = memory is None and gid in self._store.tombstones  # what is shared never expires
        erasure = self._store.tombstones.erasure_of(gid) if is_forgotten_here else None
        if share and (share.withdrawn or (erasure and erasure.to_team)):
            self._take_out(folder, share, file, None if share.withdrawn else erasure)
            return
        if share and is_forgotten_here:  # on this machine alone
            self._store.sharing.remove_share(gid)
            return
        if share and memory is None:  # merely missing, so it is fetched again
            if forgotten:
                self._store.tombstones.add_forgotten([Erasure(gid, keeps_backups=forgotten.keeps_backups)])
            if forgotten or file is None:
                self._store.sharing.remove_share(gid)
                return
            share = replace(share, agreed=None)
        if share is None and (is_forgotten_here or forgotten or self._store.sharing.share_of(gid)):
            return  # forgotten, or shared with another repository
        if memory and gid in self._unshared:
            return  # git or a teammate has brought its file back
        if file is None and folder.problems and not forgotten and share and share.agreed:
            return  # its file may be one of those that cannot be read
        share = share or Share(gid, self._repository.name, incoming=memory is None or memory.state == "held")
        if memory and memory.state == "held" and file and share.agreed and self._repository.enabled:
            memory = self._show_again(memory)
        ours = SharedEntry.of(self._store, memory) if memory else None
        our_hash, their_hash = ours.hash if ours else None, file.entry.hash if file else None
        is_held = memory is not None and memory.state == "held"
        if ours and our_hash != share.agreed and their_hash == share.agreed and not is_held:
            folder.write(ours, file)
            self._once_sent[gid] = replace(share, agreed=our_hash, theirs=None, is_own_edit=file is not None)
        elif our_hash == their_hash and not is_held:
            self._store.sharing.put_share(replace(share, agreed=our_hash, theirs=None))
        elif not self._repository.enabled:
            self.report.waiting += 1
        elif memory and our_hash != share.agreed and not is_held:
            self._store.sharing.put_share(replace(share, theirs=file.entry.render() if file else ""))
            self.report.conflicts.append(f"#{memory.id} {memory.title}")
        elif file:
            with self._store.transaction():
                self.take(file.entry, share, memory, file.author)
                if memory and ours and share.is_own_edit:
                    self._keep_own_edit(memory, ours)
        elif memory and forgotten:
            self._follow_forgetting(memory, share, forgotten)
        elif memory and share.incoming:  # one's own entry outlives its file
            self.hide(memory)

    def _take_out(self, folder: SharedFolder, share: Share, file: SharedFile | None, erasure: Erasure | None) -> None:
        if file:
            file.path.unlink()
        if erasure and (share.agreed or file):
            for gid in self._store.sharing.ids_elsewhere(share.gid):
                folder.mark_forgotten(gid, keeps_backups=erasure.keeps_backups)
        self._once_sent[share.gid] = None

    def _keep_own_edit(self, before: Memory, ours: SharedEntry) -> None:
        """Keep our edit as history. Git may never have had it, as after a reset. A context has kept it as a version."""
        now = self._store.memories.require(before.id)
        if before.kind == "knowledge" and (now.title, now.full_text) != (before.title, before.full_text):
            keep_as_superseded(self._store, self._writer, before, ours.hash)

    def _show_again(self, memory: Memory) -> Memory:
        """Bring back a hidden entry as it was, with any edit that has not been sent."""
        self._writer.judge(memory, "hidden", holds=False)
        self.report.received += 1
        return self._store.memories.require(memory.id)

    def hide(self, memory: Memory) -> None:
        """Hide an entry whose file has merely gone. It comes back with the file."""
        if memory.state != "held":
            with self._store.transaction():
                self._writer.judge(memory, "hidden")
            self.report.received += 1

    def _follow_forgetting(self, memory: Memory, share: Share, marker: Marker) -> None:
        def is_spared(memory: Memory) -> bool:
            may_be_anothers = marker.author is not None if marker.is_committed else not share.incoming
            return may_be_anothers and memory.author is None

        with self._store.transaction():
            erased, retired = self._forgetting.follow(
                Erasure(memory.gid, keeps_backups=marker.keeps_backups), is_spared
            )
            self._store.sharing.remove_share(memory.gid)
        self._forgetting.finish()
        self.report.received += bool(erased)
        self.report.retired += retired

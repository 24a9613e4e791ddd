"""Team memory in git: the repositories, what is shared with them, and settling conflicts."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from totalrecall.contexts.shared_form import SharedEntry, sync_status
from totalrecall.core import Core
from totalrecall.curation.reach import announce_retired
from totalrecall.errors import InvalidInput, NotFound, RecallError
from totalrecall.exchange.team.shared_folder import PushRejected, SharedFolder, check_location, cloned
from totalrecall.exchange.team.syncing import Exchange, SyncReport
from totalrecall.memory.redaction import redact
from totalrecall.model.records import Memory
from totalrecall.operations.contexts import Library
from totalrecall.store.sharing import Repository, Share

_TRIES = 3  # someone else may push in between


@dataclass(frozen=True)
class SharedStatus:
    id: int
    title: str
    repository: str
    status: str
    ours: str | None  # both sides of a conflict; theirs is empty if they deleted it
    theirs: str | None


class Team:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._home = core.home
        self._store = core.store
        self._writer = core.writer
        self._projects = core.projects
        self._forgetting = core.forgetting
        self._purging = core.purging

    def repositories(self, project: str) -> list[Repository]:
        project_id = self._projects.id_of(project)
        return [repository for repository in self._store.sharing.repositories() if repository.project_id == project_id]

    def named(self, project: str, name: str | None) -> Repository:
        """Return the repository of this name, or with no name, the project's only one."""
        known = self.repositories(project) if name is None else self._store.sharing.repositories()
        matching = [repository for repository in known if name in (None, repository.name, repository.location)]
        if len(matching) == 1:
            return matching[0]
        if not known:
            raise NotFound("No repository is set up here. Run `totalrecall sync repo add URL`.")
        raise InvalidInput("repository", f"name one of {', '.join(repository.name for repository in known)}.")

    def entry(self, project: str, identifier: str) -> Memory:
        """Return knowledge by its id, or a context by its name."""
        number = identifier.removeprefix("#")
        is_id = number.isascii() and number.isdecimal() and len(number) < 18
        return self._store.memories.require(int(number)) if is_id else Library(self._core).find(project, identifier)

    def share_all(self, project: str, repository: str | None, identifiers: Sequence[str]) -> None:
        """Share all of these entries, or none."""
        with self._store.transaction():
            for identifier in identifiers:
                self.share(self.named(project, repository), self.entry(project, identifier))

    def add(self, project: str, location: str, name: str | None, *, is_folder: bool) -> Repository:
        check_location(location, is_folder=is_folder)
        if not is_folder and os.path.exists(location):
            location = os.path.abspath(location)
        owner = self._projects.ensure(project)
        name = name or (owner.name if is_folder else re.split(r"[/:\\]", location.rstrip("/"))[-1].removesuffix(".git"))
        repository = Repository(redact(name), owner.id, location, is_folder, enabled=False)
        for other in self._store.sharing.repositories():
            if other.name == repository.name:
                if replace(other, enabled=False) == repository:
                    return other
                raise InvalidInput("name", f"{name!r} is taken. Give another with --name.")
        self._store.sharing.put_repository(repository)
        return repository

    def turn(self, repository: Repository, *, on: bool) -> None:
        """Turn a repository on or off.

        Turned off, what came from it is hidden. The next sync after turning it on brings that back.
        """
        with self._store.transaction():
            self._store.sharing.put_repository(replace(repository, enabled=on))
            incoming = [share.gid for share in self._store.sharing.shares(repository.name) if share.incoming]
            for memory in [] if on else self._store.memories.with_gids(incoming):
                self._writer.judge(memory, "hidden")

    def remove(self, repository: Repository) -> None:
        with self._store.transaction():
            self.turn(repository, on=False)
            self._store.sharing.remove_repository(repository.name)

    def share(self, repository: Repository, memory: Memory) -> None:
        if memory.kind not in ("context", "knowledge"):
            raise InvalidInput("id", f"#{memory.id} is a {memory.kind}. Only contexts and knowledge are shared.")
        if memory.is_lesson and not memory.confirmed:
            raise InvalidInput("id", f"confirm that lesson first, with `totalrecall review confirm {memory.id}`.")
        share = self._store.sharing.share_of(memory.gid) or Share(memory.gid, repository.name, incoming=False)
        if share.repository != repository.name:
            raise InvalidInput("id", f"#{memory.id} is shared with {share.repository}. Unshare it and sync first.")
        self._store.sharing.set_unshared(memory.gid, False)
        self._store.sharing.put_share(
            replace(share, withdrawn=False, agreed=share.agreed if share.incoming or share.withdrawn else None)
        )

    def unshare(self, memory: Memory) -> None:
        with self._store.transaction():
            self._store.sharing.put_share(replace(self._share_of(memory), withdrawn=True, theirs=None))
            self._store.sharing.set_unshared(memory.gid, True)

    def status(self, repository: Repository) -> list[SharedStatus]:
        found = []
        for share in self._store.sharing.shares(repository.name):
            if (memory := self._store.memories.with_gid(share.gid)) and memory.state != "held":
                ours = None if share.theirs is None else SharedEntry.of(self._store, memory).render()
                state = sync_status(self._store, memory, share)
                found.append(SharedStatus(memory.id, memory.title, repository.name, state, ours, share.theirs))
        return sorted(found, key=lambda shared: shared.id)

    def resolve(self, memory: Memory, *, keep_ours: bool) -> None:
        share = self._share_of(memory)
        if share.theirs is None:
            raise InvalidInput("id", f"#{memory.id} has no conflict.")
        theirs = SharedEntry.parse(share.theirs, {"name": memory.title}) if share.theirs else None
        exchange = self._exchange(next(r for r in self._store.sharing.repositories() if r.name == share.repository))
        if keep_ours:  # ours now counts as a change made on top of theirs
            self._store.sharing.put_share(replace(share, agreed=theirs.hash if theirs else None, theirs=None))
        elif theirs:
            exchange.take(theirs, share, memory)
        else:
            exchange.hide(memory)
            self._store.sharing.put_share(replace(share, theirs=None, incoming=True))

    def sync(self, repository: Repository, project: str) -> SyncReport:
        with FileLock(self._home.root / "sync.lock"):
            received = 0
            for tries_left in reversed(range(_TRIES)):
                exchange = self._exchange(repository)
                try:
                    self._run(exchange, repository, project)
                    break
                except PushRejected:
                    received += exchange.report.received
                    if not tries_left:
                        raise
            exchange.confirm_sent()
            self._purging.purge_unasked()
            if exchange.report.retired:
                announce_retired(self._store, exchange.report.retired, repository.name)
            return replace(exchange.report, received=received + exchange.report.received)

    def _run(self, exchange: Exchange, repository: Repository, project: str) -> None:
        if not repository.is_folder:
            with cloned(repository.location, self._home.root) as folder:
                exchange.run(folder)
        elif root := self._projects.folder_of(self._projects.ensure(project)):
            exchange.run(SharedFolder(Path(root, repository.location), Path(root)))
        else:
            raise RecallError("The project's folder was not found. Run this inside it.")

    def _exchange(self, repository: Repository) -> Exchange:
        return Exchange(self._store, self._writer, self._forgetting, repository)

    def _share_of(self, memory: Memory) -> Share:
        if share := self._store.sharing.share_of(memory.gid):
            return share
        raise InvalidInput("id", f"#{memory.id} is not shared.")

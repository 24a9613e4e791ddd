"""Setting the hub up, choosing what is shared, and syncing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, count
from typing import TYPE_CHECKING

from filelock import FileLock

from totalrecall.capture.pausing import Pause
from totalrecall.core import Core
from totalrecall.errors import InvalidInput, NotFound, RecallError
from totalrecall.exchange.hub.merging import Outcome, Parts
from totalrecall.exchange.receiving import PortableReceiver
from totalrecall.model.records import GLOBAL_PROJECT, Project
from totalrecall.store.hub import HubShare
from totalrecall.times import to_datetime
from totalrecall.version import __version__

if TYPE_CHECKING:
    from totalrecall.exchange.hub.postgres import HubProject, Postgres

_ROUNDS = 4
_IDENTITY, _LAST_SYNC, _FAILURE = "hub.identity", "hub.last_sync", "hub.failure"
_UNREADABLE = "hub.unreadable"  # the release that met entries which it could not read


@dataclass(frozen=True)
class SharedProject:
    project: str
    knowledge_only: bool
    pending: int


@dataclass(frozen=True)
class HubStatus:
    hub: str | None
    last_sync: datetime | None
    error: str | None
    projects: list[SharedProject]


class Hub:
    def __init__(self, core: Core) -> None:
        self._lock = FileLock(core.home.hub_lock)
        receiver = PortableReceiver(core.store, core.writer, core.projects, core.deriver)
        self._parts = Parts(core.store, core.writer, receiver, core.forgetting, core.deriver)
        self._store = core.store
        self._ledger = core.store.hub
        self._projects = core.projects
        self._purging = core.purging
        self._config = core.config
        self._clock = core.clock

    @property
    def shared(self) -> int:
        """Return how many projects are shared."""
        return len(self._ledger.shares())

    def add(self, url: str) -> list[str]:
        """Add a hub, and return its projects.

        Projects that were shared with another hub are not shared with this one.
        """
        from totalrecall.exchange.hub.postgres import connect

        with self._lock, connect(url) as hub:
            identity = hub.identity() or hub.set_up()
            if identity != self._store.state.get(_IDENTITY):
                self._forget_shares(identity)
            self._config.set("hub.url", url)
            self._store.state.set(_FAILURE, None)
            return [project.name for project in hub.projects()]

    def remove(self) -> None:
        with self._lock:
            self._config.set("hub.url", "")
            self._forget_shares(None)

    def share(self, reference: str, *, knowledge_only: bool, name: str | None = None) -> tuple[str, bool]:
        """Share a project. Return its name on the hub, and whether it was there already."""
        with self._lock, self._connected() as hub:
            return self._join(hub, reference, knowledge_only, name)

    def _join(self, hub: "Postgres", reference: str, knowledge_only: bool, name: str | None) -> tuple[str, bool]:
        with hub.choosing_a_project():
            known = hub.projects()
            project = self._own_project(reference, known)
            before = self._ledger.share_of(project.id)
            found = self._counterpart(project, known, name, before)
            theirs = found or self._add_to(hub, project, known, name)
            taken = next((other for other in self._ledger.shares() if other.hub_project == theirs.id), None)
            if taken and taken != before:
                raise InvalidInput(
                    "project", f"another project here syncs with {theirs.name}. Merge the two, or use --as."
                )
        with self._store.transaction():
            if before and not taken:
                self._ledger.remove_share(before)
            if not taken or taken.knowledge_only != knowledge_only:
                self._ledger.put_share(HubShare(theirs.id, project.id, knowledge_only))
        return theirs.name, found is not None

    def unshare(self, reference: str) -> None:
        with self._lock:
            if not (share := self._ledger.share_of(self._projects.require(reference).id)):
                raise NotFound("That project is not shared. `totalrecall sync status` lists those that are.")
            self._ledger.remove_share(share)

    def status(self) -> HubStatus:
        state, url, described = self._store.state, self._config.settings.hub_url, None
        if url:
            from totalrecall.exchange.hub.postgres import describe

            described = describe(url)
        projects = []
        for share in self._ledger.shares():
            self._ledger.queue_changes(share)
            projects.append(
                SharedProject(self._name_of(share), bool(share.knowledge_only), self._ledger.count_pending(share))
            )
        last = state.get(_LAST_SYNC)
        unread = state.get(_UNREADABLE) and "Some of the hub's entries could not be read. Upgrade Total Recall."
        return HubStatus(described, last and to_datetime(last), state.get(_FAILURE) or unread, projects)

    def has_news(self) -> bool:
        for share in (shares := self._ledger.shares()):
            self._ledger.queue_changes(share)
        return any(self._ledger.pending(share, 1) for share in shares)

    def sync(self) -> list[Outcome]:
        """Sync each shared project. It is safe to interrupt at any point, and to repeat."""
        try:
            with self._lock, self._connected() as hub:
                from totalrecall.exchange.hub.transfer import pull, push  # these need the `hub` extra

                self._catch_up_with(hub)
                Pause(self._store.home).mark_sessions(self._store)
                with suppress(RecallError):  # only the hub's owner may, and others learn of that when they push
                    hub.raise_format()
                outcomes = [Outcome(self._name_of(share)) for share in self._ledger.shares()]
                # All is pulled first, so that a role which may only read still gets every project.
                for _ in range(_ROUNDS):
                    for share, outcome in zip(self._ledger.shares(), outcomes, strict=False):
                        pull(self._parts, hub, share, outcome)
                    pairs = zip(self._ledger.shares(), outcomes, strict=False)
                    if not sum(push(self._parts, hub, share, outcome) for share, outcome in pairs):
                        break
        except RecallError as error:
            self._store.state.set(_FAILURE, str(error) if self._config.settings.hub_url else None)
            raise
        with self._store.transaction():
            self._store.state.set(_FAILURE, None)
            self._store.state.set(_LAST_SYNC, self._clock())
            if any(outcome.unreadable for outcome in outcomes):
                self._store.state.set(_UNREADABLE, __version__)
        self._purging.purge_unasked()
        return outcomes

    def _catch_up_with(self, hub: "Postgres") -> None:
        """Catch up with a hub that has lost a project in a restore, and reread entries that were unreadable before."""
        known = {project.id for project in hub.projects()}
        for share in self._ledger.shares():
            if share.hub_project not in known:
                self._join(hub, self._name_of(share), bool(share.knowledge_only), None)
            elif self._store.state.get(_UNREADABLE) not in (None, __version__):
                self._ledger.advance(share, 0)
        if self._store.state.get(_UNREADABLE) not in (None, __version__):
            self._store.state.set(_UNREADABLE, None)

    @contextmanager
    def _connected(self) -> Iterator["Postgres"]:
        if not (url := self._config.checked().hub_url):
            raise RecallError("There is no hub yet. Run `totalrecall sync hub add URL`.")
        from totalrecall.exchange.hub.postgres import connect

        with connect(url) as hub:
            if (identity := hub.identity()) is None or identity != self._store.state.get(_IDENTITY):
                raise RecallError(
                    "That database is not the hub that was added. Run `totalrecall sync hub add URL` again."
                )
            yield hub

    def _forget_shares(self, identity: str | None) -> None:
        with self._store.transaction():
            self._ledger.clear()
            for key, value in ((_IDENTITY, identity), (_LAST_SYNC, None), (_FAILURE, None), (_UNREADABLE, None)):
                self._store.state.set(key, value)

    def _own_project(self, reference: str, known: list["HubProject"]) -> Project:
        """Return the local project.

        A project that this machine has not seen yet is taken from the hub, by its name there.
        """
        if os.path.isabs(reference) and not os.path.isdir(reference):
            return self._projects.require(reference)
        if os.path.isabs(reference) or self._projects.find(reference):
            return self._projects.ensure(reference)
        if theirs := next((project for project in known if project.name.casefold() == reference.casefold()), None):
            return self._projects.ensure_known_as(
                theirs.gid, theirs.name, [("remote", url) for url in theirs.remotes], None
            )
        return self._projects.require(reference)

    def _counterpart(
        self, project: Project, known: list["HubProject"], name: str | None, before: HubShare | None
    ) -> "HubProject | None":
        """Find a project on the hub: by the name given; else by id, by remote, or by name unless the remotes differ."""
        if name:
            return next((other for other in known if other.name.casefold() == name.casefold()), None)
        gids = [self._store.projects.gid_of(project.id), *self._store.projects.aliases(project.id, "gid")]
        remotes = set(self._remotes(project))
        matches = [
            *(other for other in known if before and other.id == before.hub_project),
            *(other for other in known if other.gid in gids or remotes & set(other.remotes)),
            *(o for o in known if o.name.casefold() == project.name.casefold() and not (remotes and o.remotes)),
        ]
        return next(iter(matches), None)

    def _add_to(self, hub: "Postgres", project: Project, known: list["HubProject"], name: str | None) -> "HubProject":
        taken, gid = {other.name.casefold() for other in known}, self._store.projects.gid_of(project.id)
        names = chain([name or project.name], (f"{project.name}-{number}" for number in count(2)))
        if project.id != GLOBAL_PROJECT and any(other.gid == gid for other in known):
            gid = os.urandom(16).hex()
        return hub.add_project(
            gid, next(free for free in names if free.casefold() not in taken), self._remotes(project)
        )

    def _remotes(self, project: Project) -> list[str]:
        return self._store.projects.aliases(project.id, "remote")

    def _name_of(self, share: HubShare) -> str:
        project = self._store.projects.get(share.project_id)
        return project.name if project else ""

"""Which memories have gone stale, and which are never used."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from totalrecall.memory.digests import digest_of
from totalrecall.model.kinds import TOOL_TYPES
from totalrecall.model.records import OBSERVATIONS, Project, Scope
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.repository.present import Present
from totalrecall.store import Store
from totalrecall.times import HOUR, SECOND, Clock

_RECENTLY = 48 * HOUR
_BATCH = 2000


@dataclass(frozen=True)
class DecayStats:
    total: int
    stale: int
    never_accessed: int
    recently_accessed: int


class Decay:
    def __init__(self, store: Store, projects: ProjectDirectory, clock: Clock) -> None:
        self._store = store
        self._projects = projects
        self._clock = clock

    def stats(self, project_id: int | None) -> DecayStats:
        scope = Scope(project_id=project_id, kinds=OBSERVATIONS)
        return DecayStats(*self._store.analytics.use(scope, self._clock() - _RECENTLY))

    def detect_stale(self, project_id: int | None) -> int:
        """Mark the memories whose files or names have changed or gone, unmark the rest, and count the first."""
        for project in self._store.projects.all():
            if project_id in (None, project.id):
                self._check(project)
        return self._store.file_links.count_stale(project_id)

    def _check(self, project: Project) -> None:
        if (folder := self._projects.folder_of(project)) is None:
            return  # an unplugged drive says nothing about its files
        current = cache(partial(digest_of, folder))
        links = self._store.file_links.with_digests(project.id)
        marked = set(self._store.file_links.marked_stale(project.id))
        stale = {memory_id for memory_id, path, digest in links if current(path) != digest}
        stale.update(self._naming_what_is_gone(project))
        for ids, state in ((list(stale - marked), True), (list(marked - stale), False)):
            for start in range(0, len(ids), _BATCH):
                self._store.file_links.mark_stale(ids[start : start + _BATCH], state)

    def _naming_what_is_gone(self, project: Project) -> Iterator[int]:
        present, last = Present(self._store, project.id), 0
        scope = Scope(project_id=project.id, until=self._store.checkouts.last_removal_at(project.id) + SECOND)
        while scope.until != SECOND and (batch := self._store.memories.in_order_of_id(scope, last, _BATCH)):
            last = batch[-1].id
            yield from (
                m.id for m in batch if m.type not in TOOL_TYPES and m.state == "current" and present.labelled(m).removed
            )

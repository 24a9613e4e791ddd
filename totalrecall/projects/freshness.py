"""Saying of a memory that a file it is tied to has changed or gone."""

from dataclasses import replace
from functools import cache

from totalrecall.memory.digests import digest_of
from totalrecall.model.records import Drift, Memory
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store


class Freshness:
    def __init__(self, store: Store, projects: ProjectDirectory) -> None:
        self._store = store
        self._projects = projects

    def checked(self, memories: list[Memory], root: str | None = None, linked: tuple[int, ...] = ()) -> list[Memory]:
        """Return the memories with `drift` filled in, from the files in `root`, or else in each project's folder.

        Those of `linked` projects are not in `root`.
        """
        recorded = self._store.file_links.digests(memory.id for memory in memories if memory.files)

        @cache
        def folder_of(project_id: int) -> str | None:
            project = self._store.projects.get(project_id)
            if root and project_id not in linked:
                return root
            return self._projects.folder_of(project) if project else None

        def check(memory: Memory) -> Memory:
            if memory.id not in recorded or (folder := folder_of(memory.project_id)) is None:
                return memory
            now = ((path, then, digest_of(folder, path)) for path, then in recorded[memory.id].items())
            drift: dict[str, Drift] = {path: "changed" if it else "missing" for path, then, it in now if it != then}
            return replace(memory, drift=drift, stale=bool(drift))

        return list(map(check, memories))

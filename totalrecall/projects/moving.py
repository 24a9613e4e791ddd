"""Moving a session to another project, and its paths to another folder."""

import os
from dataclasses import replace

from totalrecall.memory.paths import relative_path
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Observation
from totalrecall.model.records import Memory, Project, Scope, Session
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver


class Mover:
    def __init__(self, store: Store, writer: Writer, deriver: Deriver) -> None:
        self._store = store
        self._writer = writer
        self._deriver = deriver

    def to_project(self, session: Session, target: Project) -> None:
        for memory_id, created_at in self._store.placements.move(session.id, session.project_id, target.id):
            self._store.vectors.remove(memory_id)  # its partition key cannot be updated
            self._store.vectors.enqueue(memory_id, created_at)
        self._store.changes.add("session", "updated", session.id, session.key)
        self._store.projects.remove_if_unused(session.project_id)

    def to_folder(self, session: Session, root: str, opened_in: str | None = None) -> None:
        for memory in self._store.memories.oldest(Scope(session_id=session.id, history=True), -1):
            self.rebase(memory, session.root or root, root)
        self._store.placements.set_root(session.id, root, opened_in)
        self._deriver.rebuild(session.id)

    def rebase(self, memory: Memory, old_root: str, new_root: str) -> None:
        """Make a memory's paths relative to another folder. What was derived is left to be made again."""
        is_derived = memory.kind == "summary" or (memory.kind == "knowledge" and not memory.confirmed)
        if is_derived or not memory.files:
            return
        paths = {path: relative_path(os.path.join(old_root, path), new_root) for path in memory.files}
        digests = self._store.file_links.digests([memory.id]).get(memory.id, {})
        moved = replace(
            memory,
            files_read=[paths[path] for path in memory.files_read],
            files_modified=[paths[path] for path in memory.files_modified],
        )
        if memory.type in ("file-read", "file-write") and memory.origin == "tool":
            old, new = (f" {path}" for path in next(iter(paths.items())))
            details = memory.details_as(Observation)
            narrative = (details.narrative or "").replace(old, new, 1)
            moved = replace(
                moved, title=memory.title.replace(old, new, 1), details=replace(details, narrative=narrative)
            )
        self._writer.overwrite(memory, moved)
        for path, digest in digests.items():
            self._store.file_links.set_digest(memory.id, paths.get(path, path), digest)

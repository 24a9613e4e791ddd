"""Which project a session belongs to: where it began, unless its work shows better."""

import os
from contextlib import suppress

from totalrecall.errors import StoreUnavailable
from totalrecall.memory.writer import Writer
from totalrecall.model.records import Project, Session
from totalrecall.projects.checkout import Checkout, is_marked
from totalrecall.projects.clues import Trail
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.projects.folders import is_below
from totalrecall.projects.joining import Joining
from totalrecall.projects.moving import Mover
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver


class Placing:
    def __init__(self, store: Store, writer: Writer, directory: ProjectDirectory, deriver: Deriver) -> None:
        self._store = store
        self._directory = directory
        self._mover = Mover(store, writer, deriver)
        self.joining = Joining(store, directory, self._mover)

    def begin(self, checkout: Checkout) -> tuple[Project, str]:
        """Return the project of a new session, and the folder that its paths start from."""
        known = self._directory.recognise(checkout)
        project = self._directory.ensure_at(checkout)
        # What is gone waits for the end of its import, so that the order of the files decides nothing.
        if (not known or not known.root) and os.path.isdir(checkout.root):
            self.joining.join_all()
            project = self._directory.recognise(checkout) or project
        return project, self._directory.widened(checkout).root

    def claim_history(self, folder: str) -> None:
        """Join imported history to this repository now, as its first session would, so that it can be read there."""
        checkout = Checkout.at(folder)
        if not self._directory.recognise(checkout) and self.joining.has_kin(checkout):
            with suppress(StoreUnavailable):  # reading goes on, and the session will do it
                self.begin(checkout)

    def learn(self, trail: Trail) -> None:
        """Keep what a transcript showed, also of a session that was stored before."""
        for (key, root), clues in trail.clues().items():
            if (session := self._store.sessions.with_key(key)) and session.root == root:
                self._store.placements.add_clues(session.id, clues)
                self.follow_edits(session.id)

    def follow_edits(self, session_id: int, just_changed: list[str] | None = None) -> None:
        """Move a session that was opened above a repository into it, for as long as it edits nothing beside it.

        If the files that it has `just_changed` agree with where it is, its earlier ones are not looked at.
        """
        session = self._store.sessions.get(session_id)
        if not session or not session.root:
            return
        opened_in = self._store.placements.opened_in(session_id)
        opened = opened_in or session.root
        if not os.path.isabs(opened) or not os.path.isdir(opened) or Checkout.at(opened).git_dir:
            return
        if just_changed is not None and _worked_in(session, opened, just_changed).root == session.root:
            return
        worked_in = _worked_in(session, opened, self._store.placements.changed_files(session.id))
        if worked_in.root == session.root or self._directory.is_shared(session.project_id):
            return
        began_in, known = (self._directory.recognise(it) for it in (Checkout(opened), worked_in))
        was_named = not opened_in and (began_in is None or began_in.id != session.project_id)
        if was_named or (known and self._directory.is_shared(known.id)):
            return
        with self._store.transaction():
            self._mover.to_project(session, self._directory.ensure_at(worked_in))
            self._mover.to_folder(session, worked_in.root, opened if worked_in.root != opened else None)


def _worked_in(session: Session, opened: str, changed: list[str]) -> Checkout:
    files = (os.path.join(session.root or opened, path) for path in changed)
    # At home, the editor keeps its own plans and notes in a hidden folder.
    inside = (file for file in files if is_below(file, opened) and not file.startswith(os.path.join(opened, ".")))
    found = {checkout.root: checkout for checkout in map(Checkout.at, set(map(os.path.dirname, inside)))}
    if len(found) == 1:
        [only] = found.values()
        if is_below(only.root, opened) and (only.git_dir or (is_marked(only.root) and not is_marked(opened))):
            return only
    return Checkout(opened)

"""The SQLite database. All SQL for it lives in this package."""

import os
import time
from collections.abc import Iterator

from totalrecall.home import Home
from totalrecall.store.analytics import Analytics
from totalrecall.store.attachments import Attachments
from totalrecall.store.branches import Branches
from totalrecall.store.checkouts import Checkouts
from totalrecall.store.checkpoints import Checkpoints
from totalrecall.store.conflicts import Conflicts
from totalrecall.store.database import Database
from totalrecall.store.deliveries import Deliveries
from totalrecall.store.editor_notes import EditorNotes
from totalrecall.store.facts import Facts
from totalrecall.store.file_links import FileLinks
from totalrecall.store.github_links import GithubLinks
from totalrecall.store.hub import HubLedger
from totalrecall.store.injections import Injections
from totalrecall.store.integrity import Integrity
from totalrecall.store.keywords import Keywords
from totalrecall.store.ledgers import Changes, Drained, Source, State
from totalrecall.store.lessons import Lessons
from totalrecall.store.memories import Memories
from totalrecall.store.notices import Notices
from totalrecall.store.placements import Placements
from totalrecall.store.projects import Projects
from totalrecall.store.removed_values import RemovedValues
from totalrecall.store.sessions import Sessions
from totalrecall.store.sharing import Sharing
from totalrecall.store.terminals import Terminals
from totalrecall.store.tombstones import Tombstones
from totalrecall.store.transcripts import Transcripts
from totalrecall.store.vectors import Vectors
from totalrecall.store.verdicts import Verdicts
from totalrecall.store.versions import Versions
from totalrecall.store.working_time import WorkingTime

_BATCH_SECONDS = 0.25  # other writers wait about this long at most
_BATCH_ALONE_SECONDS = 1.0  # while no editor is in use; each commit writes the same index pages again
_FOR_A_HOOK_SECONDS = 0.15  # to store its event, and note what it was told


class Store:
    def __init__(self, home: Home, *, migrate: bool = True) -> None:
        self.home = home
        self._spool = str(home.spool)
        self.db = db = Database(home.database, home.backups, migrate=migrate)
        self.transaction = db.transaction
        self.state = State(db)
        self.changes = Changes(db)
        self.tombstones = Tombstones(db, home.tombstones)
        self.drained = Drained(db)
        self.projects = Projects(db)
        self.placements = Placements(db)
        self.sessions = Sessions(db, self.changes)
        self.terminals = Terminals(db)
        self.keywords = Keywords(db)
        self.vectors = Vectors(db, self.state)
        self.memories = Memories(db, self.keywords)
        self.lessons = Lessons(db, self.memories)
        self.facts = Facts(db)
        self.verdicts = Verdicts(db, self.changes)
        self.checkouts = Checkouts(db)
        self.branches = Branches(db)
        self.file_links = FileLinks(db)
        self.conflicts = Conflicts(db)
        self.integrity = Integrity(db)
        self.notices = Notices(db)
        self.versions = Versions(db)
        self.sharing = Sharing(db)
        self.injections = Injections(db)
        self.analytics = Analytics(db)
        self.working_time = WorkingTime(db)
        self.checkpoints = Checkpoints(db)
        self.attachments = Attachments(db)
        self.removed_values = RemovedValues(db, home.digest_key)
        self.transcripts = Transcripts(db)
        self.editor_notes = EditorNotes(db)
        self.github_links = GithubLinks(db)
        self.deliveries = Deliveries(db)
        self.hub = HubLedger(db)

    def in_batches(self, steps: Iterator[object], source: Source) -> None:
        """Run long work in short transactions, which end between its steps, and at once when a hook has run."""
        seconds, has_company = _BATCH_SECONDS, False
        while True:
            spooled = self._last_spooled()
            with self.changes.coming_from(source), self.keywords.in_bulk():
                deadline = time.monotonic() + seconds
                if all(time.monotonic() < deadline and self._last_spooled() == spooled for _ in steps):
                    return
            if self._last_spooled() != spooled:
                has_company = True
                time.sleep(_FOR_A_HOOK_SECONDS)
            seconds = _BATCH_SECONDS if has_company else min(2 * seconds, _BATCH_ALONE_SECONDS)
            self.db.let_others_write()

    def _last_spooled(self) -> float | None:
        try:
            return os.path.getmtime(self._spool)
        except OSError:
            return None

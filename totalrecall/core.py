"""The parts of one memory, wired together. Operations work through a `Core`."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from totalrecall import times
from totalrecall.capture.backlog import Backlog
from totalrecall.capture.editor_notes import NoteFollower
from totalrecall.capture.history import History
from totalrecall.capture.pausing import Pause
from totalrecall.capture.recorder import Recorder
from totalrecall.capture.replaying import HistoryReport
from totalrecall.capture.spool import Spool
from totalrecall.curation.editing import Editing
from totalrecall.curation.forgetting import Forgetting
from totalrecall.curation.reviewing import Reviewing
from totalrecall.curation.saving import Saver
from totalrecall.errors import OriginalDatabase, StoreUnavailable
from totalrecall.home import Home
from totalrecall.lessons.saving import LessonSaver
from totalrecall.memory.writer import Writer
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.projects.freshness import Freshness
from totalrecall.projects.placing import Placing
from totalrecall.recall.briefing import Briefing
from totalrecall.recall.moments import Moments
from totalrecall.recall.reminders import Reminders
from totalrecall.repository.watching import HURRIED_SECONDS, Watcher
from totalrecall.search.embedder import Embedder
from totalrecall.search.engine import Search
from totalrecall.search.indexer import Indexer
from totalrecall.settings import Config
from totalrecall.store import Store
from totalrecall.store.database import OwnWriterBusy
from totalrecall.story.deriving import Deriver
from totalrecall.upgrade.database import finish_upgrade
from totalrecall.upkeep import jobs
from totalrecall.upkeep.backups import Backup, Backups
from totalrecall.upkeep.consolidation import Consolidation
from totalrecall.upkeep.decay import Decay
from totalrecall.upkeep.health import Health
from totalrecall.upkeep.purging import Purging
from totalrecall.upkeep.rebuilding import Rebuilding
from totalrecall.upkeep.reports import Reports
from totalrecall.upkeep.retention import Retention

_CATCH_UP_SECONDS = 2.0
_READ_EVERYTHING_SECONDS = 120.0
_EMBEDDED_BEFORE_A_SEARCH = 200


def current_project() -> str:
    """Return the project that a command or script means when it names none."""
    return os.environ.get("TOTALRECALL_PROJECT") or os.getcwd()


def _open_store(home: Home, migrate: bool) -> Store:
    try:
        return Store(home, migrate=migrate)
    except OriginalDatabase:
        if not migrate:
            raise
        from totalrecall.exchange.legacy.adoption import adopt

        adopt(home)
        return Store(home)


class Core:
    def __init__(
        self, home: Home, *, clock: times.Clock = times.now, migrate: bool = True, creates_folder: bool = True
    ) -> None:
        if not (creates_folder or home.root.is_dir()):
            raise StoreUnavailable(f"The data folder {home.root} has been deleted.")
        home.create()
        self.home = home
        self.clock = clock
        self.config = config = Config(home.config)
        self.store = store = _open_store(home, migrate)
        self.projects = ProjectDirectory(store)
        self.watcher = Watcher(store, clock)
        self.writer = Writer(store, clock)
        self.deriver = Deriver(store, self.writer)
        self.save = Saver(store, self.writer, self.projects, self.deriver, clock)
        self.lessons = LessonSaver(store, self.writer, clock)
        self.placing = Placing(store, self.writer, self.projects, self.deriver)
        self.recorder = Recorder(store, self.writer, self.projects, self.placing, self.deriver)
        self.spool = Spool(home, store, self.recorder, self.deriver, config)
        self.forgetting = Forgetting(store, self.writer, self.deriver)
        self.embedder = Embedder(config.settings.model, home.models)
        self.indexer = Indexer(store, self.embedder, config)
        self.freshness = freshness = Freshness(store, self.projects)
        self.search = Search(store, self.indexer, freshness, clock)
        self.briefing = Briefing(store, freshness, clock)
        reminders = Reminders(store, self.search, self.indexer, freshness, clock)
        self.moments = Moments(store, self.projects, self.briefing, reminders, config)
        self.reviewing = Reviewing(store, self.writer, self.projects, self.deriver, clock)
        self.backups = Backups(home, clock)
        self.purging = Purging(store, self.backups, clock)
        self.retention = Retention(store, self.writer, clock)
        self.pause = Pause(home)
        self.editing = Editing(store, self.writer, self.deriver)
        self.history = History(store, self.recorder, self.deriver, self.pause, config, clock)
        self.backlog = Backlog(home, store, self.history)
        self.health = Health(home, store, config, self.indexer, self.backlog, clock)
        self.editor_notes = NoteFollower(store, self.writer, self.pause, config)
        self.decay = Decay(store, self.projects, clock)
        self.consolidation = Consolidation(store, self.writer, clock)
        self.rebuilding = Rebuilding(store, self.deriver)
        self.reports = Reports(store, clock)
        finish_upgrade(store, clock)
        store.tombstones.write_mirror()
        self.forgetting.forget_again(store.tombstones.mirrored())  # the database may be an older copy

    def back_up(self) -> tuple[Backup, int]:
        """Make a backup. With settings that cannot be read, nobody knows how many to keep, so all are kept."""
        keep = None if self.config.problems else self.config.settings.backups_kept
        made = self.backups.create(self.store.db, keep)
        jobs.clear_failure(self.store, "backup")
        return made

    def import_history(
        self, files: list[Path], project: str, on_file: Callable[[Path], object], *, with_helpers: bool = True
    ) -> HistoryReport:
        """Import transcripts for a command, taking over from an import in the background."""
        with self.backlog.turn_to_read():
            report = self.history.read(files, project, on_file, with_helpers=with_helpers)
            if self.backlog.progress() and set(self.backlog.unread()) <= set(files):
                self.backlog.replace([])
                jobs.clear_failure(self.store, "import")
        return report

    def catch_up(self) -> str | None:
        """Take in what hooks have spooled, before a read. A broken writer holds up no reader: its fault is returned."""
        with self.store.db.waiting_at_most(_CATCH_UP_SECONDS):
            return self.drain(_CATCH_UP_SECONDS)

    def ask_git(self, reference: str | None, seconds: float = HURRIED_SECONDS) -> str | None:
        """Take in what has moved in a project's checkout, before a read that is no hook's. Returns that checkout."""
        if reference is None:
            for project_id, root in self.watcher.in_use():
                self.watcher.look(project_id, root, seconds)
            return None
        if not (project := self.projects.find(reference)):
            return None
        folder = reference if os.path.isabs(reference) else self.projects.folder_of(project)
        if not folder or not (checkout := Checkout.at(folder)).git_dir:
            return None
        self.watcher.look(project.id, checkout.root, seconds)
        return checkout.root

    def read_everything(self) -> None:
        """Store all that is waiting in the spool and in transcripts, so that a forgetting sees the whole of it."""
        self.spool.drain(_READ_EVERYTHING_SECONDS)
        if self.backlog.progress():
            self.import_history(self.backlog.unread(), "", id, with_helpers=False)
        self.history.fill_in_all()

    def prepare_to_search(self) -> None:
        """Load the model if it is on disk, and embed the newest memories.

        Only a process other than the worker needs this.
        """
        with suppress(StoreUnavailable), self.store.db.waiting_at_most(_CATCH_UP_SECONDS):
            self.indexer.embed_waiting(_EMBEDDED_BEFORE_A_SEARCH)

    def drain(self, seconds: float) -> str | None:
        """Store what hooks have spooled, for about this long. Returns what kept it from that, if anything did."""
        try:
            with suppress(OwnWriterBusy):
                self.spool.drain(seconds)
        except StoreUnavailable as error:
            return str(error)
        return None

    def close(self) -> None:
        self.store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

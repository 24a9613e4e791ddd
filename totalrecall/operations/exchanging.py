"""Taking memories out, bringing them in, and sharing them."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, get_args

from totalrecall.contexts import model
from totalrecall.core import Core
from totalrecall.exchange.archive import exporting
from totalrecall.exchange.archive.importing import Importer, ImportReport
from totalrecall.exchange.legacy.reccall_files import Migration, ReccallMigration, write_tree
from totalrecall.operations.contexts import Library
from totalrecall.operations.declaring import About
from totalrecall.operations.filters import Filters

ExportFormat = Literal["jsonl", "json", "md", "markdown"]


@dataclass(frozen=True, kw_only=True)
class Export(Filters):
    format: Annotated[ExportFormat, About("JSONL carries everything.")] = "jsonl"
    days: Annotated[int | None, About("Only the last so many days.", low=1, high=365)] = None

    def run(self, core: Core) -> Iterator[str]:
        if self.project:
            core.projects.require(self.project)
        scope = self.scope(core)
        if self.days:
            scope = replace(scope, since=max(scope.since or 0, core.reports.last_days(None, self.days).since or 0))
        return exporting.export(core.home, scope, core.clock(), self.format, self.days)


@dataclass(frozen=True, kw_only=True)
class MigrateReccall:
    project: str
    source: Annotated[Literal["local", "global"], About("For the shortcuts.")] = "local"
    dry_run: Annotated[bool, About("Say what would happen, and store nothing.")] = False

    def run(self, core: Core, shortcuts: Path, contexts_folder: Path | None = None) -> Migration:
        migration = ReccallMigration(core.store, core.writer, core.projects, self.project)
        return migration.run(shortcuts, contexts_folder, self.source, dry_run=self.dry_run)


def format_for(file: Path | None) -> ExportFormat:
    """Return the export format that a file's ending stands for."""
    ending = file.suffix[1:].lower() if file else ""
    return next((known for known in get_args(ExportFormat) if known == ending), "jsonl")


@dataclass(frozen=True, kw_only=True)
class Import:
    """Take in an export, or the original program's export or database."""

    dry_run: Annotated[bool, About("Check it, and store nothing.")] = False

    def run(self, core: Core, source: Path | BinaryIO) -> ImportReport:
        with core.backups.scratch_copy(core.store.db) if self.dry_run else nullcontext(core.store) as store:
            importer = Importer(store, core.clock, is_rehearsal=self.dry_run)
            report = importer.file(source) if isinstance(source, Path) else importer.lines(source)
        core.purging.purge_unasked()
        return report


@dataclass(frozen=True, kw_only=True)
class ExportReccall:
    """Write every context to a folder, laid out as RecCall's own is. Returns how many there are."""

    folder: Path

    def run(self, core: Core) -> int:
        everything = Library(core).listing(None, model.Filters(), whole=True)
        write_tree(self.folder, everything)
        return len(everything)

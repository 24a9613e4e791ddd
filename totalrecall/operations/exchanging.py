"""Taking memories out, bringing them in, and sharing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, get_args

from totalrecall.core import Core
from totalrecall.exchange.archive import exporting
from totalrecall.exchange.legacy.reccall_files import Migration, ReccallMigration
from totalrecall.memory.records import Memory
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
    """By its ending."""
    ending = file.suffix[1:].lower() if file else ""
    return next((known for known in get_args(ExportFormat) if known == ending), "jsonl")


def shareable_entry(core: Core, project: str, identifier: str) -> Memory:
    """Knowledge by its id, or a context by its name."""
    number = identifier.removeprefix("#")
    is_id = number.isascii() and number.isdecimal() and len(number) < 18
    return core.store.memories.require(int(number)) if is_id else core.contexts.find(project, identifier)


def share_with_team(core: Core, project: str, repository: str | None, identifiers: Sequence[str]) -> None:
    """All of them, or none."""
    with core.store.transaction():
        for identifier in identifiers:
            core.team.share(core.team.named(project, repository), shareable_entry(core, project, identifier))


def projects_on_hub(core: Core) -> int:
    return len(core.store.hub.shares())

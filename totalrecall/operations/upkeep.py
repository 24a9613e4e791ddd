"""Reports and maintenance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from totalrecall import times
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.operations.declaring import About
from totalrecall.operations.filters import Dated, InProject
from totalrecall.repository.watching import PATIENT_SECONDS
from totalrecall.upkeep.backups import Backup, Backups
from totalrecall.upkeep.consolidation import Consolidated
from totalrecall.upkeep.decay import DecayStats
from totalrecall.upkeep.reports import Report
from totalrecall.upkeep.retention import ages_in, one_age
from totalrecall.upkeep.standup import Standup, standup

Period = Literal["weekly", "monthly"]


@dataclass(frozen=True, kw_only=True)
class MakeReport(Dated):
    period: Annotated[Period, About()] = "weekly"
    must_exist: bool = False  # the project

    def run(self, core: Core, *, with_story: bool = True) -> Report:
        if self.project and self.must_exist:
            core.projects.require(self.project)
        if with_story:
            core.ask_git(self.project)
        return core.reports.report(
            self.project_id(core), self.period, self.start, self.end, self.date_names, with_story=with_story
        )


@dataclass(frozen=True, kw_only=True)
class Consolidate(InProject):
    dry_run: Annotated[bool, About("Count, and change nothing.")] = False

    def run(self, core: Core, on_read: Callable[[int], None] = lambda _: None) -> Consolidated:
        return core.consolidation.run(self._scope(core), dry_run=self.dry_run, on_read=on_read)

    def total(self, core: Core) -> int:
        """Return how many memories it will read."""
        return core.store.memories.count(self._scope(core))

    def _scope(self, core: Core) -> Scope:
        return Scope(project_id=self.project_id(core), kinds=("observation",))


@dataclass(frozen=True, kw_only=True)
class Rebuild:
    def run(self, core: Core, on_step: Callable[[int], None] = lambda _: None) -> int:
        """Rebuild, and return the number of sessions."""
        return core.rebuilding.everything(on_step)

    def total(self, core: Core) -> int:
        """Return how many steps it will take."""
        return core.rebuilding.steps()


@dataclass(frozen=True, kw_only=True)
class DetectStale(InProject):
    """Compare memories with their files, and with what commits have removed. Returns how many are stale."""

    def run(self, core: Core) -> int:
        core.ask_git(self.project, PATIENT_SECONDS)
        return core.decay.detect_stale(self.project_id(core))


@dataclass(frozen=True, kw_only=True)
class CountDecay(InProject):
    def run(self, core: Core) -> DecayStats:
        return core.decay.stats(self.project_id(core))


@dataclass(frozen=True, kw_only=True)
class Expire:
    """Count or delete what is past the retention ages. Knowledge is exempt."""

    days: int | None = None  # one age for all, in place of the settings
    dry_run: bool = False

    def run(self, core: Core) -> tuple[dict[str, int], dict[str, int]]:
        """Return the ages, and the counts."""
        # With settings that cannot be read, nobody knows what may be deleted.
        ages = (
            one_age(self.days)
            if self.days
            else ages_in(core.config.settings if self.dry_run else core.config.checked())
        )
        return ages, core.retention.preview(ages) if self.dry_run else core.retention.apply(ages)


@dataclass(frozen=True, kw_only=True)
class BackUp:
    """Back up now. Returns the backup, and how many old ones it displaced."""

    def run(self, core: Core) -> tuple[Backup, int]:
        return core.back_up()


def backups_in(home: Home) -> Backups:
    """Return the backups of a data folder. They are reached without its database, which may be what is broken."""
    return Backups(home, times.now)


@dataclass(frozen=True, kw_only=True)
class MakeStandup(InProject):
    def run(self, core: Core) -> Standup:
        core.ask_git(self.project)
        return standup(core.store, self.project_id(core), core.clock())

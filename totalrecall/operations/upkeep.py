"""Reports, figures and maintenance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from totalrecall.core import Core
from totalrecall.memory.records import OBSERVATIONS, Project, Scope
from totalrecall.operations.declaring import About
from totalrecall.operations.filters import Dated, InProject
from totalrecall.projects.kinship import Suggestion
from totalrecall.store import notices
from totalrecall.upkeep import jobs
from totalrecall.upkeep.consolidation import Consolidated
from totalrecall.upkeep.reports import Report
from totalrecall.upkeep.weekly import with_quotations

Notice = notices.Notice
Period = Literal["weekly", "monthly"]


@dataclass(frozen=True, kw_only=True)
class MakeReport(Dated):
    period: Annotated[Period, About()] = "weekly"

    def run(self, core: Core, *, with_story: bool = True) -> Report:
        return core.reports.report(
            self.project_id(core), self.period, self.start, self.end, self.date_names, with_story=with_story
        )


@dataclass(frozen=True, kw_only=True)
class Consolidate(InProject):
    dry_run: Annotated[bool, About("Count, and change nothing.")] = False

    def run(self, core: Core, on_read: Callable[[int], None] = lambda _: None) -> Consolidated:
        return core.consolidation.run(self._scope(core), dry_run=self.dry_run, on_read=on_read)

    def total(self, core: Core) -> int:
        """How many memories it will read."""
        return core.store.memories.count(self._scope(core))

    def _scope(self, core: Core) -> Scope:
        return Scope(project_id=self.project_id(core), kinds=("observation",))


@dataclass(frozen=True, kw_only=True)
class Rebuild:
    def run(self, core: Core, on_step: Callable[[int], None] = lambda _: None) -> int:
        """Returns the number of sessions."""
        return core.rebuilding.everything(on_step)

    def total(self, core: Core) -> int:
        """How many steps it will take."""
        return core.rebuilding.steps()


def list_projects(core: Core) -> list[Project]:
    return core.store.projects.all()


def suggest_merges(core: Core) -> list[Suggestion]:
    """None during an import, as a transcript that is yet to be read may join them, and a merge cannot be undone."""
    return [] if core.backlog.progress() else core.placing.joining.suggestions()


def observations_in_last_days(core: Core, project_id: int | None, days: int) -> int:
    return core.store.analytics.count(replace(core.reports.last_days(project_id, days), kinds=OBSERVATIONS))


def commonest_concepts(core: Core, project_id: int | None, limit: int) -> list[tuple[str, int]]:
    return core.store.analytics.concepts(project_id, limit)


def job_records(core: Core) -> list[jobs.JobRecord]:
    return jobs.records(core.store)


def waiting_notices(core: Core) -> list[Notice]:
    return [with_quotations(core.store, core.reports, notice) for notice in core.store.notices.waiting()]


def mark_notice_shown(core: Core, notice_id: int) -> None:
    core.store.notices.shown(notice_id)

"""Counts of what is remembered. Days are the user's local days."""

from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.model.records import OBSERVATIONS
from totalrecall.operations.filters import Filters
from totalrecall.upkeep.reports import ActiveDay, Overview, SessionStats, TokenEstimates, TypeCount


@dataclass(frozen=True)
class Totals:
    overview: Overview
    tokens: TokenEstimates
    observations_today: int
    observations_this_week: int


@dataclass(frozen=True, kw_only=True)
class Figures(Filters):
    """Each method counts something else within the same filters."""

    def totals(self, core: Core) -> Totals:
        scope, reports = self.scope(core), core.reports
        lately = (replace(reports.last_days(scope.project_id, days), kinds=OBSERVATIONS) for days in (1, 7))
        return Totals(reports.overview(scope), reports.tokens(scope), *map(core.store.analytics.count, lately))

    def types(self, core: Core, *, with_folded: bool = True) -> list[TypeCount]:
        return core.reports.types(self.scope(core), with_folded=with_folded)

    def sessions(self, core: Core) -> SessionStats:
        return core.reports.sessions(self.scope(core))

    def active_days(self, core: Core, days: int) -> list[ActiveDay]:
        return core.reports.active_days(core.reports.last_days(self.project_id(core), days))

    def concepts(self, core: Core, limit: int) -> list[tuple[str, int]]:
        return core.store.analytics.concepts(self.project_id(core), limit)

"""The SDK's methods for maintenance and reports."""

from typing import cast

from totalrecall.operations.results import Consolidated, DecayStats, Report, Standup
from totalrecall.operations.upkeep import Consolidate, CountDecay, DetectStale, MakeReport, MakeStandup, Period
from totalrecall.sdk.base import Connected
from totalrecall.times import Moment


class Upkeep(Connected):
    def detect_stale_observations(self) -> int:
        """Compare memories with the content of their files, and return how many are stale."""
        return DetectStale(project=self._to_read()).run(self._core)

    def consolidate_observations(self, dry_run: bool = False) -> Consolidated:
        """Fold near-repeats into one entry that keeps all of their text."""
        return Consolidate(project=self._to_read(), dry_run=dry_run).run(self._core)

    def get_decay_stats(self) -> DecayStats:
        return CountDecay(project=self._to_read()).run(self._core)

    def generate_report(
        self, period: str = "weekly", *, start_date: Moment | None = None, end_date: Moment | None = None
    ) -> Report:
        """Return the last 7 local days, the last 30 (`monthly`), or the days from one date to another."""
        return MakeReport(
            project=self._to_read(),
            period=cast(Period, period),
            start=start_date,
            end=end_date,
            date_names=("start_date", "end_date"),
        ).run(self._core)

    def standup(self) -> Standup:
        """Return what was done yesterday and today, and what is blocked. Its `text` is fit to paste."""
        return MakeStandup(project=self._to_read()).run(self._core)

"""Analytics and the report, worked in Chromium against a real worker."""

import pytest

from tests.support.dashboard import Dashboard
from totalrecall.service.control import WorkerControl

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "<+14>-14"])
def test_a_browser_in_another_zone_shows_the_workers_days_and_times(page, home, time_zone, memory, zone):
    time_zone(zone)
    memory.store_observation("note", "Written before breakfast", "", created_at="2026-03-02T17:30:00Z")
    worker = WorkerControl(home)
    worker.start()
    ui = Dashboard(page, worker.dashboard_link(worker.address(), "/analytics?from=2026-03-01&to=2026-03-07"))
    page.get_by_label("1 observation · Tue, Mar 3, 2026").first.click()
    ui.shows("Written before breakfast")
    ui.shows("Tue, Mar 3, 2026")
    ui.shows("7:30")
    page.get_by_text("Written before breakfast").click()
    ui.shows("7:30 AM GMT+14", "dialog.panel[open]")
    assert ui.trouble == []

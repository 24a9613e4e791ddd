"""What a view costs is counted in SQLite's instructions, which no load on the machine changes."""

import pytest

from tests.benchmarks.scale import VIEWS
from totalrecall.store.analytics import TALLIED_EVERY
from totalrecall.times import DAY


@pytest.mark.parametrize("has_statistics", [False, True])
def test_no_view_costs_more_in_a_larger_store(core, api, clock, has_statistics):
    def add(count, days_ago):
        with core.store.transaction():
            for _ in range(count):
                at = clock() - days_ago * DAY
                core.save.observation("shop", type="note", title=f"At {at}", content="", files=["a.py"], created_at=at)
        if has_statistics:
            core.store.integrity.optimise()

    def costs():
        found, counted = {}, []
        with core.store.db.connection() as connection:
            connection.set_progress_handler(lambda: bool(counted.append(1)), 10)
            for name, path in VIEWS.items():
                counted.clear()
                assert api.get(f"{path}project=shop").status_code == 200
                found[name] = len(counted)
            connection.set_progress_handler(None)
        return found

    add(2 * TALLIED_EVERY + 10, days_ago=1)
    costs()  # what is cached, is cached now
    small = costs()
    add(8 * TALLIED_EVERY, days_ago=500)
    costs()
    assert all(small.values())
    assert {name: cost for name, cost in costs().items() if cost > 1.1 * small[name] + 30} == {}

"""Counts over memories and sessions, mostly from `tallies`. Days are the local days of this process."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from typing import Any

from totalrecall.memory.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed, within
from totalrecall.times import DAY, MINUTE, YEAR_3000, day_start, local_day

TALLIED_EVERY = 256  # new memories
_SLOT = 15 * MINUTE
_ALL_TIME = -1
_COLUMNS = "facet, slot, project_id, kind, name, count, tokens, stale"
_TALLIED = f"SELECT {_COLUMNS} FROM tallies WHERE true"
_UNTALLIED = f"SELECT {_COLUMNS} FROM marks WHERE id > (SELECT until FROM tallied)"


def _sessions_within(scope: Scope, first: str, last: str) -> tuple[str, list[Any]]:
    """A condition on `sessions s`: in the project, with the span from `first` to `last` in the period."""
    tests = {"s.project_id = ?": scope.project_id, f"{last} >= ?": scope.since, f"{first} < ?": scope.until}
    given = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(given) or "true", list(given.values())


class Analytics:
    """A scope's times count from the start of their quarter of an hour."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def tally(self) -> None:
        """Take in the memories added since the last time."""
        self._db.run(
            f"INSERT INTO tallies SELECT facet, slot, project_id, kind, name, sum(count), sum(tokens), sum(stale)"
            f" FROM ({_UNTALLIED}) GROUP BY 1, 2, 3, 4, 5 ON CONFLICT DO UPDATE SET count = count + excluded.count,"
            " tokens = tokens + excluded.tokens, stale = stale + excluded.stale"
        )
        self._db.run("UPDATE tallied SET until = max(until, (SELECT coalesce(max(id), 0) FROM memories))")

    def tally_again(self) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM tallies")
            self._db.run("UPDATE tallied SET until = 0")
            self.tally()

    def count(self, scope: Scope) -> int:
        return self._total("count", scope)

    def stale(self, scope: Scope) -> int:
        return self._total("stale", scope)

    def captured_tokens(self, scope: Scope) -> int:
        return self._total("tokens", scope)

    def by_kind(self, scope: Scope) -> dict[str, int]:
        return dict(self._from_tallies("kind, sum(count)", "type", scope, "GROUP BY 1"))

    def by_type(self, scope: Scope) -> list[tuple[str, int]]:
        return self._commonest("type", scope, -1)

    def concepts(self, project_id: int | None, limit: int) -> list[tuple[str, int]]:
        return self._commonest("concept", Scope(project_id=project_id), limit)

    def hotspots(self, scope: Scope, limit: int) -> list[tuple[str, int]]:
        return self._commonest("file", scope, limit)

    def by_day(self, scope: Scope) -> list[tuple[str, str, int]]:
        """Day, project and count, in order of days. The scope must have a start."""
        names, found, at = dict(self._db.rows("SELECT id, name FROM projects")), [], scope.since or -DAY
        sql = "SELECT min(created_at) FROM memories WHERE created_at >= ?"
        while (at := self._db.value(sql, at)) is not None and at < (scope.until or YEAR_3000):
            day = local_day(at)
            one_day = replace(scope, since=day_start(day), until=(at := day_start(day + timedelta(days=1))))
            counts = self._from_tallies("project_id, sum(count)", "type", one_day, "GROUP BY 1", sources=(_TALLIED,))
            found += [(day.isoformat(), project, count) for project, count in counts]
        days: Counter[tuple[str, str]] = Counter()
        untallied = self._from_tallies("slot, project_id, count", "type", scope, sources=(_UNTALLIED,))
        found += [(local_day(slot * _SLOT - DAY).isoformat(), project, count) for slot, project, count in untallied]
        for date, project, count in found:
            days[date, names.get(project, "")] += count
        return [(*place, count) for place, count in sorted(days.items())]

    def use(self, scope: Scope, recently: int) -> tuple[int, int, int, int]:
        """How many memories there are, are stale, were never opened, and were opened since `recently`."""
        where, values = within(scope)
        row: tuple[int, int, int, int] = self._db.rows(
            "SELECT count(*), count(*) FILTER (WHERE stale), count(*) FILTER (WHERE last_used_at IS NULL),"
            f" count(*) FILTER (WHERE last_used_at >= ?) FROM memories m WHERE {where}",
            *(recently, *values),
        )[0]
        return row

    def sessions(self, scope: Scope) -> tuple[int, int, float]:
        """How many sessions were active, how many of them have ended, and those ones' mean length in ms."""
        where, values = _sessions_within(scope, "s.started_at", "s.last_event_at")
        row: tuple[int, int, float] = self._db.rows(
            "SELECT count(*), count(completed_at), coalesce(avg(completed_at - started_at), 0)"
            f" FROM sessions s WHERE {where}",
            *values,
        )[0]
        return row

    def injected_bytes(self, scope: Scope) -> int:
        where, values = _sessions_within(scope, "i.created_at", "i.created_at")
        if scope.since is None and scope.until is None:
            return int(self._db.value(f"SELECT total(injected) FROM sessions s WHERE {where}", *values))
        sql = f"SELECT total(bytes) FROM injections i CROSS JOIN sessions s ON s.id = i.session_id WHERE {where}"
        return int(self._db.value(sql, *values))

    def _total(self, column: str, scope: Scope) -> int:
        return int(self._from_tallies(f"total({column})", "type", scope)[0][0])

    def _commonest(self, facet: str, scope: Scope, limit: int) -> list[tuple[str, int]]:
        return self._from_tallies("name, sum(count)", facet, scope, f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit:d}")

    def _from_tallies(
        self, columns: str, facet: str, scope: Scope, rest: str = "", sources: tuple[str, ...] = (_TALLIED, _UNTALLIED)
    ) -> list[Any]:
        first, last = _ALL_TIME, _ALL_TIME
        if scope.since is not None or scope.until is not None:
            first, last = ((at + DAY) // _SLOT for at in (scope.since or -DAY, (scope.until or YEAR_3000) - 1))
        tests = {
            "facet = ?": facet,
            "slot >= ?": first,
            "slot <= ?": last,
            "project_id = ?": scope.project_id,
            f"kind IN {LISTED}": listed(scope.kinds) if scope.kinds else None,
            "name = ?": scope.type,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        where = " AND ".join(given)
        both = " UNION ALL ".join(f"{source} AND {where}" for source in sources)
        return self._db.rows(f"SELECT {columns} FROM ({both}) {rest}", *[*given.values()] * len(sources))

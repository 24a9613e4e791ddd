"""Counts over memories, mostly from `tallies`. Days are the local days of this process."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from typing import Any

from totalrecall.model.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed, within
from totalrecall.times import DAY, MINUTE, YEAR_3000, day_start, local_day

TALLIED_EVERY = 256  # new memories
_SLOT = 15 * MINUTE
_ALL_TIME = -1
_COLUMNS = "facet, slot, project_id, kind, name, count, tokens, stale"
_TALLIED = f"SELECT {_COLUMNS} FROM tallies WHERE true"
_UNTALLIED = f"SELECT {_COLUMNS} FROM marks WHERE id > (SELECT until FROM tallied)"


_STORED = ("type",)
_HAPPENED = ("type", "folded")  # with what consolidation has folded away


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
        return self._total("count", _HAPPENED, scope)

    def stale(self, scope: Scope) -> int:
        return self._total("stale", _STORED, scope)

    def captured_tokens(self, scope: Scope) -> int:
        return self._total("tokens", _HAPPENED, scope)

    def by_kind(self, scope: Scope) -> dict[str, int]:
        return dict(self._from_tallies("kind, sum(count)", _STORED, scope, "GROUP BY 1"))

    def by_project(self, scope: Scope) -> dict[int, int]:
        return dict(self._from_tallies("project_id, sum(count)", _STORED, scope, "GROUP BY 1"))

    def by_type(self, scope: Scope, *, with_folded: bool = False) -> list[tuple[str, int]]:
        return self._commonest(_HAPPENED if with_folded else _STORED, scope, -1)

    def concepts(self, project_id: int | None, limit: int) -> list[tuple[str, int]]:
        return self._commonest(("concept",), Scope(project_id=project_id), limit)

    def hotspots(self, scope: Scope, limit: int) -> list[tuple[str, int, str]]:
        """Return the most changed files, each as path, count and project."""
        columns = "name, sum(count), (SELECT name FROM projects WHERE id = project_id)"
        rest = f"GROUP BY project_id, name ORDER BY 2 DESC, 1, 3 LIMIT {limit:d}"
        return self._from_tallies(columns, ("file",), scope, rest)

    def by_day(self, scope: Scope) -> list[tuple[str, str, int]]:
        """Return day, project and count, in order of days. The scope must have a start."""
        names, found, start = dict(self._db.rows("SELECT id, name FROM projects")), [], scope.since or -DAY
        while (at := self._first_tallied(start)) is not None and at < (scope.until or YEAR_3000):
            day = local_day(at)
            one_day = replace(scope, since=day_start(day), until=(start := day_start(day + timedelta(days=1))))
            counts = self._from_tallies("project_id, sum(count)", _HAPPENED, one_day, "GROUP BY 1", (_TALLIED,))
            found += [(day.isoformat(), project, count) for project, count in counts]
        days: Counter[tuple[str, str]] = Counter()
        untallied = self._from_tallies("slot, project_id, count", _HAPPENED, scope, sources=(_UNTALLIED,))
        found += [(local_day(slot * _SLOT - DAY).isoformat(), project, count) for slot, project, count in untallied]
        for date, project, count in found:
            days[date, names.get(project, "")] += count
        return [(*place, count) for place, count in sorted(days.items())]

    def use(self, scope: Scope, recently: int) -> tuple[int, int, int, int]:
        """Return how many memories there are, are stale, were never opened, and were opened since `recently`."""
        where, values = within(scope)
        row: tuple[int, int, int, int] = self._db.rows(
            "SELECT count(*), count(*) FILTER (WHERE stale), count(*) FILTER (WHERE last_used_at IS NULL),"
            f" count(*) FILTER (WHERE last_used_at >= ?) FROM memories m WHERE {where}",
            *(recently, *values),
        )[0]
        return row

    def injected_bytes(self, scope: Scope) -> int:
        tests = {
            "s.project_id = ?": scope.project_id,
            "i.created_at >= ?": scope.since,
            "i.created_at < ?": scope.until,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        where = " AND ".join(given) or "true"
        if scope.since is None and scope.until is None:
            return int(self._db.value(f"SELECT total(injected) FROM sessions s WHERE {where}", *given.values()))
        sql = f"SELECT total(bytes) FROM injections i CROSS JOIN sessions s ON s.id = i.session_id WHERE {where}"
        return int(self._db.value(sql, *given.values()))

    def _first_tallied(self, since: int) -> int | None:
        sql = "SELECT min((SELECT min(slot) FROM tallies WHERE facet = value AND slot >= ?)) FROM json_each(?)"
        slot: int | None = self._db.value(sql, -(-(since + DAY) // _SLOT), listed(_HAPPENED))
        return None if slot is None else slot * _SLOT - DAY

    def _total(self, column: str, facets: tuple[str, ...], scope: Scope) -> int:
        return int(self._from_tallies(f"total({column})", facets, scope)[0][0])

    def _commonest(self, facets: tuple[str, ...], scope: Scope, limit: int) -> list[tuple[str, int]]:
        return self._from_tallies("name, sum(count)", facets, scope, f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit:d}")

    def _from_tallies(
        self,
        columns: str,
        facets: tuple[str, ...],
        scope: Scope,
        rest: str = "",
        sources: tuple[str, ...] = (_TALLIED, _UNTALLIED),
    ) -> list[Any]:
        first, last = _ALL_TIME, _ALL_TIME
        if scope.since is not None or scope.until is not None:
            first, last = ((at + DAY) // _SLOT for at in (scope.since or -DAY, (scope.until or YEAR_3000) - 1))
        tests = {
            "slot >= ?": first,
            "slot <= ?": last,
            "project_id = ?": scope.project_id,
            f"kind IN {LISTED}": listed(scope.kinds) if scope.kinds else None,
            "name = ?": scope.type,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        where = " AND ".join(given)
        parts = [f"{source} AND facet = '{facet}' AND {where}" for source in sources for facet in facets]
        return self._db.rows(
            f"SELECT {columns} FROM ({' UNION ALL '.join(parts)}) {rest}", *[*given.values()] * len(parts)
        )

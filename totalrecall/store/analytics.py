"""Counts over memories and sessions. Days are the local days of this process."""

from typing import Any

from totalrecall.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import within

_TIMES = "sum(1 + (SELECT count(*) FROM folded WHERE heir_id = m.id))"  # with what it has taken in
_DAY = "date(m.created_at / 1000.0, 'unixepoch', 'localtime')"


def _sessions_within(scope: Scope, first: str, last: str) -> tuple[str, list[Any]]:
    """A condition on `sessions s`: in the project, with the span from `first` to `last` in the period."""
    where = f"(?1 IS NULL OR s.project_id = ?1) AND (?2 IS NULL OR {last} >= ?2) AND (?3 IS NULL OR {first} < ?3)"
    return where, [scope.project_id, scope.since, scope.until]


class Analytics:
    def __init__(self, db: Database) -> None:
        self._db = db

    def by_kind(self, scope: Scope) -> dict[str, int]:
        return dict(self._grouped("m.kind", scope))

    def by_type(self, scope: Scope) -> list[tuple[str, int]]:
        return self._grouped("m.type", scope)

    def by_day(self, scope: Scope) -> list[tuple[str, str, int]]:
        """Day, project and count, in order of days."""
        where, values = within(scope)
        return self._db.rows(
            f"SELECT {_DAY}, (SELECT name FROM projects WHERE id = m.project_id), count(*) FROM memories m"
            f" WHERE {where} GROUP BY 1, m.project_id ORDER BY 1, 2",
            *values,
        )

    def concepts(self, scope: Scope, limit: int) -> list[tuple[str, int]]:
        return self._grouped("c.value", scope, limit, ", json_each(m.details, '$.concepts') c")

    def hotspots(self, scope: Scope, limit: int) -> list[tuple[str, int]]:
        return self._grouped("f.path", scope, limit, "CROSS JOIN memory_files f ON f.memory_id = m.id AND f.modified")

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

    def captured_tokens(self, scope: Scope) -> int:
        where, values = within(scope)
        return int(self._db.value(f"SELECT total(tokens) FROM memories m WHERE {where}", *values))

    def injected_bytes(self, scope: Scope) -> int:
        where, values = _sessions_within(scope, "i.created_at", "i.created_at")
        sql = f"SELECT total(bytes) FROM injections i JOIN sessions s ON s.id = i.session_id WHERE {where}"
        return int(self._db.value(sql, *values))

    def _grouped(self, column: str, scope: Scope, limit: int = -1, join: str = "") -> list[tuple[str, int]]:
        where, values = within(scope)
        sql = f"SELECT {column}, {_TIMES if join else 'count(*)'} FROM memories m {join} WHERE {where}"
        return self._db.rows(f"{sql} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?", *values, limit)

"""When sessions were at work. One can be resumed days later, so its first and last moments do not tell."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from totalrecall.model.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed
from totalrecall.times import DAY, MINUTE, YEAR_3000

PAUSE = 30 * MINUTE  # a longer silence is no part of a session's length

_RECORDS = "FROM memories INDEXED BY memories_by_session WHERE session_id"
_FOLDED = (
    "FROM memories h INDEXED BY memories_by_session CROSS JOIN folded_records r ON r.id = h.id"
    " WHERE EXISTS (SELECT 1 FROM folded WHERE heir_id = h.id) AND h.session_id"
)
# It steps as far as it can without a pause, so that it reads two or three records for each hour of work.
_STEPS = f"""
WITH RECURSIVE steps (session, at) AS (
    SELECT id, started_at FROM sessions WHERE id IN {LISTED}
    UNION ALL
    SELECT session, coalesce(
        (SELECT max(created_at) {_RECORDS} = session AND created_at > at AND created_at <= at + {PAUSE}),
        (SELECT min(created_at) {_RECORDS} = session AND created_at > at)
    ) FROM steps WHERE at IS NOT NULL
) SELECT session, at FROM steps WHERE at IS NOT NULL"""


def _period(scope: Scope) -> tuple[int, int]:
    return -DAY if scope.since is None else scope.since, YEAR_3000 if scope.until is None else scope.until


def at_work(scope: Scope, *, with_empty: bool = False) -> tuple[str, list[Any]]:
    """Return a condition on `sessions s`: it is in the project, and began or recorded something in the period.

    An editor that was only opened has an empty session.
    """
    tests = {"s.project_id = ?": scope.project_id, "s.id = ?": scope.session_id}
    given = {test: value for test, value in tests.items() if value is not None}
    conditions, values = list(given), list(given.values())
    conditions += [] if with_empty else ["(s.size OR s.prompts OR s.editor IS NULL)"]
    if scope.since is not None or scope.until is not None:
        since, until = _period(scope)
        conditions.append(
            "s.last_event_at >= ? AND s.started_at < ? AND (s.started_at >= ?"
            f" OR EXISTS (SELECT 1 {_RECORDS} = s.id AND created_at >= ? AND created_at < ?)"
            f" OR EXISTS (SELECT 1 {_FOLDED} = s.id AND r.at >= ? AND r.at < ?))"
        )
        values += [since, until, since, since, until, since, until]
    return " AND ".join(conditions) or "true", values


def _has_pause(moments: list[int]) -> bool:
    return any(later - earlier > PAUSE for earlier, later in pairwise(sorted(moments)))


class WorkingTime:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count(self, scope: Scope) -> tuple[int, int]:
        """Return how many sessions were at work, and how many of those have ended."""
        where, values = at_work(scope)
        sql = f"SELECT count(*), count(completed_at) FROM sessions s WHERE {where}"
        counts: tuple[int, int] = self._db.rows(sql, *values)[0]
        return counts

    def lengths(self, scope: Scope) -> list[int]:
        """Return how long each session worked within the period, in milliseconds."""
        since, until = _period(scope)
        return [
            sum(
                max(0, min(later, until) - max(earlier, since))
                for earlier, later in pairwise(sorted(moments))
                if later - earlier <= PAUSE
            )
            for moments in self._moments(scope)
        ]

    def _moments(self, scope: Scope) -> list[list[int]]:
        """Return enough moments of each session to show every pause."""
        where, values = at_work(scope)
        moments: dict[int, list[int]] = defaultdict(list)
        sql = f"SELECT id, started_at, max(last_event_at, coalesce(completed_at, 0)) FROM sessions s WHERE {where}"
        for session, first, last in self._db.rows(sql, *values):
            moments[session] += first, last
        for closer_look in (_STEPS, f"SELECT h.session_id, r.at {_FOLDED} IN {LISTED}"):
            doubtful = listed(session for session, known in moments.items() if _has_pause(known))
            for session, at in self._db.rows(closer_look, doubtful):
                moments[session].append(at)
        return list(moments.values())

"""The tasks of each session."""

import json
from collections.abc import Iterable
from typing import Any

from totalrecall.memory.kinds import Check
from totalrecall.memory.records import MAX_ID, Delivery, Quote, Scope, Task
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed
from totalrecall.store.working_time import at_work

_COLUMNS = ("id", "session", "opened_by", "started_at", "ended_at", "title")
_LISTS: dict[str, type[Any]] = {
    **dict.fromkeys(("outcome", "decisions", "given_up", "open_work"), Quote),
    **dict.fromkeys(("commits", "pull_requests"), Delivery),
    "failing": Check,
}
_SELECT = """
SELECT t.id, s.key, t.opened_by, t.started_at, t.ended_at, t.title, t.details
FROM tasks t CROSS JOIN sessions s ON s.id = t.session_id CROSS JOIN memories m ON m.id = t.summary_id
WHERE m.state = 'current' AND"""


def _from_row(row: tuple[Any, ...]) -> Task:
    details = json.loads(row[-1])
    details |= {name: [item(**fields) for fields in details[name]] for name, item in _LISTS.items()}
    details["reversals"] = list(map(tuple, details["reversals"]))
    details["request"] = details["request"] and Quote(**details["request"])
    return Task(**dict(zip(_COLUMNS, row, strict=False)), **details)


def _details(task: Task) -> str:
    fields = {name: value for name, value in vars(task).items() if name not in _COLUMNS}
    return json.dumps(fields, ensure_ascii=False, default=vars)


class Tasks:
    """Those of a summary that was marked wrong are not given out."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def replace(self, summary_id: int, session_id: int, tasks: list[Task], version: int) -> None:
        sql = f"DELETE FROM tasks WHERE summary_id = ? AND opened_by NOT IN {LISTED}"
        self._db.run(sql, summary_id, listed(task.opened_by for task in tasks))
        self._db.run_each(
            "INSERT INTO tasks VALUES ((SELECT id FROM tasks WHERE summary_id = ?1 AND opened_by = ?3),"
            " ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE"
            " SET started_at = ?4, ended_at = ?5, version = ?6, title = ?7, details = ?8",
            [
                (summary_id, session_id, t.opened_by, t.started_at, t.ended_at, version, t.title, _details(t))
                for t in tasks
            ],
        )

    def of_session(self, session_id: int) -> list[Task]:
        return self._select("t.session_id = ? ORDER BY t.started_at, t.opened_by", session_id)

    def of_summary(self, summary_id: int) -> list[Task]:
        return self._select("t.summary_id = ? ORDER BY t.started_at, t.opened_by", summary_id)

    def page(self, scope: Scope, before: int | None, limit: int) -> list[Task]:
        """By when they ended, the last first. `before` is the id of the last on the page before."""
        ended_at = self._db.value("SELECT ended_at FROM tasks WHERE id = ?", before)
        position = (MAX_ID, MAX_ID) if ended_at is None else (ended_at, before)
        return self._select(
            "(?1 IS NULL OR s.project_id = ?1) AND t.ended_at >= ?2 AND t.ended_at < ?3"
            " AND (t.ended_at, t.id) < (?4, ?5) ORDER BY t.ended_at DESC, t.id DESC LIMIT ?6",
            *(scope.project_id, scope.since or 0, scope.until or MAX_ID, *position, limit),
        )

    def under_way(self, scope: Scope) -> list[tuple[int, Task]]:
        """Those that began before the period's end and ended after its start, in order, each with its summary's id."""
        where, values = at_work(scope)
        rows = self._db.rows(
            "SELECT t.summary_id, t.id, s.key, t.opened_by, t.started_at, t.ended_at, t.title, t.details"
            " FROM sessions s CROSS JOIN tasks t ON t.session_id = s.id CROSS JOIN memories m ON m.id = t.summary_id"
            f" WHERE m.state = 'current' AND {where} AND t.ended_at >= ? AND t.started_at < ? ORDER BY t.started_at",
            *(*values, scope.since or 0, scope.until or MAX_ID),
        )
        return [(row[0], _from_row(row[1:])) for row in rows]

    def quoted_by(self, summary_id: int) -> list[int]:
        """The records that its tasks quote, even if it was marked wrong."""
        sql = "SELECT DISTINCT part.value FROM tasks, json_tree(details) part WHERE summary_id = ? AND key = 'source'"
        return self._db.column(sql, summary_id)

    def at(self, session_id: int, moment: int) -> Task | None:
        """The one that a record of this time belongs to."""
        rest = "t.session_id = ? AND t.started_at <= ? ORDER BY t.started_at DESC, t.opened_by DESC LIMIT 1"
        return next(iter(self._select(rest, session_id, moment)), None)

    def subjects_in(self, session_ids: Iterable[int]) -> list[tuple[int, int, str]]:
        """Each one's session and start, with its title and request as one text. In order."""
        sql = "SELECT session_id, started_at, concat_ws(' ', title, details ->> '$.request.text') FROM tasks"
        return self._db.rows(f"{sql} WHERE session_id IN {LISTED} ORDER BY started_at", listed(session_ids))

    def reversals_in(self, session_ids: Iterable[int]) -> dict[int, int]:
        sql = "SELECT r.value ->> 0, r.value ->> 1 FROM tasks t, json_each(t.details, '$.reversals') r"
        return dict(self._db.rows(f"{sql} WHERE t.session_id IN {LISTED}", listed(session_ids)))

    def records_of_those_changing(self, path: str) -> list[int]:
        """Of the tasks that changed a file."""
        return self._db.column(
            "SELECT m.id FROM memory_files f CROSS JOIN tasks t ON t.summary_id = f.memory_id"
            " CROSS JOIN memories m ON m.session_id = t.session_id AND m.created_at BETWEEN t.started_at AND t.ended_at"
            " WHERE f.path = ?1 AND m.kind IN ('prompt', 'message')"
            " AND ?1 IN (SELECT value FROM json_each(t.details, '$.files'))",
            path,
        )

    def _select(self, rest: str, *values: int | None) -> list[Task]:
        return list(map(_from_row, self._db.rows(f"{_SELECT} {rest}", *values)))

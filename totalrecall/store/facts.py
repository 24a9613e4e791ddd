"""The facts of each summary, which are the only stored form of a session's story."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

from totalrecall.model.records import MAX_ID, Scope
from totalrecall.model.story import Fact, FactKind
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed

_COLUMNS = "f.kind, f.text, f.source_id, f.source_gid, f.at, f.subject, f.details, f.turn, f.task, f.summary_id, f.id"
_OF_KINDS = f"f.summary_id = ? AND f.kind IN {LISTED}"
_IN_A_PROJECT = "CROSS JOIN memories m INDEXED BY memories_for_search ON m.id = f.summary_id"
_BY_TIME = f"INDEXED BY facts_by_time {_IN_A_PROJECT} WHERE f.kind IN ('task', 'check', 'commit') AND f.kind = ?"
_ENDED_AT = "f.details ->> 'ended_at'"


def _identities(facts: list[Fact]) -> list[tuple[object, ...]]:
    """Return what identifies each fact when it is made again: its kind, its source, and its count among those."""
    seen = Counter[tuple[str, str]]()
    identities: list[tuple[object, ...]] = []
    for fact in facts:
        seen[key := (fact.kind, fact.source_gid)] += 1
        identities.append((*key, seen[key]))
    return identities


class Facts:
    """Lists are in the order of their turns."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def put_turn(self, summary_id: int, turn: int, facts: list[Fact]) -> bool:
        """Make these the facts of a turn. Those that it had keep their ids. Returns whether anything changed."""
        old = [fact for fact in self.of_turns(summary_id, turn, turn) if fact.kind != "task"]
        known = dict(zip(_identities(old), enumerate(old), strict=True))
        rows = []
        for place, (identity, given) in enumerate(zip(_identities(facts), facts, strict=True)):
            before = known.pop(identity, None)
            fact = replace(given, summary_id=summary_id, turn=turn, id=before[1].id if before else 0)
            if before != (place, fact):
                rows.append((place, fact))
        self._db.run_each("DELETE FROM facts WHERE id = ?", [(fact.id,) for _, fact in known.values()])
        self._write(rows)
        return bool(rows or known)

    def put_task(self, task: Fact) -> None:
        """Store the fact that titles a task. It keeps its id for as long as the same turn opens it."""
        old = self.of_kinds(task.summary_id, ("task",), task.turn, task.turn)
        if [task := replace(task, id=old[0].id if old else 0)] != old:
            self._write([(-1, task)])

    def delete_tasks_from(self, summary_id: int, turn: int, keeping: Iterable[int]) -> None:
        sql = f"DELETE FROM facts WHERE summary_id = ? AND kind = 'task' AND turn >= ? AND turn NOT IN {LISTED}"
        self._db.run(sql, summary_id, turn, listed(keeping))

    def delete_turns_from(self, summary_id: int, turn: int) -> bool:
        return bool(self._db.rows("DELETE FROM facts WHERE summary_id = ? AND turn >= ? RETURNING 1", summary_id, turn))

    def delete_quoting(self, source_gids: Iterable[str]) -> list[tuple[int, int]]:
        """Delete the facts from these records that cannot be made again, but for the start of a turn or task.

        Returns each summary and task that lost any.
        """
        kept = (
            "SELECT m.id FROM sessions s CROSS JOIN memories m ON m.session_id = s.id AND m.type = 'summary'"
            " WHERE s.story_kept_until"
        )
        sql = (
            f"DELETE FROM facts WHERE summary_id IN ({kept}) AND kind NOT IN ('turn', 'task')"
            f" AND (source_gid IN {LISTED} OR details ->> 'by' IN {LISTED}) RETURNING summary_id, task"
        )
        gids = listed(source_gids)
        return sorted(set(self._db.rows(sql, gids, gids)))

    def replace_all(self, summary_id: int, facts: list[Fact]) -> None:
        """Give a summary the facts that it has in another store."""
        self.delete_turns_from(summary_id, 0)
        self._write(
            [
                (-1 if fact.kind == "task" else place, replace(fact, summary_id=summary_id))
                for place, fact in enumerate(facts)
            ]
        )

    def link_sources(self, summary_id: int) -> list[Fact]:
        """Point a summary's facts at their sources, by global id. Returns those whose sources are not here."""
        source = "(SELECT id FROM memories WHERE gid = source_gid)"
        self._db.run(
            f"UPDATE facts SET source_id = {source} WHERE summary_id = ? AND source_id != {source}", summary_id
        )
        return self.without_sources(summary_id)

    def without_sources(self, summary_id: int) -> list[Fact]:
        """Return a summary's facts that have outlived their records."""
        return self._select(
            "WHERE f.summary_id = ? AND NOT EXISTS (SELECT 1 FROM memories WHERE gid = f.source_gid)", summary_id
        )

    def of_turns(self, summary_id: int, first: int = 0, last: int = MAX_ID) -> list[Fact]:
        rest = "INDEXED BY facts_by_turn WHERE f.summary_id = ? AND f.turn BETWEEN ? AND ? ORDER BY f.turn, f.place"
        return self._select(rest, summary_id, first, last)

    def of_kinds(self, summary_id: int, kinds: Iterable[FactKind], first: int = 0, last: int = MAX_ID) -> list[Fact]:
        rest = f"INDEXED BY facts_by_kind WHERE {_OF_KINDS} AND f.turn BETWEEN ? AND ? ORDER BY f.turn, f.place"
        return self._select(rest, summary_id, listed(kinds), first, last)

    def latest(self, summary_id: int, kind: FactKind, limit: int, before_turn: int = MAX_ID) -> list[Fact]:
        """Return the last facts of one kind, the oldest of them first."""
        rest = "INDEXED BY facts_by_kind WHERE f.summary_id = ? AND f.kind = ? AND f.turn < ?"
        return self._select(f"{rest} ORDER BY f.turn DESC, f.place DESC LIMIT ?", summary_id, kind, before_turn, limit)[
            ::-1
        ]

    def turns_between(self, summary_id: int, since: int, until: int) -> list[Fact]:
        rest = "INDEXED BY facts_by_kind WHERE f.summary_id = ? AND f.kind = 'turn' AND f.at BETWEEN ? AND ?"
        return self._select(f"{rest} ORDER BY f.turn", summary_id, since, until)

    def earliest(self, summary_id: int, kind: FactKind, limit: int, from_turn: int = 0) -> list[Fact]:
        rest = "INDEXED BY facts_by_kind WHERE f.summary_id = ? AND f.kind = ? AND f.turn >= ?"
        return self._select(f"{rest} ORDER BY f.turn, f.place LIMIT ?", summary_id, kind, from_turn, limit)

    def last_before(self, summary_id: int, kind: FactKind, moment: int) -> Fact | None:
        """Return the last fact of one kind whose record came before a moment."""
        rest = (
            "INDEXED BY facts_by_kind WHERE f.summary_id = ? AND f.kind = ? AND f.at < ? ORDER BY f.turn DESC LIMIT 1"
        )
        return next(iter(self._select(rest, summary_id, kind, moment)), None)

    def text_of_to_do(self, summary_id: int, item: str, before_turn: int) -> str:
        """Return what earlier turns last called the to-do that the editor knows by this id."""
        sql = (
            "SELECT text FROM facts INDEXED BY facts_by_kind WHERE summary_id = ? AND kind = ? AND turn < ?"
            " AND details ->> 'item' = ? ORDER BY turn DESC LIMIT 1"
        )
        return str(
            self._db.value(sql, summary_id, "step", before_turn, item)
            or self._db.value(sql, summary_id, "tick", before_turn, item)
            or ""
        )

    def about(self, subjects: Iterable[str], project_id: int) -> list[Fact]:
        """Return a project's facts that have one of these subjects."""
        rest = f"INDEXED BY facts_by_subject {_IN_A_PROJECT} WHERE f.subject IN {LISTED} AND f.subject != ''"
        return self._select(f"{rest} AND m.project_id = ? ORDER BY f.at", listed(subjects), project_id)

    def in_project_after(
        self, kind: Literal["check", "commit"], project_id: int, moment: int, limit: int
    ) -> list[Fact]:
        """Return the first of a project's checks or commits after a moment, in order of time."""
        return self._select(
            f"{_BY_TIME} AND f.at > ? AND m.project_id = ? ORDER BY f.at LIMIT ?", kind, moment, project_id, limit
        )

    def tasks_by_end(self, scope: Scope, before_id: int | None, limit: int) -> list[Fact]:
        """Return the tasks that ended in a scope, the last first. `before_id` is the last of the page before."""
        ended_at = self._db.value(f"SELECT {_ENDED_AT} FROM facts f WHERE id = ?", before_id)
        return self._select(
            f"{_BY_TIME} AND (?2 IS NULL OR m.project_id = ?2) AND {_ENDED_AT} BETWEEN ?3 AND ?4 - 1"
            f" AND ({_ENDED_AT}, f.id) < (?5, ?6) ORDER BY {_ENDED_AT} DESC, f.id DESC LIMIT ?7",
            *("task", scope.project_id, scope.since or 0, scope.until or MAX_ID),
            *((MAX_ID, MAX_ID) if ended_at is None else (ended_at, before_id)),
            limit,
        )

    def of_sessions(self, session_ids: Iterable[int], kinds: Iterable[FactKind]) -> list[tuple[int, Fact]]:
        """Return some sessions' facts of some kinds, each with its session's id."""
        rows = self._db.rows(
            f"SELECT m.session_id, {_COLUMNS} FROM memories m INDEXED BY memories_by_session_and_type"
            f" CROSS JOIN facts f INDEXED BY facts_by_kind ON f.summary_id = m.id"
            f" WHERE m.session_id IN {LISTED} AND m.session_id IS NOT NULL AND m.type = 'summary'"
            f" AND f.kind IN {LISTED} ORDER BY f.summary_id, f.turn, f.place",
            *(listed(session_ids), listed(kinds)),
        )
        return [(session_id, _from_row(row)) for session_id, *row in rows]

    def talk_in_tasks_changing(self, path: str) -> list[int]:
        """Return the prompts and messages of the tasks that changed a file."""
        return self._db.column(
            "SELECT DISTINCT said.id FROM facts change INDEXED BY facts_by_subject"
            " CROSS JOIN facts f ON f.summary_id = change.summary_id AND f.kind = 'task' AND f.turn = change.task"
            " CROSS JOIN memories m ON m.id = f.summary_id CROSS JOIN memories said INDEXED BY memories_by_session"
            f" ON said.session_id = m.session_id AND said.created_at BETWEEN f.at AND {_ENDED_AT}"
            " WHERE change.subject = ? AND change.subject != '' AND change.kind = 'change'"
            " AND said.kind IN ('prompt', 'message')",
            path,
        )

    def _write(self, placed: list[tuple[int, Fact]]) -> None:
        self._db.run_each(
            "INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    f.id or None,
                    f.summary_id,
                    f.turn,
                    place,
                    f.task,
                    f.kind,
                    f.text,
                    f.source,
                    f.source_gid,
                    f.at,
                    f.subject,
                    json.dumps(f.details, ensure_ascii=False),
                )
                for place, f in placed
            ],
        )

    def _select(self, rest: str, *values: object) -> list[Fact]:
        return list(map(_from_row, self._db.rows(f"SELECT {_COLUMNS} FROM facts f {rest}", *values)))


def _from_row(row: Sequence[Any]) -> Fact:
    kind, text, source, source_gid, at, subject, details, *place = row
    return Fact(kind, text, source, source_gid, at, subject, {} if details == "{}" else json.loads(details), *place)

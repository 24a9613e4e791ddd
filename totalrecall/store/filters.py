"""Pieces of SQL that several tables share."""

import json
from collections.abc import Iterable
from typing import Any

from totalrecall.model.records import GLOBAL_PROJECT, Scope

# One bound value for any number of items: `id IN {LISTED}` with `listed(ids)`.
LISTED = "(SELECT value FROM json_each(?))"


def listed(items: Iterable[int] | Iterable[str]) -> str:
    return json.dumps(list(items))


def project_ids(scope: Scope) -> list[int]:
    if scope.project_id is None:
        return []
    return list({scope.project_id, *scope.linked, *([GLOBAL_PROJECT] if scope.with_global else [])})


def within(scope: Scope, *, any_state: bool = False) -> tuple[str, list[Any]]:
    """Return a condition on `memories m`, and its values."""
    conditions = ["true" if any_state else "m.state != 'held'" if scope.history else "m.state = 'current'"]
    values: list[Any] = []
    for column, options in (("m.project_id", project_ids(scope)), ("m.kind", scope.kinds)):
        if options:
            conditions.append(f"{column} IN ({', '.join('?' * len(options))})")
            values.extend(options)
    for condition, value in (
        ("m.type = ?", scope.type),
        ("(m.details ->> 'lesson' IS NOT NULL) = ?", scope.lessons),
        ("m.created_at >= ?", scope.since),
        ("m.created_at < ?", scope.until),
        ("m.session_id = ?", scope.session_id),
        ("m.session_id IS NOT ?", scope.outside_session),
        (f"+m.id IN {LISTED}", None if scope.among is None else listed(scope.among)),
    ):
        if value is not None:
            conditions.append(condition)
            values.append(value)
    return " AND ".join(conditions), values


def in_any_project(scope: Scope) -> str:
    """Return a condition that lets an index which starts with the project serve a scope that has none."""
    return " AND m.project_id IN (SELECT id FROM projects)" if scope.project_id is None else ""


def by_time(scope: Scope) -> tuple[str, list[Any]]:
    """Return what follows `FROM memories m` to list a scope by time. The index is named, as statistics can mislead."""
    where, values = within(scope)
    if scope.session_id is not None:
        return f"INDEXED BY memories_by_session{'_and_type' if scope.type else ''} WHERE {where}", values
    if scope.type is not None or scope.kinds:
        index = "memories_by_kind" if scope.type is None or scope.kinds == ("context",) else "memories_by_type"
        return f"INDEXED BY {index} WHERE {where}{in_any_project(scope)}", values
    return f"INDEXED BY memories_by_{'time' if scope.project_id is None else 'project'} WHERE {where}", values

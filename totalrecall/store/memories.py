"""Reading the `memories` table."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from totalrecall.errors import NotFound
from totalrecall.model.kinds import Kind, details_from
from totalrecall.model.records import GLOBAL_PROJECT, KNOWLEDGE_TYPES, LEAD, Draft, Lead, Memory, Scope
from totalrecall.store.analytics import Analytics
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, by_time, in_any_project, listed, within
from totalrecall.store.keywords import Keywords, words_of

Position = tuple[int, int]  # created_at and id: a memory's place in time
Outline = tuple[int, int, int, int, str, str, str, int]  # what a search filters by; see _OUTLINES

PLACING = (
    *("project_id", "session_id", "kind", "origin", "confirmed"),
    *("branch", "prompt_number", "message_index", "author"),
)
_COLUMNS = (
    *PLACING,
    *("id", "gid", "type", "state", "replaced_by", "created_at", "updated_at", "as_of", "use_count", "last_used_at"),
    *("stale", "tokens", "content_hash", "reworded_by", "title", "content", "details"),
)
_FIELDS = (*_COLUMNS, "project", "session")
_OUTLINES = (
    "SELECT id, project_id, coalesce(session_id, 0), tokens, state, kind, type, created_at"
    " FROM memories INDEXED BY memories_for_search"
)
LISTS = ("concepts", "files_read", "files_modified")
_SELECT = f"""
SELECT {", ".join(f"m.{column}" for column in _COLUMNS)},
       (SELECT name FROM projects WHERE id = m.project_id), (SELECT key FROM sessions WHERE id = m.session_id)
FROM memories m"""


def _from_row(row: tuple[Any, ...]) -> Memory:
    fields = dict(zip(_FIELDS, row, strict=True))
    details = json.loads(fields["details"])
    for name in LISTS:
        fields[name] = details.pop(name, [])
    fields["details"] = details_from(fields.pop("kind"), details)
    fields["confirmed"], fields["stale"] = bool(fields["confirmed"]), bool(fields["stale"])
    return Memory(**fields)


class Memories:
    def __init__(self, db: Database, keywords: Keywords) -> None:
        self._db = db
        self._keywords = keywords

    def get(self, memory_id: int) -> Memory | None:
        return next(iter(self.get_many([memory_id])), None)

    def get_many(self, ids: Iterable[int]) -> list[Memory]:
        """Return memories in the order asked for, without those that do not exist."""
        wanted = list(dict.fromkeys(ids))
        found = {memory.id: memory for memory in self._select(f"WHERE m.id IN {LISTED}", listed(wanted))}
        return [found[memory_id] for memory_id in wanted if memory_id in found]

    def require(self, memory_id: int) -> Memory:
        if memory := self.get(memory_id):
            return memory
        if (successor := self.present_id_of(memory_id)) != memory_id:
            raise NotFound(f"Memory #{memory_id} was consolidated into #{successor}. Use that id.")
        raise NotFound(f"Memory #{memory_id} was not found. Search to find its id.")

    def folded_into(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT id FROM folded WHERE heir_id = ?", memory_id)

    def present_id_of(self, memory_id: int) -> int:
        """Return the id that holds this one's text now."""
        return int(self._db.value("SELECT heir_id FROM folded WHERE id = ?", memory_id) or memory_id)

    def with_gid(self, gid: str) -> Memory | None:
        return next(iter(self._select("WHERE m.gid = ?", gid)), None)

    def id_of(self, gid: str | None) -> int | None:
        memory_id: int | None = self._db.value("SELECT id FROM memories WHERE gid = ?", gid)
        return memory_id

    def gids_of(self, ids: Iterable[int | None]) -> dict[int, str]:
        return dict(self._db.rows(f"SELECT id, gid FROM memories WHERE id IN {LISTED}", listed(filter(None, ids))))

    def times_of(self, ids: Iterable[int]) -> dict[int, int]:
        return dict(self._db.rows(f"SELECT id, created_at FROM memories WHERE id IN {LISTED}", listed(ids)))

    def is_known(self, gid: str) -> bool:
        """Return whether it is stored, or was and must not be again."""
        sql = "SELECT 1 FROM memories WHERE gid = ?1 UNION ALL SELECT 1 FROM tombstones WHERE gid = ?1"
        return bool(self._db.value(sql, gid))

    def in_order_of_id(self, scope: Scope, after: int, limit: int) -> list[Memory]:
        """Return a page of memories by id, with those that are held."""
        where, values = within(scope, any_state=True)
        return self._select(f"NOT INDEXED WHERE m.id > ? AND {where} ORDER BY m.id LIMIT ?", after, *values, limit)

    def failed_commands(self, session_id: int | None, until: int, limit: int) -> list[tuple[str, int]]:
        """Return a session's failed commands with their times, the newest first."""
        return self._db.rows(
            "SELECT json_extract(details, '$.command'), created_at FROM memories INDEXED BY failed_commands"
            " WHERE type = 'command' AND json_extract(details, '$.outcome') = 'failed'"
            " AND session_id = ? AND created_at <= ? ORDER BY created_at DESC LIMIT ?",
            *(session_id, until, limit),
        )

    def with_gids(self, gids: list[str]) -> list[Memory]:
        return self._select(f"WHERE m.gid IN {LISTED}", listed(gids))

    def with_content(self, content_hash: str, scope: Scope) -> list[Memory]:
        where, values = within(scope)
        rest = f"INDEXED BY memories_by_content WHERE m.content_hash = ? AND {where}"
        return self._select(rest, content_hash, *values)

    def holding_text(self, session_id: int, texts: list[str], looked_back: int) -> list[Memory]:
        """Return those of a session's latest memories that hold one of these texts, exactly."""
        return self._select(
            "WHERE m.id IN (SELECT id FROM memories INDEXED BY memories_by_session WHERE session_id = ?"
            " ORDER BY created_at DESC LIMIT ?) AND EXISTS (SELECT 1 FROM json_each(?)"
            " WHERE instr(m.content, value) OR instr(m.title, value) OR instr(m.details, value))",
            *(session_id, looked_back, listed(texts)),
        )

    def newest(self, scope: Scope, limit: int, *, before: Position | None = None, offset: int = 0) -> list[Memory]:
        where, values = by_time(scope)
        if before:
            where, values = f"{where} AND (m.created_at, m.id) < (?, ?)", [*values, *before]
        order = "ORDER BY m.created_at DESC, m.id DESC"
        return self._select(f"{where} {order} LIMIT ? OFFSET ?", *values, limit, offset)

    def last_steps(self, session_id: int | None, before: Position, looked_back: int, since: int) -> list[Memory]:
        """Return the commands and changes among so many observations, the newest first."""
        return self._select(
            "WHERE m.id IN (SELECT id FROM memories INDEXED BY memories_by_session WHERE session_id = ?"
            " AND created_at >= ? AND (created_at, id) < (?, ?) AND kind = 'observation' AND state = 'current'"
            " ORDER BY created_at DESC, id DESC LIMIT ?)"
            " AND (m.details ->> 'command' IS NOT NULL OR m.details -> 'files_modified' IS NOT NULL)"
            " ORDER BY m.created_at DESC, m.id DESC",
            *(session_id, since, *before, looked_back),
        )

    def newest_leads(self, scope: Scope, limit: int) -> list[Lead]:
        where, values = by_time(scope)
        sql = f"SELECT m.id, m.created_at, m.type, m.title, substr(m.content, 1, {LEAD}) FROM memories m {where}"
        return [
            Lead(*row) for row in self._db.rows(f"{sql} ORDER BY m.created_at DESC, m.id DESC LIMIT ?", *values, limit)
        ]

    def unconfirmed(self, scope: Scope, limit: int) -> list[Memory]:
        """Return unconfirmed knowledge, the newest first."""
        where, values = by_time(scope)
        return self._select(
            f"{where} AND NOT m.confirmed ORDER BY m.created_at DESC, m.id DESC LIMIT ?", *values, limit
        )

    def count_unconfirmed(self) -> int:
        where, values = by_time(Scope(kinds=("knowledge",)))
        return int(self._db.value(f"SELECT count(*) FROM memories m {where} AND NOT m.confirmed", *values))

    def oldest(self, scope: Scope, limit: int, *, after: Position | None = None) -> list[Memory]:
        where, values = by_time(scope)
        if after:
            where, values = f"{where} AND (m.created_at, m.id) > (?, ?)", [*values, *after]
        return self._select(f"{where} ORDER BY m.created_at, m.id LIMIT ?", *values, limit)

    def summaries(self, scope: Scope, limit: int, *, with_scripted: bool = True) -> list[Memory]:
        """Return summaries by their session's last activity, which is also what the scope's times are held against."""
        where, values = within(replace(scope, since=None))
        if not with_scripted:
            where += " AND m.details ->> 'scripted' IS NULL"
        rest = (
            f"INDEXED BY summaries_by_activity WHERE m.kind = 'summary' AND {where}{in_any_project(scope)}"
            " AND m.as_of >= ? ORDER BY m.as_of DESC, m.id DESC LIMIT ?"
        )
        return self._select(rest, *values, scope.since or 0, limit)

    def summary_of(self, session_id: int | None) -> Memory | None:
        return next(iter(self.newest(Scope(session_id=session_id, type="summary", kinds=("summary",)), 1)), None)

    def summaries_of(self, session_id: int) -> list[Memory]:
        """Return all of a session's summaries, whatever their state, the oldest first."""
        return self.oldest(Scope(session_id=session_id, type="summary", kinds=("summary",), history=True), -1)

    def judged_knowledge_of(self, session_id: int) -> list[Memory]:
        """Return the knowledge from a session that has been retired or reworded since."""
        return self._select(
            f"INDEXED BY memories_by_session_and_type WHERE m.session_id = ? AND m.type IN {LISTED}"
            " AND m.kind = 'knowledge' AND (m.state != 'current' OR m.reworded_by IS NOT NULL)",
            *(session_id, listed(KNOWLEDGE_TYPES)),
        )

    def saved_notes(self, project_id: int, limit: int) -> list[Memory]:
        """Return the newest observations that were saved on purpose."""
        return self._select(
            "INDEXED BY memories_saved"
            " WHERE m.project_id = ? AND m.kind = 'observation' AND m.origin != 'tool' AND m.state = 'current'"
            " ORDER BY m.created_at DESC, m.id DESC LIMIT ?",
            *(project_id, limit),
        )

    def pinned(self, project_id: int, kind: Kind) -> list[Memory]:
        return self._select(
            "INDEXED BY memories_pinned WHERE m.kind IN ('knowledge', 'context') AND m.details ->> 'pinned'"
            " AND m.project_id IN (?, ?) AND m.kind = ? AND m.state = 'current' ORDER BY m.title",
            *(project_id, GLOBAL_PROJECT, kind),
        )

    def in_history(self, scope: Scope, limit: int, offset: int) -> list[Memory]:
        where, values = within(replace(scope, history=True))
        rest = f"INDEXED BY memories_retired WHERE m.state != 'current' AND {where} ORDER BY m.updated_at DESC"
        return self._select(f"{rest} LIMIT ? OFFSET ?", *values, limit, offset)

    def retired(self, project_id: int, limit: int) -> list[Memory]:
        return self._select(
            "INDEXED BY memories_retired WHERE m.state != 'current' AND m.project_id IN (?, ?)"
            " AND m.state != 'held' AND m.kind NOT IN ('prompt', 'summary')"
            # A turn that was rewound was not found to be wrong, and may well be done again.
            " AND NOT (m.state = 'superseded' AND m.replaced_by IS NULL AND (m.kind = 'message' OR m.origin = 'tool'))"
            " ORDER BY m.updated_at DESC LIMIT ?",
            *(project_id, GLOBAL_PROJECT, limit),
        )

    def retired_version(self, project_id: int) -> tuple[int, ...]:
        """Return a value that differs after any change to what `retired` gives, or to what replaced it."""
        sql = (
            "SELECT count(*), total(m.id), total(m.updated_at % 1000000007),"
            " total((SELECT updated_at % 1000000007 FROM memories WHERE id = m.replaced_by))"
            " FROM memories m INDEXED BY memories_retired WHERE m.state != 'current' AND m.project_id IN (?, ?)"
        )
        return tuple(self._db.rows(sql, project_id, GLOBAL_PROJECT)[0])

    def conversation(self, session_id: int) -> list[Memory]:
        rest = "WHERE m.session_id = ? AND m.message_index IS NOT NULL ORDER BY m.message_index, m.id"
        return self._select(rest, session_id)

    def around(self, message: Draft, reach: int) -> list[Memory]:
        """Return the messages around a message, or nothing for any other memory."""
        rest = "WHERE m.session_id = ?1 AND m.message_index BETWEEN ?2 - ?3 AND ?2 + ?3 AND m.state = 'current'"
        return self._select(rest, message.session_id, message.message_index, reach)

    def announcing_change(self, memories: list[Memory], reach: int) -> set[int]:
        """Return the memories that announce a change, or stand within `reach` messages of one that does."""
        sql = f"""
            SELECT m.id FROM memories m WHERE m.id IN {LISTED} AND (m.announces_change OR EXISTS (
                SELECT 1 FROM memories near INDEXED BY memories_of_change
                WHERE near.announces_change AND near.session_id = m.session_id
                AND near.message_index BETWEEN m.message_index - ? AND m.message_index + ?))"""
        return set(self._db.column(sql, listed(memory.id for memory in memories), reach, reach))

    def count(self, scope: Scope) -> int:
        if scope == Scope(project_id=scope.project_id, kinds=scope.kinds, type=scope.type):
            return Analytics(self._db).count(scope)
        where, values = by_time(scope)
        return int(self._db.value(f"SELECT count(*) FROM memories m {where}", *values))

    def outlines(self, after: int, limit: int) -> list[Outline]:
        return self._db.rows(f"{_OUTLINES} WHERE id > ? ORDER BY id LIMIT ?", after, limit)

    def outlines_of(self, ids: Iterable[int]) -> list[Outline]:
        return self._db.rows(f"{_OUTLINES} WHERE id IN {LISTED}", listed(ids))

    def of_types(self, ids: Iterable[int], types: Iterable[str]) -> list[int]:
        sql = f"SELECT id FROM memories INDEXED BY memories_for_search WHERE id IN {LISTED} AND type IN {LISTED}"
        return self._db.column(sql, listed(ids), listed(types))

    def of_sessions(self, ids: Iterable[int], sessions: Iterable[int]) -> list[int]:
        sql = f"SELECT id FROM memories INDEXED BY memories_for_search WHERE id IN {LISTED} AND session_id IN {LISTED}"
        return self._db.column(sql, listed(ids), listed(sessions))

    def last_id_given(self) -> int:
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'memories'") or 0)

    def total(self) -> int:
        return int(self._db.value("SELECT sum(size) FROM projects"))

    def predecessors(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT id FROM memories WHERE replaced_by = ? ORDER BY id", memory_id)

    def sources(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT source_id FROM memory_sources WHERE memory_id = ?", memory_id)

    def derived_from(self, ids: Iterable[int]) -> list[int]:
        sql = f"SELECT DISTINCT memory_id FROM memory_sources WHERE source_id IN {LISTED}"
        return self._db.column(sql, listed(ids))

    def rebuild_keyword_index(self) -> None:
        with self._db.transaction():
            self._keywords.empty()
            last = 0
            while batch := self._select("WHERE m.id > ? ORDER BY m.id LIMIT 1000", last):
                for memory in batch:
                    self._keywords.add(memory.id, words_of(memory, memory.full_text))
                last = batch[-1].id

    def _select(self, rest: str, *values: object) -> list[Memory]:
        return [_from_row(row) for row in self._db.rows(f"{_SELECT} {rest}", *values)]

"""The `memories` table. Every change here also reaches the indexes and the change log."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from totalrecall.errors import NotFound
from totalrecall.language.text import estimate_tokens
from totalrecall.language.words import announces_change
from totalrecall.memory.kinds import Kind, details_from
from totalrecall.memory.records import GLOBAL_PROJECT, Draft, Memory, Scope, State
from totalrecall.store.analytics import TALLIED_EVERY, Analytics
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, by_time, in_any_project, listed, within
from totalrecall.store.keywords import Keywords
from totalrecall.store.ledgers import Changes
from totalrecall.store.vectors import Vectors

Position = tuple[int, int]  # created_at and id: a memory's place in time
Outline = tuple[int, int, int, int, int, str, str, str]  # what a search filters by; see _OUTLINES

_PLACING = (
    *("project_id", "session_id", "kind", "origin", "confirmed"),
    *("branch", "prompt_number", "message_index"),
)
_COLUMNS = (
    *_PLACING,
    *("id", "gid", "type", "state", "replaced_by", "created_at", "updated_at", "as_of", "use_count", "last_used_at"),
    *("stale", "tokens", "content_hash", "title", "content", "details"),
)
_FIELDS = (*_COLUMNS, "project", "session")
_OUTLINES = (
    "SELECT id, project_id, coalesce(session_id, 0), created_at, tokens, state, kind, type"
    " FROM memories INDEXED BY memories_for_search"
)
_LISTS = ("concepts", "files_read", "files_modified")
_SELECT = f"""
SELECT {", ".join(f"m.{column}" for column in _COLUMNS)},
       (SELECT name FROM projects WHERE id = m.project_id), (SELECT key FROM sessions WHERE id = m.session_id)
FROM memories m"""


def _from_row(row: tuple[Any, ...]) -> Memory:
    fields = dict(zip(_FIELDS, row, strict=True))
    details = json.loads(fields["details"])
    for name in _LISTS:
        fields[name] = details.pop(name, [])
    fields["details"] = details_from(fields.pop("kind"), details)
    fields |= {"confirmed": bool(fields["confirmed"]), "stale": bool(fields["stale"])}
    memory = object.__new__(Memory)  # a frozen dataclass's own __init__ takes longer than reading the row
    vars(memory).update(fields, drift={})
    return memory


def _text_columns(draft: Draft, content_hash: str) -> dict[str, Any]:
    lists = {name: getattr(draft, name) for name in _LISTS if getattr(draft, name)}
    return {
        "type": draft.type,
        "title": draft.title,
        "content": draft.content,
        "details": json.dumps(draft.details.as_dict() | lists, ensure_ascii=False),
        "content_hash": content_hash,
        "announces_change": draft.origin != "tool" and announces_change(f"{draft.title}\n{draft.content}"),
        "tokens": estimate_tokens(draft.title + draft.full_text),
    }


class Memories:
    def __init__(self, db: Database, changes: Changes, keywords: Keywords, vectors: Vectors) -> None:
        self._db = db
        self._changes = changes
        self._keywords = keywords
        self._vectors = vectors

    def get(self, memory_id: int) -> Memory | None:
        return next(iter(self.get_many([memory_id])), None)

    def get_many(self, ids: Iterable[int]) -> list[Memory]:
        """In the order asked for, without those that do not exist."""
        wanted = list(dict.fromkeys(ids))
        found = {memory.id: memory for memory in self._select(f"WHERE m.id IN {LISTED}", listed(wanted))}
        return [found[memory_id] for memory_id in wanted if memory_id in found]

    def require(self, memory_id: int) -> Memory:
        if memory := self.get(memory_id):
            return memory
        if (heir := self.heir_of(memory_id)) != memory_id:
            raise NotFound(f"Memory #{memory_id} was consolidated into #{heir}. Use that id.")
        raise NotFound(f"Memory #{memory_id} was not found. Search to find its id.")

    def folded_into(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT id FROM folded WHERE heir_id = ?", memory_id)

    def add_folded(self, ids: list[int], heir_id: int) -> None:
        self._db.run_each("INSERT OR IGNORE INTO folded VALUES (?, ?)", [(old, heir_id) for old in ids])

    def heir_of(self, memory_id: int) -> int:
        """The id that holds this one's text now."""
        return int(self._db.value("SELECT heir_id FROM folded WHERE id = ?", memory_id) or memory_id)

    def with_gid(self, gid: str) -> Memory | None:
        return next(iter(self._select("WHERE m.gid = ?", gid)), None)

    def id_of(self, gid: str | None) -> int | None:
        memory_id: int | None = self._db.value("SELECT id FROM memories WHERE gid = ?", gid)
        return memory_id

    def gids_of(self, ids: Iterable[int | None]) -> dict[int, str]:
        return dict(self._db.rows(f"SELECT id, gid FROM memories WHERE id IN {LISTED}", listed(filter(None, ids))))

    def is_known(self, gid: str) -> bool:
        """Whether it is stored, or was and must not be again."""
        sql = "SELECT 1 FROM memories WHERE gid = ?1 UNION ALL SELECT 1 FROM tombstones WHERE gid = ?1"
        return bool(self._db.value(sql, gid))

    def in_order_of_id(self, scope: Scope, after: int, limit: int) -> list[Memory]:
        """Those that are held too."""
        where, values = within(scope, any_state=True)
        return self._select(f"NOT INDEXED WHERE m.id > ? AND {where} ORDER BY m.id LIMIT ?", after, *values, limit)

    def failed_commands(self, session_id: int | None, until: int, limit: int) -> list[str]:
        return self._db.column(
            "SELECT json_extract(details, '$.command') FROM memories INDEXED BY failed_commands WHERE type = 'command'"
            " AND json_extract(details, '$.outcome') = 'failed' AND session_id = ? AND created_at <= ?"
            " ORDER BY created_at DESC LIMIT ?",
            *(session_id, until, limit),
        )

    def with_gids(self, gids: list[str]) -> list[Memory]:
        return self._select(f"WHERE m.gid IN {LISTED}", listed(gids))

    def with_content(self, content_hash: str, scope: Scope) -> list[Memory]:
        where, values = within(scope)
        rest = f"INDEXED BY memories_by_content WHERE m.content_hash = ? AND {where}"
        return self._select(rest, content_hash, *values)

    def newest(self, scope: Scope, limit: int, *, before: Position | None = None, offset: int = 0) -> list[Memory]:
        where, values = by_time(scope)
        if before:
            where, values = f"{where} AND (m.created_at, m.id) < (?, ?)", [*values, *before]
        order = "ORDER BY m.created_at DESC, m.id DESC"
        return self._select(f"{where} {order} LIMIT ? OFFSET ?", *values, limit, offset)

    def unconfirmed(self, scope: Scope, limit: int) -> list[Memory]:
        """The newest first."""
        where, values = by_time(scope)
        return self._select(
            f"{where} AND NOT m.confirmed ORDER BY m.created_at DESC, m.id DESC LIMIT ?", *values, limit
        )

    def oldest(self, scope: Scope, limit: int, *, after: Position | None = None) -> list[Memory]:
        where, values = by_time(scope)
        if after:
            where, values = f"{where} AND (m.created_at, m.id) > (?, ?)", [*values, *after]
        return self._select(f"{where} ORDER BY m.created_at, m.id LIMIT ?", *values, limit)

    def summaries(self, scope: Scope, limit: int) -> list[Memory]:
        """By their session's last activity, which is also what the scope's times are held against."""
        where, values = within(replace(scope, since=None))
        rest = (
            f"INDEXED BY summaries_by_activity WHERE m.kind = 'summary' AND {where}{in_any_project(scope)}"
            " AND m.as_of >= ? ORDER BY m.as_of DESC, m.id DESC LIMIT ?"
        )
        return self._select(rest, *values, scope.since or 0, limit)

    def saved_notes(self, project_id: int, limit: int) -> list[Memory]:
        """The newest observations that were saved on purpose."""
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

    def fix_for(self, signature: str, project_id: int) -> Memory | None:
        rest = (
            "INDEXED BY fixes_by_error WHERE m.type = 'fix' AND json_extract(m.details, '$.signature') = ?"
            " AND m.project_id = ? AND m.state = 'current' ORDER BY m.created_at DESC LIMIT 1"
        )
        return next(iter(self._select(rest, signature, project_id)), None)

    def in_history(self, scope: Scope, limit: int, offset: int) -> list[Memory]:
        where, values = within(replace(scope, history=True))
        rest = f"INDEXED BY memories_retired WHERE m.state != 'current' AND {where} ORDER BY m.updated_at DESC"
        return self._select(f"{rest} LIMIT ? OFFSET ?", *values, limit, offset)

    def retired(self, project_id: int, limit: int) -> list[Memory]:
        return self._select(
            "INDEXED BY memories_retired WHERE m.state != 'current' AND m.project_id IN (?, ?)"
            " AND m.state != 'held' AND m.kind != 'prompt' ORDER BY m.updated_at DESC LIMIT ?",
            *(project_id, GLOBAL_PROJECT, limit),
        )

    def retired_version(self, project_id: int) -> tuple[int, ...]:
        """Differs after any change to what `retired` gives, or to what replaced it."""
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
        """The stretch of conversation that a message is in; empty for any other memory."""
        rest = "WHERE m.session_id = ?1 AND m.message_index BETWEEN ?2 - ?3 AND ?2 + ?3 AND m.state = 'current'"
        return self._select(rest, message.session_id, message.message_index, reach)

    def announcing_change(self, memories: list[Memory], reach: int) -> set[int]:
        """Those that announce a change, or stand within `reach` messages of one that does."""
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

    def total(self) -> int:
        return int(self._db.value("SELECT sum(size) FROM projects"))

    def predecessors(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT id FROM memories WHERE replaced_by = ? ORDER BY id", memory_id)

    def sources(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT source_id FROM memory_sources WHERE memory_id = ?", memory_id)

    def derived_from(self, ids: Iterable[int]) -> list[int]:
        sql = f"SELECT DISTINCT memory_id FROM memory_sources WHERE source_id IN {LISTED}"
        return self._db.column(sql, listed(ids))

    def add(self, draft: Draft, gid: str, content_hash: str, at: int) -> int:
        columns = {name: getattr(draft, name) for name in _PLACING} | _text_columns(draft, content_hash)
        columns |= {"gid": gid, "created_at": at, "updated_at": at, "as_of": draft.as_of or at}
        memory_id = self._db.insert(
            f"INSERT INTO memories ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", *columns.values()
        )
        self._db.run("UPDATE OR FAIL projects SET size = size + 1 WHERE id = ?", draft.project_id)
        self._db.run("UPDATE OR FAIL sessions SET size = size + 1 WHERE id = ?", draft.session_id)
        self._index(memory_id, draft, at)
        self._changes.add(draft.kind, "created", memory_id, gid)
        if memory_id % TALLIED_EVERY == 0:
            Analytics(self._db).tally()
        return memory_id

    def rewrite(self, memory: Memory, draft: Draft, content_hash: str, at: int) -> None:
        placing = {"project_id": draft.project_id, "branch": draft.branch, "as_of": draft.as_of or memory.as_of}
        self._update(memory, at, _text_columns(draft, content_hash) | placing)
        self._unindex(memory.id)
        self._db.run(
            f"DELETE FROM memory_files WHERE memory_id = ? AND path NOT IN {LISTED}",
            *(memory.id, listed(draft.files)),
        )
        self._index(memory.id, draft, memory.created_at)

    def set_state(self, memory: Memory, state: State, at: int, replaced_by: int | None = None) -> None:
        self._update(memory, at, {"state": state, "replaced_by": replaced_by})

    def set_successor(self, memory_id: int, successor: int) -> None:
        self._db.run("UPDATE memories SET replaced_by = ? WHERE id = ?", successor, memory_id)

    def confirm(self, memory: Memory, at: int) -> None:
        self._update(memory, at, {"confirmed": True})

    def set_platforms(self, memory_id: int, platforms: list[str]) -> None:
        """They are not indexed, and a change to them is no edit."""
        sql = "UPDATE memories SET details = json_set(details, '$.platforms', json(?)) WHERE id = ?"
        self._db.run(sql, listed(platforms), memory_id)

    def set_past(self, memory_id: int, updated_at: int, use_count: int, last_used_at: int | None) -> None:
        """For one that lived elsewhere before."""
        sql = "UPDATE memories SET updated_at = ?, use_count = ?, last_used_at = ? WHERE id = ?"
        self._db.run(sql, updated_at, use_count, last_used_at, memory_id)

    def skip_to(self, memory_id: int) -> None:
        """Have the next memory take this id, unless that has been given out."""
        self._db.run(
            "INSERT INTO sqlite_sequence SELECT 'memories', 0"
            " WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'memories')"
        )
        self._db.run("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'memories'", memory_id - 1)

    def add_sources(self, memory_id: int, sources: Iterable[int]) -> None:
        rows = [(memory_id, source) for source in sources]
        if rows:
            self._db.run_each("INSERT OR IGNORE INTO memory_sources VALUES (?, ?)", rows)

    def count_use(self, ids: Iterable[int], at: int) -> None:
        sql = f"UPDATE memories SET use_count = use_count + 1, last_used_at = ? WHERE id IN {LISTED}"
        self._db.run(sql, at, listed(ids))

    def hand_over(self, old: Memory, heir: Memory) -> None:
        """Point at `heir` whatever points at `old`, which is about to be folded into it."""
        self._db.run("UPDATE OR IGNORE memory_sources SET source_id = ? WHERE source_id = ?", heir.id, old.id)
        self._db.run("UPDATE folded SET heir_id = ? WHERE heir_id = ?", heir.id, old.id)
        self._db.run("INSERT INTO folded VALUES (?, ?)", old.id, heir.id)
        for table in ("checkpoint_items", "github_links"):
            self._db.run(f"UPDATE {table} SET memory_id = ? WHERE memory_id = ?", heir.id, old.id)
        self._db.run("UPDATE memories SET use_count = use_count + ? WHERE id = ?", old.use_count, heir.id)

    def delete(self, memory: Memory) -> None:
        self._unindex(memory.id)
        self._db.run("DELETE FROM memories WHERE id = ?", memory.id)
        self._changes.add(memory.kind, "deleted", memory.id, memory.gid)

    def rebuild_keyword_index(self) -> None:
        with self._db.transaction():
            self._keywords.empty()
            last = 0
            while batch := self._select("WHERE m.id > ? ORDER BY m.id LIMIT 1000", last):
                for memory in batch:
                    self._keywords.add(memory.id, memory)
                last = batch[-1].id

    def _update(self, memory: Memory, at: int, columns: dict[str, Any]) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE memories SET {assignments}, updated_at = ? WHERE id = ?"
        self._db.run(sql, *columns.values(), at, memory.id)
        self._changes.add(memory.kind, "updated", memory.id, memory.gid)

    def _index(self, memory_id: int, draft: Draft, created_at: int) -> None:
        self._db.run_each(
            "INSERT INTO memory_files (memory_id, path, modified) VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET modified = ?3",
            [(memory_id, path, path in draft.files_modified) for path in draft.files],
        )
        self._keywords.add(memory_id, draft)
        self._vectors.enqueue(memory_id, created_at)

    def _unindex(self, memory_id: int) -> None:
        self._keywords.remove(memory_id)
        self._vectors.remove(memory_id)

    def _select(self, rest: str, *values: object) -> list[Memory]:
        return [_from_row(row) for row in self._db.rows(f"{_SELECT} {rest}", *values)]

"""What is read to choose lessons, and to know when to ask for them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from totalrecall.model.records import GLOBAL_PROJECT, MAX_ID, Memory, Origin, Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, by_time, listed
from totalrecall.store.memories import Memories

_KNOWLEDGE = (
    f"memories m INDEXED BY memories_by_kind WHERE m.project_id IN (?, {GLOBAL_PROJECT}) AND m.kind = 'knowledge'"
)
_REPEATS = "FROM verdicts v WHERE v.subject = m.gid AND v.holds AND v.kind"
# A repeat names a record or a session. Either may have stayed on another machine.
_SESSION_OF_REPEAT = """coalesce(
    (SELECT session_id FROM memories WHERE gid = v.other), (SELECT id FROM sessions WHERE key = v.other), v.other)"""
_STRENGTHS = f"""
SELECT m.id, m.origin, m.confirmed,
    (SELECT count(*) FROM (
        SELECT m.session_id
        UNION SELECT {_SESSION_OF_REPEAT} {_REPEATS} = 'repeated'
        UNION SELECT source.session_id FROM memory_sources JOIN memories source ON source.id = source_id
        WHERE memory_id = m.id)),
    max(m.created_at, coalesce((SELECT max(coalesce((SELECT created_at FROM memories WHERE gid = v.other), v.at))
        {_REPEATS} IN ('repeated', 'confirmed', 'reworded')), 0))
FROM memories m WHERE m.id IN {LISTED} AND m.state = 'current'"""
_NOTICED_READ = 500
_STRETCH_READ = 200  # records


@dataclass(frozen=True)
class Cues:
    id: int
    is_lesson: bool
    commands: list[str]
    errors: list[str]
    topics: list[str]
    files: list[str]

    @classmethod
    def of(cls, memory_id: int, details: dict[str, Any]) -> "Cues":
        lists = {name: details.get(name, []) for name in ("commands", "errors", "topics")}
        files = details.get("files_read", []) + details.get("files_modified", [])
        return cls(memory_id, "lesson" in details, files=files, **lists)


@dataclass(frozen=True)
class Strength:
    """How well a lesson is founded."""

    id: int
    origin: Origin
    confirmed: bool
    sessions: int  # in which it was learned
    renewed_at: int  # when it last was, or the user last confirmed or reworded it


@dataclass(frozen=True)
class Telling:
    session_id: int
    at: int
    trigger: str


@dataclass(frozen=True)
class Failure:
    id: int
    project_id: int
    session_id: int | None
    command: str
    error: str
    printed: str


@dataclass(frozen=True)
class Stretch:
    """What a session has done since some moment."""

    records: int
    prompts: int
    failures: int
    refusals: int  # with a reason


class Lessons:
    def __init__(self, db: Database, memories: Memories) -> None:
        self._db = db
        self._memories = memories

    def count_knowledge(self, project_id: int) -> int:
        return int(self._db.value(f"SELECT count(*) FROM {_KNOWLEDGE}", project_id))

    def cues(self, project_id: int) -> list[Cues]:
        """Return the cues of all current knowledge that holds in a project."""
        rows = self._db.rows(f"SELECT m.id, m.details FROM {_KNOWLEDGE} AND m.state = 'current'", project_id)
        return [Cues.of(memory_id, json.loads(details)) for memory_id, details in rows]

    def ids(self, project_id: int) -> list[int]:
        """Return a project's current lessons."""
        sql = f"SELECT m.id FROM {_KNOWLEDGE} AND m.state = 'current' AND m.details ->> 'lesson'"
        return self._db.column(sql, project_id)

    def noticed(self, project_id: int, origin: Origin) -> list[Memory]:
        """Return the newest lessons that were learned from the user's words or from tools, retired ones too."""
        sql = f"SELECT m.id FROM {_KNOWLEDGE} AND m.origin = ? AND m.details ->> 'lesson' ORDER BY m.id DESC LIMIT ?"
        return self._memories.get_many(reversed(self._db.column(sql, project_id, origin, _NOTICED_READ)))

    def count_saved(self, project_id: int, session_id: int | None, since: int) -> int:
        """Count the lessons that the assistant has saved for a session, or for none, since a moment."""
        sql = (
            f"SELECT count(*) FROM {_KNOWLEDGE} AND m.session_id IS ? AND m.updated_at >= ? AND m.origin = 'assistant'"
        )
        return int(self._db.value(f"{sql} AND m.details ->> 'lesson'", project_id, session_id, since))

    def of_session(self, session_id: int, since: int) -> list[Memory]:
        """Return the lessons that a session has learned since a moment, the oldest first."""
        return self._memories.oldest(Scope(session_id=session_id, kinds=("knowledge",), lessons=True, since=since), -1)

    def strengths(self, ids: Iterable[int]) -> list[Strength]:
        """Return the strength of each of these that is current."""
        return [Strength(*row) for row in self._db.rows(_STRENGTHS, listed(ids))]

    def tellings(self, ids: Iterable[int]) -> dict[int, list[Telling]]:
        """Return the first time that each session was told each of these, the oldest first."""
        found: dict[int, list[Telling]] = {}
        sql = (
            "SELECT memory_id, session_id, min(created_at), trigger FROM injection_items INDEXED BY"
            f" injection_items_by_memory CROSS JOIN injections i ON i.id = injection_id WHERE memory_id IN {LISTED}"
            " GROUP BY memory_id, session_id ORDER BY 3"
        )
        for memory_id, *telling in self._db.rows(sql, listed(ids)):
            found.setdefault(memory_id, []).append(Telling(*telling))
        return found

    def count_told(self, session_id: int, agent: str, triggers: Iterable[str]) -> int:
        """Count the lessons that an assistant has been told at these triggers."""
        sql = (
            "SELECT count(*) FROM injections i CROSS JOIN injection_items ON injection_id = i.id CROSS JOIN memories m"
            f" ON m.id = memory_id WHERE i.session_id = ? AND agent = ? AND trigger IN {LISTED}"
            " AND m.details ->> 'lesson'"
        )
        return int(self._db.value(sql, session_id, agent, listed(triggers)))

    def count_tellings(self, scope: Scope) -> int:
        """Count the lessons that were told in a project and period, each once for each session."""
        sql = (
            "SELECT count(*) FROM (SELECT DISTINCT i.session_id, memory_id FROM sessions s"
            " CROSS JOIN injections i ON i.session_id = s.id CROSS JOIN injection_items ON injection_id = i.id"
            " CROSS JOIN memories m ON m.id = memory_id"
            " WHERE s.last_event_at >= ?2 AND (?1 IS NULL OR s.project_id = ?1)"
            " AND i.created_at >= ?2 AND i.created_at < ?3 AND m.details ->> 'lesson')"
        )
        return int(self._db.value(sql, scope.project_id, scope.since or 0, scope.until or MAX_ID))

    def failures(self, scope: Scope, limit: int) -> list[Failure]:
        """Return the newest commands that failed with an error."""
        source, values = by_time(replace(scope, type="command"))
        sql = (
            "SELECT m.id, m.project_id, m.session_id, m.details ->> 'command', m.details ->> 'error', m.content"
            f" FROM memories m {source} AND m.details ->> 'error' IS NOT NULL ORDER BY m.created_at DESC LIMIT ?"
        )
        return [Failure(*row) for row in self._db.rows(sql, *values, limit)]

    def session_starts(self, project_id: int, limit: int) -> list[int]:
        """Return when a project's latest sessions with a prompt began, in order."""
        sql = "SELECT started_at FROM sessions WHERE project_id = ? AND prompts ORDER BY last_event_at DESC LIMIT ?"
        return sorted(self._db.column(sql, project_id, limit))

    def stretch(self, session_id: int, after: int) -> Stretch:
        """Count a session's work since a moment, or since it last saved a lesson."""
        rows = self._db.rows(
            "SELECT kind, origin, details ->> 'lesson', details ->> 'outcome', details ->> 'occasion' FROM memories"
            " INDEXED BY memories_by_session WHERE session_id = ? AND created_at > ? AND kind != 'message'"
            " ORDER BY created_at DESC LIMIT ?",
            *(session_id, after, _STRETCH_READ),
        )
        rows = list(takewhile(lambda row: not (row[1] == "assistant" and row[2]), rows))
        kinds, _, _, outcomes, occasions = zip(*rows, strict=True) if rows else [()] * 5
        return Stretch(
            kinds.count("observation"), kinds.count("prompt"), outcomes.count("failed"), occasions.count("refusal")
        )

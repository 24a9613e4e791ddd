"""Sessions and their lifecycle."""

from totalrecall.model.records import MAX_ID, Scope, Session
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed, within
from totalrecall.store.ledgers import Changes
from totalrecall.store.working_time import at_work

_SELECT = """
SELECT s.id, s.key, s.project_id, p.name, s.editor, s.root, s.branch, s.started_at, s.last_event_at,
       s.completed_at, s.prompts, s.size, s.is_scripted, s.is_own, s.is_incomplete, s.story_kept_until
FROM sessions s JOIN projects p ON p.id = s.project_id"""


class Sessions:
    def __init__(self, db: Database, changes: Changes) -> None:
        self._db = db
        self._changes = changes

    def get(self, session_id: int) -> Session | None:
        return next(iter(self._select("WHERE s.id = ?", session_id)), None)

    def with_key(self, key: str) -> Session | None:
        return next(iter(self._select("WHERE s.key = ?", key)), None)

    def with_key_starting(self, prefix: str, limit: int) -> list[Session]:
        return self._select("WHERE s.key >= ?1 AND s.key < ?1 || char(1114111) LIMIT ?2", prefix, limit)

    def recent(self, project_id: int | None, limit: int) -> list[Session]:
        where = "?1 IS NULL" if project_id is None else "s.project_id = ?1"
        return self._select(f"WHERE {where} ORDER BY s.last_event_at DESC LIMIT ?2", project_id, limit)

    def page(self, scope: Scope, before: Session | None, limit: int, *, with_empty: bool = False) -> list[Session]:
        """Return the sessions that were active in the scope's period, the latest first."""
        where, values = at_work(scope, with_empty=with_empty)
        return self._select(
            f"WHERE {where} AND (s.last_event_at, s.id) < (?, ?) ORDER BY s.last_event_at DESC, s.id DESC LIMIT ?",
            *values,
            *((before.last_event_at, before.id) if before else (MAX_ID, 0)),
            limit,
        )

    def after(self, session_id: int, project_id: int | None, limit: int) -> list[Session]:
        rest = "WHERE s.id > ?1 AND (?2 IS NULL OR s.project_id = ?2) ORDER BY s.id LIMIT ?3"
        return self._select(rest, session_id, project_id, limit)

    def latest_in(self, editor: str) -> Session | None:
        return next(iter(self._select("WHERE s.editor = ? ORDER BY s.last_event_at DESC LIMIT 1", editor)), None)

    def last_capture(self, editor: str | None = None) -> int | None:
        """Return when a hook of this editor last recorded here. What was imported or synced does not count."""
        at: int | None = self._db.value(
            "SELECT max(value + 0) FROM state WHERE key GLOB 'captured.' || ?", editor or "*"
        )
        return at

    def note_capture(self, editor: str, at: int) -> None:
        self._db.run("INSERT OR REPLACE INTO state VALUES ('captured.' || ?, ?)", editor, at)

    def sizes(self, ids: set[int]) -> dict[int, int]:
        return dict(self._db.rows(f"SELECT id, size FROM sessions WHERE id IN {LISTED}", listed(ids))) if ids else {}

    def count_and_mean_size(self, project_id: int | None) -> tuple[int, float]:
        where = "?1 IS NULL" if project_id is None else "project_id = ?1"
        count, mean = self._db.rows(f"SELECT count(*), avg(size) FROM sessions WHERE {where} AND size", project_id)[0]
        return count, mean or 1.0

    def open(self, key: str, project_id: int, at: int, editor: str | None = None, root: str | None = None) -> Session:
        """Return the session with this key, added if it is new."""
        if known := self.with_key(key):
            return known
        with self._db.joined():
            added = self._db.value(
                "INSERT INTO sessions (key, project_id, editor, root, started_at, last_event_at)"
                " VALUES (?1, ?2, ?3, ?4, ?5, ?5) ON CONFLICT DO NOTHING RETURNING id",
                *(key, project_id, editor, root, at),
            )
            if added:
                self._changes.add("session", "created", added, key)
        return self._select("WHERE s.key = ?", key)[0]

    def touch(self, session_id: int, at: int, branch: str | None = None) -> None:
        """Note activity. A resumed session sends events after its end, which reopen it."""
        self._db.run(
            "UPDATE sessions SET started_at = min(started_at, ?2), last_event_at = max(last_event_at, ?2),"
            " completed_at = iif(?2 > completed_at, NULL, completed_at), branch = coalesce(?3, branch) WHERE id = ?1",
            *(session_id, at, branch),
        )

    def complete(self, session: Session, at: int) -> None:
        with self._db.joined():
            self._db.run("UPDATE sessions SET completed_at = ? WHERE id = ?", at, session.id)
            self._changes.add("session", "updated", session.id, session.key)

    def catch_up_with(self, session_id: int, prompts: int, editor: str | None) -> None:
        """Take on what the same session has come to elsewhere."""
        sql = "UPDATE sessions SET prompts = max(prompts, ?), editor = coalesce(editor, ?) WHERE id = ?"
        self._db.run(sql, prompts, editor, session_id)

    def mark_own(self, session_id: int) -> None:
        self._db.run("UPDATE sessions SET is_own = 1 WHERE id = ? AND NOT is_own", session_id)

    def mark_incomplete(self, session_id: int, *, story_kept_until: int = 0) -> None:
        sql = "UPDATE sessions SET is_incomplete = 1, story_kept_until = max(story_kept_until, ?) WHERE id = ?"
        self._db.run(sql, story_kept_until, session_id)

    def of_editors(self) -> list[int]:
        """Return the ids of the sessions that an editor ran, the oldest first."""
        return self._db.column("SELECT id FROM sessions WHERE editor IS NOT NULL ORDER BY started_at, id")

    def exclude(self, digest: str, folder: str) -> None:
        self._db.run("INSERT OR REPLACE INTO excluded_sessions VALUES (?, ?)", digest, folder)

    def excluded_folder_of(self, digest: str) -> str | None:
        """Return the excluded folder in which the session with this digest of its key began."""
        folder: str | None = self._db.value("SELECT folder FROM excluded_sessions WHERE digest = ?", digest)
        return folder

    def put_in_order(self, session_id: int) -> None:
        """Number its conversation by time, after something earlier has been filled in."""
        self._db.run(
            "UPDATE memories SET message_index = turn.place FROM (SELECT id, row_number() OVER"
            " (ORDER BY created_at, id) - 1 AS place FROM memories WHERE session_id = ? AND message_index IS NOT NULL)"
            " AS turn WHERE memories.id = turn.id AND message_index != turn.place",
            session_id,
        )

    def has_a_persons(self, project_id: int) -> bool:
        sql = (
            "SELECT 1 FROM sessions WHERE project_id = ? AND editor IS NOT NULL AND NOT is_scripted AND prompts LIMIT 1"
        )
        return bool(self._db.value(sql, project_id))

    def mark_scripted(self, session_id: int, *, holds: bool = True) -> None:
        sql = "UPDATE sessions SET is_scripted = ?2 WHERE id = ?1 AND is_scripted != ?2 RETURNING key"
        with self._db.transaction():
            if key := self._db.value(sql, session_id, holds):
                self._changes.add("session", "updated", session_id, key)

    def other_editor_has(self, prompt: str, editor: str) -> bool:
        """Return whether a session of another editor than this one holds a prompt."""
        sql = (
            "SELECT 1 FROM sessions s CROSS JOIN memories m INDEXED BY memories_by_session_and_type"
            " ON m.session_id = s.id AND m.type = 'prompt' WHERE s.editor != ? AND m.content = ?"
        )
        return bool(self._db.value(sql, editor, prompt))

    def count_prompt(self, session_id: int) -> None:
        self._db.run("UPDATE sessions SET prompts = prompts + 1 WHERE id = ?", session_id)

    def branches(self, scope: Scope) -> list[str]:
        """Return the names of the branches that the scope's memories and sessions were on."""
        where, values = within(scope, any_state=True)
        sql = f"SELECT m.branch FROM memories m WHERE {where} UNION SELECT branch FROM sessions"
        sql += f" WHERE id IN (SELECT m.session_id FROM memories m WHERE {where})"
        return list(filter(None, self._db.column(sql, *values, *values)))

    def erase_branch(self, name: str, project_id: int | None) -> list[int]:
        """Take a branch's name off all that has it. Returns the sessions that were on it."""
        named = "branch = ?1 AND (?2 IS NULL OR project_id = ?2)"
        sessions = set(
            self._db.column(f"UPDATE memories SET branch = NULL WHERE {named} RETURNING session_id", name, project_id)
        )
        self._db.run(f"UPDATE sessions SET branch = NULL WHERE {named}", name, project_id)
        self._db.run(
            "UPDATE facts SET details = json_remove(details, '$.branch')"
            " WHERE kind = 'turn' AND details ->> 'branch' = ?"
            f" AND summary_id IN (SELECT id FROM memories WHERE kind = 'summary' AND session_id IN {LISTED})",
            *(name, listed(filter(None, sessions))),
        )
        return sorted(filter(None, sessions))

    def move_into_turn(self, session_id: int, number: int, since: int) -> None:
        """Move records into the turn of a last prompt that was filled in after the work which it asked for."""
        self._db.run(
            "UPDATE memories SET prompt_number = ?2 WHERE session_id = ?1 AND created_at > ?3"
            " AND prompt_number = ?2 - 1 AND NOT EXISTS (SELECT 1 FROM memories INDEXED BY memories_by_session"
            " WHERE session_id = ?1 AND created_at > ?3 AND kind = 'prompt')",
            *(session_id, number, since),
        )

    def prompt_number_at(self, session_id: int, at: int) -> int:
        sql = (
            "SELECT prompt_number FROM memories INDEXED BY memories_by_session"
            " WHERE session_id = ? AND created_at <= ? AND kind = 'prompt' ORDER BY created_at DESC LIMIT 1"
        )
        return int(self._db.value(sql, session_id, at) or 0)

    def next_message_index(self, session_id: int) -> int:
        sql = "SELECT max(message_index) + 1 FROM memories WHERE session_id = ? AND message_index IS NOT NULL"
        return int(self._db.value(sql, session_id) or 0)

    def _select(self, rest: str, *values: object) -> list[Session]:
        return [Session(*row) for row in self._db.rows(f"{_SELECT} {rest}", *values)]

"""Which memories this machine derived, from which records, and with which version of the code."""

from collections.abc import Iterable

from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed

_HAS_LOST_A_SOURCE = """EXISTS (
    SELECT 1 FROM json_each(d.sources) source WHERE NOT EXISTS (SELECT 1 FROM memories WHERE id = source.value)
    AND NOT EXISTS (SELECT 1 FROM folded WHERE id = source.value))"""
# A summary keeps its state when it is rewritten, so only other text counts as a verdict on it.
_HAS_A_VERDICT = """(m.content_hash != d.content_hash OR m.kind != 'summary' AND (
    m.state != 'current' OR m.kind = 'knowledge' AND m.confirmed
    OR EXISTS (SELECT 1 FROM shares WHERE gid = m.gid) OR EXISTS (SELECT 1 FROM memories WHERE replaced_by = m.id)
    OR EXISTS (SELECT 1 FROM conflicts WHERE dismissed AND m.id IN (older_id, newer_id))))"""


class Derivations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def note(self, memory_id: int, version: int, sources: Iterable[int]) -> None:
        """Once the memory has been stored."""
        sql = "INSERT OR REPLACE INTO derivations SELECT id, ?, content_hash, ? FROM memories WHERE id = ?"
        self._db.run(sql, version, listed(sources), memory_id)

    def version_of(self, memory_id: int) -> int | None:
        version: int | None = self._db.value("SELECT version FROM derivations WHERE memory_id = ?", memory_id)
        return version

    def sources_of(self, memory_id: int) -> list[int]:
        return self._db.column("SELECT value FROM derivations, json_each(sources) WHERE memory_id = ?", memory_id)

    def replaceable(self, session_id: int) -> set[int]:
        """Those that may be made again: derived here, from records that are all still here, and not judged since."""
        sql = (
            "SELECT m.id FROM memories m CROSS JOIN derivations d ON d.memory_id = m.id"
            f" WHERE m.session_id = ? AND NOT {_HAS_A_VERDICT} AND NOT {_HAS_LOST_A_SOURCE}"
        )
        return set(self._db.column(sql, session_id))

    def mark_spent(self, record_ids: Iterable[int]) -> None:
        sql = f"INSERT OR IGNORE INTO spent_sources SELECT id FROM memories WHERE id IN {LISTED}"
        self._db.run(sql, listed(record_ids))

    def unmark_spent(self, session_id: int, after_id: int) -> None:
        later = "SELECT id FROM memories WHERE session_id = ? AND id > ?"
        self._db.run(f"DELETE FROM spent_sources WHERE memory_id IN ({later})", session_id, after_id)

    def any_spent(self, record_ids: Iterable[int]) -> bool:
        return bool(self._db.value(f"SELECT 1 FROM spent_sources WHERE memory_id IN {LISTED}", listed(record_ids)))

    def all_wrong_by_source(self) -> set[int]:
        return set(self._db.column("SELECT memory_id FROM wrong_by_source"))

    def all_spent(self) -> set[int]:
        return set(self._db.column("SELECT memory_id FROM spent_sources"))

    def note_repeat(self, rule_id: int, prompt_id: int) -> None:
        self._db.run("INSERT OR IGNORE INTO rule_repeats VALUES (?, ?)", rule_id, prompt_id)

    def clear_repeats(self, session_id: int) -> None:
        sql = "DELETE FROM rule_repeats WHERE prompt_id IN (SELECT id FROM memories WHERE session_id = ?)"
        self._db.run(sql, session_id)

    def was_repeated(self, rule_id: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM rule_repeats WHERE rule_id = ?", rule_id))

    def mark_wrong_by_source(self, memory_id: int) -> None:
        self._db.run("INSERT OR IGNORE INTO wrong_by_source VALUES (?)", memory_id)

    def unmark_wrong_by_source(self, memory_id: int) -> bool:
        """Whether it had the mark."""
        return bool(self._db.value("DELETE FROM wrong_by_source WHERE memory_id = ? RETURNING 1", memory_id))

    def claim_session(self, session_id: int, version: int) -> None:
        """One that an earlier version began stays due for this one."""
        self._db.run("UPDATE sessions SET derived_with = ? WHERE id = ? AND derived_with IS NULL", version, session_id)

    def finish_session(self, session_id: int, version: int) -> None:
        self._db.run("UPDATE sessions SET derived_with = ? WHERE id = ?", version, session_id)

    def is_own_session(self, session_id: int) -> bool:
        return bool(self._db.value("SELECT derived_with FROM sessions WHERE id = ?", session_id))

    def own_sessions(self) -> list[int]:
        """The oldest first."""
        return self._db.column("SELECT id FROM sessions WHERE derived_with IS NOT NULL ORDER BY started_at, id")

    def newest_outdated_session(self, version: int) -> int | None:
        sql = (
            "SELECT id FROM sessions INDEXED BY sessions_by_version WHERE derived_with < ? ORDER BY last_event_at DESC"
        )
        session_id: int | None = self._db.value(f"{sql} LIMIT 1", version)
        return session_id

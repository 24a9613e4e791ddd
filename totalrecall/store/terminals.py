"""Where sessions are at work: in which process of an editor, and in which package of a monorepo."""

from totalrecall.store.database import Database

_STEADY = "iif(process_is_steady, process, NULL)"


class Terminals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def note_process(self, session_id: int, process: int) -> None:
        """Note which process ran a hook. One that runs two is the editor itself, and no passing helper of it."""
        self._db.run(
            "UPDATE sessions SET process_is_steady = process IS ?2, process = ?2"
            " WHERE id = ?1 AND NOT (process IS ?2 AND process_is_steady)",
            *(session_id, process),
        )

    def unended(self, since: int) -> list[tuple[int, int, int | None]]:
        """Return the id, project and editor's process of each session here that has been active and has not ended."""
        return self._db.rows(
            f"SELECT id, project_id, {_STEADY} FROM sessions INDEXED BY sessions_by_time WHERE last_event_at >= ?"
            " AND completed_at IS NULL AND is_own AND editor IS NOT NULL ORDER BY last_event_at DESC",
            since,
        )

    def before_clearing(self, session_id: int, since: int) -> int | None:
        """Return the session that this one follows in its terminal: one of its process, or one that has just ended."""
        found: int | None = self._db.value(
            "SELECT old.id FROM sessions new JOIN sessions old USING (project_id, editor, root)"
            " WHERE new.id = ?1 AND old.id != new.id AND old.prompts"
            " AND (old.process = new.process OR old.completed_at >= ?2)"
            " ORDER BY old.process IS new.process DESC, coalesce(old.completed_at, 0) >= ?2 DESC,"
            " old.last_event_at DESC LIMIT 1",
            *(session_id, since),
        )
        return found

    def set_package(self, session_id: int, package: str) -> None:
        self._db.run("UPDATE sessions SET package = ? WHERE id = ?", package, session_id)

    def summaries_in(self, project_id: int, package: str, limit: int) -> list[tuple[int, int | None]]:
        """Return the latest summaries, with their sessions, of work that began in a package or changed its files."""
        return self._db.rows(
            "SELECT m.id, m.session_id FROM memories m INDEXED BY summaries_by_activity"
            " WHERE m.kind = 'summary' AND m.project_id = ?1 AND m.state = 'current'"
            " AND (EXISTS (SELECT 1 FROM sessions WHERE id = m.session_id AND package = ?2)"
            " OR EXISTS (SELECT 1 FROM memory_files WHERE memory_id = m.id AND modified"
            " AND +path > ?2 || '/' AND +path < ?2 || '0')) ORDER BY m.as_of DESC LIMIT ?3",
            *(project_id, package, limit),
        )

"""This machine's side of the hub: what is shared, what was last agreed, and what waits to be sent."""

from dataclasses import astuple, dataclass

from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed

SESSION_KEY = "session/"  # no global id holds a slash
_QUEUE = "INSERT OR IGNORE INTO hub_pending SELECT ?1,"
_IN_SCOPE = "m.project_id = ?2 AND (m.kind = 'knowledge' OR NOT ?3)"
_SESSIONS = (
    f"{_QUEUE} '{SESSION_KEY}' || s.key, 0 FROM sessions s WHERE s.project_id = ?2 AND NOT ?3"
    " AND NOT instr(CAST(s.key AS BLOB), x'00')"  # which PostgreSQL cannot hold
)
_CHANGED = "changes c WHERE c.seq > ?4 AND c.source != 'hub'"


@dataclass(frozen=True)
class HubShare:
    hub_project: int
    project_id: int
    knowledge_only: bool
    pulled: int = 0
    scanned: int | None = None
    head: int = 0
    mark: str | None = None
    in_flight: str = ""


@dataclass(frozen=True)
class Agreed:
    key: str
    seq: int
    edits: str  # their ids, oldest first
    text: str
    standing: str
    links: str | None = None


class HubLedger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def shares(self) -> list[HubShare]:
        return [HubShare(*row) for row in self._db.rows("SELECT * FROM hub_shares")]

    def share_of(self, project_id: int) -> HubShare | None:
        return next((share for share in self.shares() if share.project_id == project_id), None)

    def put_share(self, share: HubShare) -> None:
        self._db.run(
            "INSERT INTO hub_shares VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (hub_project) DO UPDATE"
            " SET knowledge_only = ?3, pulled = ?4, scanned = ?5, head = ?6, mark = ?7, in_flight = ?8",
            *astuple(share),
        )

    def remove_share(self, share: HubShare) -> None:
        self._db.run("DELETE FROM hub_shares WHERE hub_project = ?", share.hub_project)

    def clear(self) -> None:
        self._db.run("DELETE FROM hub_shares")
        self._db.run("DELETE FROM hub_entries")

    def advance(self, share: HubShare, pulled: int) -> None:
        self._db.run("UPDATE hub_shares SET pulled = ? WHERE hub_project = ?", pulled, share.hub_project)

    def note_head(self, share: HubShare, head: int, mark: str | None) -> None:
        self._db.run("UPDATE hub_shares SET head = ?, mark = ? WHERE hub_project = ?", head, mark, share.hub_project)

    def note_in_flight(self, share: HubShare, edits: list[str]) -> None:
        self._db.run("UPDATE hub_shares SET in_flight = ? WHERE hub_project = ?", " ".join(edits), share.hub_project)

    def start_over(self, share: HubShare) -> None:
        """Sync from the start, as the hub has gone back in time.

        The record of edits stays, to tell which side is ahead.
        """
        with self._db.transaction():
            self.put_share(HubShare(share.hub_project, share.project_id, share.knowledge_only))
            self._db.run("UPDATE hub_entries SET seq = 0 WHERE hub_project = ?", share.hub_project)

    def queue_changes(self, share: HubShare) -> None:
        """Note what has changed here since the last look."""
        sql = "SELECT scanned, (SELECT coalesce(max(seq), 0) FROM changes) FROM hub_shares WHERE hub_project = ?"
        if all(scanned == latest for scanned, latest in self._db.rows(sql, share.hub_project)):
            return
        with self._db.transaction():
            [(scanned, latest)] = self._db.rows(sql, share.hub_project)
            values = (share.hub_project, share.project_id, share.knowledge_only)
            if scanned is None:
                self._db.run(f"{_QUEUE} gid, id FROM memories m WHERE {_IN_SCOPE}", *values)
                self._db.run(_SESSIONS, *values)
                self._db.run(f"{_QUEUE} key, 0 FROM hub_entries WHERE hub_project = ?1", share.hub_project)
            else:
                self._queue_since(values, scanned)
            self._db.run("UPDATE hub_shares SET scanned = ? WHERE hub_project = ?", latest, share.hub_project)

    def _queue_since(self, values: tuple[int, int, bool], scanned: int) -> None:
        self._db.run(
            f"{_QUEUE} c.gid, c.subject_id FROM {_CHANGED} AND ("
            f" EXISTS (SELECT 1 FROM memories m WHERE m.gid = c.gid AND {_IN_SCOPE})"
            " OR EXISTS (SELECT 1 FROM hub_entries e WHERE e.hub_project = ?1 AND e.key = c.gid))",
            *(*values, scanned),
        )
        self._db.run(
            f"{_SESSIONS.replace('s.project_id', '+s.project_id')} AND s.id IN (SELECT iif(c.subject IN"
            f" ('session', 'checkpoint'), c.subject_id, (SELECT session_id FROM memories WHERE gid = c.gid))"
            f" FROM {_CHANGED})",
            *(*values, scanned),
        )

    def queue(self, share: HubShare, key: str) -> None:
        self._db.run(f"{_QUEUE} ?2, 0", share.hub_project, key)

    def pending(self, share: HubShare, limit: int, skipping: int = 0) -> list[str]:
        sql = "SELECT key FROM hub_pending WHERE hub_project = ? ORDER BY place, key LIMIT ? OFFSET ?"
        return self._db.column(sql, share.hub_project, limit, skipping)

    def pending_among(self, share: HubShare, keys: list[str]) -> set[str]:
        sql = f"SELECT key FROM hub_pending WHERE hub_project = ? AND key IN {LISTED}"
        return set(self._db.column(sql, share.hub_project, listed(keys)))

    def count_pending(self, share: HubShare) -> int:
        return int(self._db.value("SELECT count(*) FROM hub_pending WHERE hub_project = ?", share.hub_project))

    def unqueue(self, share: HubShare, keys: list[str]) -> None:
        sql = f"DELETE FROM hub_pending WHERE hub_project = ? AND key IN {LISTED}"
        self._db.run(sql, share.hub_project, listed(keys))

    def agreed(self, share: HubShare, keys: list[str]) -> dict[str, Agreed]:
        sql = f"SELECT * FROM hub_entries WHERE hub_project = ? AND key IN {LISTED}"
        return {row[1]: Agreed(*row[1:]) for row in self._db.rows(sql, share.hub_project, listed(keys))}

    def agree(self, share: HubShare, entries: list[Agreed]) -> None:
        rows = [(share.hub_project, *vars(entry).values()) for entry in entries]
        self._db.run_each("INSERT OR REPLACE INTO hub_entries VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def note_on_hub(self, share: HubShare, keys: list[str]) -> None:
        """Note that our memories with these keys are on the hub, so that forgetting one erases it there."""
        ours = (
            f"FROM {LISTED.replace('?', '?3')} WHERE value IN (SELECT gid FROM memories WHERE project_id = ?2)"
            " OR value IN (SELECT gid FROM tombstones WHERE for_good)"
        )
        values = (share.hub_project, share.project_id, listed(keys))
        with self._db.transaction():
            self._db.run(f"INSERT OR IGNORE INTO hub_entries SELECT ?1, value, 0, '', '', '', NULL {ours}", *values)
            self._db.run(f"{_QUEUE} value, 0 {ours}", *values)

    def some_agreed(self, share: HubShare, limit: int) -> list[str]:
        """Return keys that the hub must have. They are digests, so the first few are as good as any."""
        sql = "SELECT key FROM hub_entries WHERE hub_project = ? AND seq ORDER BY key LIMIT ?"
        return self._db.column(sql, share.hub_project, limit)

    def unaccounted_for(self, keys: list[str]) -> list[str]:
        """Return the memories that are not here, though nothing here has deleted them."""
        absent = self._db.column(
            f"SELECT value FROM {LISTED} WHERE NOT instr(value, '/')"
            " AND value NOT IN (SELECT gid FROM memories) AND value NOT IN (SELECT gid FROM tombstones)",
            listed(keys),
        )
        sql = f"SELECT gid FROM changes WHERE action = 'deleted' AND gid IN {LISTED}"
        return sorted(set(absent) - set(self._db.column(sql, listed(absent)))) if absent else []

    def fetch_again(self, share: HubShare, keys: list[str]) -> None:
        with self._db.transaction():
            sql = f"DELETE FROM hub_entries WHERE hub_project = ? AND key IN {LISTED}"
            self._db.run(sql, share.hub_project, listed(keys))
            self.advance(share, 0)

    def unlinked(self, share: HubShare) -> list[Agreed]:
        sql = "SELECT * FROM hub_entries INDEXED BY hub_entries_unlinked WHERE hub_project = ? AND links IS NOT NULL"
        return [Agreed(*row[1:]) for row in self._db.rows(sql, share.hub_project)]

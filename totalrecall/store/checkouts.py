"""What git was last seen to say of each checkout. All of it can be asked again, and none of it travels."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, astuple, dataclass, replace

from totalrecall.model.records import MAX_ID
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed


@dataclass(frozen=True)
class News:
    """What has reached a branch since a moment."""

    since: int
    commits: int
    touching: int  # those in files that the user has worked on
    examples: list[tuple[str, str, str]]  # of those: the hash, the subject and a file
    merged: list[tuple[str, str]]  # the user's branches, each with its pull request's number if that is known


@dataclass(frozen=True)
class Look:
    root: str
    project_id: int
    signature: str = ""
    head: str = ""  # up to which its commits have been read
    at: int = 0
    past: int = 0  # how many of the project's sessions had begun by then
    failed_in: float = 0  # seconds, which git did not find enough
    news: News | None = None


class Checkouts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def in_use(self, since: int, limit: int) -> list[tuple[int, str]]:
        """Return the project and root of the checkouts with the latest sessions."""
        latest = "SELECT * FROM sessions WHERE last_event_at > ? ORDER BY last_event_at DESC LIMIT 500"
        sql = f"SELECT project_id, root, max(last_event_at) FROM ({latest}) WHERE root IS NOT NULL GROUP BY root"
        return [
            (project_id, root) for project_id, root, _ in self._db.rows(f"{sql} ORDER BY 3 DESC LIMIT ?", since, limit)
        ]

    def past_of(self, project_id: int, until: int) -> int:
        return int(
            self._db.value("SELECT count(*) FROM sessions WHERE project_id = ? AND started_at < ?", project_id, until)
        )

    def last_worked_at(self, project_id: int, root: str, outside_session: int | None = None) -> int | None:
        """Return when a person last worked in this checkout, or else anywhere in its project."""
        sql = "SELECT last_event_at FROM sessions WHERE project_id = ? AND prompts AND NOT is_scripted AND id IS NOT ?"
        at: int | None = self._db.value(
            f"{sql} ORDER BY root IS ? DESC, last_event_at DESC LIMIT 1", project_id, outside_session, root
        )
        return at

    def look_at(self, root: str) -> Look | None:
        return self._select("root = ?", root)

    def latest_look(self, project_id: int) -> Look | None:
        """Return the look at the checkout in which the project was last worked on, or else the latest."""
        last_used = "root IS (SELECT root FROM sessions WHERE project_id = ?1 ORDER BY last_event_at DESC LIMIT 1)"
        return self._select(f"project_id = ?1 ORDER BY {last_used} DESC, at DESC LIMIT 1", project_id)

    def put(self, look: Look) -> None:
        news = look.news and json.dumps(asdict(look.news))
        self._db.run("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(look)[:-1], news)

    def keep_only(self, project_id: int, exists: Callable[[str], bool]) -> None:
        for root in self._db.column("SELECT root FROM checkouts WHERE project_id = ?", project_id):
            if not exists(root):
                self._db.run("DELETE FROM checkouts WHERE root = ?", root)
                self.start_from(root, None)

    def drop_news(self) -> None:
        """Delete the only text that is kept here, which a forgetting may have meant."""
        self._db.run("UPDATE checkouts SET news = NULL WHERE news IS NOT NULL")

    def start_from(self, root: str, other: str | None) -> None:
        """Give a checkout the removals of another, or with None, none."""
        if other != root:
            self._db.run("DELETE FROM removals WHERE root = ?", root)
            self._db.run("INSERT INTO removals SELECT ?, name, hash, at FROM removals WHERE root = ?", root, other)

    def restore(self, root: str, names: Iterable[int], commits: Iterable[str]) -> None:
        """Delete the removals of these names, and those by these commits."""
        sql = f"DELETE FROM removals WHERE root = ? AND (name IN {LISTED} OR hash IN {LISTED})"
        self._db.run(sql, root, listed(names), listed(commits))

    def add_removals(self, root: str, removals: dict[int, tuple[str, int]]) -> None:
        rows = [(root, name, *place) for name, place in removals.items()]
        self._db.run_each("INSERT OR REPLACE INTO removals VALUES (?, ?, ?, ?)", rows)

    def removals(self, root: str, names: Iterable[int]) -> list[tuple[int, str, int]]:
        """Return those of these names that have been removed, each with the commit and its time."""
        return self._db.rows(
            f"SELECT name, hash, at FROM removals WHERE root = ? AND name IN {LISTED}", root, listed(names)
        )

    def last_removal_at(self, project_id: int) -> int:
        sql = "SELECT max(r.at) FROM checkouts c JOIN removals r USING (root) WHERE project_id = ?"
        return int(self._db.value(sql, project_id) or 0)

    def has_landed(self, edit_id: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM landings WHERE edit_id = ?", edit_id))

    def add_landings(self, landings: dict[int, tuple[str, int]]) -> None:
        sql = "INSERT OR IGNORE INTO landings SELECT id, ?2, ?3, session_id, created_at FROM memories WHERE id = ?1"
        self._db.run_each(sql, [(edit_id, *place) for edit_id, place in landings.items()])

    def delete_landings(self, commits: Iterable[str]) -> None:
        self._db.run(f"DELETE FROM landings WHERE hash IN {LISTED}", listed(commits))

    def without_landings(self, edit_ids: Iterable[int]) -> list[int]:
        return self._db.column(
            f"SELECT * FROM {LISTED} WHERE value NOT IN (SELECT edit_id FROM landings)", listed(edit_ids)
        )

    def holds_an_edit(self, commit: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM landings WHERE hash = ? LIMIT 1", commit))

    def landings(self, session_key: str, since: int, until: int = MAX_ID) -> list[tuple[str, int, int]]:
        """Return the commits that hold a session's edits of a period, in order, each with its time and an edit."""
        return self._db.rows(
            "SELECT hash, l.at, max(edit_id) FROM sessions s CROSS JOIN landings l ON l.session_id = s.id"
            " WHERE s.key = ? AND edited_at BETWEEN ? AND ? GROUP BY hash ORDER BY l.at",
            *(session_key, since, until),
        )

    def _select(self, where: str, *values: object) -> Look | None:
        for *fields, news in self._db.rows(f"SELECT * FROM checkouts WHERE {where}", *values):
            return replace(Look(*fields), news=news and News(**json.loads(news)))
        return None

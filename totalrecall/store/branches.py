"""The branches on which sessions worked, and what git says has become of each."""

from dataclasses import astuple, dataclass
from typing import Literal

from totalrecall.store.database import Database

# "main" is the one that others are merged into. Of an "unknown" one, git has shown at most that it was deleted.
BranchState = Literal["main", "merged", "open", "dropped", "unknown"]
USUAL_MAIN_LINES = ("main", "master", "trunk", "develop")

_OF_BRANCH = "FROM memories m INDEXED BY memories_by_type WHERE m.project_id = ?1 AND m.branch = b.name AND m.type"
_WORKED_ON = f"""
WITH b AS (
    SELECT f.details ->> 'branch' AS name, min(f.at) AS first_at, max(f.details ->> 'ended_at') AS last_at
    FROM memories m INDEXED BY summaries_by_activity CROSS JOIN facts f INDEXED BY facts_by_kind
    ON f.summary_id = m.id AND f.kind = 'turn' WHERE m.project_id = ?1 AND m.kind = 'summary' AND name IS NOT NULL
    GROUP BY name ORDER BY last_at DESC LIMIT ?2)
SELECT name, first_at, last_at,
    (SELECT group_concat(details ->> 'number', ' ') {_OF_BRANCH} = 'pull-request'),
    (SELECT title {_OF_BRANCH} = 'commit' ORDER BY created_at DESC),
    coalesce((SELECT details ->> 'hash' {_OF_BRANCH} = 'commit' ORDER BY created_at DESC), (
        SELECT hash FROM landings l CROSS JOIN memories m ON m.id = edit_id
        WHERE l.edited_at BETWEEN first_at AND last_at AND m.project_id = ?1 AND m.branch = b.name
        ORDER BY edited_at DESC))
FROM b"""


@dataclass(frozen=True)
class BranchWork:
    """What sessions recorded on a branch on which they changed files."""

    name: str
    first_at: int
    last_at: int
    numbers: list[str]  # of its pull requests
    last_subject: str | None  # of its last commit
    last_commit: str | None  # the hash of that, or of one that holds its last edit


@dataclass(frozen=True)
class Branch:
    name: str
    state: BranchState = "unknown"
    tip: str = ""  # the last commit that it was seen to have
    merged_by: str = ""  # the main line's commit
    merged_at: int = 0  # which stays if more is committed afterwards
    number: str = ""  # of its pull request
    seen: str = ""  # all that its state followed from

    def is_unmerged_at(self, at: int) -> bool:
        """Return whether what was done on it at a moment is known not to be on the main line."""
        return self.state not in ("main", "merged") and bool(self.tip) and at > self.merged_at


class Branches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def worked_on(self, project_id: int, limit: int) -> list[BranchWork]:
        """Return the latest branches on which a project's files were changed."""
        return [
            BranchWork(name, first_at, last_at, (numbers or "").split(), subject, commit)
            for name, first_at, last_at, numbers, subject, commit in self._db.rows(_WORKED_ON, project_id, limit)
        ]

    def of_project(self, project_id: int) -> list[Branch]:
        return self._select("project_id = ?", project_id)

    def named(self, project_id: int, name: str) -> Branch | None:
        return next(iter(self._select("project_id = ? AND name = ?", project_id, name)), None)

    def put(self, project_id: int, branch: Branch) -> None:
        self._db.run("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", project_id, *astuple(branch))

    def drop_unrecorded(self) -> None:
        """Delete the branches that no session's story names any longer."""
        named = "SELECT details ->> 'branch' AS name FROM facts WHERE kind = 'turn' AND name IS NOT NULL"
        self._db.run(f"DELETE FROM branches WHERE name NOT IN ({named})")

    def _select(self, where: str, *values: object) -> list[Branch]:
        return [Branch(*row[1:]) for row in self._db.rows(f"SELECT * FROM branches WHERE {where}", *values)]

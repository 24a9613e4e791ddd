"""References to GitHub's issues and pull requests."""

from dataclasses import astuple, dataclass, fields

from totalrecall.store.database import Database


@dataclass(frozen=True, kw_only=True)
class Link:
    memory_id: int | None = None
    session: str | None = None
    repo: str
    issue_number: int | None = None
    pr_number: int | None = None
    event_type: str
    action: str | None = None
    title: str | None = None
    url: str | None = None
    author: str | None = None
    created_at: int


_COLUMNS = [field.name for field in fields(Link)]


class GithubLinks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, link: Link) -> bool:
        """Add a link. Return False if it is there already."""
        same = " AND ".join(f"{column} IS ?" for column in _COLUMNS)
        if self._db.value(f"SELECT 1 FROM github_links WHERE {same}", *astuple(link)):
            return False
        marks = ", ".join("?" * len(_COLUMNS))
        self._db.run(f"INSERT INTO github_links ({', '.join(_COLUMNS)}) VALUES ({marks})", *astuple(link))
        return True

    def find(self, limit: int = -1, text: str | None = None, **equal: object) -> dict[int, Link]:
        """Return links by id, newest first. A filter of None is no filter."""
        given = {column: value for column in _COLUMNS if (value := equal.get(column)) is not None}
        where = "".join(f" AND {column} = ?" for column in given)
        rows = self._db.rows(
            f"SELECT id, {', '.join(_COLUMNS)} FROM github_links"
            f" WHERE instr(lower(concat_ws(' ', repo, title, url)), lower(?)){where}"
            " ORDER BY created_at DESC, id DESC LIMIT ?",
            *(text or "", *given.values(), limit),
        )
        return {row[0]: Link(**dict(zip(_COLUMNS, row[1:], strict=True))) for row in rows}

    def repositories(self) -> list[tuple[str, int, int]]:
        """Return each repository with its number of links and the time of the last."""
        return self._db.rows("SELECT repo, count(*), max(created_at) FROM github_links GROUP BY repo ORDER BY 2 DESC")

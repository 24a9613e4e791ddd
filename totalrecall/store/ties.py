"""The ties between memories and files."""

from totalrecall.records import Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import within


class Ties:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of_session(self, scope: Scope, *, modified: bool, limit: int) -> list[str]:
        """The project's files that a session changed, or only looked at; those it came back to most come first."""
        where, values = within(scope)
        return self._db.column(
            "SELECT f.path FROM memories m JOIN memory_files f ON f.memory_id = m.id"
            f" WHERE {where} AND m.kind = 'observation' AND f.path NOT GLOB '/*' AND f.path NOT GLOB '?:/*'"
            " GROUP BY f.path"
            " HAVING max(f.modified) = ? ORDER BY count(*) DESC, min(m.id) LIMIT ?",
            *(*values, modified, limit),
        )

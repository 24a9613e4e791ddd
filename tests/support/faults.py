"""What the fault tests share."""

import sqlite3
from contextlib import closing

from tests.support import EXAMPLES
from totalrecall.core import Core

EFFORT = EXAMPLES / 100


def query(path, sql):
    """As any other SQLite client would."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def contents(home):
    """Every memory's text, after a check of the database, both indexes and the running counts."""
    with Core(home) as core:
        integrity = core.store.integrity
        assert (integrity.damage(), integrity.keyword_index_agrees(), integrity.vector_index_agrees()) == (
            [],
            True,
            True,
        )
        found = core.store.db.column("SELECT content FROM memories WHERE kind != 'summary' ORDER BY content")
        assert core.store.memories.total() == core.store.db.value("SELECT count(*) FROM memories")
        return found

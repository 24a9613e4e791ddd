"""Checking the database and its indexes, and keeping them quick."""

import apsw

from totalrecall.model.kinds import TOOL_TYPES
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed


class Integrity:
    def __init__(self, db: Database) -> None:
        self._db = db

    def damage(self) -> list[str]:
        """Return damage to the memories themselves. The indexes can be rebuilt, so they are checked apart."""
        tables = self._db.column("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'")
        found = [
            line for table in tables for line in self._db.column(f'PRAGMA integrity_check("{table}")') if line != "ok"
        ]
        return found + [f"a row of {table} points nowhere" for table in self._db.column("PRAGMA foreign_key_check")]

    def keyword_index_agrees(self) -> bool:
        try:
            with self._db.connection() as connection:
                try:
                    sound = connection.execute("PRAGMA integrity_check(memory_words)").get == "ok"
                except apsw.CorruptError:
                    return False
            return sound and self._same_ids("SELECT id FROM memories", "SELECT rowid FROM memory_words")
        except apsw.SQLError:
            return False

    def vector_index_agrees(self) -> bool:
        passed_over = (
            f"SELECT id FROM memories WHERE type NOT IN {LISTED}"
            " EXCEPT SELECT memory_id FROM embeddings EXCEPT SELECT memory_id FROM embedding_queue LIMIT 1"
        )
        if self._db.rows(passed_over, listed(TOOL_TYPES)):
            return False
        if self._db.vector_problem or not self._db.value("SELECT 1 FROM embeddings LIMIT 1"):
            return True
        try:
            return self._same_ids("SELECT id FROM embeddings", "SELECT rowid FROM embedding_signs")
        except apsw.SQLError:
            return False

    def optimise(self) -> None:
        """Compact the indexes in steps that each hold the write lock only briefly."""
        for _ in range(100):
            with self._db.transaction(), self._db.connection() as connection:
                before = connection.total_changes()
                self._db.run("INSERT INTO memory_words (memory_words, rank) VALUES ('merge', 200)")
                if connection.total_changes() - before < 2:  # nothing was left to merge
                    break
        with self._db.transaction():
            self._db.rows("PRAGMA optimize = 0x10012")  # every table, from a bounded sample
        self._db.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def _same_ids(self, first: str, second: str) -> bool:
        return not any(self._db.rows(f"{a} EXCEPT {b} LIMIT 1") for a, b in ((first, second), (second, first)))

"""The FTS5 index. It is read one term at a time, so that ranking can weigh terms by project."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from totalrecall.language.words import indexable
from totalrecall.model.records import Draft, Scope
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, by_time, listed, within

# A memory's id, its session's id if it is something said, and BM25's term-frequency part (from 0 to 2.2).
Posting = tuple[int, int | None, float]
Words = tuple[str, str, str]  # of a memory's title, body and labels

_STRENGTH = "min(2.2, bm25(memory_words, 3, 1, 1) / ?)"  # weights of title, body and labels
_CONVERSATION = "iif(m.kind IN ('prompt', 'message'), m.session_id, NULL)"
_INSERT = "INSERT INTO memory_words (rowid, title, body, labels) VALUES (?, ?, ?, ?)"
_JOIN = "FROM memory_words w CROSS JOIN memories m INDEXED BY memories_for_search ON m.id = w.rowid"


@dataclass(frozen=True)
class Phrase:
    """One or more adjacent words. Its text is never read as query syntax."""

    text: str
    prefix: bool = False

    @classmethod
    def of(cls, text: str) -> "Phrase":
        """Return a phrase that matches wherever the text stands. Its last word may have been cut, so it is left out."""
        words = indexable(text.lower()).split()
        return cls(" ".join(words[:-1] or words))

    @property
    def expression(self) -> str:
        return '"' + self.text.replace('"', '""').replace("\0", " ") + ('"*' if self.prefix else '"')


def _built_in_weight(frequency: int, total: int) -> float:
    """Return the factor that bm25() multiplies by, which is near zero for most words of a small store."""
    return -max(math.log((max(total - frequency, 0) + 0.5) / (frequency + 0.5)), 1e-6)


def words_of(draft: Draft, full_text: str) -> Words:
    if not draft.details.is_searched:
        return "", "", ""
    # These titles only repeat the first words of the content.
    title = "" if draft.kind in ("prompt", "message") else draft.title
    named_type = [draft.type] if draft.kind == "knowledge" else []  # as in "the queue decision"
    labels = " ".join(draft.files + draft.concepts + named_type)
    return title and indexable(title), indexable(full_text), labels and indexable(labels)


class Keywords:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._held_back: dict[int, Words] | None = None

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Run a transaction, or part of one, that indexes at its end. FTS5 writes a new segment at every savepoint."""
        with self._db.joined():
            held_back: dict[int, Words] = {}
            self._held_back = held_back
            try:
                yield
            finally:
                self._held_back = None
            sql = f"SELECT id FROM memories INDEXED BY memories_for_search WHERE id IN {LISTED} ORDER BY id"
            kept = self._db.column(sql, listed(held_back))
            self._db.run_each(_INSERT, [(memory_id, *held_back[memory_id]) for memory_id in kept])

    def add(self, memory_id: int, words: Words) -> None:
        if self._held_back is None:
            self._db.run(_INSERT, memory_id, *words)
        else:
            self._held_back[memory_id] = words

    def empty(self) -> None:
        """Make the index anew, as a damaged one cannot even be deleted from."""
        definition = self._db.value("SELECT sql FROM sqlite_schema WHERE name = 'memory_words'")
        self._db.run("DROP TABLE memory_words")
        self._db.run(definition)
        self._db.run("INSERT INTO memory_words (memory_words, rank) VALUES ('secure-delete', 1)")

    def remove(self, memory_id: int) -> None:
        self._db.run("DELETE FROM memory_words WHERE rowid = ?", memory_id)

    def remove_many(self, ids: list[int]) -> None:
        """Remove many memories, inside a transaction, by writing the index anew.

        That is quicker than wiping each word.
        """
        secure_delete = "INSERT INTO memory_words (memory_words, rank) VALUES ('secure-delete', ?)"
        self._db.run(secure_delete, 0)
        self._db.run(f"DELETE FROM memory_words WHERE rowid IN {LISTED}", listed(ids))
        self._db.run("INSERT INTO memory_words (memory_words) VALUES ('optimize')")
        self._db.run(secure_delete, 1)

    def frequency(self, phrase: Phrase, most: int = -1) -> int:
        """Return how many memories of all projects hold the phrase, counting no further than `most`."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM memory_words(?) LIMIT ?)"
        return int(self._db.value(sql, phrase.expression, most))

    def postings(self, phrase: Phrase, frequency: int, total: int, scope: Scope, most: int) -> list[Posting]:
        """Return the newest memories in scope that hold a phrase which `frequency` of all `total` memories hold."""
        where, values = within(scope)
        return self._db.rows(
            f"SELECT m.id, {_CONVERSATION}, {_STRENGTH} {_JOIN}"
            f" WHERE memory_words MATCH ? AND {where} ORDER BY w.rowid DESC LIMIT ?",
            *(_built_in_weight(frequency, total), phrase.expression, *values, most),
        )

    def all_holding(self, phrase: Phrase, most: int | None = None) -> str:
        """Return the holders' ids in order, with commas between.

        As one value they cost a twentieth of what postings do.
        """
        rows = "memory_words(?)" if most is None else f"(SELECT rowid FROM memory_words(?) LIMIT {most:d})"
        return str(self._db.value(f"SELECT group_concat(rowid) FROM {rows}", phrase.expression) or "")

    def strengths(self, phrase: Phrase, frequency: int, total: int, ids: list[int]) -> list[tuple[int, float]]:
        """Return a phrase's strength in these memories.

        With the +, FTS5 reads the list once, where it would start afresh for each.
        """
        sql = f"SELECT rowid, {_STRENGTH} FROM memory_words(?) WHERE +rowid IN {LISTED}"
        return self._db.rows(sql, _built_in_weight(frequency, total), phrase.expression, listed(ids))

    def dated(self, scope: Scope, since: int, until: int, most: int) -> list[Posting]:
        where, values = by_time(scope)
        sql = f"SELECT m.id, {_CONVERSATION}, 1.0 FROM memories m {where} AND m.created_at BETWEEN ? AND ?"
        return self._db.rows(f"{sql} LIMIT ?", *values, since, until - 1, most)

    def holding(self, phrase: Phrase, scope: Scope, most: int) -> list[int]:
        where, values = within(scope)
        sql = f"SELECT m.id {_JOIN} WHERE memory_words MATCH ? AND {where} ORDER BY w.rowid DESC LIMIT ?"
        return self._db.column(sql, phrase.expression, *values, most)

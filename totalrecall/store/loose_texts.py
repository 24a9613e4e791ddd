"""Text that is kept outside the `memories` table and its indexes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from totalrecall.store.database import Database

_COLUMNS = {  # by table and its key
    ("versions", "rowid"): ("changes", "content"),
    ("checkpoints", "id"): ("task", "progress", "next_steps", "open_questions", "relevant_files"),
    ("checkpoint_items", "rowid"): ("title", "text"),
    ("facts", "id"): ("text", "details"),
    ("github_links", "id"): ("title", "url"),
    ("notices", "id"): ("body",),
    ("shares", "gid"): ("theirs",),
}
_JSON = ("relevant_files", "details")
_PAGE = 500


@dataclass(frozen=True)
class LooseText:
    table: str
    key: str
    row: int | str
    column: str
    value: Any


class LooseTexts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def __iter__(self) -> Iterator[LooseText]:
        for (table, key), columns in _COLUMNS.items():
            sql = f"SELECT {key}, {', '.join(columns)} FROM {table} WHERE {key} > ? ORDER BY {key} LIMIT {_PAGE}"
            after: int | str = "" if key == "gid" else 0
            while rows := self._db.rows(sql, after):
                for row, *texts in rows:
                    for column, text in zip(columns, texts, strict=True):
                        if text:
                            yield LooseText(table, key, row, column, json.loads(text) if column in _JSON else text)
                after = rows[-1][0]

    def change(self, text: LooseText, value: Any) -> None:
        stored = json.dumps(value, ensure_ascii=False) if text.column in _JSON else value
        self._db.run(f"UPDATE {text.table} SET {text.column} = ? WHERE {text.key} = ?", stored, text.row)

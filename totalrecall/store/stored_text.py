"""A memory's text in the form that the tables take. Making it needs no database, so any process can."""

import json
from typing import NamedTuple

from totalrecall.language.text import estimate_tokens
from totalrecall.language.words import announces_change
from totalrecall.memory.records import Draft
from totalrecall.store.keywords import Words, words_of
from totalrecall.store.memories import LISTS

_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Columns(NamedTuple):
    type: str
    title: str
    content: str
    details: str
    content_hash: str
    announces_change: bool
    tokens: int


class StoredText(NamedTuple):
    columns: Columns
    words: Words
    files: dict[str, bool]  # whether each was modified

    @classmethod
    def of(cls, draft: Draft, content_hash: str) -> "StoredText":
        details = draft.details.as_dict() | {name: labels for name in LISTS if (labels := getattr(draft, name))}
        files = dict.fromkeys(draft.files_read, False) | dict.fromkeys(draft.files_modified, True)
        full_text = draft.full_text
        columns = Columns(
            draft.type,
            draft.title,
            draft.content,
            _as_json(details),
            content_hash,
            draft.origin != "tool" and announces_change(f"{draft.title}\n{draft.content}"),
            estimate_tokens(draft.title + full_text),
        )
        return cls(columns, words_of(draft, full_text), files)

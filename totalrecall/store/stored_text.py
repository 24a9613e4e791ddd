"""A memory's text in the form that the tables take. Making it needs no database, so any process can."""

import json
from typing import Any, NamedTuple

from totalrecall.language.text import estimate_tokens
from totalrecall.language.words import announces_change
from totalrecall.memory.records import Draft
from totalrecall.store.keywords import Words, words_of
from totalrecall.store.memories import LISTS

_as_json = json.JSONEncoder(ensure_ascii=False).encode


class StoredText(NamedTuple):
    columns: dict[str, Any]
    words: Words
    files: dict[str, bool]  # whether each was modified

    @classmethod
    def of(cls, draft: Draft, content_hash: str) -> "StoredText":
        lists = {name: getattr(draft, name) for name in LISTS if getattr(draft, name)}
        columns = {
            "type": draft.type,
            "title": draft.title,
            "content": draft.content,
            "details": _as_json(draft.details.as_dict() | lists),
            "content_hash": content_hash,
            "announces_change": draft.origin != "tool" and announces_change(f"{draft.title}\n{draft.content}"),
            "tokens": estimate_tokens(draft.title + draft.full_text),
        }
        return cls(columns, words_of(draft), {path: path in draft.files_modified for path in draft.files})

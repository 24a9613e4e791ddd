"""A memory's text in the form that the tables take. Making it needs no database, so any process can."""

import hashlib
from typing import NamedTuple

from pydantic_core import to_json

from totalrecall.language.text import estimate_tokens
from totalrecall.language.words import announces_change
from totalrecall.memory.records import Draft
from totalrecall.store.keywords import Words, words_of
from totalrecall.store.memories import LISTS

COLUMNS = ("type", "title", "content", "details", "content_hash", "announces_change", "tokens")


class StoredText(NamedTuple):
    columns: tuple[str, str, str, str, str, bool, int]  # see COLUMNS
    words: Words
    files: dict[str, bool]  # whether each was modified

    @property
    def content_hash(self) -> str:
        return self.columns[4]

    @classmethod
    def of(cls, draft: Draft) -> "StoredText":
        """The draft must have been redacted, or rotating a token would make an old note look new."""
        details = draft.details.as_dict() | {name: given for name in LISTS if (given := getattr(draft, name))}
        files = dict.fromkeys(draft.files_read, False) | dict.fromkeys(draft.files_modified, True)
        full_text, labels = draft.full_text, draft.files + draft.concepts
        identity = "\0".join([draft.kind, draft.type, draft.title, full_text, *labels])
        columns = (
            draft.type,
            draft.title,
            draft.content,
            to_json(details).decode(),
            hashlib.sha256(identity.encode()).hexdigest(),
            draft.origin != "tool" and announces_change(f"{draft.title}\n{draft.content}"),
            estimate_tokens(draft.title + full_text),
        )
        return cls(columns, words_of(draft, full_text), files)

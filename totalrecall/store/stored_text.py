"""A memory's text in the form that the tables take. Making it needs no database, so any process can."""

from typing import NamedTuple

from totalrecall.language.text import estimate_tokens
from totalrecall.language.words import announces_change
from totalrecall.model.records import Draft
from totalrecall.store.keywords import Words, words_of
from totalrecall.store.memories import LISTS

COLUMNS = ("type", "title", "content", "details", "content_hash", "announces_change", "tokens")


class StoredText(NamedTuple):
    columns: tuple[str, str, str, str, str, bool, int]  # see COLUMNS
    words: Words
    files: dict[str, bool]  # whether each was modified

    @classmethod
    def of(cls, draft: Draft, content_hash: str) -> "StoredText":
        import pydantic_core

        details = draft.details.as_dict() | {name: labels for name in LISTS if (labels := getattr(draft, name))}
        files = dict.fromkeys(draft.files_read, False) | dict.fromkeys(draft.files_modified, True)
        full_text = draft.full_text
        columns = (
            draft.type,
            draft.title,
            draft.content,
            pydantic_core.to_json(details).decode(),
            content_hash,
            draft.origin != "tool" and announces_change(f"{draft.title}\n{draft.content}"),
            estimate_tokens(draft.title + full_text),
        )
        return cls(columns, words_of(draft, full_text), files)

"""Removing a secret wherever it recurs in its session, where nothing else may give it away."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar
from urllib.parse import quote

from totalrecall.memory.redaction import redact_values
from totalrecall.memory.redaction.values import replace_spans
from totalrecall.model.records import Draft, Memory, Scope
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase

_SHORTEST, _LONGEST = 4, 500
_LOOKED_BACK = 2000  # records
# A value starts a word, or follows an option such as -p or an escape such as \n or %3D.
_START = r"(?:(?<![^\W_])|(?<=\s-[A-Za-z])|(?<=\\[nt])|(?<=%[0-9A-F]{2})|(?<![ -~]))"
_END = r"(?![A-Za-z0-9])"

T = TypeVar("T")
D = TypeVar("D", bound=Draft)


class SessionSecrets:
    """The values that have been removed from one session."""

    def __init__(self, store: Store, session: str) -> None:
        self._store = store
        self._session = session
        self._known = store.removed_values.of(session)

    def learn(self, values: Iterable[str]) -> list[str]:
        """Remember values, also as a URL or a shell would spell them. Returns the spellings that are new."""
        spellings = {form for value in values for form in _spellings(value) if _SHORTEST <= len(form) <= _LONGEST}
        new = [form for form in sorted(spellings) if self._store.removed_values.add(self._session, form)]
        self._known += [(len(form), self._store.removed_values.digest(form)) for form in new]
        return new

    def __bool__(self) -> bool:
        return bool(self._known)

    def is_used_elsewhere(self, word: str) -> bool:
        session = self._store.sessions.with_key(self._session)
        return bool(
            self._store.keywords.holding(Phrase(word), Scope(outside_session=session.id if session else None), 1)
        )

    def remove_from(self, value: T) -> T:
        """Return a text, or a JSON-like value, without them."""
        cleaned: T = redact_values(value, self._without, by_name=False) if self._known else value
        return cleaned

    def remove_from_draft(self, draft: D) -> D:
        texts: dict[str, Any] = {
            name: self.remove_from(getattr(draft, name)) for name in ("title", "content", "concepts")
        }
        return replace(draft, **texts, details=draft.details.from_dict(self.remove_from(draft.details.as_dict())))

    def stored_with(self, values: list[str]) -> list[Memory]:
        """Return the session's recent memories that hold one of these values, from before it was recognised."""
        session = self._store.sessions.with_key(self._session) if values else None
        return self._store.memories.holding_text(session.id, values, _LOOKED_BACK) if session else []

    def _without(self, text: str) -> str:
        met, digest = self._store.removed_values.met.copy(), self._store.removed_values.digest
        values = [met[known] for _, known in self._known if known in met and met[known] in text]
        unmet = {known for _, known in self._known if known not in met}
        lengths = {length for length, known in self._known if known in unmet and length <= len(text)}
        candidates = {word for length in lengths for word in _candidates(length).findall(text)}
        values += [word for word in candidates if digest(word) in unmet]
        places = (re.finditer(_START + re.escape(value) + _END, text) for value in values)
        return replace_spans(text, [found.span() for found in chain.from_iterable(places)])


@lru_cache(maxsize=256)
def _candidates(length: int) -> re.Pattern[str]:
    return re.compile(rf"{_START}(?=(\S.{{{length - 2}}}\S){_END})")


def _spellings(value: str) -> set[str]:
    escaped = re.sub(r"""([\\$`"])""", r"\\\1", value)
    return {value, quote(value, safe="", errors="replace"), escaped, re.sub(r"([^\w./:=@%+,-])", r"\\\1", value)}

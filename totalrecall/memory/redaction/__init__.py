"""Removing secrets from text. The name of a secret stays, so it can still be searched for.

Time must stay linear in the input. So every pattern starts at a literal or at the start of a word,
and every repeat is bounded, or possessive and consumed by the match.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from totalrecall.language.prefilters import Prefilter
from totalrecall.language.secret_names import IN_A_NAME, sensitivity_of
from totalrecall.language.text import keep_ends, printable, well_formed
from totalrecall.memory.redaction.assignments import named_secrets
from totalrecall.memory.redaction.blocks import remove_blocks
from totalrecall.memory.redaction.columns import SIGN_OF_A_COLUMN, secrets_in_columns
from totalrecall.memory.redaction.commands import SIGN_OF_FEEDING, fed_secrets
from totalrecall.memory.redaction.fields import SIGN_OF_A_FIELD, filled_secrets
from totalrecall.memory.redaction.labels import LABELS, labelled_secrets
from totalrecall.memory.redaction.places import PLACES, placed_secrets
from totalrecall.memory.redaction.tokens import TOKEN, remove_tokens
from totalrecall.memory.redaction.values import PRIVATE, REDACTED, Span, replace_spans

__all__ = ["PRIVATE", "REDACTED", "holds_secret", "redact", "redact_captured", "redact_values", "secrets_in"]

_SHORT, _LONG = 300, 100_000  # characters
_FINDERS = (
    (PLACES, placed_secrets),
    (Prefilter(IN_A_NAME), named_secrets),
    (LABELS, labelled_secrets),
    (SIGN_OF_A_COLUMN, secrets_in_columns),
    (SIGN_OF_A_FIELD, filled_secrets),
    (SIGN_OF_FEEDING, fed_secrets),
)
# Spaces and signs that text from a browser or another script has in place of ours. Each is one character.
_PLAIN_SIGNS = list(zip("\xa0\u2007\u2009\u202f\u3000：＝“”„‘’", '     :="""\'\'', strict=True))
_ANY_SIGN = Prefilter(
    "(?i)private>|-----BEGIN ",
    *TOKEN.patterns,
    *(pattern for prefilter, _ in _FINDERS for pattern in prefilter.patterns),
)


def redact(text: str) -> str:
    return _examine(text)[0]


def _examine(text: str) -> tuple[str, tuple[str, ...]]:
    """Return the text without its secrets, and the secrets."""
    if len(text) <= _SHORT:
        return _redact_short(text)
    return _redact_recent(text) if len(text) <= _LONG else _redact(text)


def _redact(text: str) -> tuple[str, tuple[str, ...]]:
    # On a long text, one prefilter for everything is slower than each part's own.
    if len(text) <= _SHORT and not _ANY_SIGN.may_match(text):
        return well_formed(text), ()
    whole = remove_blocks(well_formed(text))
    text = remove_tokens(whole)
    spans = _spans(text)
    tokens = TOKEN.findall(whole) if text != whole else []
    return replace_spans(text, spans), (*tokens, *(text[start:end] for start, end in spans))


def _spans(text: str) -> list[Span]:
    for sign, plain in _PLAIN_SIGNS:  # far quicker than `translate`
        text = text.replace(sign, plain)
    finders = [find for prefilter, find in _FINDERS if prefilter.may_match(text)]
    lowered = text.encode("ascii", "replace").lower().decode() if finders else ""  # as long as the text
    return [span for find in finders for span in find(text, lowered)]


_redact_short = lru_cache(1024)(_redact)  # names, paths and titles come again and again
_redact_recent = lru_cache(16)(_redact)  # a text passes here for its key, for its draft and in the writer


def redact_captured(text: str, limit: int) -> str:
    """Return a text made printable, redacted, and only then shortened, so that no cut leaves half a secret."""
    # The margin is far longer than a secret, and spares a search of megabytes that would be dropped.
    bounded = keep_ends(remove_blocks(printable(text)), 2 * limit + 65_536)
    return keep_ends(redact(bounded), limit)


def redact_values(value: Any, clean: Callable[[str], str] = redact, *, by_name: bool = True) -> Any:
    """Redact every string in a JSON-like value, and whatever a secret's name points to."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, (list, tuple)):
        return type(value)(redact_values(item, clean, by_name=by_name) for item in value)
    if isinstance(value, dict):
        return {
            clean(name): REDACTED
            if by_name and isinstance(item, str) and sensitivity_of(name) in ("password", "secret")
            else redact_values(item, clean, by_name=by_name)
            for name, item in value.items()
        }
    return value


def holds_secret(value: Any) -> bool:
    """Return whether redaction would take something out of a JSON-like value."""
    return bool(redact_values(value) != redact_values(value, well_formed, by_name=False))


def secrets_in(text: str) -> tuple[str, ...]:
    """Return the values that `redact` takes out of a text, apart from whole blocks."""
    return _examine(text)[1]

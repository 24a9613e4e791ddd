"""Telling a secret from what stands in its place in code and prose, by its looks alone."""

import re
from collections.abc import Iterable

from totalrecall.language.words import STOP_WORDS

REDACTED = "[REDACTED]"
PRIVATE = "[private]"

Span = tuple[int, int]

_SYLLABLES = re.compile(r"[A-Z]?[a-z]{3,}+|[A-Z][a-z]{2}|(?<![A-Za-z0-9])(?:[A-Z]{3,}+(?![a-z0-9])|[a-z]{2}(?=[._-]))")
_CAPITALS_INSIDE = re.compile(r"[a-z][A-Z]{2}")
_VOWEL = re.compile(r"[aeiouyAEIOUY]")
_KINDS = [re.compile(kind) for kind in ("[a-z]", "[A-Z]", r"\d", r"[^\w\s]")]
_GENERATED = re.compile(r"(?=[^\d]*\d)(?=[^a-z]*[a-z])(?=[^A-Z]*[A-Z]|[0-9a-z]{24})[\w+/=-]{10,}$")
_IDENTIFIER = re.compile(r"[0-9a-f]{8}-|\w+://|\d{4}-\d\d-|[a-z]{4,}[:_-][a-z\d]+[:_-][a-z\d]+[:_-]")
_PLACEHOLDER = re.compile(
    r"""\[(?:REDACTED|private).* | (?:op|vault|file)://\S+ | REDACTED | \\ | \[\^.*[\]+*]
      | \\?\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?|\d|\{[\w.]+\}) | \{[\w.\[\]]*\} | %\(?[A-Za-z_]*\)?[sdvq%] | <[\w -]*>
      | [*.…xX•_-]+ | [~^<>=v]{0,2}\d+\.\d+[\w.-]{0,12}
      | (?i:true|false|none|null|nil|undefined|yes|no|required|optional|bearer|basic|include|omit|same-origin|inherit)
      | (?i:(?:your|insert|paste|replace)[-_ ][a-z_ -]{1,40}|[a-z_-]{1,40}[-_]here)""",
    re.VERBOSE | re.DOTALL,
)
_LEADS_ELSEWHERE = re.compile(
    r"""\\?\$[{(] | \$[A-Za-z_][\w:]*$ | \{\{ | <[\w -]*$ | \#\{
      | (?:~|\.{1,2})?/[a-z.][\w.-]*/[\w./-]*$ | (?:env|vault|arn|ssm):[\w/:-]+$
      | (?:[a-z_-]+/)+[a-z_-]+\.[a-z]{1,4}\b | [A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)$""",
    re.VERBOSE,
)
# How a secret is made or kept, which is what a note on the design puts after its name.
_TECHNIQUE = re.compile(
    r"""(?: argon2(?:id?|d)? | [bs]crypt | pbkdf2 | hmac | md5 | sha-?\d{1,3} | blake[23][bs]? | aes-?\d{0,3}
          | x?chacha20 | rsa-?\d{0,4} | ed25519 | [hrep]s(?:256|384|512) | base(?:32|58|62|64)(?:url)? | utf-?\d\d?
          | oauth2? | jwt | uuid-?v?\d? | [2m]fa | totp | x\.?509 | 1password | keychain | vault
          | (?:var)?char\(\d+ | u?int\d\d? | \d{1,4}-(?:bit|byte|char|character|digit|minute|hour|day)s?
          | \d{1,3}(?:ms|s|m|min|h|d) | hashed | encrypted | rotated | expired | missing | invalid | unset | empty
        )(?:[-/+](?:[a-z]{2,10}|sha\d{1,3}|poly1305))*[.,;:)]*""",
    re.VERBOSE | re.IGNORECASE,
)
_EXPRESSION = re.compile(r"[!&*@]?[A-Za-z_$][\w.?:$!]*[(\[<]|[A-Za-z_$]\w*(?:\??\.[A-Za-z_]\w*)+!?$|[(\[{|>=]")
_CALL_OR_INDEX = re.compile(
    r"[!&*]?[A-Za-z_]+(?:\.[A-Za-z_]+)*(?:\[[\w+-]{0,12}\]?|\([a-z\d_.,]{0,12}\)?)(?:\.[a-z]\w+\(?)*"
)
_NO_PASSWORD = re.compile(
    r"""[(\[*_]*[a-z]+(?:['’/_-][a-z]+)?[)\]*_!?]* | [a-z]+(?:_[a-z]+)+ | [A-Z]+(?:_[A-Z]+)+ | \w+://.* | \d+-[a-z]+
      | [A-Za-z_$][a-z]+(?:[A-Z][a-z]+)*(?:(?:\.|->|::)[A-Za-z_]{2,})*(?:\(\)?|\([a-z_,.]+\)?|\[[a-z_]*\]?)
      | [a-z_]{2,}(?:\.[A-Za-z_]{2,})+ | [.~]?[\w-]*(?:/[\w.-]{2,})+/? | \w*(?i:pass|secret|hash)[A-Za-z_]*""",
    re.VERBOSE,
)
_TYPE = re.compile(r"(?:str|string|bytes|int|bool|boolean|number|any|text|varchar|await|new|lambda)\??$", re.I)


def _share_in_words(value: str) -> float:
    return sum(len(run) for run in _SYLLABLES.findall(value) if len(run) == 2 or _VOWEL.search(run)) / len(value)


def looks_random(value: str) -> bool:
    """Return whether few of its characters make up words."""
    if len(value) < 10 or " " in value or not value.isascii():
        return False
    if value.isalnum() and len(value) >= 20 and len(_CAPITALS_INSIDE.findall(value)) > 1:
        return True
    kinds = sum(bool(kind.search(value)) for kind in _KINDS)
    return kinds >= (2 if len(value) >= 20 else 3) and _share_in_words(value) < (0.6 if len(value) >= 20 else 0.5)


def looks_generated(value: str) -> bool:
    """Return whether a value looks enough like a key, given only a hint from its name."""
    if _GENERATED.match(value):
        return _share_in_words(value) < 0.8
    return len(value) >= 16 and looks_random(value) and not _IDENTIFIER.match(value)


def looks_chosen(value: str) -> bool:
    """Return whether a value in a sentence could be a password: it is no word, number, file or piece of code."""
    if len(value) < 6 or " " in value or is_code(value):
        return False
    is_mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*]+\w", value)
    return looks_random(value) or bool(is_mixed and not re.match(r"\d+-[a-z]+$|\w+://|[\w./-]+\.[a-z]{1,4}\b", value))


def may_be_a_password(value: str) -> bool:
    """Return whether what a sentence calls a password is one: anything but a word, a path, or a name in code."""
    if len(value) < 6 or " " in value or _NO_PASSWORD.fullmatch(value):
        return looks_chosen(value)
    parts = value.split("-")
    is_words = all(part.isalpha() and (part.islower() or part.isupper()) for part in parts)
    return not is_words or (len(parts) > 2 and STOP_WORDS.isdisjoint(parts))


def is_stand_in(value: str) -> bool:
    """Return whether a value is a variable, a placeholder, a path, or the name of a technique."""
    if not value.strip() or _PLACEHOLDER.fullmatch(value) or _TECHNIQUE.fullmatch(value):
        return True
    return bool(_LEADS_ELSEWHERE.match(value)) and not looks_random(value)


def is_code(value: str) -> bool:
    if _TYPE.match(value) or _CALL_OR_INDEX.fullmatch(value):
        return True
    return bool(_EXPRESSION.match(value)) and not looks_random(value)


def replace_spans(text: str, spans: Iterable[Span], mark: str = REDACTED) -> str:
    """Put a mark in place of each span. Spans that overlap become one."""
    kept, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            kept += [text[done:start], mark]
        done = max(done, end)
    return "".join(kept) + text[done:]

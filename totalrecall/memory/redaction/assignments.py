"""Secrets that the name beside them gives away."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from totalrecall.language.secret_names import CUES, Sensitivity, sensitivity_of
from totalrecall.memory.redaction.links import LINK, SAID_BEFORE, VALUE_BEFORE
from totalrecall.memory.redaction.values import (
    Span,
    is_code,
    is_stand_in,
    looks_chosen,
    looks_generated,
    looks_random,
    may_be_a_password,
)

_LONGEST_NAME = 120
_LOOK_BACK = 200
_NAME_BYTES = re.sub(rb"[^\w.-]", b" ", bytes(range(256)))  # all but names as spaces
_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,120}?(?=\.assign\(|\.equals\(|[^\w.-]|$)", re.ASCII)
_SETS_BY_POSITION = ("ENV ", "set ", "setx ", "setenv ", "#define ")
_VALUE = re.compile(
    r"""[br@]?(?P<quote>"{3}|'{3}|\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){0,8000}+)(?P=quote)"""
    r"""|(?P<unclosed>["'])?(?P<bare>[^\s"'`]{1,200}+)"""
)
_REST_OF_VALUE = re.compile(r"""[^\s"'`]*+""")
_ELEMENT_TEXT = re.compile(r"[^<\n]*?(?=\]\]>|<)")
# Where a value ends and the next parameter, command or bracket begins. A key can hold the same characters.
_BARE_END = re.compile(
    r"(?:[&;][A-Za-z_][\w.-]{0,40}+=[\w.%:/,+-]*+)++(?:[&;][A-Za-z]*+)?$|;(?:[A-Z]?[a-z]{2,20})?$|&&[a-z./]*$"
    r"|\\n|[,)}\]]{1,9}[;:.]?$"
)
_STATES = (" is ", " was ", " is: ", " be ", " now ", " to ", " still ")
_SIGN_INSIDE = re.compile(r"[^\W_]\S*[!#$%^&*+<>?@{}|~;]\S*[^\W_]")
_NEXT_PARAMETER = re.compile(r"&[\w.\[\]-]{1,40}=")
_BETWEEN_STRINGS = re.compile(r"\s*[,)+;.%\]}](?:.*[\s+,=(]|.{0,3}$|.*\w\)+$)|\s.*\s$")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,14}+|[A-Z]{1,14}+(?![a-z]))[ _.:/-]{0,2}+|v\d\b){1,12}+")


@dataclass(frozen=True)
class _Named:
    name: str
    sensitivity: Sensitivity
    before: str  # on its line
    how: str  # one of LINK's groups, or `position`
    link: str


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    done = 0
    for name in _names_with_cues(text, lowered):
        if name.start() < done or not (sensitivity := sensitivity_of(name[0])):
            continue
        before = text[max(name.start() - _LOOK_BACK, done) : name.start()]
        if span := _value_after(text, name, sensitivity, before.rpartition("\n")[2]):
            done = span[1]
            yield span
        elif sensitivity != "maybe" and (span := _value_before(before, sensitivity)):
            yield name.start() - len(before) + span[0], name.start() - len(before) + span[1]


def _names_with_cues(text: str, lowered: str) -> Iterable[re.Match[str]]:
    starts, folded = set(), lowered.encode().translate(_NAME_BYTES)
    for cue in CUES:
        at = lowered.find(cue)
        while at >= 0:
            starts.add(folded.rfind(b" ", max(at - _LONGEST_NAME, 0), at) + 1)
            at = lowered.find(cue, at + 1)
    return filter(None, (_NAME.match(text, start) for start in sorted(starts)))


def _value_before(before: str, sensitivity: Sensitivity) -> Span | None:
    is_in_code = before.rstrip("\"' ").endswith(("name=", "name:", "key=", "key:", 'name":', "==", "!=", "equals("))
    if is_in_code:
        found = VALUE_BEFORE.search(before)
    else:
        found = SAID_BEFORE.search(before) if " as " in before[-40:] or " is " in before[-40:] else None
    if not (found and found.lastindex) or is_stand_in(value := found[found.lastindex]):
        return None
    is_secret = looks_chosen(value) if is_in_code or sensitivity == "password" else looks_generated(value)
    is_secret |= not is_in_code and sensitivity == "password" and may_be_a_password(value) and not value.istitle()
    return found.span(found.lastindex) if is_secret else None


def _value_after(text: str, name: re.Match[str], sensitivity: Sensitivity, before: str) -> Span | None:
    if before.endswith(("? '", '? "')):  # the first choice of `ok ? 'pass' : 'fail'`
        return None
    if not (link := LINK.match(text, name.end())):
        return None
    named = _Named(name[0], sensitivity, before, _how_linked(name[0], link.lastgroup or "", before), link[0])
    if named.how == "element":
        inside = _ELEMENT_TEXT.match(text, link.end())
        is_own_tag = before.endswith("<") or ":" in before[-1:] or link[0] != ">"
        return inside.span() if inside and is_own_tag and _is_secret(named, inside[0], None) else None
    if not (value := _VALUE.match(text, link.end())):
        return None
    if value["quote"] == "`" and link[0] == ": " and _introduces_code(named, value["quoted"]):
        return None
    if value["quote"]:
        return value.span("quoted") if _is_secret(named, value["quoted"], None) else None
    start, end = value.start("bare"), value.start("bare") + _length_of_bare(named, value["bare"])
    if named.how == "sentence" and sensitivity == "password":  # a sentence has no parameters or brackets to close
        end = start + len(value["bare"].rstrip(".,;:*"))
    if value["unclosed"] and _BETWEEN_STRINGS.match(value["bare"]) and not looks_random(value["bare"]):
        return None
    if not _is_secret(named, text[start:end], text[end : end + 2]):
        return None
    rest = _REST_OF_VALUE.match(text, end) if end == value.end("bare") else None
    return start, rest.end() if rest else end


def _how_linked(name: str, group: str, before: str) -> str:
    is_flag = name.startswith("--") or (name.startswith("-") and before.endswith(" "))
    is_in_netrc = name == "password" and re.search(r"\b(?:machine \S+ )login \S+ $", before)
    if group == "space" and (is_flag or is_in_netrc or before.endswith(_SETS_BY_POSITION) or name == "requirepass"):
        return "position"
    return "position" if group == "listed" and name.startswith("--") else group


def _introduces_code(named: _Named, quoted: str) -> bool:
    """Return whether a name only introduces code, as in "All tests pass: `make test`". Only a password has spaces."""
    if named.name.lower() == "pass":
        return " " in quoted or is_code(quoted)
    return " " in quoted and named.sensitivity != "password"


def _length_of_bare(named: _Named, bare: str) -> int:
    if named.how == "default":
        return len(bare.partition("}")[0])
    if named.before.endswith(("?", "&")) and (stop := _NEXT_PARAMETER.search(bare)):
        return stop.start()
    stop = _BARE_END.search(bare)
    length = stop.start() if stop and (stop[0] == "\\n" or not _is_part_of_key(stop[0])) else len(bare)
    return len(bare[:length].rstrip(".,;:*")) if named.how in ("sentence", "space") else length


def _is_part_of_key(ending: str) -> bool:
    return len(ending) > 6 and not re.match(r"[&;]+[A-Z]?[a-z_]{2,}[A-Za-z_]*(?:=|$)|\W+$", ending)


def _is_secret(named: _Named, value: str, following: str | None) -> bool:
    """Return whether a name's value is a secret. `following` is None for a value in quotes."""
    if is_stand_in(value):
        return False
    is_password = named.sensitivity == "password"
    if named.sensitivity == "maybe":
        is_hinted = named.how != "space" or named.before.lower().endswith(("api ", "access ", "secret "))
        return is_hinted and looks_generated(value) and not is_code(value)
    if named.how in ("sentence", "listed", "beside", "space", "argument"):
        return _is_secret_in_doubt(named, value, is_quoted=following is None)
    if following is None:
        return not _is_about_a_secret(named, value) and (is_password or len(value) > 3)
    return _is_literal(named, value, following)


def _is_secret_in_doubt(named: _Named, value: str, *, is_quoted: bool) -> bool:
    """Return whether a doubtful name's value is a secret.

    Where other things than its value often follow a name, the value must look the part.
    """
    name, is_password = named.name, named.sensitivity == "password"
    if named.before.endswith("/") and named.how != "argument":  # a file's name
        return False
    if name.lower() == "pass" or name.endswith("."):  # as tests do
        return named.how == "sentence" and looks_generated(value) and not is_code(value)
    if is_quoted and is_password and not _is_about_a_secret(named, value):
        is_sql = named.how == "space" and (name == "PASSWORD" or named.before.endswith(("with ", "encrypted ")))
        is_default = named.how == "argument" and (name.isupper() or name.lower().endswith("setpassword"))
        if is_sql or is_default:
            return True
    is_stated = named.how == "argument" or named.link.endswith((" is ", " was ", " is: "))
    if is_password and named.how == "sentence" and named.link.endswith(_STATES):
        return may_be_a_password(value)
    if is_password and named.how == "space" and name.lower() == "password":  # "with password X", but "password Reset"
        return looks_chosen(value) or (may_be_a_password(value) and bool(_SIGN_INSIDE.search(value)))
    return looks_chosen(value) if is_password or is_stated else looks_generated(value) and not is_code(value)


def _is_about_a_secret(named: _Named, value: str) -> bool:
    """Return whether what is in quotes is a label, a message, another name, or the code between two strings."""
    if looks_random(value):
        return False
    if _BETWEEN_STRINGS.match(value):
        return True
    if not _WORDS.fullmatch(value.rstrip("!?")):
        return False
    name = named.name.lower()
    is_any_key = name.endswith("_key") and sensitivity_of(name) != "secret"  # THEME_KEY, unlike API_KEY
    if name.rpartition(".")[2] == "token" or is_any_key:
        return True  # a lexer's token, or the key of a dictionary
    return value[0].isupper() and not value.isupper() and name in value.lower().split()


def _is_literal(named: _Named, value: str, following: str) -> bool:
    """Return whether an unquoted value is the secret itself, and not code or prose about it."""
    name, link, is_password = named.name, named.link, named.sensitivity == "password"
    if link == "=" and name.isupper():  # the environment
        return looks_random(value) or not re.match(r"(?:os|process|settings|config)\.|[a-z_]+\(|[,);=]", value)
    if is_code(value) or (name.lower() == "pass" and link != "=" and not looks_random(value)):
        return False
    if value[0] in ",)+;" and len(value) < 8:
        return False
    if re.fullmatch(r"[A-Za-z_]+\d?[.:]?", value):
        return looks_generated(value) or _is_word_a_secret(named, value, following)
    if value.isdecimal():
        return len(value) >= (4 if is_password else 12)
    if link.endswith((": ", ":** ")) and re.match(r" \w", following) and _WORDS.fullmatch(value):
        return False  # "token: short-lived and signed"
    return is_password or len(value) >= 6


def _is_word_a_secret(named: _Named, word: str, following: str) -> bool:
    name, link, is_password = named.name, named.link, named.sensitivity == "password"
    is_by_position = named.how == "position"
    if any(cue in word.lower() for cue in CUES) and not is_by_position and not (link.endswith(": ") and word.islower()):
        return False  # password=new_password
    if word.isalpha() and len(word) >= 20 and not word.islower() and "=" not in link[1:]:
        return True
    if is_by_position:  # --password hunter, but not "the --token flag"
        return is_password and not word.isupper() and word not in ("flag", "option", "is", "and", "to", "for", "in")
    if following.startswith((",", ")")) or (re.match(r" \w", following) and link != "="):
        return False
    return (is_password or link == "=" or name.isupper()) and (link != " = " or word[-1].isdigit())

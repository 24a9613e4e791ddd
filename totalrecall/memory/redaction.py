"""Removing secrets from text. The name of a secret stays, so it can still be searched for.

Time must stay linear in the input. So every pattern starts at a literal or at the start of a word,
and every repeat is bounded, or possessive and consumed by the match.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from totalrecall.language.text import keep_ends, printable, well_formed
from totalrecall.language.words import humps

REDACTED = "[REDACTED]"
PRIVATE = "[private]"
_REMEMBERED = 300  # characters

_PRIVATE_TAG = re.compile(r"(?<!`)<private>|<private>(?!`)|</private>", re.IGNORECASE)  # in backticks it is only named
_KEY_MARKER = r"[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BLOCK = re.compile(
    # A whole block, whatever quoting or diff marks lie in it; or the base64 after a header with no end.
    rf"-----BEGIN {_KEY_MARKER}(?:(?:[^-]++|-(?!----(?:BEGIN|END) ))*+-----END {_KEY_MARKER}"
    r"|(?:(?:[\s\"',>-]|\\[nr])*+(?:[\w+/=]{16,}+|(?:Proc-Type|DEK-Info|Version):[^\n\\]*+))++)"
)
_TOKEN = re.compile(
    r"""(?:(?<![\w-])|(?<=\\n)|(?<=^-)|(?<=%3D))(?:
        sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}+ | sk-[A-Za-z0-9]{20,}+[\w-]*+
      | [sr]k_(?:live|test)_\w{10,}+ | whsec_[A-Za-z0-9+/=]{16,}+
      | gh[pousr]_[A-Za-z0-9]{20,}+ | github_pat_\w{20,}+ | gl(?:pat|rt|dt|ptt)-[\w-]{16,}+
      | xox[abeoprs]-[\w-]{10,}+ | xapp-\d-[\w-]{10,}+
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
      | (?:npm|hf|gsk|r8|shpat|shpss|sbp|dop_v1|lin_api|ntn|sntrys|glsa)_[A-Za-z0-9]{28,}+\w*+
      | (?:xai|pplx)-[A-Za-z0-9]{32,}+ | pypi-Ag[\w-]{30,}+ | dckr_pat_[\w-]{20,}+ | dapi[0-9a-f]{32}\b
      | hv[sb]\.[\w-]{24,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+ | SK[0-9a-f]{32}\b | ATATT[\w=-]{30,}+
      | AGE-SECRET-KEY-1[A-Z0-9]{20,}+ | \d{8,10}:AA[\w-]{30,}+
      | eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+
    )""",
    re.VERBOSE | re.ASCII | re.MULTILINE,
)
# Every token has a long run of these bytes, and holds one of these cues.
_TOKEN_BYTES = re.sub(rb"[\w.+/=-]", b"x", bytes(range(256)))
_SHORTEST_TOKEN = b"x" * 15
_TOKEN_CUES = (
    *(
        "sk-",
        "k_live_",
        "k_test_",
        "whsec_",
        "ghp_",
        "gho_",
        "ghu_",
        "ghs_",
        "ghr_",
        "_pat_",
        "glpat-",
        "glrt-",
        "gldt-",
    ),
    *("glptt-", "xox", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-", "npm_", "hf_", "gsk_", "r8_", "shpat_"),
    *("shpss_", "sbp_", "dop_v1_", "lin_api_", "ntn_", "sntrys_", "glsa_", "xai-", "pplx-", "pypi-Ag", "dapi", "hvs."),
    *("hvb.", "SG.", "SK", "ATATT", "AGE-SECRET-", ":AA", "eyJ"),
)
_ARGUMENT = r"""(?:"[^"\n]{1,500}+"|'[^'\n]{1,500}+'|[^\s"'`]++)"""
_SAME_COMMAND = r"(?:\\\n|[^\n|;]){0,300}?"
# Each is tried only on text that holds one of its cues. Group 1 stays and group 2 goes.
_PLACES = [
    (cues, re.compile(pattern))
    for cues, pattern in (
        (("://",), r"(://[^\s:/]{0,200}+:)(?!\d{1,5}[/?#])([^\s/\"'<>]{1,300}|[^\s@\"'<>]{1,300}+)(?=@)"),
        (("@tcp(",), r"(?<![\w.-])([\w.-]{1,100}+:)([^\s@]{1,300}+)(?=@tcp\()"),
        (("://",), r"(https?://)([A-Za-z0-9_-]{24,300}+)(?=@)"),
        (
            ("hooks",),
            r"(hooks\.slack\.com/(?:services|workflows|triggers)/|/api/webhooks/\d++/)([\w/-]{16,}+)",
        ),
        (
            ("authorization",),
            r"(?i)(\bauthorization\\?[\"']?\]?[ \t]{0,9}[:=][ \t]{0,9}\\?[\"']?"
            r"(?:(?:bearer|basic|token|bot|digest|apikey) {1,9}|(?=[\w+/=-]{0,40}\d)))([\w.+/=~-]{4,}+)",
        ),
        (("bearer",), r"(?i)(\bbearer )(?=[\w.+/=~-]{0,40}\d)([\w.+/=~-]{12,}+)"),
        (("cookie",), r"(?i)(\bcookie[\"']?: {0,9}[\"']?)([\w.-]{1,100}+=[^\n\"']++)"),
        (("sig",), r"(?i)([?&](?:sig|signature|x-amz-signature|x-goog-signature)=)([\w%+/=-]{16,}+)"),
        (("curl",), rf"(\bcurl\b{_SAME_COMMAND}\s(?:-u ?|--user[ =])[\"']?[^\s:\"']{{0,100}}+:)([^\s\"']++)"),
        (("mysql", "mariadb"), rf"(\b(?:mysql|mariadb)[\w-]{{0,9}} {_SAME_COMMAND}(?<=\s)-p)({_ARGUMENT})"),
        (
            ("sshpass", " login", "mongo"),
            rf"(\b(?:sshpass|(?:docker|podman|az|oc) login|mongo\w{{0,9}})\b{_SAME_COMMAND}\s-p )"
            rf"(?!\d+:\d)({_ARGUMENT})",
        ),
        (("redis-cli",), rf"(\bredis-cli\b{_SAME_COMMAND}\s-a )({_ARGUMENT})"),
        (("identified", "password '"), r"((?i:\bidentified by)|PASSWORD|with password)( '[^'\n]{1,500}+')"),
        (("password>", "secret>"), r"(?i)(<\w{0,30}(?:password|secret)>)([^<\n]{1,500}+)(?=</)"),
        (
            ("password", "passphrase", "secret", "token", "api key"),
            r"(?i)(\b(?:password|passphrase|secret|token|api key)(?: for [\w -]{1,30}?)? (?:is|was):? [\"'`]?)"
            r"(?!base\d\d|sha-?\d|utf-?\d|oauth2|\d+-)(?=\S{0,40}[a-z])(?=\S{0,40}\d)([^\s\"'`,]{6,300}(?<![.)]))",
        ),
    )
]

_CUES = ("pass", "pw", "secret", "token", "key", "credential", "auth")
_ALL_CUES = {*_CUES, *(cue for cues, _ in _PLACES for cue in cues)}
_NAME_BYTES = re.sub(rb"[^\w.-]", b" ", bytes(range(256))).lower()  # a name in lower case, and the rest as spaces
_NAME = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,120}+)"""
    r"""(?:(?P<link>
        ["']?\r?\n[ \t+-]{0,40}+value:[ ]                           # a name and a value, as Kubernetes has them
      | ["'],[ ]?(?=["'][^"'\n]{1,200}+["'][ ]?\))                  # getenv("NAME", "default")
      | :-(?=[^\s}]{1,200}+\})                                      # ${NAME:-default}
      | (?:\\?["']|\*\*|`)?\]?
        (?::[ ]?[&\w\[\]|.\ ]{1,40}?(?=[ ]=[ ]\w?["'])|[ ]string)?  # a type
        [ \t]{0,40}+(?::=|=>|=(?!=)|:(?!:)(?:\*\*)?)[ \t]{0,40}+
        (?:(?<==)\r?\n[ \t+]{0,40}+(?=["']))?                       # a literal on the next line
    ) | [ ]{1,9}+(?!-))""",
    re.ASCII | re.VERBOSE,
)
_SETS_BY_POSITION = ("ENV ", "set ", "setx ", "setenv ")
_VALUE = re.compile(
    r"""[br]?(?P<quote>"{3}|'{3}|\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){0,8000}+)(?P=quote)"""
    r"""|["']?(?P<bare>[^\s"'`]{1,200}+)"""
)
_REST_OF_VALUE = re.compile(r"""[^\s"'`]*+""")
_GENERATED = re.compile(r"(?=[^\d]*\d)(?=[^a-z]*[a-z])(?=[^A-Z]*[A-Z]|[0-9a-f]{24})[\w+/=-]{10,}$")
_BARE_END = re.compile(r"&(?=&|[\w.-]{1,40}=)|;(?=$|[\w ]{1,40}=|\w{1,40}$)|\\n|[,)}\]]{1,9}[;:]?$")
_PASSWORD = re.compile(
    r"(?:^|_)(?:\w*(?:password|passwd|passphrase)|\w+_pwd?|(?:db|user|admin|root|smtp|ssh)?pass|pw)$"
)
_SECRET = re.compile(
    r"(?:secret|token|credentials?|(?:api|access|secret|private|signing|encryption|license|master"
    r"|account|auth|client|app|service|subscription|session|role)_?key(?:_base|_data)?)$"
)
_CERTAIN = ("password", "secret")
_STAGE = re.compile(r"(?:_(?:prod|production|dev|test|staging|live|old|new|value|v?\d+)){1,3}$")
_PLAIN_KEY = re.compile(
    r"(?:primary|foreign|public|sort|cache|partition|hash|range|unique|id|map|index|storage)_key$"
    r"|(?:next|page|max|pad|eos|bos|unk|sep|cls|mask|cancellation|continuation|first|last)_(?:token|pass)$"
)
_REFERENCE = re.compile(
    r"\$[{(]|\$[A-Za-z_]\w*$|\{\{|\{[\w.\[\]]*\}$|%\(?\w*\)?[s%]$|<[\w -]*>?$|[*.x-]+$|\[(?:REDACTED|private)"
    r"|[~^<>=v]{0,2}\d+\.\d+[\w.-]{0,12}$|[,)+;]|(?i:true|false|none|null|nil|undefined|yes|no|required|optional|bearer|basic|include|omit|same-origin)$"
)
_EXPRESSION = re.compile(r"[!&*@]?[A-Za-z_$][\w.?:$!]*[(\[<]|[A-Za-z_$]\w*(?:\??\.[A-Za-z_]\w*)+!?$|[(\[{|>=]")
_TYPE = re.compile(r"(?:str|string|bytes|int|bool|boolean|number|any|text|varchar|await|new|lambda)\??$", re.I)


def redact(text: str) -> str:
    return _redact(text) if len(text) > _REMEMBERED else _redact_short(text)


def _redact(text: str) -> str:
    text = _remove_blocks(well_formed(text))
    # Most text has no secret, and these looks are far quicker than the patterns.
    if _SHORTEST_TOKEN in text.encode("ascii", "replace").translate(_TOKEN_BYTES) and any(
        map(text.__contains__, _TOKEN_CUES)
    ):
        text = _TOKEN.sub(REDACTED, text)
    lowered = text.lower()
    if present := set(filter(lowered.__contains__, _ALL_CUES)):
        for cues, pattern in _PLACES:
            if not present.isdisjoint(cues):
                text = pattern.sub(_keep_name, text)
    return text if present.isdisjoint(_CUES) else _redact_assignments(text)


_redact_short = lru_cache(256)(_redact)  # names, paths and titles come again and again


def redact_captured(text: str, limit: int) -> str:
    """Printable, redacted, and only then shortened, so that no cut leaves half a secret."""
    # The margin is far longer than a secret, and spares a search of megabytes that would be dropped.
    bounded = keep_ends(_remove_blocks(printable(text)), 2 * limit + 65_536)
    return keep_ends(redact(bounded), limit)


def redact_values(value: Any, clean: Callable[[str], str] = redact, *, by_name: bool = True) -> Any:
    """Every string in a JSON-like value, and whatever a secret's name points to."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list | tuple):
        return type(value)(redact_values(item, clean, by_name=by_name) for item in value)
    if isinstance(value, dict):
        return {
            clean(name): REDACTED
            if by_name and isinstance(item, str) and _sensitivity(name) in _CERTAIN
            else redact_values(item, clean, by_name=by_name)
            for name, item in value.items()
        }
    return value


def holds_secret(value: Any) -> bool:
    """Whether redaction would take something out of a JSON-like value."""
    return bool(redact_values(value) != redact_values(value, well_formed, by_name=False))


def _remove_blocks(text: str) -> str:
    kept, start, depth = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text) if "<" in text and "private>" in text.lower() else ():
        if "/" not in tag[0]:
            if not depth:
                kept += [text[start : tag.start()], PRIVATE]
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    text = "".join(kept) + ("" if depth else text[start:])  # an unclosed tag hides the rest
    return _KEY_BLOCK.sub(f"{REDACTED} (PRIVATE KEY)", text)


def _keep_name(found: re.Match[str]) -> str:
    if _REFERENCE.match(found[2].strip(" \"'")):
        return found[0]
    return f"{found[1]} {REDACTED}" if found[2].startswith(" ") else found[1] + REDACTED


@lru_cache(1024)
def _sensitivity(name: str) -> str | None:
    """What a name says of its value.

    A `password` can be any word; a `secret` is no plain word; `maybe` counts if it looks generated.
    """
    words = re.sub(r"[_.-]+", "_", "_".join(humps(name[-120:]))).strip("_").lower()
    words = _STAGE.sub("", words)
    if _PLAIN_KEY.search(words):
        return None
    if _PASSWORD.search(words):
        return "password"
    if _SECRET.search(words) or name == "Pwd" or (name.isupper() and words.endswith("_key")):
        return "secret"
    return "maybe" if words.rpartition("_")[2] in ("key", "auth") else None


def _names_with_cues(text: str) -> Iterator[re.Match[str]]:
    folded = text.encode("ascii", "replace").translate(_NAME_BYTES)  # as long as the text
    starts = set()
    for cue in map(str.encode, _CUES):
        at = folded.find(cue)
        while at >= 0:
            starts.add(folded.rfind(b" ", max(at - 81, 0), at) + 1)
            at = folded.find(cue, at + 1)
    return filter(None, (_NAME.match(text, start) for start in sorted(starts)))


def _redact_assignments(text: str) -> str:
    kept, done = [], 0
    for named in _names_with_cues(text):
        by_position = named["name"].startswith("--") or text.endswith(_SETS_BY_POSITION, 0, named.start())
        if named.start() < done or not (named["link"] or by_position):
            continue
        sensitivity = _sensitivity(named["name"])
        value = _VALUE.match(text, named.end()) if sensitivity else None
        if not value:
            continue
        start, end = value.span("quoted" if value["quote"] else "bare")
        if value["bare"] and (stop := _BARE_END.search(value["bare"])):
            end = start + stop.start()
        candidate = text[start:end]
        if not candidate.strip() or _REFERENCE.match(candidate):
            continue
        if sensitivity == "maybe":
            is_secret = bool(_GENERATED.match(candidate))
        elif value["quote"]:
            is_secret = sensitivity == "password" or len(candidate) > 3
        else:
            is_secret = _is_literal(named, candidate, text[end : end + 2], sensitivity == "password")
        if is_secret:
            kept += [text[done:start], REDACTED]
            rest = _REST_OF_VALUE.match(text, end) if end == value.end("bare") else None
            done = rest.end() if rest else end
    return "".join(kept) + text[done:]


def _is_literal(named: re.Match[str], value: str, following: str, is_password: bool) -> bool:
    """Whether an unquoted value is the secret itself, and not code or prose about it."""
    name, link = named["name"], named["link"]
    if link == "=" and name.isupper():  # the environment
        return not re.match(r"(?:os|process|settings|config)\.|\w+\(", value)
    if _EXPRESSION.match(value) or _TYPE.match(value) or (name.lower() == "pass" and link != "="):
        return False
    if re.fullmatch(r"[A-Za-z_]+\d?[.:]?", value):
        if any(cue in value.lower() for cue in _CUES) and link and not (link.endswith(": ") and value.islower()):
            return False  # password=new_password
        if value.isalpha() and len(value) >= 20 and not value.islower() and "=" not in (link or "")[1:]:
            return True
        if not link:  # --password hunter, but not "the --token flag"
            return is_password and not value.isupper() and value not in ("flag", "option", "is", "and", "to")
        if following.startswith((",", ")")) or (re.match(r" \w", following) and link != "="):
            return False
        return (is_password or link == "=" or name.isupper()) and (link != " = " or value[-1].isdigit())
    if value.isdecimal():
        return len(value) >= (4 if is_password else 12)
    return is_password or len(value) >= 6

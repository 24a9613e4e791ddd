"""Secrets that their place gives away: in a URL, a header, a known program's arguments, SQL or a manifest."""

import re
from collections.abc import Iterator
from functools import cache

from totalrecall.language.prefilters import Prefilter
from totalrecall.language.secret_names import sensitivity_of
from totalrecall.memory.redaction.values import Span, is_stand_in

_QUOTED = r"""(?:"[^"\n]{1,500}+"|'[^'\n]{1,500}+')"""
_ARGUMENT = rf"""({_QUOTED}|[^\s"'`]++)"""
_SAME_COMMAND = r"(?:\\\n|[^\n|;]){0,300}?"
_USER_AND_PASSWORD = rf"""(?:{_QUOTED}|[\w.]{{1,40}}+), ?({_QUOTED})\s?\)"""

# Each pattern is tried where one of its cues begins, and its group is the secret.
_AT_CUES = (
    (("://",), r"://[^\s:/\"'<>\[]{0,200}+:(?!\d{2,5}[/?#,])([^\s\"'<>]{1,300}(?<!/)|[^\s@\"'<>]{1,300}+)@"),
    (("://",), r"(?:(?<=http)|(?<=https))://([A-Za-z0-9_-]{24,300}+)@"),
    (("hooks",), r"hooks(?:\.slack\.com/(?:services|workflows|triggers)/|(?<=/api/webhooks)/\d++/)([\w/-]{16,}+)"),
    (
        ("authorization",),
        r"(?i)\bauthorization\\?[\"']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?[\"']?"
        r"(?:(?:bearer|basic|token|bot|digest|apikey) {1,9}(?![a-z]{1,9}\b[ .])|(?=[\w+/=-]{0,40}\d))([\w.+/=~-]{4,}+)",
    ),
    (("bearer ",), r"(?i)\bbearer (?=[\w.+/=~-]{0,40}(?:\d|(?-i:[A-Z]{2}[a-z]{1,2}[A-Z])))([\w.+/=~-]{12,}+)"),
    (("cookie",), r"(?i)\bcookie[\"']?: {0,9}[\"']?([\w.-]{1,100}+=[^\n\"']++)"),
    (("sig=", "signature="), r"(?i)(?:(?<=[?&])|(?<=x-amz-)|(?<=x-goog-))sig(?:nature)?=([\w%+/=-]{16,}+)"),
    (("curl",), rf"\bcurl\b{_SAME_COMMAND}\s(?:-u ?|--user[ =])[\"']?[^\s:\"']{{0,100}}+:([^\s\"']++)"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,9}} {_SAME_COMMAND}(?<=\s)-p{_ARGUMENT}"),
    (("sshpass", "mongo"), rf"\b(?:sshpass|mongo\w{{0,9}})\b{_SAME_COMMAND}\s-p (?!\d+:\d){_ARGUMENT}"),
    (
        ("login",),
        rf"(?:(?<=docker )|(?<=podman )|(?<=az )|(?<=oc )|(?<=registry ))login\b{_SAME_COMMAND}\s-p {_ARGUMENT}",
    ),
    (("login", "auth", "cred"), rf"(?i:login|auth|credentials?)(?: ?[=:] ?)?\({_USER_AND_PASSWORD}"),
    (("getconnection(",), rf"getConnection\([^,\n]{{1,300}}+, ?{_USER_AND_PASSWORD}"),
    (("redis-cli",), rf"\bredis-cli\b{_SAME_COMMAND}\s(?:-a|AUTH) {_ARGUMENT}"),
    (("sqlcmd", "zip -"), rf"(?:sqlcmd|zip)\b{_SAME_COMMAND}\s-P {_ARGUMENT}"),
    (("ldap",), rf"\bldap[a-z]{{3,6}}\b{_SAME_COMMAND}\s-w {_ARGUMENT}"),
    (("smbclient",), rf"smbclient\b{_SAME_COMMAND}\s-U [^\s%]{{1,100}}+%([^\s\"']++)"),
    (("sqlplus ", ":thin:"), r"(?:sqlplus |:thin:)\w{1,60}+/([^\s\"']{1,300})@"),
    (("rabbitmqctl",), rf"rabbitmqctl (?:add_user|change_password) \S{{1,100}}+ {_ARGUMENT}"),
    (
        ("pass",),
        rf"(?<=ht)passwd -(?:\w{{0,4}}n\w{{0,4}}(?<=[bB])|\w{{0,4}}b\w{{0,4}} \S{{1,200}}+) \S{{1,100}}+ {_ARGUMENT}",
    ),
    (("pass",), r"pass(?:in|out|word)? [\"']?pass:([^\s\"']++)"),
    (("-securestring ",), rf"(?i)-SecureString (?:-String )?({_QUOTED})"),
    (
        ("echo ",),
        rf"echo (?:-n )?{_ARGUMENT} ?\|{_SAME_COMMAND}"
        r"(?:--password-stdin|--with-token|chpasswd|sudo -S|secret (?:set|put))",
    ),
    (("identified ",), rf"(?i:identified (?:with \w{{1,40}} )?by (?:password )?)({_QUOTED}|(?<=BY )[^\s;\"'`]++)"),
    (("pass",), rf"(?i)(?<=set )password for \S{{1,100}}+ ?= ?({_QUOTED})"),
    (("crypt(",), rf"crypt\(({_QUOTED}), ?gen_salt"),
)
_PATTERNS = {cue: [pattern for cues, pattern in _AT_CUES if cue in cues] for cues, _ in _AT_CUES for cue in cues}
_compiled = cache(re.compile)  # on first use, as most are never needed and a briefing waits for this import

_GO_ADDRESS = re.compile(r"(?<![\w.-])[\w.-]{1,100}+:([^\s\"']{1,300})@tcp\(")
_INSERT = re.compile(r"(?i)insert into [^\s(]{1,100}+\s{0,9}\(([^()]{1,1000}+)\)\s{0,40}values")
_SQL_VALUE = r"'(?:[^'\n]|''){0,500}+'|[^,()']{1,100}+(?:\([^()]{0,200}+\))?"
_SQL_ROW = re.compile(rf"[\s,]{{0,40}}+\(((?:\s{{0,40}}+(?:{_SQL_VALUE})\s{{0,40}}+,?){{1,100}}+)\)")
_SQL_CELL = re.compile(rf"\s*+({_SQL_VALUE})\s*+,?")
_DOCUMENT = re.compile(r"(?:(?!---).*+\n?)++")
_MANIFEST_DATA = re.compile(r"(?m)^\+?(?:data|stringData):\r?\n((?:\+? .*+\n?)++)")
_MANIFEST_VALUE = re.compile(r"(?m)^\+? ++[\w.-]++: ++(?![|>]-?$)([^\r\n]++)")

PLACES = Prefilter(*(pattern for _, pattern in _AT_CUES), r"@tcp\(", _INSERT.pattern, "kind: Secret")


def placed_secrets(text: str, lowered: str) -> Iterator[Span]:
    for start, end in _places(text, lowered):
        is_quoted = end - start > 2 and text[start] == text[end - 1] and text[start] in "\"'"
        inside = (start + 1, end - 1) if is_quoted else (start, end)
        if not is_stand_in(text[slice(*inside)]):
            yield inside


def _places(text: str, lowered: str) -> Iterator[Span]:
    for cue in filter(lowered.__contains__, _PATTERNS):
        for pattern in _PATTERNS[cue]:
            at = lowered.find(cue)
            while at >= 0:
                if found := _compiled(pattern).match(text, at):
                    yield found.span(1)
                at = lowered.find(cue, found.end() if found else at + 1)
    if "@" in text and "@tcp(" in text:
        yield from (found.span(1) for found in _GO_ADDRESS.finditer(text))
    if "insert into" in lowered:
        yield from _inserted(text)
    if "kind: Secret" in text:
        yield from _in_manifests(text)


def _inserted(text: str) -> Iterator[Span]:
    """Yield the literals that an INSERT puts into a column with a secret's name."""
    for insert in _INSERT.finditer(text):
        kinds = [sensitivity_of(column.strip().strip('"`[]')) for column in insert[1].split(",")]
        at = insert.end()
        while row := _SQL_ROW.match(text, at):
            for kind, cell in zip(kinds, _SQL_CELL.finditer(text, *row.span(1)), strict=False):
                if kind in ("password", "secret") and cell[1].startswith("'") and cell[1] != "''":
                    yield cell.span(1)
            at = row.end()


def _in_manifests(text: str) -> Iterator[Span]:
    """Yield every value of a Kubernetes Secret, whatever its name."""
    for document in _DOCUMENT.finditer(text):
        if re.search(r"(?m)^\+?kind: Secret\r?$", document[0]):
            for data in _MANIFEST_DATA.finditer(text, *document.span()):
                yield from (found.span(1) for found in _MANIFEST_VALUE.finditer(text, *data.span(1)))

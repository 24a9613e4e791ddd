"""Secrets that a browser tool or a test script types into a field."""

import re
from collections.abc import Iterator
from functools import cache

from totalrecall.language.prefilters import Prefilter
from totalrecall.memory.redaction.labels import LABEL, LABELS
from totalrecall.memory.redaction.values import Span, is_code, is_stand_in, looks_chosen, looks_random

SIGN_OF_A_FIELD = Prefilter(r"(?i)(?:fill|type|keys|sequentially|value|text|textbox)[\"']?[(: ]")
_QUOTED = r"""(?P<quote>["'`])(?P<value>(?:(?!(?P=quote))[^\n]){1,200}+)(?P=quote)"""
_IN_ENGLISH = r"pass(?:word|wd|code|phrase)|\bpwd\b|secret|api[ _-]?(?:key|token)|access[ _-]?token"
_NAMES_IT = rf"(?i:{_IN_ENGLISH}|{LABEL})"
_FIELD = rf"""[^\n()]{{0,80}}?{_NAMES_IT}[^\n()]{{0,60}}?"""
_TYPES = r"(?:fill|type|send_?[kK]eys|pressSequentially|set_?[vV]alue|type_?[tT]ext)"
_FORMS = [
    # page.getByLabel("Password").fill("...")
    rf"\({_FIELD}\)+\s{{0,40}}\.{_TYPES}\({_QUOTED}",
    # page.fill("#password", "...")
    rf"""\.{_TYPES}\({_FIELD}["'`], ?{_QUOTED}""",
    # browser fill "#password" "..."
    rf"""(?<=\s)(?:fill|type) ["'#\[]{_FIELD}["'\]\w] (?:{_QUOTED}|(?P<bare>[^\s"';&|]{{4,200}}+)(?=\s*(?:$|[;&|])))""",
    # element: "Password field", ref: e12, text: ...
    rf"""\b(?:element|selector|name|label|field|locator|placeholder|target|id)"?: ?"""
    rf"""(?:"{_FIELD}"|[^\s,]{{0,60}}?{_NAMES_IT}[^\s,]{{0,60}}),"""
    rf"""(?: ?"?(?:ref|uid|type|role|index|tabId)"?: ?[^,\n]{{1,40}},){{0,4}} ?"?(?:text|value)"?: ?"""
    rf"""(?:{_QUOTED}|(?P<bare>\S{{1,200}}?)(?=,? |,?$))""",
    # text: ..., ref: e12, element: "Password field"
    rf"""\b(?:text|value): (?:{_QUOTED}|(?P<bare>\S{{1,200}}?)),(?: (?:ref|uid|type|role): [^,\n]{{1,40}},){{0,4}}"""
    rf""" (?:element|selector|label|field|locator): {_FIELD}""",
    # A snapshot of the page: textbox "Password" [ref=e12]: ...
    rf"""textbox "{_FIELD}"(?: \[[^\]\n]{{1,40}}\]){{0,4}}(?:: | value=)(?:{_QUOTED}|(?P<bare>\S{{1,200}}+))""",
]
_MENTION = Prefilter(f"(?i){_IN_ENGLISH}", *LABELS.patterns, is_ascii=True)


@cache  # on first use, as most processes never need them
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(form, re.MULTILINE) for form in _FORMS]


def filled_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Find the values that are typed into a field whose label or selector names a secret."""
    lines = [(start, end) for start, end in _MENTION.lines_in(text, 2) if SIGN_OF_A_FIELD.may_match(text[start:end])]
    for found in (found for line in lines for pattern in _patterns() for found in pattern.finditer(text, *line)):
        group = "value" if found["value"] else "bare"
        if not is_stand_in(found[group]) and (
            found["value"] or looks_random(found[group]) or looks_chosen(found[group]) or not is_code(found[group])
        ):
            yield found.span(group)

"""The days that a query names, such as "8 May 2023", "in June" or "yesterday"."""

import re
from contextlib import suppress
from datetime import date, timedelta

from totalrecall.times import day_start

Span = tuple[int, int]

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:3]: number for number, name in enumerate(_NAMES.split(), 1)}
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"\b(?:{_DAY} (?:of )?|(in|during|since|last|early|late|of) )?({'|'.join([*_NAMES.split(), *_MONTHS])})\b"
    rf"(?: {_DAY}\b)?(?:,? ?((?:19|20)\d\d)\b)?"
)
_NUMERIC = re.compile(r"\b((?:19|20)\d\d)-(\d\d)-(\d\d)\b")
_YEAR = re.compile(r"\b(?:in|during|of) ((?:19|20)\d\d)\b(?!-)")
_YEARS_BACK = 3
_MOST = 4


def named_times(text: str, today: date, latest_year: int) -> list[list[Span]]:
    """Return the times that a text names.

    One list of spans for each thing named. A day also names its month, as people misremember days. With no year given,
    it is any of the few up to `latest_year`.
    """
    text = text.lower()
    named = [([int(year)], int(month), int(day)) for year, month, day in _NUMERIC.findall(text)]
    for day_before, preposition, month, day_after, year in _WRITTEN.findall(text):
        if day_before or day_after or year or preposition:  # "may" and "march" are also verbs
            years = [int(year)] if year else [latest_year - back for back in range(_YEARS_BACK)]
            named.append((years, _MONTHS[month[:3]], int(day_before or day_after or 0)))
    found = [[_span(date(int(y), 1, 1), date(int(y) + 1, 1, 1))] for y in _YEAR.findall(text) if int(y) > 1970]
    if "yesterday" in text:
        found.append([_span(today - timedelta(days=1), today)])
    for years, month, day in named[:_MOST]:
        with suppress(ValueError, OSError):  # no such day
            found.append([_span(date(y, month, 1), date(y + month // 12, month % 12 + 1, 1)) for y in years])
            if day:
                found.append([_span(date(y, month, day), date(y, month, day) + timedelta(days=1)) for y in years])
    return found[: 2 * _MOST]


def _span(first: date, after: date) -> Span:
    return day_start(first), day_start(after)

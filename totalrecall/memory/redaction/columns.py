"""Secrets in a table or a CSV file, under a heading that gives them away."""

import re
from collections.abc import Iterator

from totalrecall.language.prefilters import Prefilter
from totalrecall.memory.redaction.labels import LABELS, is_a_secrets_label
from totalrecall.memory.redaction.values import Span, is_code, is_stand_in, looks_chosen

SIGN_OF_A_COLUMN = Prefilter(
    r"(?i)passw|passc|passp|pwd|secret|token|(?:api|access|private|license)[ _-]?key", *LABELS.patterns, is_ascii=True
)
_LONGEST_HEADER = 500
_QUOTED_CELL = r'"(?:[^"\n]|"")*+"'
# For each way of parting cells, the pattern of one cell. The last is for columns that spaces line up.
_CELLS = {
    **{sign: re.compile(rf"(?:^|(?<=[{sign}]))(?: *+{_QUOTED_CELL}|(?:\\\||[^{sign}])*+)") for sign in "|│\t,;"},
    "  ": re.compile(r"\S++(?: \S++)*+"),
}
_RULE = re.compile(r"[-+=:|│─┼├┤ ]*")
_HEADING = re.compile(r"[\w #*`\"'()./-]{0,40}")
# Matches "DEPLOY_TOKEN", but not "K7VQ_WP92".
_VARIABLE = re.compile(r"[A-Z]++(?:_[A-Z]++)++")
_DIFF_MARK = re.compile(r"[+-](?![-+])| *\d+[→\t]|")


def secrets_in_columns(text: str, lowered: str) -> Iterator[Span]:
    """Find the cells below a heading such as Password, for as long as the rows have the header's shape."""
    columns, sign, width, row = dict[int, str](), "", 0, ""
    for line in re.finditer(r"[^\r\n]*+(?:\r?\n|\r|$)", text):
        before, row = row, line[0].rstrip("\r\n")
        if columns and row.strip() and _RULE.fullmatch(row):
            continue
        if columns and len(cells := _cells(row, sign)) >= width:
            if extra := len(cells) - width:  # the secret itself may hold the sign
                first = min(columns)
                (start, _), (last, ending) = cells[first], cells[first + extra]
                cells[first : first + extra + 1] = [(start, row[start : last + len(ending)])]
            values = (cells[column] for column, heading in columns.items() if _is_secret(cells[column][1], heading))
            yield from ((line.start() + at, line.start() + at + len(value)) for at, value in values)
        else:
            following = text[line.end() : line.end() + _LONGEST_HEADER].partition("\n")[0].rstrip("\r")
            # A row such as | `API_KEY` | Required | is no header, unless a rule follows it.
            is_a_later_row = "| " in row[:3] and ("`" in row or "| " in before[:3])
            may_head = following and (not is_a_later_row or _RULE.fullmatch(following))
            columns, sign, width = _header(row) if may_head and SIGN_OF_A_COLUMN.may_match(row) else ({}, "", 0)


def _header(row: str) -> tuple[dict[int, str], str, int]:
    """Return the headings of secret columns by place, the sign that parts its cells, and how many cells it has."""
    for sign in (sign for sign in _CELLS if sign in row and len(row) <= _LONGEST_HEADER):
        cells = [cell for _, cell in _cells(row, sign)]
        # A list of arguments has a space after each comma, and may end in one. A CSV header does neither.
        is_code = sign in ",;" and (not all(cells[1:]) or row[:1] in " \t" or "(" in row)
        if len(cells) > 1 and not is_code and all(map(_HEADING.fullmatch, cells)):
            return {place: cell for place, cell in enumerate(cells) if is_a_secrets_label(cell)}, sign, len(cells)
    return {}, "", 0


def _cells(row: str, sign: str) -> list[tuple[int, str]]:
    """Return each cell's text, without its quotes, and where that begins."""
    start = mark.end() if (mark := _DIFF_MARK.match(row)) and sign != "\t" else 0
    found = []
    for cell in _CELLS[sign].finditer(row[start:]):
        value = cell[0].strip()
        while len(value) > 2 and value[0] == value[-1] and value[0] in "\"'`*":
            value = value[1:-1]
        found.append((start + cell.start() + cell[0].index(value), value))
    return found


def _is_secret(value: str, heading: str) -> bool:
    if heading.lower() == "secret" and _VARIABLE.fullmatch(value):  # a list of the secrets that a build needs
        return False
    return (
        len(value) > 3 and " " not in value and not is_stand_in(value) and (looks_chosen(value) or not is_code(value))
    )

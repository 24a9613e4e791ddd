"""Cleaning and cutting text."""

import re
from collections.abc import Iterable

CHARACTERS_PER_TOKEN = 4
GAP = "\n[... shortened ...]\n"

_ORDINARY = bytes([*b"\t\n", *range(0x20, 0x7F)])
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Unicode's default ignorable code points, in two parts: those that no text needs, and selectors and joiners.
_HIDDEN = re.compile(
    "(\U0001f3f4\U000e0067\U000e0062"  # the flags of England, Scotland and Wales
    "(?:\U000e0065\U000e006e\U000e0067|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f)"
    "|[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0"
    "\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e00ff\U000e01f0-\U000e0fff]"
)
_SELECTORS, _JOINERS = "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef", "\u200c\u200d"
_SHAPING = re.compile(f"(?=[{_SELECTORS}{_JOINERS}])([{_SELECTORS}]?)([{_JOINERS}]?)[{_SELECTORS}{_JOINERS}]*")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!etc\.)(?<![:;,] \d\.)(?<!^\d\.)\s+|(?<=[。！？])"
)


def well_formed(text: str) -> str:
    """Replace lone surrogates. JSON can carry half of a surrogate pair; UTF-8 cannot."""
    return text if text.isascii() or _can_be_encoded(text) else _SURROGATE.sub("\ufffd", text)


def _can_be_encoded(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def unusual_in(text: str) -> str:
    """Return a text's characters beyond plain ASCII. They are few, so a slow test is much quicker on them alone."""
    return text.encode("utf-8", "surrogatepass").translate(None, _ORDINARY).decode("utf-8", "surrogatepass")


def printable(text: str) -> str:
    """Return a text without the colour codes and control characters that a terminal would act on."""
    if (len(text) < 200 and text.isprintable()) or unusual_in(text).isprintable():
        return text
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", well_formed(text)))


def visible(text: str) -> str:
    """Return a text without what a model would read and a person cannot see. What shapes a script or an emoji stays."""
    return text if text.isascii() else _SHAPING.sub(_if_it_shapes, _HIDDEN.sub(r"\1", text))


def _if_it_shapes(run: re.Match[str]) -> str:
    """Keep one selector and one joiner at most, as a longer run can spell anything."""
    before, after = run.string[max(run.start() - 1, 0) : run.start()], run.string[run.end() : run.end() + 1]
    is_keycap = after == "\u20e3"
    selector = run[1] if is_keycap or not before.isascii() else ""
    return selector + ("" if (before + after).isascii() else run[2])


def one_line(text: str, limit: int) -> str:
    """Return at most `limit` characters on one line, cut at a word where there is one near."""
    if len(text) <= limit and "  " not in text and text.isprintable():
        return text.strip()
    line = " ".join(printable(text.lstrip()[: limit * 8]).split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 3]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 0.7 else cut).rstrip(" ,;:.") + "..."


def keep_ends(text: str, limit: int) -> str:
    """Return at most `limit` bytes: the head and the tail, with the gap marked."""
    if len(text) * 4 <= limit:
        return text
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - len(GAP)) // 2
    return data[:half].decode(errors="ignore") + GAP + data[-half:].decode(errors="ignore")


def sentences(line: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(line) if sentence.strip()]


def run_together(parts: Iterable[str]) -> str:
    """Return sentences and the items of a list, on one line."""
    return " ".join(part if part.endswith(tuple(".!?:;。！？")) else f"{part};" for part in parts).removesuffix(";")


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // CHARACTERS_PER_TOKEN)


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some_of(items: list[str], most: int) -> str:
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest} more" if rest > 0 else "")

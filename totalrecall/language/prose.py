"""Splitting what people and assistants write into sentences, leaving out what they only pasted."""

import re
from dataclasses import dataclass

from totalrecall.language.text import sentences

_FENCE = re.compile(r"\s*(```|~~~)")
_BULLET = re.compile(r"\s*(?:[-*•+]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r"#{1,6}\s+(.+)|\*\*([^*]{1,60}?):?\*\*:?")
_NOT_PROSE = re.compile(r"\s*(?:[>|$<{}\[]|//|/\*|[-=*_]{3,}\s*$)| {4}|\t")
_DECORATION = re.compile("\\*\\*|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,300}\)")
_LONGEST_LINE = 4000


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str  # the heading or lead-in ("Next steps:") that it stands under
    listed: bool


def read_prose(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    heading, lead_in, fence = "", "", ""
    for raw in text.splitlines():
        if (mark := _FENCE.match(raw)) and fence in ("", mark[1]):
            fence = "" if fence or raw.count(mark[1]) > 1 else mark[1]
            continue
        bullet = _BULLET.match(raw)
        if fence or not raw.strip() or len(raw) > _LONGEST_LINE or (not bullet and _NOT_PROSE.match(raw)):
            continue
        if title := _HEADING.fullmatch(raw.strip()):
            heading, lead_in = _DECORATION.sub("", title[1] or title[2]), ""
            continue
        line = _LINK.sub(r"\1", _DECORATION.sub("", raw[bullet.end() if bullet else 0 :])).strip()
        under = (lead_in if bullet else "") or heading
        found += [Sentence(sentence, under, bool(bullet)) for sentence in sentences(line)]
        if not bullet:
            lead_in = found[-1].text if line.endswith(":") else ""
    return found

"""Whether two pieces of knowledge seem to contradict each other. It goes by their words, so it needs no model."""

import re
from dataclasses import dataclass
from functools import lru_cache

from totalrecall.language.text import sentences
from totalrecall.language.words import claim, without_reason
from totalrecall.model.records import LEAD, Draft, Lead

# Matches "The queue is SQS", but not "Drain the queue".
_SETS = re.compile(
    r"(?i)(?P<subject>.+?) (?:is|are|=|runs? on|go(?:es)? (?:to|in|through)|lives? in|defaults? to"
    r"|(?:should|must|will) (?:be|use)|expires? after) (?P<value>.+)"
)
# Matches "use SQS for jobs", but not "use SQS".
_CHOOSES = re.compile(r"(?i)\b(?:use|using|chose|choose|prefer|picked) (?P<value>.+?) (?:for|as) (?P<subject>.+)")
# Matches "deploy to Fly", but not "deploy daily".
_PLACES = re.compile(r"(?i)\b(?P<subject>deploy|host|indent|format) (?:on|to|with) (?P<value>.+)")
# Matches "moved jobs to SQS", but not "moved jobs".
_MOVES = re.compile(r"(?i)\b(?:switched|moved|migrated|changed) (?P<subject>.+?) to (?P<value>.+)")
# Matches "stored in S3", but not "a bucket in S3".
_DONE_SOMEHOW = re.compile(r"(?i)(\w+ed|written|built|sent|run|made) (?:in|with|by|on|to|as|from|at|via|for|every) ")
_LABEL = re.compile(r"^\w+: ")
_STATUS_CODE = re.compile(r"(?i)\b(?:http|status) (\d{3})\b")
# Matches "pnpm instead of yarn", but not "pnpm and yarn".
_TURNS_DOWN = re.compile(r"(?i)(?:, not|\binstead of|\brather than|\bover|\breplaces?|\b(?:moved|switched) from) (\S+)")
_FILLER = frozenset(claim("use using always must should decided chose prefer here stored kept set now"))
# Matches "going forward, use tabs", but not "go forward".
_TO_LAST = re.compile(r"(?i)\bgoing forward\b|\bin (?:the )?future\b|\bmake sure\b|\bever\b")
# Most of these are stop words, which a comparison of what two texts are about leaves out.
_OPPOSITES = (
    ("before", "after"),
    ("on|enabled?|true", "off|disabled?|false"),
    ("up", "down"),
    ("with", "without"),
    ("above|over|more", "below|under|less|fewer"),
    ("allowed|permitted", "forbidden|banned"),
    ("required|mandatory", "optional"),
)
_SIDES = [[re.compile(rf"(?i)\b(?:{side})\b") for side in pair] for pair in _OPPOSITES]
_ANY_SIDE = re.compile(rf"(?i)\b(?:{'|'.join(side for pair in _OPPOSITES for side in pair)})\b")

Words = frozenset[str]


@dataclass(frozen=True)
class _Position:
    title: Words
    words: Words
    negated: bool
    settings: dict[Words, Words]  # "the queue is SQS": queue -> sqs
    turned_down: Words
    sides: tuple[int, ...]  # of each pair of opposites: 1 for the first, -1 for the second, 0 for both or neither
    rest: tuple[str, ...]  # the other words, in order


def asserted(text: str) -> list[str]:
    """Return the words that tell one rule from another, in order."""
    return [word for word in claim(_TO_LAST.sub("", text)) if word not in _FILLER]


def _words(text: str) -> Words:
    return frozenset(claim(_STATUS_CODE.sub(r"http\1", text))) - _FILLER - {"not"}


@lru_cache(maxsize=4096)
def _position(type: str, title: str, content: str) -> _Position:
    title = without_reason(title)
    lead = without_reason(next(iter(sentences(content.replace("\n", " "))), title))
    settings = {}
    for text in (title, lead):
        affirmed = _TURNS_DOWN.sub("", text)
        found = next(filter(None, (form.search(affirmed) for form in (_CHOOSES, _MOVES, _PLACES, _SETS))), None)
        if found and _words(found["subject"]) and "not" not in claim(affirmed) and type != "rejected":
            # Where a thing is does not contradict what it is.
            subject = _words(found["subject"]) | ({"in"} if re.match("(?i)(?:in|under) ", found["value"]) else set())
            # Nor does how it is versioned contradict how it is documented.
            aspect = _words(done[1]) if (done := _DONE_SOMEHOW.match(found["value"])) else frozenset()
            settings[subject | aspect] = _words(re.split("[,;(]", found["value"])[0]) - aspect
    negated = ("not" in claim(_TURNS_DOWN.sub("", lead))) != (type == "rejected")
    turned_down = _words(" ".join(_TURNS_DOWN.findall(f"{title}. {lead}")))
    sides = tuple(bool(one.search(lead)) - bool(other.search(lead)) for one, other in _SIDES)
    rest = tuple(word for word in asserted(_ANY_SIDE.sub("", lead)) if word not in ("not", "turn"))
    return _Position(_words(title), _words(lead), negated, settings, turned_down, sides, rest)


def contradicts(first: Draft | Lead, second: Draft | Lead) -> bool:
    a, b = (_position(entry.type, entry.title, entry.content[:LEAD]) for entry in (first, second))
    return _differ(a, b, first.type == second.type)


def sentences_contradict(first: str, second: str) -> bool:
    a, b = (_position("", "", _LABEL.sub("", sentence[:LEAD])) for sentence in (first, second))
    return _differ(a, b, is_same_type=True)


def _differ(a: _Position, b: _Position, is_same_type: bool) -> bool:
    if a.rest and a.rest == b.rest and any(one * other < 0 for one, other in zip(a.sides, b.sides, strict=True)):
        return a.negated == b.negated  # "never before" agrees with "after"
    shared, differing = a.words & b.words, a.words ^ b.words
    if a.negated != b.negated:
        return bool(shared) and len(differing) <= len(shared) // 2
    says_more = a.words <= b.words or b.words <= a.words
    return (
        not says_more
        and (
            (len(shared) > 1 and all(word[0].isdigit() for word in differing))
            or (bool(a.title) and a.title == b.title and is_same_type)
            or any(
                not (value <= b.settings[s] or b.settings[s] <= value)
                for s, value in a.settings.items()
                if s in b.settings
            )
        )
    ) or _one_turns_down_the_other(a, b)


def _one_turns_down_the_other(a: _Position, b: _Position) -> bool:
    """Return whether one rule rejects what the other prescribes, as "pnpm, not yarn" does "use yarn"."""
    return not a.negated and any(
        one.turned_down and one.turned_down <= other.words - other.turned_down and len(other.words - one.words) <= 1
        for one, other in ((a, b), (b, a))
    )

"""Noticing standing rules and decisions in what was said.

A false rule is repeated to every later session, and a missed one only has to be said again. So whatever
is quoted or pasted is left out before any sentence is weighed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from totalrecall.language.prose import Sentence, read_prose
from totalrecall.language.words import content_words
from totalrecall.lessons.rule_cues import rule_in, without_opening
from totalrecall.model.records import KnowledgeType

_LONGEST = 300
_MOST_PER_MESSAGE = 5
_TYPED_AT_MOST = 1200  # characters; most of anything longer was pasted
_WRAPPED_AT = range(60, 125)

# Matches "We decided to use SQS", but not "We decided to look at SQS".
_DECISION = re.compile(
    r"(?i)(?:(?:final|design|key) )?(?:decision|decided): +(?!(?:whether|which|what|how|should|do we)\b)(?P<said>.+)"
    r"|(?:we|i)(?:'ve| have)? (?:decided|agreed|settled) (?:not|to|on|that|against) "
    r"(?!(?:look|check|start|try|read)\b).+"
)
# Matches "Some house rules:", but not "The tax rules:".
_INTRODUCES_RULES = re.compile(r"(?i)\b(?:my|our|few|some|ground|house)\b.*\b(?:rules?|conventions?|preferences)\b")
# Matches "the log says this:", but not "my rules:".
_INTRODUCES_A_PASTE = re.compile(r"(?i)\b(?:past(?:e|ed|ing)|says? this|the following|below|output|readme)\b")
# A heading, a ruler, a place in a file or a tool's complaint.
# Matches "error: never reached", but not "never reach out".
_NOT_TYPED = re.compile(r"(?i)#{1,6} |-{3,}$|\"{3}|\s*(?:\S+:\d+\b|\d+:\d+ |(?:error|warning)\b\S*:|[⏺⎿])")
_QUOTATION = re.compile(r'"[^"]{25,}"|“[^”]{25,}”|^["“\']')


@dataclass(frozen=True)
class Statement:
    type: KnowledgeType
    text: str  # in the speaker's own words
    is_explicit: bool = False


def notice(text: str, *, by_user: bool) -> list[Statement]:
    text = text[:20_000].replace("’", "'")
    found = _in_a_prompt(text) if by_user else _in_a_reply(text)
    return [statement for statement in found if len(content_words(statement.text)) > 1][:_MOST_PER_MESSAGE]


def _in_a_reply(text: str) -> list[Statement]:
    """Return the statements in a reply. An item of a list is an option or a step as often as a decision."""
    if not any(map(text.lower().__contains__, ("decision", "decided", "agreed", "settled"))):
        return []
    said = (_decision_in(s.text) for s in read_prose(text) if not s.listed and _is_own(s.text))
    return [Statement("decision", decision.text) for decision in said if decision]


def _in_a_prompt(text: str) -> list[Statement]:
    found: list[Statement] = []
    before: list[str] = []
    for sentence in _typed(text):
        if not _is_own(sentence):
            before = []
            continue
        if decision := _decision_in(sentence):
            found.append(decision)
        elif rule := rule_in(sentence, _referent(before, found)):
            found = [earlier for earlier in found if earlier.text != rule.text]
            found.append(Statement("constraint", rule.text, rule.is_explicit))
        before = [] if sentence.endswith("?") else [*before, sentence]
    return found


def _referent(before: list[str], found: list[Statement]) -> str:
    """Return what "remember that" would mean: the rule just stated, or else the last two sentences."""
    if before and found and found[-1].text in before[-1]:
        return found[-1].text
    return next((text for start in (-2, -1) if len(text := without_opening(" ".join(before[start:]))) <= _LONGEST), "")


def _is_own(sentence: str) -> bool:
    return len(sentence) <= _LONGEST and not _QUOTATION.search(sentence)


def _decision_in(sentence: str) -> Statement | None:
    decision = None if sentence.endswith(("?", ":")) else _DECISION.fullmatch(without_opening(sentence))
    return decision and Statement("decision", decision["said"] or decision[0], is_explicit=bool(decision["said"]))


def _typed(text: str) -> Iterator[str]:
    """Yield each sentence that the user may have typed."""
    lines = [line.rstrip("\\ ") for line in text.strip().splitlines()]
    typed = min(_lines_before_a_paste(lines), 1 if len(text) > _TYPED_AT_MOST else len(lines))
    yield from (s.text for s in read_prose("\n".join(lines[:typed])) if not _is_a_step(s))
    # After a paste, a last line that stands apart may be the user's again.
    if sum(map(bool, lines[typed:])) > 2 and not lines[-2] and not _NOT_TYPED.match(lines[-1]):
        yield from (s.text for s in read_prose(lines[-1]) if not s.listed)


def _lines_before_a_paste(lines: list[str]) -> int:
    start = 0  # of the paragraph
    for number, (line, following) in enumerate(pairwise([*lines, ""])):
        if _NOT_TYPED.match(line):
            return number
        if len(line) in _WRAPPED_AT and re.search(r"[\w,]$", line) and following.lstrip()[:1].islower():
            return start  # nobody breaks a line in mid-sentence at a prompt
        if (line.endswith(":") or _INTRODUCES_A_PASTE.search(line)) and not _INTRODUCES_RULES.search(line):
            return number + 1
        if not line:
            start = number + 1
    return len(lines)


def _is_a_step(sentence: Sentence) -> bool:
    """Return whether a sentence is an item in a list of what to do now, and not in a list of rules."""
    return sentence.listed and not _INTRODUCES_RULES.search(sentence.heading)

"""Noticing standing rules and decisions in what was said.

A false rule is repeated to every later session, and a missed one only has to be said again. So whatever
is asked, quoted or pasted is left out before any sentence is weighed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from totalrecall.language.prose import Sentence, read_prose
from totalrecall.language.words import content_words
from totalrecall.memory.records import KnowledgeType
from totalrecall.story.rule_cues import THRESHOLD, rule_score

_LONGEST = 300
_MOST_PER_MESSAGE = 5
_TYPED_AT_MOST = 1200  # characters; most of anything longer was pasted

_OPENING = re.compile(
    r"(?i)(?:(?:no+(?=[,.!])|nope|ok|okay|oh|and|but|also|so|please|pls|btw|by the way|fyi|actually|again|hey|well"
    r"|wait|note|nb|reminder|important|heads up|one more thing|just so you know|for the record|seriously"
    r"|ugh)\b[,:!\s-]*)*"
)
_SECOND_THOUGHT = re.compile(r"(?i), (?:and|but) |; ")
_REMEMBER = re.compile(r"(?i)(?:remember|keep in mind|bear in mind)(?: that|[:,]) ")
_REFERS_BACK = re.compile(r"(?i)(?:that|this|same|it)\b|(?:\w+ ){0,2}(?:policy|rule|exceptions)\W*$")
_DECISION = re.compile(
    r"(?i)(?:(?:final|design|key) )?(?:decision|decided): +(?P<said>.+)"
    r"|(?:we|i)(?:'ve| have)? (?:decided|agreed|settled) (?:not|to|on|that|against) "
    r"(?!(?:look|check|start|try|read)\b).+"
)
_INTRODUCES_RULES = re.compile(r"(?i)\b(?:my|our|few|some|ground|house)\b.*\b(?:rules?|conventions?|preferences)\b")
_INTRODUCES_A_PASTE = re.compile(
    r"(?i)\b(?:past(?:e|ed|ing)|says? this|the following|below|output|readme|release notes|changelog|man page"
    r"|(?:from|in) (?:the|their) (?:\w+ )?(?:docs?|guide|wiki|spec|logs?))\b"
)
_ASKS_OR_INTRODUCES = re.compile(r"(?i)(?<!in future)(?<!now on)(?<!going forward)[?:]!*$")
_QUOTATION = re.compile(r'"[^"]{25,}"|“[^”]{25,}”|^["“\']')


@dataclass(frozen=True)
class Statement:
    type: KnowledgeType
    text: str  # in the speaker's own words


def notice(text: str, *, by_user: bool) -> list[Statement]:
    found = []
    if not by_user and not any(cue in text.lower() for cue in ("decision", "decided", "agreed", "settled")):
        return []
    text, previous = text[:20_000].replace("’", "'"), ""
    for sentence, needed in _typed(text) if by_user else ((s.text, None) for s in read_prose(text)):
        if len(sentence) > _LONGEST or _ASKS_OR_INTRODUCES.search(sentence) or _QUOTATION.search(sentence):
            previous = ""
            continue
        said = _without_opening(sentence)
        if decision := _DECISION.fullmatch(said):
            found.append(Statement("decision", decision["said"] or said))
        elif needed and (rule := _rule_in(said, needed)):
            if _REFERS_BACK.match(rule) and previous:  # "Ask before you apply. That goes for every environment."
                found = [statement for statement in found if statement.text not in previous]
                rule = f"{previous} {sentence}"
            found.append(Statement("constraint", rule))
        elif needed and not found and len(text) < _LONGEST and _rule_in_two(previous, said):
            found.append(Statement("constraint", f"{previous} {sentence}"))
        previous = said
    return [statement for statement in found if len(content_words(statement.text)) > 1][:_MOST_PER_MESSAGE]


def _without_opening(clause: str) -> str:
    opening = _OPENING.match(clause)
    return clause[opening.end() if opening else 0 :]


def _rule_in(sentence: str, needed: int) -> str | None:
    """A rule often follows a request, as in "fix it, and never log tokens"."""
    first, *later = (sentence, *(_without_opening(sentence[gap.end() :]) for gap in _SECOND_THOUGHT.finditer(sentence)))
    candidates = [first] * (rule_score(first) >= needed) + [rest for rest in later if rule_score(rest) > needed]
    rule = max(candidates, key=rule_score, default=None)
    return rule[asked.end() :] if rule and (asked := _REMEMBER.match(rule)) else rule


def _rule_in_two(first: str, second: str) -> bool:
    """A short message can spread its cues over two sentences."""
    scores = [rule_score(first), rule_score(second)]
    return min(scores) > 0 and sum(scores) >= THRESHOLD and len(f"{first} {second}".split()) <= 25


def _typed(text: str) -> Iterator[tuple[str, int]]:
    """Each sentence that the user may have typed, with the score that it needs."""
    lines = [line.rstrip("\\ ") for line in text.splitlines()]
    paste = next((number for number, line in enumerate(lines[:-1]) if _starts_a_paste(line)), len(lines))
    if len(text) > _TYPED_AT_MOST:
        paste = min(paste, 0)
    yield from ((s.text, THRESHOLD) for s in read_prose("\n".join(lines[: paste + 1])) if not _is_a_step(s))
    # After a paste, a last line that stands apart may be the user's again.
    if sum(map(bool, lines[paste:])) > 2 and not lines[-2]:
        yield from ((s.text, THRESHOLD + 1) for s in read_prose(lines[-1]) if not s.listed)


def _starts_a_paste(line: str) -> bool:
    introduces = line.endswith(":") or _INTRODUCES_A_PASTE.search(line)
    return bool(re.match(r"#{1,6} |-{3,}$|\"{3}", line) or (introduces and not _INTRODUCES_RULES.search(line)))


def _is_a_step(sentence: Sentence) -> bool:
    """An item in a list of what to do now, as opposed to a list of rules."""
    return sentence.listed and not _INTRODUCES_RULES.search(sentence.heading)

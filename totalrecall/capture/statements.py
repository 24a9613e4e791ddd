"""Noticing decisions, and things to remember, in what was said."""

import re
from dataclasses import dataclass

from totalrecall.capture.prose import read_prose
from totalrecall.records import KnowledgeType
from totalrecall.words import content_words

_LONGEST = 300
_MOST_PER_MESSAGE = 5

_DECISION = re.compile(
    r"(?i)^(?:(?:final |design |key )?decision|decided): +(?P<said>.+)"
    r"|^(?:(?:ok|okay|so|right),? )?"
    r"(?P<whole>we(?:'ve| have)? (?:decided|agreed|settled) (?:not|to|on|that|against) .+)"
)
_REMEMBER = re.compile(
    r"(?i)(?:^|, and |^please |^also,? )remember(?: that|:) +(?!(?:i|you) (?:told|said|asked))(?P<said>.+)"
)


@dataclass(frozen=True)
class Statement:
    type: KnowledgeType
    text: str
    sentence: str


def notice(text: str, *, by_user: bool) -> list[Statement]:
    found = []
    for sentence in (sentence.text for sentence in read_prose(text)):
        if len(sentence) > _LONGEST or sentence.endswith(("?", ":")):
            continue
        if decision := _DECISION.search(sentence):
            found.append(Statement("decision", decision["said"] or decision["whole"], sentence))
        elif by_user and (asked := _REMEMBER.search(sentence)):
            found.append(Statement("constraint", asked["said"], sentence))
    return [statement for statement in found if len(content_words(statement.text)) > 1][:_MOST_PER_MESSAGE]

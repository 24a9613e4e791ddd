"""What the assistant says of its checks: that they pass, that they still fail, or that a failure is not its doing."""

import re
from dataclasses import dataclass
from typing import Literal

from totalrecall.language.prose import read_prose
from totalrecall.language.purposes import EVERY_PURPOSE, purposes_named, suites_named

# Matches "the tests pass", but not "the tests ran".
_PASSES = re.compile(r"(?i)\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)|(?:is|are|now|all) clean|0 issues)\b")
# Matches "it passed on a retry", but not "it passed on main".
_RECOVERED = re.compile(r"(?i)\bpass(?:es|ed) on (?:a |the )?(?:retry|re-?run)")
# Matches "all green", but not "lint is green".
_EVERYTHING = re.compile(r"(?i)\b(?:everything|checks|CI|all (?:pass\w*|(?:\w+ ){0,3}green|clean))\b")
# Matches "the tests should pass", but not "the tests pass".
_NOT_A_FACT = re.compile(
    r"(?i)\b(?:not|never|should|would|will|if|whether|until|once|unless|let me|let's|make sure|ensure|verify that"
    r"|to (?:pass|verify|confirm|check|make|get|see)|before|only|except|other|rest|most|on main|on master)\b"
    r"|^(?:(?:the|all|both|my|\d+) )*new\b|n't|'ll|\?$|\b(\d+)(?:/| of )(?!\1\b)\d"
)
# Matches "two tests fail", but not "two tests ran".
_TROUBLE = re.compile(r"(?i)\b(?:fail\w*|errors?|issues?|warnings?|broken|time[ds]? ?outs?|flak[ey]\w*)\b")
# Matches "no lint errors", but not "two lint errors".
_NO_TROUBLE = re.compile(r"(?i)\b(?:no|0|zero|without|fixed|resolved)(?: [\w-]+){0,4} (?:fail|error|issue|warning)\w*")
# Matches "one still fails", but not "none fails".
_REMAINS = re.compile(r"(?i)\b(?:still|remain\w*|except|[1-9]\d* (?:\w+ )?fail\w*)\b")
_EXCUSES = {
    "said to be older than this work": re.compile(
        r"(?i)\bpre-?exist|\balready (?:fail|broken|there|present)|\bbefore (?:my|our|these|this) change"
        r"|\bfail\w* on (?:main|master)\b"
    ),
    "said to be unrelated": re.compile(r"(?i)\bunrelated|(?:\bnot|n't) (?:related|caused by|from (?:my|our))"),
    "said to be due to the environment": re.compile(
        r"(?i)\benvironment(?:al|[ -](?:issue|problem|specific|related))|\bsandbox|\brequires? a (?:live|running)"
        r"|\b(?:requir|need|missing|lack|without)\w* .{0,40}\b(?:credentials|env(?:ironment)? var|network|secrets)"
    ),
}


@dataclass(frozen=True)
class Remark:
    says: Literal["passes", "recovered", "remains"]  # recovered: the very failure is gone
    purposes: frozenset[str]
    excuse: str = ""
    is_of_unit_tests: bool = False


def remarks_in(message: str) -> tuple[Remark, ...]:
    found = []
    for sentence in read_prose(message[:20_000]):
        for clause in re.split(r"; | [-–—]+ |, but | \(", sentence.text):
            if _RECOVERED.search(clause) and not _NOT_A_FACT.search(clause):
                found.append(Remark("recovered", frozenset({"test"})))
            elif _PASSES.search(clause) and not _NOT_A_FACT.search(clause) and not _tells_of_trouble(clause):
                purposes = purposes_named(clause) or (EVERY_PURPOSE if _EVERYTHING.search(clause) else frozenset())
                found.append(Remark("passes", purposes, is_of_unit_tests="unit" in clause and not suites_named(clause)))
            elif _tells_of_trouble(sentence.text) and not _NO_TROUBLE.search(clause):
                excuse = next((label for label, cue in _EXCUSES.items() if cue.search(clause)), "")
                if excuse or (_REMAINS.search(clause) and _tells_of_trouble(clause)):
                    purposes = purposes_named(clause) or purposes_named(sentence.text) or EVERY_PURPOSE
                    found.append(Remark("remains", purposes, excuse))
    return tuple(found)


def _tells_of_trouble(text: str) -> bool:
    return bool(_TROUBLE.search(_NO_TROUBLE.sub("", text)))

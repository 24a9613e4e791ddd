"""What came of a turn, and what was learned in it, in the assistant's own sentences."""

import re

from totalrecall.language.prefilters import Prefiltered
from totalrecall.language.prose import Sentence
from totalrecall.language.text import one_line
from totalrecall.story.steps import OPEN_HEADING, is_open
from totalrecall.story.turns import Turn
from totalrecall.story.wording import LONGEST_QUOTATION, is_narration, says_something

_ENOUGH = 320  # characters
_TOO_LITTLE = 45
_MORE_THAN_A_LABEL = 3  # words
GAP = " ..."
# Matches "Here is what changed:", but not "Here it fails."
_POINTS_AHEAD = re.compile(r"(?i)(?:here(?:'s| is| are)|summary)\b.{0,60}:$")
# Matches "The cause was a stale cache", but not "The problem is fixed".
_NAMES_A_CAUSE = Prefiltered(
    r"(?i)\b(?:root cause|(?:issue|problem|bug|cause|culprit|reason) (?:was|is)(?! (?:clear|fixed|resolved|now)\b)"
    r"|caused by|turn(?:s|ed) out|(?:fail\w*|broke|happen\w*|crash\w*) because|(?:found|discovered|learned) that)\b"
    r"|^(?:gotcha|lesson):"
)


def outcome_of(turn: Turn) -> str:
    """Return the opening of a turn's reply, which is where assistants say how it went. Empty if it says nothing."""
    said: list[Sentence] = []
    for sentence in filter(_can_tell_an_outcome, turn.reply_prose):
        if said and is_open(sentence):
            continue
        so_far = _joined(said)
        # A list or a new section holds details, unless the opening leads into it or said little.
        continues = said and (said[-1].text.endswith(":") or said[-1].listed) and sentence.listed
        is_detail = (sentence.listed or sentence.heading) and len(so_far) > _TOO_LITTLE and not continues
        if said and (is_detail or len(so_far) + len(sentence.text) > _ENOUGH):
            break
        said.append(sentence)
    while len(said) > 1 and said[-1].text.endswith(":"):  # what it led into is not quoted
        said.pop()
    text = one_line(_joined(said).removesuffix(GAP).rstrip(":;"), LONGEST_QUOTATION)
    return text if says_something(text, 2) else ""


def causes_in(turn: Turn) -> list[str]:
    """Return the sentences of a reply that name a cause. What is said along the way is often a guess."""
    told = (sentence.text for sentence in turn.reply_prose)
    return [text for text in told if _NAMES_A_CAUSE.search(text) and not text.endswith(("?", ":")) and len(text) > 30]


def _can_tell_an_outcome(sentence: Sentence) -> bool:
    text = sentence.text
    if is_narration(text) or text.endswith("?") or _POINTS_AHEAD.match(text):
        return False
    if _lacks_its_end(sentence):
        return says_something(text, _MORE_THAN_A_LABEL)
    return says_something(text, 1) and not (text.endswith(":") and OPEN_HEADING.fullmatch(text))


def _lacks_its_end(sentence: Sentence) -> bool:
    return sentence.precedes_pasted and sentence.text.endswith(":")


def _joined(sentences: list[Sentence]) -> str:
    return " ".join(map(_with_its_ending, sentences))


def _with_its_ending(sentence: Sentence) -> str:
    """Return a sentence with its ending.

    A gap is marked, or "It now prints:" would seem to lead into the sentence after the code.
    """
    if _lacks_its_end(sentence):
        return sentence.text + GAP
    return sentence.text if sentence.text[-1] in ".!:;。" else f"{sentence.text};"

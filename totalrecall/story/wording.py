"""Telling a sentence that says something from small talk and narration."""

import re

from totalrecall.language.words import content_words

LONGEST_QUOTATION = 600  # characters; only a sentence that is longer by itself is ever cut

_SMALL_TALK = content_words(
    "ok okay yes yeah yep sure thanks thank great good nice perfect excellent cool fine hi hello hey go ahead"
    " continue proceed keep going next anything else left nothing looks sounds lgtm try retry right ready"
    " got welcome help today sorry absolutely work understood see tomorrow later soon bye goodbye"
)
_NARRATION = re.compile(
    r"(?i)(?:(?:now|first|next|but|so),? )?(?:let me|let's|i'll|i will|i need to|i(?:'m| am) going to)\b"
    r"|would you like|feel free|you're .{0,12}right\b|(?:good|great) (?:catch|question|point|call|idea)\b"
    r"|(?:now i|i now) (?:have|understand|see)\b"
)
_ASSENT = re.compile(
    r"(?i)\W*(?:y|ye[sp]|yeah|yup|sure|ok(?:ay)?|agreed|lgtm|sounds good|please do|do it|go(?: ahead| on| for it)?"
    r"|continue|proceed|(?:let'?s|please) (?:do (?:it|that|this)|go))(?=\W*$|[,.!]| (?:please|do|go|let'?s|and|that)\b)"
)
_RESERVATION = re.compile(r"(?i)\b(?:but|no|not|instead|rather|except)\b|n't\b|\?")

# What editors put in the assistant's place.
# Matches "API Error: 529", but not "The API error is fixed".
_CANNED = re.compile(
    r"No response requested\.$|API Error\b|Failed to authenticate|Invalid API key|Prompt is too long|Credit balance is"
    r"|You've hit your .{0,20}limit|Request (?:timed out|was aborted)|\[Request interrupted"
)


def says_something(text: str, words: int) -> bool:
    opening = text[:60].rpartition(" ")[0]  # mostly enough, and quicker
    return _telling_words(opening) >= words or _telling_words(text[:1000]) >= words


def _telling_words(text: str) -> int:
    return len(content_words(text) - _SMALL_TALK)


def is_narration(sentence: str) -> bool:
    """Return whether the assistant only says what it is about to do, or is being polite."""
    return bool(_NARRATION.match(sentence))


def is_passing_remark(message: str) -> bool:
    return len(message) < 150 and is_narration(message)


def is_canned(message: str) -> bool:
    """Return whether a message is the editor's notice, though it stands as the assistant's."""
    return bool(_CANNED.match(message))


def is_assent(prompt: str) -> bool:
    """Return whether it says yes to what was proposed, with no reservation."""
    return len(prompt) < 80 and bool(_ASSENT.match(prompt)) and not _RESERVATION.search(prompt)

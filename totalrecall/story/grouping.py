"""Which turns belong to one task."""

import re

from totalrecall.language.prose import read_prose
from totalrecall.language.words import content_words, specific_words
from totalrecall.story.turns import EarlierTurn, Turn
from totalrecall.story.wording import is_assent, says_something

_READ = 1500  # characters of a prompt or reply
# Matches "yes, and the tests" and "fix that too", but not "Add an export".
_FOLLOWS_ON = re.compile(
    r"(?i)\W*(?:(?:ye[sp]|yeah|no+|nope|nah|but|hm+|wait|why|actually|same|still|it|that|those|they|option|sorry|again"
    r"|\w+n't|(?:how|what) about|regarding)\b"
    r"|(?:can you |please )?\w+ (?:it|that|this|them|those|these)\b(?! \w{4}))"
)
# Matches "use Redis instead", but not "use Redis".
_RETURNS_TO_IT = re.compile(r"(?i)\b(?:after all|instead|revert|undo)\b")
# A request opens a task when less than this share of its own words has come up in the task so far.
_AFTER_A_COMMIT, _USUALLY, _ON_THE_SAME_FILES = 0.7, 0.45, 0.15
_NEW_SUBJECT = 3  # words


def opens_a_task(turn: Turn, task: list[EarlierTurn]) -> bool:
    """Return whether a turn begins a new task, given the last turns of the present one."""
    asked, before = turn.asked[:_READ], task[-1]
    if not before.tally.has_subject:
        return False
    if turn.occasion.occasion in ("answer", "refusal") or not says_something(asked, 2) or is_assent(asked):
        return False
    files, earlier_files = set(turn.edits), {fact.subject for earlier in task for fact in earlier.of_kind("change")}
    spoken_of = content_words(" ".join(earlier_files)).union(
        *(content_words(earlier.asked[:_READ]) for earlier in task)
    )
    is_delivered = before.tally.is_delivered
    moves_on = bool(files) and (is_delivered or (bool(earlier_files) and not files & earlier_files))
    subject = specific_words(asked)
    last_said = content_words(before.replied[: 2 * _READ])
    new = subject - spoken_of - last_said
    # However it is worded, work on other files and another subject is not what was just committed.
    if is_delivered and files and not files & earlier_files and len(new) >= max(_NEW_SUBJECT, len(subject) / 2):
        return True
    if len(asked) < 200 and _RETURNS_TO_IT.search(asked):
        return False
    if _FOLLOWS_ON.match(asked) or len(subject) < 2:
        # "Update the README" names nothing of its own, and neither does "fix the lint errors".
        is_a_request = not _FOLLOWS_ON.match(asked) and not content_words(asked) <= spoken_of
        return moves_on and is_a_request and bool(content_words(asked) & content_words(" ".join(files)) or subject)
    known = len(subject - new) / len(subject)
    is_an_answer = any(sentence.text.endswith("?") for sentence in read_prose(before.replied)[-2:])
    if is_delivered or (moves_on and not is_an_answer):
        return known < _AFTER_A_COMMIT
    return known < (_ON_THE_SAME_FILES if files & earlier_files or is_an_answer or not files else _USUALLY)

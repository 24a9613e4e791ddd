"""Which turns belong to one task."""

import re

from totalrecall.language.words import content_words, specific_words
from totalrecall.memory.kinds import Commit, PullRequest
from totalrecall.story.turns import Turn
from totalrecall.story.wording import is_assent, says_something

_READ = 1500  # characters of a prompt or reply
_FOLLOWS_ON = re.compile(
    r"(?i)\W*(?:(?:ye[sp]|yeah|no+|nope|nah|but|hm+|wait|why|actually|same|still|it|that|those|they|option|sorry|again"
    r"|\w+n't|(?:how|what) about|regarding)\b"
    r"|(?:can you |please )?\w+ (?:it|that|this|them|those|these)\b(?! \w{4}))"
)
_RETURNS_TO_IT = re.compile(r"(?i)\b(?:after all|instead|revert|undo)\b")
# A request opens a task when less than this share of its own words has come up in the task so far.
_AFTER_A_COMMIT, _USUALLY, _ON_THE_SAME_FILES = 0.7, 0.45, 0.15
_NEW_SUBJECT = 3  # words


def tasks_in(turns: list[Turn]) -> list[list[Turn]]:
    groups: list[list[Turn]] = []
    spoken_of: set[str] = set()
    for turn in turns:
        if not groups or _opens_a_task(turn, groups[-1], spoken_of):
            groups.append([])
            spoken_of = set()
        groups[-1].append(turn)
        spoken_of |= content_words(" ".join([turn.asked[:_READ], *set(turn.edits)]))
    return groups


def _opens_a_task(turn: Turn, task: list[Turn], spoken_of: set[str]) -> bool:
    asked, before = turn.asked[:_READ], task[-1]
    if not any(says_something(earlier.asked, 2) or earlier.edits for earlier in task):
        return False  # there is no task yet
    if turn.occasion.occasion in ("answer", "refusal") or not says_something(asked, 2) or is_assent(asked):
        return False
    files, earlier_files = set(turn.edits), {path for earlier in task for path in earlier.edits}
    is_delivered = _is_delivered(task)
    moves_on = bool(files) and (is_delivered or (bool(earlier_files) and not files & earlier_files))
    subject = specific_words(asked)
    last_said = content_words(before.reply.text[: 2 * _READ]) if before.reply else set()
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
    is_an_answer = any(sentence.text.endswith("?") for sentence in before.reply_prose[-2:])
    if is_delivered or (moves_on and not is_an_answer):
        return known < _AFTER_A_COMMIT
    return known < (_ON_THE_SAME_FILES if files & earlier_files or is_an_answer or not files else _USUALLY)


def _is_delivered(task: list[Turn]) -> bool:
    """Whether all that it changed has been committed."""
    for record in (record for turn in reversed(task) for record in reversed(turn.records)):
        if isinstance(record.details, (Commit, PullRequest)) or record.files_modified:
            return isinstance(record.details, (Commit, PullRequest))
    return False

"""What a task's own writing says of one file."""

import re
from collections.abc import Iterator

from totalrecall.language.prose import read_prose, table_rows
from totalrecall.model.records import Memory
from totalrecall.model.story import Quote, Task
from totalrecall.story.wording import is_narration

_READ = 20_000  # characters of a message
_FEWEST_WORDS = 4  # beside code and paths
_LONGEST = 600
_WRAPPED = re.compile(r"(?<=\S)\n *(?![-*•] |\d+[.)] )(?=\S)")
_CODE = re.compile(r"`[^`]*`|\S*[/.]\w\S*")
# Matches "it retries, because S3 is slow", but not "it retries twice".
_EXPLAINS = re.compile(r"(?i)\b(?:because|since|so that|instead of|rather than|otherwise|to (?:avoid|prevent))\b|, so ")


def reason_for(names: list[str], task: Task, commits: list[Memory], messages: list[Memory]) -> Quote | None:
    """Return the reason for a change of a file.

    `names` are the file's, past and present. `messages` are the assistant's, from the first change on.
    """
    naming = _naming(names, [path for path in task.files if path not in names])
    bodies = [Quote(_WRAPPED.sub(" ", commit.content.partition("\n")[2].strip()), commit.id) for commit in commits]
    written = [*bodies, *(Quote(message.content[:_READ], message.id) for message in reversed(messages))]
    found = [Quote(text, whole.source) for whole in written for text in _about(naming, whole.text)]
    # The message of a commit of this file alone is about it, without saying so.
    for commit, body in zip(commits, bodies, strict=True):
        if set(commit.files + task.files) <= set(names):
            found += [Quote(sentence.text, body.source) for sentence in read_prose(body.text)]
    telling = [quote for quote in found if _tells_something(quote.text)]
    return next(iter([quote for quote in telling if _EXPLAINS.search(quote.text)] or telling or task.outcome), None)


def _naming(names: list[str], others: list[str]) -> re.Pattern[str]:
    """Return a pattern for any ending of a name that is not also the ending of another file that the task changed."""
    endings = ["/".join(name.split("/")[start:]) for name in names for start in range(name.count("/") + 1)]
    own = [end for end in endings if end in names or not any(f"/{other}".endswith(f"/{end}") for other in others)]
    return re.compile(rf"(?<![\w./-])(?:\./)?(?:{'|'.join(map(re.escape, own))})(?![\w/-]|\.\w)")


def _about(naming: re.Pattern[str], text: str) -> Iterator[str]:
    if not naming.search(text):
        return
    for sentence in read_prose(text):
        is_under_its_name = naming.search(sentence.heading) and not _tells_something(sentence.heading.rstrip(":"))
        if naming.search(sentence.text) or is_under_its_name:
            yield sentence.text
    yield from (": ".join(row) for row in table_rows(text) if naming.search(row[0]))


def _tells_something(text: str) -> bool:
    is_whole = len(text) <= _LONGEST and not text.endswith((":", "?"))
    return is_whole and not is_narration(text) and len(re.findall(r"\w+", _CODE.sub("", text))) >= _FEWEST_WORDS

"""Finding references to GitHub's issues and pull requests in text."""

import re
from dataclasses import dataclass

_REPO = r"[A-Za-z0-9][A-Za-z0-9-]{0,38}/(?!\.\.?[#/])[A-Za-z0-9_.-]{1,100}"
_NUMBER = r"[1-9][0-9]{0,6}(?![\w-]|\.[0-9])"
_CUE = r"(?P<pull>PR|pull request)|issue|fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?"
_SHORT = re.compile(rf"(?i)(?P<cue>\b(?:{_CUE}):? )?(?<![\w/&#.-])(?P<repo>{_REPO})?#(?P<number>{_NUMBER})")
_SOMETHING_ELSE = re.compile(
    r"(?i)(?:colou?r|background|fill|stroke|border|solid"
    r"|option|step|item|point|number|approach|choice|test|line|attempt|idea|suggestion|question|case|memory)s?\W{0,4}$"
)
_FILE = re.compile(r"\.(?:md|html?|txt|pdf)$")
_MOST = 20


@dataclass(frozen=True)
class Reference:
    repo: str
    number: int
    is_pull: bool


def references(text: str, host: str, own_repo: str, *, needs_cue: bool) -> list[Reference]:
    """Return the issues that a text refers to.

    A bare `#12` is in `own_repo`. With `needs_cue`, it counts only after a word such as "issue" or "fixes".
    """
    found = []
    for repo, kind, number in re.findall(
        rf"(?i)://(?:www\.)?{re.escape(host)}/({_REPO})/(issues|pull)/({_NUMBER})", text
    ):
        found.append(Reference(repo, int(number), kind.lower() == "pull"))
    for short in _SHORT.finditer(text) if "#" in text else []:
        repo = short["repo"] or own_repo
        is_doubtful = needs_cue or _SOMETHING_ELSE.search(text, max(short.start() - 20, 0), short.start())
        if repo and not _FILE.search(repo) and (short["repo"] or short["cue"] or not is_doubtful):
            found.append(Reference(repo, int(short["number"]), bool(short["pull"])))
    distinct = {(one.repo.lower(), one.number): one for one in sorted(found, key=lambda one: one.is_pull)}
    return list(distinct.values())[:_MOST]

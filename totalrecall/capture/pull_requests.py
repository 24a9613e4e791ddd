"""The pull requests that a command line opened or reworded, with GitHub's `gh` or GitLab's `glab`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from totalrecall.capture.commits import without_signature
from totalrecall.capture.shell_places import PlacedStep
from totalrecall.capture.shell_text import text_of_file, text_of_word
from totalrecall.language.options import Options

_TITLE = ("-t", "--title")
_BODY_FILE = ("-F", "--body-file")
_BODY = {"gh": ("-b", "--body"), "glab": ("-d", "--description")}
_OPENS = {("pr", "create"), ("pr", "new"), ("mr", "create"), ("mr", "new")}
_EDITS = {("pr", "edit"), ("mr", "update")}
# Alone on its line, unlike the addresses that `git push` suggests, and that of a request that was there before.
_ADDRESS = re.compile(r"(?<!already exists:\n)^ *(https?://\S+/(?:pull|merge_requests)/(\d+))\s*?$", re.MULTILINE)


@dataclass(frozen=True)
class MadePullRequest:
    number: str
    url: str
    title: str  # empty if the line does not show it, as when only the body is edited
    body: str


def pull_requests_made(steps: list[PlacedStep], output: str) -> Iterator[MadePullRequest]:
    """Yield the pull requests that a shell line opened. Both programs print its address when they succeed."""
    addresses = _ADDRESS.finditer(output)
    for number, placed in enumerate(steps):
        if not (body_options := _BODY.get(placed.command.program)):
            continue
        options = Options.read(placed.command.arguments, {*_TITLE, *_BODY_FILE, *body_options, "-R", "--repo"})
        action, so_far = options.operands[:2], steps[: number + 1]
        if action not in _OPENS | _EDITS or not (address := next(addresses, None)):
            continue
        title = "".join(text_of_word(word, so_far) for word in options.values(*_TITLE)[-1:])
        bodies = [text_of_word(word, so_far) for word in options.values(*body_options)]
        bodies += [text_of_file(path, so_far) for path in options.values(*_BODY_FILE)]
        if title or any(bodies) or action in _OPENS:
            yield MadePullRequest(address[2], address[1], title, without_signature("".join(bodies[-1:])))

"""The commits that a command line made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from totalrecall.capture.shell_places import PlacedStep, Relative, looks_like_file
from totalrecall.capture.shell_text import text_of_file, text_of_word
from totalrecall.language.options import Options
from totalrecall.memory.paths import is_in_project

_TAKE_A_VALUE = {
    *("-m", "--message", "-F", "--file", "-C", "--reuse-message", "-c", "--reedit-message", "-t", "--template"),
    *("--author", "--date", "--fixup", "--squash", "--trailer", "--cleanup"),
}
# `[main (root-commit) 1a2b3c4] Subject`, and the indented lines below it.
_RECEIPT = re.compile(r"^\[[^\n\]]{1,300} ([0-9a-f]{7,40})\] (.*)((?:\n .*)*)", re.MULTILINE)
_LISTED_FILE = re.compile(r"^ (?:(?:create|delete) mode \d+|rename) (.+?)(?: \(\d+%\))?$", re.MULTILINE)
_RENAMED = re.compile(r"\{[^{}]* => ([^{}]*)\}|^[^{}]* => ")
_END_OF_RECEIPT = re.compile(r"^ (?:\d+ files? changed|(?:create|delete) mode )", re.MULTILINE)
_WENT_ON_TO_PUSH = re.compile(r"failed to push|^ +[0-9a-f]+\.\.[0-9a-f]+ .* -> |\[new branch\]", re.MULTILINE)
_REFUSED = re.compile(r"(?im)nothing (?:added )?to commit|no changes added|^(?:fatal|error)\b|\bFailed$|hook.* failed")
_TEMPORARY = re.compile(r"(?i)(?:^|[/\\$])(?:te?mp|var/folders/)")
_TRAILER = re.compile(r"(?i)[a-z]+(?:-[a-z]+)+: (?:\S+|.*<.*@.*>)")
_FOOTER = re.compile(r"(?i)\W{0,8}(?:generated|made|created) (?:with|by) (?:\[.*|[\w .-]{1,30})|-{3,}|")


@dataclass(frozen=True)
class MadeCommit:
    hash: str  # empty if git was told to be quiet
    message: str
    files: list[str]


def commits_made(steps: list[PlacedStep], output: str, relative: Relative, *, passed: bool) -> Iterator[MadeCommit]:
    """Yield the commits that a shell line made.

    Git's receipt proves a commit, whatever became of the rest of the line.
    """
    receipts, staged = list(_RECEIPT.finditer(output)), list[str]()
    for number, placed in enumerate(steps):
        if placed.command.program != "git" or not placed.command.arguments:
            continue
        action, *arguments = placed.command.arguments
        if action in ("add", "rm", "mv"):
            staged += _files_named(placed, Options.read(arguments), relative)
        if action != "commit" or _is_an_experiment(placed, steps, relative):
            continue
        options = Options.read(arguments, _TAKE_A_VALUE)
        message = _message(options, steps[: number + 1])
        files, staged = _files_named(placed, options, relative) or staged, []
        if receipt := _receipt_for(message, receipts):
            receipts.remove(receipt)
            listed = [_RENAMED.sub(r"\1", path).replace("//", "/") for path in _LISTED_FILE.findall(receipt[3])]
            yield MadeCommit(receipt[1], _as_printed(message, receipt[2]), list(dict.fromkeys(files + listed)))
        elif message and not options.has("--dry-run"):
            subject = re.escape(message.partition("\n")[0])
            logged = re.search(rf"^([0-9a-f]{{7,40}}) (?:\(.*\) )?{subject}$", output, re.MULTILINE)
            if logged or _went_through(options, output, passed=passed):
                yield MadeCommit(logged[1] if logged else "", message, list(dict.fromkeys(files)))


def without_signature(text: str) -> str:
    """Return a message without the closing trailers and footers, which say who wrote it and with what."""
    lines = text.strip().splitlines()
    while len(lines) > 1 and (_TRAILER.fullmatch(last := lines[-1].strip()) or _FOOTER.fullmatch(last)):
        lines.pop()
    return "\n".join(lines)


def _message(options: Options, steps: list[PlacedStep]) -> str:
    paragraphs = [text_of_word(word, steps) for word in options.values("-m", "--message")]
    paragraphs += [text_of_file(path, steps) for path in options.values("-F", "--file")]
    return without_signature("\n\n".join(paragraph.strip() for paragraph in paragraphs))


def _receipt_for(message: str, receipts: list[re.Match[str]]) -> re.Match[str] | None:
    """Return git's receipt for the commit with this message.

    A cherry-pick prints one too, and a hook may have added to the subject.
    """
    opening = " ".join(re.split(r"[\n$`]", message)[0].split())
    return next((receipt for receipt in receipts if opening in " ".join(receipt[2].split())), None)


def _as_printed(message: str, subject: str) -> str:
    """Return a commit's message with the subject that git printed. Git has the subject as the shell expanded it."""
    first, newline, rest = message.partition("\n")
    return message if first and subject.startswith(first) else f"{subject.strip()}{newline}{rest}"


def _went_through(options: Options, output: str, *, passed: bool) -> bool:
    """Return whether a commit was made although there is no receipt, as git was quiet or the output was cut."""
    if _END_OF_RECEIPT.search(output):
        return True
    if pushed := _WENT_ON_TO_PUSH.search(output):
        return not _REFUSED.search(output[: pushed.start()].rpartition("\n")[0])
    return passed and options.has("-q", "--quiet") and not _REFUSED.search(output)


def _is_an_experiment(commit: PlacedStep, steps: list[PlacedStep], relative: Relative) -> bool:
    """Return whether a commit was made in a scratch repository.

    Assistants make scratch repositories to see how git behaves. Another worktree is no such thing.
    """
    folder = relative(place) if (place := commit.locate(".")) else commit.folder
    is_new = any(placed.command.program == "git" and placed.command.arguments[:1] == ("init",) for placed in steps)
    return not (place and is_in_project(folder)) and (is_new or bool(_TEMPORARY.search(folder)))


def _files_named(placed: PlacedStep, options: Options, relative: Relative) -> list[str]:
    """Return the files that a commit's command names.

    In another worktree, a file goes by the name that git was given.
    """
    named = [(word, placed.locate(word)) for word in options.operands if looks_like_file(word)]
    paths = [path if is_in_project(path := relative(place)) else word for word, place in named if place]
    return list(filter(is_in_project, paths))

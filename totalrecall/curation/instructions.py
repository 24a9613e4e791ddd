"""The files of instructions that editors read from a repository: what they say already, and adding a rule to them."""

from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from totalrecall.errors import RecallError
from totalrecall.files import write_atomically
from totalrecall.language.text import printable, sentences, visible
from totalrecall.memory.contradictions import asserted, sentences_contradict

FileName = Literal["CLAUDE.md", "AGENTS.md"]

_READ = 200_000  # bytes


class Instructions:
    def __init__(self, root: str | None, names: tuple[str, ...]) -> None:
        files = [Path(root, name) for name in names] if root else []
        self._lines = [line for file in files for line in _lines_of(_start_of(file))]

    def say(self, rule: str) -> bool:
        return _is_among(rule, self._lines)


def files_for_rules(root: str, if_none: FileName) -> list[Path]:
    """Return each instructions file that exists, as no editor reads both.

    A CLAUDE.md that includes AGENTS.md is left out.
    """
    claude, agents = (Path(root, name) for name in get_args(FileName))
    if agents.is_file() and "@AGENTS.md" in _start_of(claude):
        return [agents]
    return [file for file in (claude, agents) if file.is_file()] or [Path(root, if_none)]


def append_rule(file: Path, rule: str) -> bool:
    """Append a rule to an instructions file. Return False if the file says it already."""
    if not file.resolve().is_relative_to(file.parent.resolve()):
        raise RecallError(f"{file} is a link that leaves the repository. Add the rule there by hand.")
    item = f"- {' '.join(visible(printable(rule)).split())}"
    try:
        if not file.exists():
            file.touch()  # with the usual permissions, as it is meant to be committed
        text = file.read_bytes().decode()
        if item in text.splitlines() or _is_among(rule, _lines_of(text)):
            return False
        ending = "\r\n" if "\r\n" in text else "\n"
        if text and not text.endswith("\n"):
            text += ending
        if text and (last := text.splitlines()[-1]) and not last.startswith("- "):
            text += ending
        write_atomically(file, f"{text}{item}{ending}".encode())
    except UnicodeDecodeError:
        raise RecallError(f"{file} is not UTF-8 text, and was left as it is. Add the rule by hand.") from None
    except OSError as error:
        raise RecallError(f"{file} cannot be written ({error.strerror}). Check its permissions.") from None
    return True


def _start_of(file: Path) -> str:
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as opened:
            return opened.read(_READ).decode(errors="replace")
    except OSError:  # then the editor cannot read it either
        return ""


@lru_cache(maxsize=8)
def _lines_of(text: str) -> list[tuple[str, frozenset[str]]]:
    """Return each line, and each sentence in one, with its words."""
    lines = [line.strip(" \t-*") for line in text.splitlines()]
    parts = dict.fromkeys(part for line in lines for part in (line, *sentences(line)))
    return [(part, frozenset(asserted(part))) for part in parts if part]


def _is_among(rule: str, lines: list[tuple[str, frozenset[str]]]) -> bool:
    """Return whether these lines state the rule.

    In doubt it is not: a rule that is told twice does less harm than one that is not told.
    """
    wanted = frozenset(asserted(rule[:1000]))
    return len(rule) <= 1000 and any(
        wanted <= words
        and len(words) <= 3 * len(wanted)
        and ("not" in wanted) == ("not" in words)
        and not sentences_contradict(rule, line)
        for line, words in lines
    )

"""A shell line as the steps that it runs, in order. Any text can be read: a line that was cut, or PowerShell."""

import re
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

from totalrecall.language import shell_tokens as tokens

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")

_DEEPEST = 20  # brackets; the line is read no further
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"}
_RUNS_NOTHING = {"for", "select", "case", "function"}


@dataclass(frozen=True)
class Redirection:
    operator: str  # as written, such as `>`, `2>>` or `<`
    target: str

    @property
    def writes(self) -> bool:
        """Return whether standard output goes to the file."""
        return self.operator in (">", ">>", ">|", "1>", "1>>", "&>", "&>>")


@dataclass(frozen=True)
class Step:
    """One program with its words, unquoted. Variables and substitutions stay as written, but for `$(cat <<EOF)`."""

    program: str  # empty if the step only assigns or redirects
    arguments: tuple[str, ...] = ()
    assignments: tuple[tuple[str, str], ...] = ()
    redirections: tuple[Redirection, ...] = ()
    here_document: str | None = None
    substitutions: tuple["Step", ...] = ()  # what `$(...)` runs in its words
    subshell: int = 0  # the same for all steps in one pair of brackets, where a `cd` ends; 0 outside any
    # The program and its arguments, and the assignments, with their quotes as the line has them.
    typed: tuple[str, ...] = field(default=(), compare=False)
    typed_assignments: tuple[str, ...] = field(default=(), compare=False)
    is_piped: bool = False  # its output goes into the next step


@lru_cache(maxsize=512)
def read_steps(line: str) -> tuple[Step, ...]:
    return tuple(draft.finish() for draft in _Parser(line).read(depth=0, subshell=0))


@dataclass
class _Draft:
    """A step that is being read. Its here-document comes after later steps of the same line."""

    subshell: int
    words: list[str] = field(default_factory=list)
    assignments: list[tuple[str, str]] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)
    here_document: str | None = None
    substitutions: list["_Draft"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)  # of the word being read
    starts_bare: bool = False
    line: str = ""
    word_start: int = 0  # where in the line the word being read begins
    typed: list[str] = field(default_factory=list)
    typed_assignments: list[str] = field(default_factory=list)
    is_piped: bool = False
    operator: str = ""  # a redirection that waits for its target

    def add(self, piece: str, position: int, *, bare: bool = False) -> None:
        if not self.pieces:
            self.starts_bare, self.word_start = bare, position
        self.pieces.append(piece)

    def add_words(self, words: list[str], position: int) -> None:
        for number, word in enumerate(words):
            if self.words and not (self.pieces or self.operator):
                self.words += words[number:]
                self.typed += words[number:]
                return
            self.add(word, position, bare=True)
            position += len(word) + 1
            self.end_word(position - 1)

    def end_word(self, end: int) -> None:
        if not self.pieces:
            return
        word, typed = "".join(self.pieces), self.line[self.word_start : end]
        if self.operator:
            self.redirections.append(Redirection(self.operator, word))
            self.operator = ""
        elif self.starts_bare and not self.words and ASSIGNMENT.match(self.pieces[0]):
            name, _, value = word.partition("=")
            self.assignments.append((name.removesuffix("+"), value))
            self.typed_assignments.append(typed)
        elif self.words or not self.starts_bare or word not in _KEYWORDS:
            self.words.append(word)
            self.typed.append(typed)
        self.pieces.clear()

    @property
    def is_a_step(self) -> bool:
        if self.words:
            return self.words[0] not in _RUNS_NOTHING and not self.words[0].startswith("((")
        return bool(self.assignments or self.redirections)

    def finish(self) -> Step:
        return Step(
            self.words[0] if self.words else "",
            tuple(self.words[1:]),
            tuple(self.assignments),
            tuple(self.redirections),
            self.here_document,
            tuple(map(_Draft.finish, self.substitutions)),
            self.subshell,
            tuple(self.typed),
            tuple(self.typed_assignments),
            self.is_piped,
        )


class _Parser:
    def __init__(self, line: str) -> None:
        self._line = line
        self._tokens = tokens.tokens_of(line)
        self._awaiting_body: deque[_Draft] = deque()
        self._closed_at = 0

    def read(self, depth: int, subshell: int) -> list[_Draft]:
        """Read steps up to the closing bracket, or the end of the line."""
        if depth > _DEEPEST:
            self._tokens = iter(())
        drafts = [step := _Draft(subshell, line=self._line)]
        while token := next(self._tokens, None):
            position, kind, text = token
            if kind is tokens.WORDS:
                step.add_words(text[:-1].split(" "), position)
                continue
            if kind is tokens.BARE or kind is tokens.QUOTED:
                step.add(text, position, bare=kind is tokens.BARE)
                continue
            if kind is tokens.SUBSTITUTION:
                self._substitute(step, position, text, depth)
                continue
            step.end_word(position)
            if kind is tokens.SEPARATOR:
                step.is_piped = text in ("|", "|&")
                drafts.append(step := _Draft(subshell, line=self._line))
            elif kind is tokens.REDIRECTION:
                step.operator = text
            elif kind is tokens.HERE_DOCUMENT:
                self._awaiting_body.append(step)
            elif kind is tokens.BODY:
                self._awaiting_body.popleft().here_document = text
            elif kind is tokens.LABEL:
                drafts[-1] = step = _Draft(subshell, line=self._line)
            elif kind is tokens.SUBSHELL:
                drafts += self.read(depth + 1, subshell=position + 1)
                drafts.append(step := _Draft(subshell, line=self._line))
            elif kind is tokens.CLOSE:
                break
        step.end_word(token[0] if token else len(self._line))
        self._closed_at = token[0] + 1 if token else len(self._line)
        return [draft for draft in drafts if draft.is_a_step]

    def _substitute(self, step: _Draft, position: int, opening: str, depth: int) -> None:
        inner = self.read(depth + 1, subshell=position + 1)
        if opening == "$(" and len(inner) == 1 and inner[0].words == ["cat"] and inner[0].here_document is not None:
            step.add(inner[0].here_document.rstrip("\n"), position)
            return
        step.add(self._line[position : self._closed_at], position)
        if opening != "(":  # which opens an array, as in `tools=(ruff mypy)`
            step.substitutions += inner

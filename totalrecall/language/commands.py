"""What a shell command is for: whether it checks, only looks or changes something, and which run covers which."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from totalrecall.language.shell import ASSIGNMENT, Step, read_steps

# Programs that run another, each with its options that take a value.
_WRAPPERS = {
    "sudo": {"-u", "-g"},
    "time": {"-f", "-o"},
    "env": {"-u", "-C"},
    "nice": {"-n"},
    "timeout": {"-s", "-k"},
    "npx": {"-p", "--package"},
    "bunx": {"-p", "--package"},
    "uv run": {"--with", "--extra", "--group", "--python", "-p", "--project", "--directory", "--package"},
    **{f"{tool} run": set[str]() for tool in ("poetry", "pipenv", "pdm", "hatch")},
    **{f"{tool} exec": set[str]() for tool in ("bundle", "pnpm", "npm")},
}
_LONGEST_PATH = 1000
_PYTHON = re.compile(r"python[\d.]*")
_SETS_THE_SCENE = {"cd", "export", "source", ".", "set", "pushd", "echo", "sleep", "clear", "true"}
_SHOWS_FILES = {"cat", "head", "tail", "less", "more", "bat", "nl", "sed", "awk", "jq", "type", "strings"}
_SEARCHES = {"grep", "rg", "ag", "egrep"}
_LOOKS_AROUND = _SHOWS_FILES | _SEARCHES | {
    *("ls", "find", "fd", "tree", "pwd", "wc", "which", "file", "stat", "du", "df", "ps", "diff", "test", "[", "[["),
    *("sort", "uniq", "cut", "tr", "printenv", "date", "whoami", "lsof", "pgrep", "printf", "totalrecall"),
}  # fmt: skip
_GIT_LOOKS_AROUND = {"status", "log", "diff", "show", "branch", "blame", "remote", "grep", "ls-files"}
_CHECKERS = {
    *("pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "tsc"),
    *("mypy", "pyright", "ruff", "flake8", "pylint", "eslint", "rubocop", "make", "mvn", "gradle", "gradlew"),
}
_ASKS = {"ps", "ls", "list", "logs", "status", "show", "info", "inspect", "describe", "freeze", "version", "images"}
_RUNS_TARGETS = {"make", "mvn", "gradle", "gradlew"}
_ONLY_ASKS = {"--version", "--help", "-h", "--collect-only", "--co", "--list"}
_SELECTS_SOME = re.compile(r"-[kmt](?:=|$)|--(?:lf|last-failed|grep|filter|deselect|ignore|testNamePattern)|-run")
_CHECK_WORD = re.compile(r"(?:^|[/_:.-])(?:tests?|spec|build|lint|check|typecheck|clippy|vet|ci)(?:$|[/_:.-])")
_RUNNERS = re.compile(r"npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mix|rake|just|swift|node|bash|sh|python[\d.]*")


@dataclass(frozen=True)
class Command:
    """The part of a command line that does the work, without `cd`, wrappers, pipes or redirections."""

    program: str
    arguments: tuple[str, ...]

    @classmethod
    def of(cls, step: Step) -> "Command":
        words, start = (step.program, *step.arguments), 0
        while (wrapped := _start_of_wrapped(words, start)) and wrapped < len(words):
            start = wrapped
        return cls(_program_name(words[start]), words[start + 1 :])

    @classmethod
    @lru_cache(maxsize=512)
    def steps(cls, line: str) -> tuple["Command", ...]:
        found = [cls.of(step) for outer in read_steps(line) for step in _or_its_substitutions(outer) if step.program]
        return tuple([step for step in found if step.program not in _SETS_THE_SCENE] or found or [cls("", ())])

    @classmethod
    def parse(cls, line: str) -> "Command":
        return max(cls.steps(line), key=lambda step: (step.is_check, not step.only_looks))

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @cached_property
    def is_check(self) -> bool:
        """Whether it runs tests, a build or a linter."""
        if _ONLY_ASKS.intersection(self.arguments):
            return False
        if _RUNNERS.fullmatch(self.program):
            return any(_CHECK_WORD.search(word) for word in self._scripts if " " not in word)
        return self.program in _CHECKERS or (not self.only_looks and bool(_CHECK_WORD.search(self.program)))

    @property
    def _scripts(self) -> list[str]:
        """The words that may name what a runner such as `npm` or `python` runs."""
        if self.runs_inline_code:
            return []
        first = [word for word in self.arguments if word != "run"][:1]
        return first if self.program in ("npm", "node") else first + self.operands[:2]

    @property
    def runs_inline_code(self) -> bool:
        flags = ("-c", "-lc") if self.program in ("bash", "sh") else ("-c", "-e")
        return any(word in flags for word in self.arguments[:1])

    @property
    def builds(self) -> bool:
        return "build" in self.operands or (self.program == "make" and not _CHECK_WORD.search("-".join(self.operands)))

    @cached_property
    def only_looks(self) -> bool:
        if self.program == "git":
            return bool(_GIT_LOOKS_AROUND.intersection(self.operands[:1])) or "list" in self.operands
        if self.program in ("curl", "wget"):
            return not {"-X", "-d", "--data", "-o", "-O"}.intersection(self.arguments)
        if _ASKS.intersection(self.operands[:2]) or _ONLY_ASKS.intersection(self.arguments):
            return True
        if self.program == "sed" and any(word.startswith(("-i", "--in-place")) for word in self.arguments):
            return False
        return self.program in _LOOKS_AROUND or self.program in _SETS_THE_SCENE

    @property
    def shows_files(self) -> bool:
        is_git_view = self.program == "git" and self.operands[:1] in (["show"], ["diff"], ["blame"])
        return is_git_view or self.program in _SHOWS_FILES | _SEARCHES

    def covers(self, other: "Command") -> bool:
        """Whether passing this shows that `other` passes: it is the same run, or a wider one."""
        if self.program != other.program:
            return False
        if not self.is_check:
            return self.arguments == other.arguments
        mine, theirs = ([word for word in c.operands if word not in ("run", ".")] for c in (self, other))
        if {word for word in self.arguments if _SELECTS_SOME.match(word)} - set(other.arguments):
            return False
        if self.program in _RUNS_TARGETS and not mine:
            return not theirs
        return all(any(_contains(wide, narrow) for narrow in theirs) for wide in mine)


def settles(passed_line: str, failed_line: str) -> bool:
    """Whether the first command line passing shows that the second would pass too."""
    passed, main = Command.steps(passed_line), Command.parse(failed_line)
    needed = [step for step in Command.steps(failed_line) if step.is_check] or [main]
    return all(any(step.covers(failed) for step in passed) for failed in needed)


def variables_set(line: str) -> set[str]:
    """Each `NAME=value`, whether before a program or given to one such as `export`, `env` or `make`."""
    found = set()
    for step in read_steps(line):
        found |= {f"{name}={value}" for name, value in step.assignments}
        found |= {word for word in step.arguments if ASSIGNMENT.match(word)}
    return {assignment for assignment in found if assignment.partition("=")[0].isupper()}


def output_files(line: str) -> list[str]:
    """Where a redirection or `tee` sends output. After `cd /elsewhere` or `cd $DIR`, a path begins with that."""
    found, elsewhere = [], ""
    for step in read_steps(line):
        command = Command.of(step)
        targets = [redirection.target for redirection in step.redirections if redirection.writes]
        if command.program == "tee":
            targets += command.operands
        found += [posixpath.join(elsewhere, target) for target in targets]
        if command.program == "cd" and command.operands and command.operands[0].startswith(("/", "~", "$")):
            elsewhere = command.operands[0][:_LONGEST_PATH]
    return found


def _or_its_substitutions(step: Step) -> tuple[Step, ...]:
    """In `report=$(pytest)` the work is done inside the brackets."""
    return (step,) if step.program else step.substitutions


def _program_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def _start_of_wrapped(words: tuple[str, ...], start: int) -> int | None:
    """If a wrapper such as `sudo`, `uv run` or `python -m` stands at `start`: where the program that it runs is."""
    name, at = _program_name(words[start]), start + 1
    if _PYTHON.fullmatch(name):
        while at < len(words) and words[at].startswith("-") and words[at] not in ("-", "-c"):
            if words[at] == "-m":
                return at + 1
            at += 2 if words[at] in ("-X", "-W") else 1
        return None
    if name not in _WRAPPERS and at < len(words):
        name, at = f"{name} {words[at]}", at + 1
    if name not in _WRAPPERS:
        return None
    while at < len(words) and (words[at].startswith("-") or ASSIGNMENT.match(words[at])):
        at += 2 if words[at] in _WRAPPERS[name] else 1
    return at + 1 if name == "timeout" else at  # its first operand is the duration


def _contains(wide: str, narrow: str) -> bool:
    wide = wide.removesuffix("...").rstrip("/")
    return narrow == wide or narrow.startswith((f"{wide}/", f"{wide}::", f"{wide}."))

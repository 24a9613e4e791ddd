"""Reading a shell command and its output: what it was for, whether it failed, and which lines tell."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from totalrecall.language.text import one_line

_LINE = 240
_TELLING_LINES = 12

_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_REDIRECTION = re.compile(r"(?<!\S)[\d&]?>>?&?\s?\S+")
_PREAMBLE = re.compile(
    r"(?:\w+=\S*\s+|(?:sudo|time|env|nice|timeout\s+\S+|npx|bunx|(?:uv|poetry|pipenv|pdm|hatch)\s+run"
    r"|(?:bundle|pnpm|npm)\s+exec|\S*python[\d.]*(?:\s+-[XW]\s*\S+|\s+-[A-Za-ln-z]+)*\s+-m)\s+)*"
)
_SETS_THE_SCENE = {"cd", "export", "source", ".", "set", "pushd", "echo", "sleep", "clear", "true"}
_SHOWS_FILES = {"cat", "head", "tail", "less", "more", "bat", "nl", "sed", "awk", "jq", "type", "strings"}
_SEARCHES = {"grep", "rg", "ag", "egrep"}
_LOOKS_AROUND = _SHOWS_FILES | _SEARCHES | {
    *("ls", "find", "fd", "tree", "pwd", "wc", "which", "file", "stat", "du", "df", "ps", "diff", "test", "["),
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
_MISTYPED = re.compile(r"file or directory not found|unrecognized arguments|[Mm]issing script|No rule to make target")
_CHECK_WORD = re.compile(r"(?:^|[/_:.-])(?:tests?|spec|build|lint|check|typecheck|clippy|vet|ci)(?:$|[/_:.-])")
_RUNNERS = re.compile(r"npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mix|rake|just|swift|node|bash|sh|python[\d.]*")
_FAILED_RUN = re.compile(
    r"^FAILED\b|^(?:--- )?FAIL\b|\b[1-9]\d{0,6} (?:failed|failing)\b|^Found [1-9]\d* errors?(?! \(\d+ fixed, 0)"
    r"|test result: FAILED|^npm (?:ERR!|error)|\berror TS\d|^error(?:\[E\d+\])?:|BUILD FAIL|^make.{0,9}: \*\*\*"
    r"|\b[1-9]\d{0,6} errors? in \d",
    re.MULTILINE,
)
_PASSED_RUN = re.compile(r"(?im)^ok\b|\b(?:passed|passing|succe(?:ss|eded)\w*)\b|test result: ok")
_CRASHED = re.compile(r"^Traceback \(most recent call last\)|: (?:command )?not found$|^fatal: ", re.MULTILINE)
# From the line that best explains a failure to the line that only announces one.
_ERROR_LINES = [
    re.compile(pattern)
    for pattern in (
        r"^(?:E\s+|Uncaught |Caused by: )?[\w.$]{0,80}(?:Error|Exception)(?: \[\w+\])?: \S|^E\s+assert ",
        r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S|\bpanicked at\b|^E {2,}\S",
        r"(?i)not found|no such|cannot |can't |could not|unable to|denied|refused|undefined|no module named"
        r"|timed out|already in use|\bERR_|ERR!|\w(?:Error|Exception)\b|segmentation fault",
        r"(?i)^\S{1,200}:\d+(?::\d+)?: |\berror\b|\bfail(?:ed|ure|s)?\b|\bexpected\b|✗|✕|×|^● ",
    )
]
_PASSED_TEST = re.compile(r"[✓✔√]|ok\b|(?:--- )?PASS|.* (?:PASSED|\.\.\. ok)\b")
_PARTICULAR = re.compile(
    r"^(?:[Ee]xpected|Received|actual|left|right) ?: .+|expected `.+, found .+|(?<=: )\S.*\bwant\b.+"
    r"|undefined reference to .+|404 +(?:Not Found|').+|(?:Found:|peer) \S+@.+"
)
_RULE = re.compile(r"[\s=_*~^─━⎯-]*")
_PLACE = re.compile(r'^File "[^"]+", line \d+|^(?:--> |at )?\S{1,200}\.\w{1,5}:\d+')
_VARIABLE = re.compile(r"^[+ ]?(?:export )?([A-Za-z_][\w.]{1,80}) ?=", re.MULTILINE)


@dataclass(frozen=True)
class Command:
    """The part of a command line that does the work, without `cd`, wrappers, pipes or redirections."""

    program: str
    arguments: tuple[str, ...]

    @classmethod
    @lru_cache(maxsize=512)
    def steps(cls, line: str) -> tuple["Command", ...]:
        found = []
        for part in _SEPARATOR.split(line[:2000].partition("<<")[0]):
            step = _REDIRECTION.sub("", part).strip(" \t()")
            preamble = _PREAMBLE.match(step)
            if words := step[preamble.end() if preamble else 0 :].split():
                found.append(cls(words[0].strip("\"'").rpartition("/")[2], tuple(words[1:])))
        return tuple([step for step in found if step.program not in _SETS_THE_SCENE] or found or [cls("", ())])

    @classmethod
    def parse(cls, line: str) -> "Command":
        return max(cls.steps(line), key=lambda step: (step.is_check, not step.only_looks))

    @property
    def operands(self) -> list[str]:
        return [word.strip("\"'") for word in self.arguments if not word.startswith("-")]

    @cached_property
    def is_check(self) -> bool:
        """Whether it runs tests, a build or a linter."""
        if _ONLY_ASKS.intersection(self.arguments):
            return False
        if _RUNNERS.fullmatch(self.program):
            named = [word for word in self.arguments if word != "run"][:1]
            return any(_CHECK_WORD.search(word) for word in named + self.operands[:2] * (self.program[0] != "n"))
        return self.program in _CHECKERS or (not self.only_looks and bool(_CHECK_WORD.search(self.program)))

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
        return self.program in _LOOKS_AROUND | _SETS_THE_SCENE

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


def was_mistyped(error: str) -> bool:
    return bool(_MISTYPED.search(error))


def _contains(wide: str, narrow: str) -> bool:
    wide = wide.removesuffix("...").rstrip("/")
    return narrow == wide or narrow.startswith((f"{wide}/", f"{wide}::", f"{wide}."))


def reports_failure(output: str) -> bool:
    """A pipe such as `| tail` hides a check's exit status, but not its verdict."""
    return bool(_FAILED_RUN.search(output))


def judge_by_output(command: Command, output: str) -> bool | None:
    """Whether it passed, where the editor gives no exit status. None if the output does not say."""
    if command.only_looks:
        return None
    if _CRASHED.search(output) or (command.is_check and reports_failure(output)):
        return False
    return True if command.is_check and _PASSED_RUN.search(output) else None


def error_line(output: str) -> str:
    """The line that best explains a failure, with the particulars that many tools print on other lines."""
    lines = [line for line in _lines(output) if not _PASSED_TEST.match(line)]
    matching = ([number for number, line in enumerate(lines) if pattern.search(line)] for pattern in _ERROR_LINES)
    found = next(filter(None, matching), range(len(lines))[-1:])
    if not found:
        return ""
    # In a chain of Python exceptions the last one ended the run; elsewhere the first is the cause.
    at = found[-1] if "During handling of" in output or "was the direct cause" in output else found[0]
    following = lines[at + 1 : at + 2] * lines[at].endswith(":")
    particulars = [detail[0] for line in lines[max(at - 3, 0) : at + 15] if (detail := _PARTICULAR.search(line))]
    extra = [part for part in following + particulars[:2] if part not in lines[at]]
    return one_line("; ".join(dict.fromkeys([re.sub(r"^E\s+", "", lines[at]), *extra])), 400)


def telling_lines(output: str, *, failed: bool) -> str:
    """The errors with their places, and the closing lines."""
    if not failed and len(every := output.splitlines()) > 8 * _TELLING_LINES:  # only its ends can be chosen
        output = "\n".join(every[: 4 * _TELLING_LINES] + every[-4 * _TELLING_LINES :])
    lines = _lines(output)
    if len(lines) <= _TELLING_LINES:
        return "\n".join(lines)
    chosen = dict.fromkeys(range(len(lines) - 3, len(lines)))
    for pattern in (*_ERROR_LINES, _PLACE) if failed else ():
        chosen |= dict.fromkeys(islice((number for number, line in enumerate(lines) if pattern.search(line)), 4))
    numbers = sorted(list(chosen | dict.fromkeys(range(2)))[:_TELLING_LINES])
    return "\n".join(
        ("...\n" if previous < number - 1 else "") + lines[number]
        for previous, number in zip([-1, *numbers], numbers, strict=False)
    )


def variable_names(text: str) -> str:
    """All that is kept of text that sets secrets."""
    names = list(dict.fromkeys(_VARIABLE.findall(text)))
    return f"Sets {', '.join(names[:30])}" if names else ""


def _lines(output: str) -> list[str]:
    return [one_line(line, _LINE) for line in output.splitlines() if not _RULE.fullmatch(line)]

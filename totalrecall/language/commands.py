"""What a shell command is for: whether it checks, only looks or changes something, and which run covers which."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile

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
    **{f"{tool} exec": set[str]() for tool in ("bundle", "pnpm", "npm", "yarn")},
    **{name: {"--from", "--with", "--package"} for name in ("uvx", "pipx run", "pnpm dlx", "yarn dlx", "bun x")},
}
# These have words of their own up to a `--`.
_WRAP_AFTER_DASHES = {"mise exec", "mise x", "doppler run", "op run", "infisical run", "dotenvx run", "aws-vault exec"}
_PYTHON = re.compile(r"python[\d.]*")
_SETS_THE_SCENE = {"cd", "export", "source", ".", "set", "pushd", "echo", "sleep", "clear", "true"}
_SHOWS_FILES = {"cat", "head", "tail", "less", "more", "bat", "nl", "sed", "awk", "jq", "type", "strings"}
_SEARCHES = {"grep", "rg", "ag", "egrep"}
_LOOKS_AROUND = _SHOWS_FILES | _SEARCHES | {
    *("ls", "find", "fd", "tree", "pwd", "wc", "which", "file", "stat", "du", "df", "ps", "diff", "test", "[", "[["),
    *("sort", "uniq", "cut", "tr", "printenv", "date", "whoami", "lsof", "pgrep", "printf", "totalrecall"),
}  # fmt: skip
_GIT_LOOKS_AROUND = {"status", "log", "diff", "show", "branch", "blame", "remote", "grep", "ls-files"}
PURPOSE_OF_TOOL = {
    **dict.fromkeys(("pytest", "unittest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "bats"), "test"),
    **dict.fromkeys(("ruff", "flake8", "pylint", "eslint", "oxlint", "biome", "rubocop", "shellcheck"), "lint"),
    **dict.fromkeys(("tsc", "mypy", "pyright"), "types"),
}
_ASKS = {
    *("ps", "ls", "list", "logs", "status", "show", "info", "inspect", "describe", "freeze", "version", "images"),
    *("view", "tasks"),
}
_RUNS_TARGETS = {"make", "mvn", "mvnw", "gradle", "gradlew", "tox", "nox"}  # which check when given none
_RUNS_TASKS = _RUNS_TARGETS | {
    *("npm", "pnpm", "yarn", "bun", "deno", "rake", "composer", "just", "mise", "task", "turbo", "nx", "lerna", "moon"),
}  # fmt: skip
_HAS_SUBCOMMANDS = {"cargo", "go", "dotnet", "mix", "swift", "bazel", "playwright", "next", "vite", "astro", "flutter"}
_SAYS_WHERE = {"--filter", "-F", "--workspace", "--cwd", "--dir", "--prefix", "-C", "-p", "--projects"}
_MANAGES = {"install", "i", "add", "remove", "uninstall", "update", "view", "use", "clean", "dev", "start", "tasks"}
_ONLY_ASKS = {"--version", "--help", "-h", "--collect-only", "--co", "--list"}
_SELECTS_SOME = re.compile(
    r"-[kmt](?:=|$)|--(?:lf|last-failed|grep|filter|workspace=|deselect|ignore|test-?[nN]ame)|-run"
)
_CHECK_WORDS = "tests?|spec|build|lint|check|typecheck|clippy|vet|ci|verify|e2e"
_CHECK_WORD = re.compile(rf"(?:^|[/_:.-])(?:{_CHECK_WORDS})(?:$|[/_:.-])")
# A line without any of these holds no check, and need not be parsed to know that.
SIGN_OF_A_CHECK = rf"(?:\b|_)(?:{'|'.join([_CHECK_WORDS, *PURPOSE_OF_TOOL, *sorted(_RUNS_TARGETS)])})(?:\b|_)"
_IN_PLACE = re.compile(r"-[a-zE0]*i|--in-place")
_INTERPRETERS = re.compile(r"node|bash|sh|python[\d.]*")

_RUNS_CHECKS = {*PURPOSE_OF_TOOL, *_RUNS_TASKS, *_HAS_SUBCOMMANDS, *(name.split()[0] for name in _WRAPPERS)}
_KNOWN = {*PURPOSE_OF_TOOL, *_RUNS_TASKS, *_HAS_SUBCOMMANDS, *_LOOKS_AROUND, *_SETS_THE_SCENE, "git", "gh", "glab"}
# Any other program that is followed by a check is taken to run it, unless these say that it only names one.
_TAKES_NAMES = {
    "rm",
    "mv",
    "cp",
    "ln",
    "mkdir",
    "touch",
    "chmod",
    "man",
    "whereis",
    "command",
    "hash",
    "pkill",
    "killall",
}
_ABOUT_A_PROGRAM = {
    *_MANAGES,
    *_ASKS,
    "upgrade",
    "reinstall",
    "search",
    "why",
    "help",
    "get",
    "download",
    "-S",
    "build",
}
_WRAPPERS_WORDS = 12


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
        command = cls(_program_name(words[start]), words[start + 1 :])
        return command._behind_it(step) or command

    def _behind_it(self, step: Step) -> "Command | None":
        """Return the check, or the call of git, that an unknown program is put in front of."""
        if self.program in _KNOWN or self.program in _TAKES_NAMES or _INTERPRETERS.fullmatch(self.program):
            return None
        for place, word in enumerate(self.arguments[:_WRAPPERS_WORDS]):
            if word in _ABOUT_A_PROGRAM:
                break
            if (name := _program_name(word)) in _RUNS_CHECKS or name in ("git", "gh") or _PYTHON.fullmatch(name):
                inner = Command.of(replace(step, program=word, arguments=self.arguments[place + 1 :]))
                return (
                    inner
                    if inner.is_check or (inner.program in ("git", "gh") and inner.arguments and not place)
                    else None
                )
        return None

    @classmethod
    @lru_cache(maxsize=512)
    def steps(cls, line: str) -> tuple["Command", ...]:
        found = [cls.of(step) for outer in read_steps(line) for step in _or_its_substitutions(outer) if step.program]
        return tuple([step for step in found if step.program not in _SETS_THE_SCENE] or found or [cls("", ())])

    @classmethod
    @lru_cache(maxsize=512)
    def parse(cls, line: str) -> "Command":
        return max(cls.steps(line), key=lambda step: (step.is_check, not step.only_looks))

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @cached_property
    def is_check(self) -> bool:
        """Return whether it runs tests, a build or a linter."""
        if _ONLY_ASKS.intersection(self.arguments):
            return False
        if self.program in ("ruff", "biome") and self.operands[:1] == ["format"]:
            return "--check" in self.arguments
        if self.program in _RUNS_TASKS | _HAS_SUBCOMMANDS:
            if self.program == "npm" and self.operands[:1] == ["ci"]:  # which installs
                return False
            return any(map(_CHECK_WORD.search, self.tasks)) or (self.program in _RUNS_TARGETS and self._builds_all)
        if _INTERPRETERS.fullmatch(self.program):
            scripts = [] if self.runs_inline_code else [*self.arguments[:1], *self.operands[:2]]
            return any(_CHECK_WORD.search(_program_name(word)) for word in scripts if " " not in word)
        is_named_so = not self.only_looks and bool(_CHECK_WORD.search(self.program))
        return self.program in PURPOSE_OF_TOOL or is_named_so

    @property
    def _builds_all(self) -> bool:
        return self.program in ("tox", "nox") or set(self.tasks) <= {"all", "compile", "package", "assemble"}

    @property
    def runs_tasks(self) -> bool:
        """Return whether the project decides what it does, as for `make check` and `./scripts/test.sh`."""
        if self.program == "bun" and self.arguments[:1] == ("test",):  # its own test runner
            return False
        return self.program in _RUNS_TASKS or self.program.endswith(".sh")

    @cached_property
    def _named(self) -> list[str]:
        """Return the words that say what to run, and on what."""
        words = zip(("", *self.arguments), self.arguments, strict=False)
        named = [word for before, word in words if before not in _SAYS_WHERE and not word.startswith("-")]
        return [word for word in named if word not in ("run", "run-many", "task") and not ASSIGNMENT.match(word)]

    @cached_property
    def tasks(self) -> list[str]:
        """Return the tasks or the subcommand that a runner is given."""
        if self.program not in _RUNS_TASKS | _HAS_SUBCOMMANDS or self.runs_inline_code:
            return []
        if self.program in _HAS_SUBCOMMANDS:
            return self.operands[:1]
        if self.program in _RUNS_TARGETS:
            return [word for word in self._named if not word.isdigit()]
        names = list(takewhile(re.compile(r"[\w:-]+").fullmatch, self._named))
        if _MANAGES.intersection(names[:1]):
            return []
        return names[:1] + [name for name in names[1:] if _CHECK_WORD.search(name)]

    @property
    def selects_some(self) -> bool:
        """Return whether an option narrows it to some packages or tests."""
        return any(_SELECTS_SOME.match(word) or word in _SAYS_WHERE for word in self.arguments)

    @cached_property
    def runs_all(self) -> bool:
        """Return whether nothing narrows it to some files, packages or tests."""
        return not self.selects_some and set(self._named) <= {*self.tasks, "check", ".", "./..."}

    @property
    def delivers(self) -> bool:
        """Return whether it commits, pushes or opens a pull request."""
        if self.program == "git":
            words = zip(("", *self.arguments), self.arguments, strict=False)
            own = (word for before, word in words if before not in ("-c", "-C") and not word.startswith("-"))
            return next(own, "") in ("commit", "push")
        return self.program in ("gh", "glab") and self.operands[:2] in (["pr", "create"], ["mr", "create"])

    @property
    def edits_in_place(self) -> bool:
        return self.program in ("sed", "perl") and any(map(_IN_PLACE.match, self.arguments))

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
        if self.edits_in_place:
            return False
        return self.program in _LOOKS_AROUND or self.program in _SETS_THE_SCENE

    @property
    def stashes(self) -> bool:
        """Return whether it puts the work aside, so that what follows tells how things stood before."""
        return self.program == "git" and self.operands[:2] in (["stash"], ["stash", "push"])

    @property
    def shows_files(self) -> bool:
        is_git_view = self.program == "git" and self.operands[:1] in (["show"], ["diff"], ["blame"])
        return is_git_view or self.program in _SHOWS_FILES | _SEARCHES

    def covers(self, other: "Command") -> bool:
        """Return whether passing this shows that `other` passes: it is the same run, or a wider one."""
        if self.program != other.program:
            return False
        if not self.is_check:
            return self.arguments == other.arguments
        mine, theirs = ([word for word in c.operands if word not in ("run", ".", "./...")] for c in (self, other))
        if {word for word in self.arguments if _SELECTS_SOME.match(word)} - set(other.arguments):
            return False
        if self.program in _RUNS_TARGETS and not mine:
            return not theirs
        return all(any(_contains(wide, narrow) for narrow in theirs) for wide in mine)


def settles(passed_line: str, failed_line: str) -> bool:
    """Return whether the first command line passing shows that the second would pass too."""
    passed, main = Command.steps(passed_line), Command.parse(failed_line)
    needed = [step for step in Command.steps(failed_line) if step.is_check] or [main]
    return all(any(step.covers(failed) for step in passed) for failed in needed)


def _or_its_substitutions(step: Step) -> tuple[Step, ...]:
    """Return a step, or the commands that it substitutes.

    In `report=$(pytest)` the work is done inside the brackets.
    """
    return (step,) if step.program else step.substitutions


def _program_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def _start_of_wrapped(words: tuple[str, ...], start: int) -> int | None:
    """Return where the wrapped program starts, if a wrapper such as `sudo` or `uv run` stands at `start`."""
    name, at = _program_name(words[start]), start + 1
    if _PYTHON.fullmatch(name):
        while at < len(words) and words[at].startswith("-") and words[at] not in ("-", "-c"):
            if words[at] == "-m":
                return at + 1
            at += 2 if words[at] in ("-X", "-W") else 1
        return None
    if name not in _WRAPPERS and at < len(words):
        name, at = f"{name} {words[at]}", at + 1
    if name in _WRAP_AFTER_DASHES and "--" in words[at:]:
        return words.index("--", at) + 1
    if name not in _WRAPPERS:
        return None
    while at < len(words) and (words[at].startswith("-") or ASSIGNMENT.match(words[at])):
        at += 2 if words[at] in _WRAPPERS[name] else 1
    return at + 1 if name == "timeout" else at  # its first operand is the duration


def _contains(wide: str, narrow: str) -> bool:
    wide, narrow = wide.removesuffix("...").rstrip("/").removeprefix("./"), narrow.removeprefix("./")
    return narrow == wide or narrow.startswith((f"{wide}/", f"{wide}::", f"{wide}."))

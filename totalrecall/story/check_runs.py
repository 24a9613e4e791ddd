"""What one recorded command says about the checks in it."""

import posixpath
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from totalrecall.language import output
from totalrecall.language.commands import SIGN_OF_A_CHECK, Command
from totalrecall.language.error_lines import failed_tests, identifying_error
from totalrecall.language.prefilters import Prefilter
from totalrecall.language.purposes import EVERY_PURPOSE, purposes_named, purposes_of
from totalrecall.language.shell import Step, read_steps
from totalrecall.language.text import one_line
from totalrecall.model.kinds import CommandRun
from totalrecall.model.story import Fact

_FILTERS = {"grep", "egrep", "rg", "wc", "awk", "sed"}  # which may hide a result
_MAY_TELL = Prefilter(SIGN_OF_A_CHECK, r"\b(?:checks|push)\b")
_FEW_LINES = 4  # `head` would have shown more
_GAVE_UP = re.compile(r"(?m)^.*(?:ERROR task failed|exited (?:with|\()|^Failed: |\*\*\* \[|[Rr]ecipe .* failed).*")
_CI_JOB = re.compile(r"(?m)^(.+?) (pass|fail|pending) \S+ https?://")
_PLACE = re.compile(r"\w\.\w+(?::\d+|\(\d+,)")


@dataclass(frozen=True)
class Part:
    """One check of a command line."""

    command: Command
    text: str  # as one would type it again
    folder: str  # the name of the subfolder that the line moved to, if any
    purposes: frozenset[str]  # of a failure, those at which it failed, as far as its output tells


_CI = Part(Command("gh", ("pr", "checks")), "gh pr checks", "", EVERY_PURPOSE)


@dataclass(frozen=True)
class RunResult:
    passed: bool
    parts: tuple[Part, ...]  # of a failure, those that may have caused it
    error: str = ""
    tests: frozenset[str] = frozenset()  # that failed
    is_news: bool = True  # false if it only puts earlier results out of date

    def as_details(self) -> dict[str, Any]:
        """Return it as a fact's details."""
        parts = [[p.text, p.folder, sorted(p.purposes), p.command.program, *p.command.arguments] for p in self.parts]
        return {
            "passed": self.passed,
            "parts": parts,
            "error": self.error,
            "tests": sorted(self.tests),
            "is_old": not self.is_news,
        }

    @classmethod
    def of(cls, fact: Fact) -> "RunResult":
        given = fact.details
        parts = (
            Part(Command(program, tuple(words)), text, folder, frozenset(purposes))
            for text, folder, purposes, program, *words in given["parts"]
        )
        return cls(
            "passed" in given,
            tuple(parts),
            given.get("error", ""),
            frozenset(given.get("tests", ())),
            "is_old" not in given,
        )


@lru_cache(maxsize=4096)  # a turn's commands are read again at each of its events
def result_of(run: CommandRun, content: str) -> RunResult | None:
    """Return how the checks in a command ended. None unless one ran to its end, and it is known how."""
    if not _MAY_TELL.may_match(run.command):
        return None
    steps = [inner for step in read_steps(run.command) for inner in ((step,) if step.program else step.substitutions)]
    commands = list(map(Command.of, steps))
    checks = [number for number, command in enumerate(commands) if command.is_check]
    said = content.removeprefix(f"$ {run.command}").strip()
    if not checks:
        return _result_of_ci(commands, said) if run.outcome != "unfinished" else None
    if run.outcome == "unfinished" or any(command.stashes for command in commands[: checks[0]]):
        return None
    parts = [_part(steps[number], commands[number], commands[:number]) for number in checks]
    followers = {command.program for command in commands[checks[-1] + 1 :]}
    reports_failure = output.reports_failure(said)
    if run.outcome != "failed" and not reports_failure:
        is_filtered = said and (followers & _FILTERS or ("head" in followers and said.count("\n") >= _FEW_LINES))
        is_unclear = run.outcome != "passed" or is_filtered or output.did_not_run(said)
        return None if is_unclear and not output.reports_pass(said) else RunResult(True, tuple(parts))
    error, tests = identifying_error(run.error or "", said), failed_tests(said)
    cause = error if error and reports_failure else f"{error}\n{said}"
    if not tests and (output.was_stopped(said) or output.did_not_run(cause)):
        return None
    # The status may be that of another step, or of `timeout`.
    others = [command for command in commands if not (command.is_check or command.only_looks)]
    is_in_doubt = followers or others or any(step.program == "timeout" for step in steps)
    if is_in_doubt and not (reports_failure or _PLACE.search(error)):
        return None
    return RunResult(False, _suspects(parts, said, has_failed_tests=bool(tests)), error, tests)


def _result_of_ci(commands: list[Command], said: str) -> RunResult | None:
    """Return the result of a pull request's checks, which start afresh with every push."""
    actions = [(command.program, *command.operands[:2]) for command in commands]
    states = dict(_CI_JOB.findall(said)) if ("gh", "pr", "checks") in actions else {}
    if failed := [job for job, state in states.items() if state == "fail"]:
        return RunResult(False, (_CI,), f"{', '.join(failed)} failed")
    if states or any(action[:2] == ("git", "push") for action in actions):
        return RunResult(True, (_CI,), is_news=False)
    return None


def _part(step: Step, command: Command, before: list[Command]) -> Part:
    moves = [earlier.operands[0] for earlier in before if earlier.program == "cd" and earlier.operands]
    folder = posixpath.basename(moves[-1].rstrip("/.")) if moves and not moves[-1].startswith(("/", "~", "$")) else ""
    return Part(command, one_line(" ".join(step.typed), 120), folder, purposes_of(command))


def _suspects(parts: list[Part], said: str, *, has_failed_tests: bool) -> tuple[Part, ...]:
    """Return the checks of a line that may have failed.

    In `make lint && make test`, and inside `make check`, the output mostly tells which failed.
    """
    blamed = purposes_named(" ".join(_GAVE_UP.findall(said)))
    if not blamed and has_failed_tests:
        blamed = frozenset({"test"})
    narrowed = [Part(p.command, p.text, p.folder, p.purposes & blamed) for p in parts if p.purposes & blamed]
    return tuple(narrowed or parts)

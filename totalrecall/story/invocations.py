"""The commands in a recorded line, as one would type them again."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from totalrecall.language import output
from totalrecall.language.commands import PURPOSE_OF_TOOL, Command
from totalrecall.language.purposes import EVERY_PURPOSE, purposes_of
from totalrecall.language.shell import Step, read_steps
from totalrecall.model.kinds import CommandRun
from totalrecall.story.check_runs import result_of

Result = Literal["passed", "failed", "not found", "unclear"]

_LONGEST = 160
_HOUSEKEEPING = {
    *("git", "gh", "glab", "rm", "mv", "cp", "mkdir", "rmdir", "touch", "chmod", "ln", "kill", "pkill", "tee"),
    *("xargs", "sed", "perl", "exit", "wait", "read", "open", "popd", "unset", "curl", "wget", "env", "command"),
}
_ONLY_WATCHES = {"time": 1, "nice": 1, "timeout": 2}  # with how many words each has
_SELECTS = {"-k", "-m", "-t", "-run", "--grep", "--filter", "--deselect", "--test-name-pattern", "--testNamePattern"}
_FOR_THIS_ONCE = re.compile(r"-v+$|-[xs]$|--(?:verbose|force|lf|last-failed|no-cache)$|-count=|--tb=")
_NAMES_A_SETTING = re.compile(r"-[cpf]$|--(?:config|project|file|manifest-path|tsconfig)")
_FILE = re.compile(r"\w\.[a-z]\w{0,4}(?:$|:)")
_ELSEWHERE = re.compile(r"[/~$]|\.\.|[A-Za-z]:")
_PASSING_THING = re.compile(r"[\n`]|\$\(|(?:^|=)/(?:tmp|private|var/folders)/")
_STARTS = re.compile(r"(?:^|[:_-])(?:dev|start|serve|server|runserver|preview|up)(?:$|[:_-])")
_INTERPRETER = re.compile(r"python[\d.]*|node|bun|deno|tsx|ts-node|ruby|php|bash|sh")
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]s|sh|rb)$")


@dataclass(frozen=True)
class Invocation:
    text: str
    folder: str  # from the project's root; empty for the root itself
    job: tuple[str, ...]  # the same for all ways of running one thing
    purpose: str  # test, lint, types, build, check (for all of those), run, task, or empty
    is_whole: bool  # nothing narrowed it to some files or tests


@lru_cache(maxsize=8192)  # every briefing reads the same commands
def invocations_in(run: CommandRun, content: str, root: str) -> tuple[tuple[Invocation, Result], ...]:
    found = list(_steps_that_work(run, root))
    said = content.removeprefix(f"$ {run.command}").strip()
    return tuple((invocation, _result(command, run, content, said, len(found))) for command, invocation in found)


def _result(command: Command, run: CommandRun, content: str, said: str, steps: int) -> Result:
    result = result_of(run, content) if command.is_check else None
    if result:
        is_meant = any(part.command == command for part in result.parts)
        return "unclear" if not is_meant else "passed" if result.passed else "failed"
    if output.did_not_run(said):
        return "not found" if steps == 1 or (command.tasks or [command.program])[0] in said else "unclear"
    if run.outcome == "failed" or output.reports_failure(said):
        return "failed" if steps == 1 else "unclear"
    is_masked = any(step.program in ("true", ":") for step in read_steps(run.command))  # as by `|| true`
    return "passed" if run.outcome == "passed" and not (command.is_check or is_masked) else "unclear"


def _steps_that_work(run: CommandRun, root: str) -> Iterator[tuple[Command, Invocation]]:
    folders, preparation = {0: run.folder}, list[str]()
    for step in read_steps(run.command):
        command, folder = Command.of(step), folders.setdefault(step.subshell, folders[0])
        if command.program in ("cd", "pushd"):
            folders[step.subshell] = _moved(folder, [*command.operands, "~"][0], root)
        elif command.program in ("source", ".", "export"):
            preparation.append(" ".join(step.typed))
        elif step.program and not _ELSEWHERE.match(folder) and _is_work(step, command):
            kept = _lasting_arguments(command) if command.is_check else range(len(command.arguments))
            arguments, first = [command.arguments[place] for place in kept], len(step.typed) - len(command.arguments)
            words = [*_lead(step, first), *(step.typed[first + place] for place in kept)]
            text = " && ".join([*preparation, " ".join(words)])
            if len(text) <= _LONGEST and not any(map(_PASSING_THING.search, [text, *arguments])):
                is_whole = Command(command.program, tuple(arguments)).runs_all and command.runs_all
                yield command, Invocation(text, folder, _job(command), _purpose(command), is_whole)


def _moved(folder: str, goal: str, root: str) -> str:
    """Return the folder after a `cd`.

    A recorded line has lost the root from its paths, so its first `cd` starts there.
    """
    goal = re.sub(r"^(?:\./)?\.claude/worktrees/[^/]+/?", "", goal)
    if not goal or goal.rstrip("/") == root:
        return ""
    is_rooted = _ELSEWHERE.match(goal) and not goal.startswith("..")
    moved = posixpath.normpath(goal if is_rooted else posixpath.join(folder, goal))
    return "" if moved == "." else moved


def _is_work(step: Step, command: Command) -> bool:
    if command.is_check:
        return True
    is_improvised = step.here_document is not None or command.runs_inline_code or _ELSEWHERE.match(step.program)
    return not (is_improvised or command.only_looks or command.program in _HOUSEKEEPING)


def _lead(step: Step, length: int) -> list[str]:
    """Return a step's variables, wrappers such as `uv run`, and the program as it was spelled."""
    words = list(step.typed[:length])
    while (own := _ONLY_WATCHES.get(words[0], 0)) and own < len(words) and not words[1].startswith("-"):
        words = words[own:]
    return [*step.typed_assignments, *words]


def _lasting_arguments(command: Command) -> list[int]:
    """Return the places of the arguments, without those that pick out some tests or only change what is printed."""
    takes_files = command.program in PURPOSE_OF_TOOL or bool(command.tasks)
    kept, words = list[int](), enumerate(command.arguments)
    for place, word in words:
        name, equals, _ = word.partition("=")
        if name in _SELECTS and (takes_files and command.program != "make"):
            if not equals:
                next(words, None)
        elif _NAMES_A_SETTING.match(word) and not equals:
            kept += [place, *(value for value, _ in islice(words, 1))]
        elif not _FOR_THIS_ONCE.match(word) and not (takes_files and word[:1] != "-" and _FILE.search(word)):
            kept.append(place)
    return kept[:-1] if kept and command.arguments[kept[-1]] == "--" else kept


def _job(command: Command) -> tuple[str, ...]:
    if command.program in PURPOSE_OF_TOOL:
        return command.program, *(word for word in command.operands[:1] if word == "format")
    is_own_runner = command.program == "bun" and not command.runs_tasks
    return command.program, *(command.tasks or command.operands[:2]), *(["itself"] if is_own_runner else [])


def _purpose(command: Command) -> str:
    if command.is_check:
        purposes = purposes_of(command)
        return "check" if purposes == EVERY_PURPOSE or len(purposes) > 1 else min(purposes)
    script = [*command.arguments, ""][0] if _INTERPRETER.fullmatch(command.program) else command.program
    if _SCRIPT.search(script) or command.tasks == ["run"] or any(map(_STARTS.search, command.operands[:2])):
        return "run"
    is_npms_own = command.program == "npm" and "run" not in command.operands
    return "task" if command.runs_tasks and command.tasks and not is_npms_own else ""

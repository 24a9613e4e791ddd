"""Reading the output of a command: whether it failed, and which lines tell."""

import re
from itertools import islice

from totalrecall.language.commands import Command
from totalrecall.language.error_lines import (
    ERROR_LINES,
    missing_program,
    output_lines,
    tidied,
    unruled_lines,
    without_prefix,
)
from totalrecall.language.prefilters import Prefiltered

_TELLING_LINES = 12

_MISTYPED = Prefiltered(
    r"(?i)file or directory not found|unrecognized (?:arguments|option)|missing script|no rule to make target"
    r"|script not found|no task .*found|(?:could not|cannot) find task|task .* does not exist|not contain recipe"
    r"|unknown (?:flag|option|command)\b|flag provided but not defined|no tests? (?:ran|found|files found)"
    r"|did not match any test|no packages matched|directory not found|matched no packages|\bcd:.* no such file"
)
_NOT_INSTALLED = Prefiltered(
    r"(?im)could not (?:locate|determine) executable|failed to spawn|python[\d.]*: no module named"
    r"|^(?:\S*sh|\(eval\)):.*(?:no such file or directory|permission denied)"
)
_STOPPED = Prefiltered(
    r"(?im)^\[?(?:request interrupted|command (?:timed out|was (?:killed|aborted|cancell?ed))|interrupted\b)"
    r"|KeyboardInterrupt|^(?:terminated|killed)\b|signal: (?:interrupt|terminated|killed)|\bSIG(?:INT|TERM)\b"
    r"|^permission (?:to use|for this)|^PreToolUse\b|\b(?:blocked|denied|rejected) by (?:\w+ ){0,2}(?:hook|user|policy)"
)
_FAILED_RUN = Prefiltered(
    r"^(?:FAILED\b|(?:--- )?FAIL\b|Found [1-9]\d* errors?(?! \(\d+ fixed, 0)|npm (?:ERR!|error)|error(?:\[E\d+\])?:"
    r"|make.{0,9}: \*\*\*|\(fail\) |[1-9]\d* (?:fail|errors?|issues:)$|ERROR +(?:task|run) +failed|\S+\.go:\d+:\d+: )"
    r"|\b(?:[1-9]\d{0,6} (?:(?:failed|failing)\b|errors? in \d)|error TS\d)|test result: FAILED|BUILD FAIL"
)
# Tests of error handling log such lines and pass, which the runner's tally then shows.
_MAY_BE_LOGGED = re.compile(r"error:(?! script )|.*[a-z] \d+ failed\b")
_NONE_FAILED = re.compile(r"\b0 fail(?:ed)?\b")
_PASSED_RUN = Prefiltered(r"(?im)^ok\b|\b(?:passed|passing|succe(?:ss|eded)\w*)\b|test result: ok|\b0 (?:fail$|issues)")
_CRASHED = re.compile(r"^Traceback \(most recent call last\)|: (?:command )?not found$|^fatal: ", re.MULTILINE)
_PLACE = Prefiltered(r'^File "[^"]+", line \d+|^(?:--> |at )?\S{1,200}\.\w{1,5}:\d+')
_VARIABLE = Prefiltered(r"(?m)^[+ ]?(?:export )?([A-Za-z_][\w.]{1,80}) ?=")


def was_mistyped(error: str) -> bool:
    return bool(_MISTYPED.search(error))


def did_not_run(output: str) -> bool:
    """Return whether the command was mistyped, or its program is not there."""
    return bool(was_mistyped(output) or _NOT_INSTALLED.search(output) or any(map(missing_program, output.splitlines())))


def was_stopped(output: str) -> bool:
    """Return whether it was refused, interrupted or out of time."""
    return bool(_STOPPED.search(output))


def reports_failure(output: str) -> bool:
    """Return whether output reports a failure.

    A pipe such as `| tail` hides a check's exit status, but not its verdict.
    """
    is_in_doubt = False
    for line in map(without_prefix, output.splitlines()):
        if _FAILED_RUN.search(line):
            if not _MAY_BE_LOGGED.match(line):
                return True
            is_in_doubt = True
        elif is_in_doubt and _NONE_FAILED.search(line):
            is_in_doubt = False
    return is_in_doubt


def reports_pass(output: str) -> bool:
    return bool(_PASSED_RUN.search(output))


def judge_by_output(command: Command, output: str) -> bool | None:
    """Return whether it passed, where the editor gives no exit status. None if the output does not say."""
    if command.only_looks:
        return None
    if _CRASHED.search(output) or (command.is_check and reports_failure(output)):
        return False
    return True if command.is_check and reports_pass(output) else None


def telling_lines(output: str, *, failed: bool) -> str:
    """Return the errors with their places, and the closing lines.

    Where an editor gives a call no id, these are part of the record's global id, so a change doubles old records unless
    their transcripts are marked as outdated.
    """
    if not failed and len(every := output.splitlines()) > 8 * _TELLING_LINES:  # only its ends can be chosen
        output = "\n".join(every[: 4 * _TELLING_LINES] + every[-4 * _TELLING_LINES :])
    lines = output_lines(output) if failed else unruled_lines(output)
    told = str if failed else tidied
    if len(lines) <= _TELLING_LINES:
        return "\n".join(map(told, lines))
    chosen = dict.fromkeys(range(len(lines) - 3, len(lines)))
    for pattern in (*ERROR_LINES, _PLACE) if failed else ():
        chosen |= dict.fromkeys(islice((number for number, line in enumerate(lines) if pattern.search(line)), 4))
    numbers = sorted(list(chosen | dict.fromkeys(range(2)))[:_TELLING_LINES])
    return "\n".join(
        ("...\n" if previous < number - 1 else "") + told(lines[number])
        for previous, number in zip([-1, *numbers], numbers, strict=False)
    )


def variable_names(text: str) -> str:
    """Return the names of the variables that a text sets, which is all that is kept of text that sets secrets."""
    names = list(dict.fromkeys(_VARIABLE.findall(text)))
    return f"Sets {', '.join(names[:30])}" if names else ""

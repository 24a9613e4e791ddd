"""Reading the output of a command: whether it failed, and which lines tell."""

import re
from itertools import islice

from totalrecall.language.commands import Command
from totalrecall.language.text import one_line

_LINE = 240
_TELLING_LINES = 12

_MISTYPED = re.compile(r"file or directory not found|unrecognized arguments|[Mm]issing script|No rule to make target")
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


def was_mistyped(error: str) -> bool:
    return bool(_MISTYPED.search(error))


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
    following = lines[at + 1 : at + 2] if lines[at].endswith(":") else []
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

"""Finding the line that identifies an error, among all that a failed command printed."""

import re
from itertools import filterfalse

from totalrecall.language.prefilters import Prefiltered
from totalrecall.language.text import one_line

_LINE = 240
_SHORT_OUTPUT = 3  # lines, of which any is taken to be the complaint

# From the line that best explains a failure to the line that only announces one.
ERROR_LINES = [
    Prefiltered(pattern)
    for pattern in (
        r"^(?:E\s+|Uncaught |Caused by: )?[\w.$]{0,80}(?:Error|Exception)(?: \[\w+\])?: \S|^E\s+assert ",
        r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S|\bpanicked at\b|^E {2,}\S",
        r"(?i)not found|no such|cannot |can't |could not|unable to|denied|refused|undefined|no module named"
        r"|timed out|already in use|\bERR_|ERR!|\w(?:Error|Exception)\b|segmentation fault",
        r"(?i)^\S{1,200}:\d+(?::\d+)?: |\berror\b|\bfail(?:ed|ure|s)?\b|\bexpected\b|✗|✕|×|^● ",
    )
]
_DIAGNOSTIC = Prefiltered(r"^\S{1,200}\.\w{1,5}:\d+:\d+:? (?!warning|note)\S")  # of a compiler or a linter
_TESTS_COMPLAINT = Prefiltered(r"(?i)^\S{1,200}:\d+: .*\b(?:want|expected|got|should|fail\w*|error)\b")
_OBJECTION = Prefiltered(r"(?i)\b(?:unknown|invalid|missing|must|required|not allowed|not recognized|conflict)\b")
_BEST_FIRST = [ERROR_LINES[0], _DIAGNOSTIC, *ERROR_LINES[1:3], _TESTS_COMPLAINT, ERROR_LINES[3], _OBJECTION]

# What a task runner, a container or a log puts before each line.
_PREFIX = re.compile(
    r"^(?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: |$)"
    r"|\[[\w@/:. -]{1,40}\](?: |$)|(?:@[\w.-]+/[\w.-]+[: ]|[a-z][\w-]*:)[a-z][\w:-]*:(?: |$)"
    r"|[\w.-]+[-_]\d+ +\|(?: |$)|#\d+ \d+\.\d+ )+"
)
_SHELLS_NAME = re.compile(r"^(?:(?:/\w+)*/)?(?:(?:ba|z|da)?sh|\(eval\)):(?: ?(?:line )?\d+:)? ")
_NO_SUCH_COMMAND = Prefiltered(
    r"command not found: (\S+)$|(?:^|: )([^\s:]+): command not found$|sh: (?:\d+: )?([^\s:]+): not found$"
    r"|'([^\s']+)' is not recognized as"
)
_PASSED_TEST = re.compile(r"[✓✔√]|ok\b|\((?:pass|skip)\)|(?:--- )?PASS|.* (?:PASSED|\.\.\. ok)\b")
_FAILED_TEST = re.compile(
    r"(?:--- FAIL: |FAIL: |FAILED \S+::)(\w+)|(?:\(fail\)|●|✕) (.+?)(?: [\[(][\d.]+ ?m?s[\])])?$"
    r"|test (\S+) \.\.\. FAILED"
)
# Progress, logs and quoted code; then a wrapper's announcement and a hook's refusal.
_NAMES_NO_ERROR = Prefiltered(
    r"^(?:=== [A-Z]+ |[$>#?] |\d+ \||\* \w+: \d+$|at |\.\.\.$|\[\.\.\. )|\b(?:INFO|DEBUG)\b|:\d+: : # |\) \{$"
    r"|(?i:task failed|script (?:\S+ )?(?:exited|failed)|exited (?:with|\(\d)|\brun failed|command failed|ELIFECYCLE"
    r"|recipe .* failed|failed to run task|^make\S*: \*\*\* \[|^failed: +\S+#|^FAIL\s+\S+\s+(?:[\d.]+s|\[.*\])$"
    r"|complete log of this run|lifecycle script|hook.{0,30}\b(?:error|failed|blocked|denied|declined)|by .{0,20}hook)"
)
_SAYS_LITTLE = re.compile(
    r"(?i)(?:\W|\d|\b(?:\w+ ){1,2}failed\b|\b(?:fail\w*|errors?|exit\w*|code|status|tests?|pass(?:ed)?|in|with|make"
    r"|found|issues?|npm|err|non-zero|returned|process|[\d.]+m?s)\b)*+"
)
_PARTICULAR = Prefiltered(
    r"^(?:[Ee]xpected|Received|actual|left|right) ?: .+|expected `.+, found .+|(?<=: )\S.*\bwant\b.+"
    r"|undefined reference to .+|404 +(?:Not Found|').+|(?:Found:|peer) \S+@.+"
)
_RULE = re.compile(r"[\s=_*~^─━⎯-]*")


def output_lines(output: str) -> list[str]:
    return list(map(tidied, unruled_lines(output)))


def unruled_lines(output: str) -> list[str]:
    return list(filterfalse(_RULE.fullmatch, output.splitlines()))


def tidied(line: str) -> str:
    return one_line(line, _LINE)


def without_prefix(line: str) -> str:
    return (line[prefix.end() :] if (prefix := _PREFIX.match(line)) else line).lstrip()


def error_line(output: str) -> str:
    """Return the line that best explains a failure, with the particulars that many tools print on other lines."""
    every = [bare for line in output_lines(output) if (bare := without_prefix(line))]
    for candidates in (_around_failed_test(every), every):
        lines = [line for line in candidates if not _PASSED_TEST.match(line)]
        telling = [number for number, line in enumerate(lines) if not _names_no_error(line)]
        matching = ([number for number in telling if pattern.search(lines[number])] for pattern in _BEST_FIRST)
        if found := next(filter(None, matching), None):
            # In a chain of Python exceptions the last one ended the run; elsewhere the first is the cause.
            is_chain = "During handling of" in output or "was the direct cause" in output
            return _with_particulars(lines, found[-1] if is_chain else found[0])
    return lines[-1] if lines else ""


def identifying_error(error: str, output: str) -> str:
    """Return a run's error in the words that any shell or runner would share. Empty if it could be any error.

    `output` is its stored lines, which may have the cause where `error` only announces it.
    """
    is_short = output.count("\n") < _SHORT_OUTPUT
    if not _identifies(line := without_prefix(error), is_short=is_short):
        line = error_line(output)
    if program := missing_program(line):
        return f"command not found: {program}"
    return _SHELLS_NAME.sub("", line) if _identifies(line, is_short=is_short) else ""


def missing_program(line: str) -> str:
    return "".join(found.groups("")) if (found := _NO_SUCH_COMMAND.search(line)) else ""


def failed_tests(output: str) -> frozenset[str]:
    found = (_FAILED_TEST.match(without_prefix(line)) for line in output.splitlines())
    return frozenset("".join(test.groups("")) for test in found if test)


def _names_no_error(line: str) -> bool:
    return bool(_NAMES_NO_ERROR.search(line) or _SAYS_LITTLE.fullmatch(line))


def _identifies(line: str, *, is_short: bool) -> bool:
    if _PASSED_TEST.match(line) or _names_no_error(line.partition("; ")[0]):
        return False
    return is_short or any(pattern.search(line) for pattern in _BEST_FIRST)


def _around_failed_test(lines: list[str]) -> list[str]:
    """Return the lines that belong to a failed test.

    Tests that pass print errors too. Bun prints a test's output before its name, and Go mostly after it.
    """
    at = next((number for number, line in enumerate(lines) if line.startswith(("(fail) ", "--- FAIL: "))), None)
    if at is None:
        return []
    passes = [number for number, line in enumerate(lines) if _PASSED_TEST.match(line)]
    start = max((number for number in passes if number < at), default=0)
    if lines[at].startswith("(fail)"):
        return lines[start : at + 1]
    is_verbose = any(line.startswith("=== ") for line in lines[:at])
    return lines[start if is_verbose else at : min((number for number in passes if number > at), default=None)]


def _with_particulars(lines: list[str], at: int) -> str:
    following = lines[at + 1 : at + 2] if lines[at].endswith(":") else []
    particulars = [detail[0] for line in lines[max(at - 3, 0) : at + 15] if (detail := _PARTICULAR.search(line))]
    test = [f"in {name}" for name in failed_tests(lines[-1]) if "expect(" in lines[at]]
    extra = [part for part in following + particulars[:2] + test if part not in lines[at]]
    return one_line("; ".join(dict.fromkeys([re.sub(r"^E\s+", "", lines[at]), *extra])), 400)

"""Remembering what turned a failing command into a passing one."""

import hashlib
import re

from totalrecall.language.commands import Command, settles, variables_set
from totalrecall.language.error_lines import identifying_error
from totalrecall.language.output import did_not_run, was_mistyped, was_stopped
from totalrecall.language.shell import read_steps
from totalrecall.language.text import keep_ends, one_line
from totalrecall.model.kinds import CommandRun, Fix
from totalrecall.model.records import Draft, Memory
from totalrecall.store import Store
from totalrecall.store.memories import Position
from totalrecall.story.noticed import Noticed, Record

_LOOKED_BACK = 200  # observations
_ERRORS_PER_PASS = 3
_STEPS = 12
_DIFF_BYTES = 400

# What differs between two runs that fail for the same reason.
_INCIDENTAL = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            r"(?i)(?:/private)?(?:/var)?/(?:tmp|folders)/(?:[^\s'\":,)]*/)?(?:tmp[\w-]*|[^\s'\":,)./]*\d[\w-]*)?",
            "<temporary>",
        ),
        (r"(?i)\w:\\[^\s'\"]*\\temp\\[^\s'\"]*", "<temporary>"),
        (r"\(\d+\)(?= panicked)", ""),
        (r"(?<![\w.:/])(?:[A-Za-z]:)?(?:[/\\][\w.@+-]+)+[/\\](?=[\w.-])", ""),
        (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*Z?|\b\d\d:\d\d:\d\d[\d.,]*", "<time>"),
        (r"(?i)\b\d+(?:\.\d+)? ?(?:[mµun]?s|secs?|seconds?|milliseconds?|min|minutes?)\b", "<duration>"),
        (r"(?i)\b0x[0-9a-f]+|\b[0-9a-f]{8}-[0-9a-f-]{27}|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b", "<id>"),
        (r"(\.[A-Za-z]\w{0,4})(?::\d+(?::\d+)?|\(\d+, ?\d+\))", r"\1"),
        (r"(?i)\b(line|column|col|char|position|pid|process|thread)[ :=]+\d+", r"\1"),
        (r"(?<=:)(?:3[3-9]|[45]\d|6[0-5])\d{3}\b", "<port>"),
    )
]
# Matches "expected 3, got 4", but not "no such file".
_ASSERTION = re.compile(r"(?i)assert|expect|\bwant\b|not equal|^(?:--- )?FAIL")
_TEST_NAME = re.compile(r"\b(?:test_\w+(?![\w/]|\.\w)|Test[A-Z]\w+(?=[ /(]))|(?<=● ).+")


def signature(error: str, report: str) -> str | None:
    """Return a key that is the same for every occurrence of one error.

    `report` is the command and its telling lines.
    """
    output = report.partition("\n")[2]
    text = identifying_error(error, output)
    if not text or was_stopped(output):
        return None
    # Two tests can fail on the same `assert False`.
    test = _TEST_NAME.search(output) if _ASSERTION.search(text) else None
    for pattern, replacement in _INCIDENTAL:
        text = pattern.sub(replacement, text)
    return hashlib.sha256(f"{text}\0{test[0] if test else ''}".encode()).hexdigest()[:24]


def _changes_something(memory: Memory) -> bool:
    if memory.files_modified:
        return True
    run = memory.details_as(CommandRun)
    return run.outcome in ("passed", "ran") and any(map(_acts, Command.steps(run.command)))


def _acts(step: Command) -> bool:
    keeps_books = step.program == "git" and step.operands[:1] in (["add"], ["commit"], ["fetch"], ["push"])
    return not (step.only_looks or keeps_books or step.runs_inline_code) and (step.builds or not step.is_check)


def _fixes_itself(passed: str, failed: str) -> bool:
    """Return whether the passing line holds its own fix, as `pip install x && pytest` and `DB_HOST=db pytest` may."""
    before = Command.steps(failed)
    added = [step for step in Command.steps(passed) if step not in before and step != Command.parse(passed)]
    return any(map(_acts, added)) or bool(variables_set(passed) - variables_set(failed))


def _is_launched_anew(passed: str, failed: str) -> bool:
    """Return whether the same check was started in another way, as `uv run pytest` is after `pytest`."""
    launchers = {Command.of(step): step.program for step in read_steps(failed)}
    return any(launchers.get(Command.of(step), step.program) != step.program for step in read_steps(passed))


def _step_text(step: Memory) -> str:
    if step.type != "file-write":
        return f"Ran `{one_line(step.details_as(CommandRun).command, 200)}`"
    changed = "\n".join(line for line in step.content.splitlines() if line.startswith(("+", "-")))
    return f"{step.title}\n{keep_ends(changed, _DIFF_BYTES)}".strip()


def _steps_since_last_pass(store: Store, session_id: int | None, line: str, position: Position) -> list[Memory]:
    """Return the steps since a command last passed, newest first; none unless it failed meanwhile."""
    failures = store.memories.failed_commands(session_id, position[0], _LOOKED_BACK)
    if not (failed_at := [at for failed, at in failures if settles(line, failed)]):
        return []
    passes = store.memories.passed_commands(session_id, failed_at[-1], position)
    passed_at = next((at for passed, at in passes if settles(passed, line)), failed_at[-1])
    return store.memories.last_steps(session_id, position, _LOOKED_BACK, passed_at) if passed_at <= failed_at[0] else []


def may_show_a_fix(record: Draft) -> bool:
    run = record.details_as(CommandRun)
    if run.outcome != "passed":
        return False
    return not (Command.parse(run.command).only_looks or any(step.stashes for step in Command.steps(run.command)))


def fixes_shown_by(store: Store, record: Record) -> list[Noticed]:
    """Return, for a passing command, a fix for each error that it failed with since it last passed."""
    passed, line = record.draft, record.draft.details_as(CommandRun).command
    since_then: list[Memory] = []  # newest first
    failures: dict[str, tuple[Memory, list[Memory]]] = {}
    flaky = set()
    for memory in _steps_since_last_pass(store, passed.session_id, line, (passed.created_at or 0, record.id)):
        run = memory.details_as(CommandRun)
        if run.outcome == "passed" and settles(run.command, line):
            break
        if run.outcome == "failed" and settles(line, run.command):
            error = run.error or ""
            if (mark := signature(error, memory.content)) and not was_mistyped(error):
                steps = since_then[::-1]
                if did_not_run(error) and _is_launched_anew(line, run.command):
                    steps = [store.memories.require(record.id)]
                elif _fixes_itself(line, run.command):
                    steps.append(store.memories.require(record.id))
                if not steps:
                    flaky.add(mark)
                failures[mark] = memory, steps
        elif _changes_something(memory):
            since_then.append(memory)
    latest = list(failures.items())[-_ERRORS_PER_PASS:]
    return [_fix(record, mark, failure, steps[-_STEPS:]) for mark, (failure, steps) in latest if mark not in flaky]


def _fix(record: Record, mark: str, failure: Memory, steps: list[Memory]) -> Noticed:
    passed = record.draft
    run = failure.details_as(CommandRun)
    error = identifying_error(run.error or "", failure.content.partition("\n")[2])
    command = one_line(run.command, 200)
    files = list(dict.fromkeys(path for step in steps for path in step.files_modified))
    draft = Draft(
        type="fix",
        title=one_line(f"Fix for {error}", 200),
        content="\n".join([f"`{command}` passed after:", *dict.fromkeys(map(_step_text, steps))]),
        project_id=passed.project_id,
        origin="tool",
        session_id=passed.session_id,
        branch=passed.branch,
        concepts=failure.concepts,
        files_read=files,
        details=Fix(signature=mark),
        prompt_number=passed.prompt_number,
        created_at=passed.created_at,
    )
    return Noticed(
        f"fix:{failure.gid}", draft, list(dict.fromkeys([failure.id, *(step.id for step in steps), record.id]))
    )

"""Which of a session's tests, builds and linters pass, and which still fail."""

from dataclasses import dataclass

from totalrecall.language.commands import Command, settles
from totalrecall.language.output import was_mistyped
from totalrecall.language.text import one_line
from totalrecall.memory.kinds import Check, CommandRun
from totalrecall.memory.records import Memory

_SHOWN = 3


@dataclass(frozen=True)
class CheckRun:
    check: Check
    memory_id: int  # of the command that ran it


@dataclass(frozen=True)
class CheckResults:
    """The latest few of each, oldest first."""

    passing: tuple[CheckRun, ...]
    failing: tuple[CheckRun, ...]


def check_results(records: list[Memory]) -> CheckResults:
    """As the session stands after `records`, which are its current ones in time order."""
    latest: list[tuple[CommandRun, int]] = []
    for memory in records:
        run = memory.details
        if not isinstance(run, CommandRun) or run.outcome not in ("passed", "failed") or was_mistyped(run.error or ""):
            continue
        if Command.parse(run.command).is_check:
            latest = [*(old for old in latest[-20:] if not settles(run.command, old[0].command)), (run, memory.id)]
    passing, failing = (
        tuple(
            CheckRun(Check(one_line(run.command, 120), run.error or ""), at) for run, at in latest if run.outcome == how
        )
        for how in ("passed", "failed")
    )
    return CheckResults(passing[-_SHOWN:], failing[-_SHOWN:])

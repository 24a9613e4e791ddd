"""Which of a session's tests, builds and linters pass, and which still fail."""

from collections.abc import Iterator
from dataclasses import dataclass

from totalrecall.language.purposes import answers_for, suites_named
from totalrecall.memory.kinds import Check, CommandRun
from totalrecall.memory.records import Memory
from totalrecall.story.check_remarks import Remark, remarks_in
from totalrecall.story.check_runs import Part, Verdict, verdict_of

_SHOWN = 3
_FOLLOWED = 20  # bounds the work that each run causes


@dataclass(frozen=True)
class CheckRun:
    check: Check
    memory_id: int  # of the command that ran it


@dataclass(frozen=True)
class CheckResults:
    """The latest few of each, oldest first."""

    passing: tuple[CheckRun, ...]
    failing: tuple[CheckRun, ...]


@dataclass
class _Failure:
    verdict: Verdict
    parts: list[Part]  # that no later run has answered for
    tests: frozenset[str]  # that failed, and have not passed by name since
    position: int  # among the records
    first_position: int  # of the first run that failed in this way

    @property
    def purposes(self) -> frozenset[str]:
        return frozenset(purpose for part in self.parts for purpose in part.purposes)


def check_results(records: list[Memory]) -> CheckResults:
    """As the session stands after `records`, which are its current ones in time order."""
    passes: list[tuple[Part, int]] = []
    failures: list[_Failure] = []
    for position, memory in enumerate(records):
        if not isinstance(memory.details, CommandRun) or not (verdict := verdict_of(memory.details, memory.content)):
            continue
        first = min((old.first_position for old in failures if old.verdict.error == verdict.error), default=position)
        failures = [failure for failure in failures[-_FOLLOWED:] if _outlasts(failure, verdict)]
        passes = [
            old for old in passes[-_FOLLOWED:] if not any(_outdates(new, old[0], verdict) for new in verdict.parts)
        ]
        if verdict.passed:
            passes += [(part, memory.id) for part in verdict.parts if verdict.is_news]
        else:
            failures.append(_Failure(verdict, list(verdict.parts), verdict.tests, position, first))
    failing = [run for failure in failures if (run := _as_last_spoken_of(failure, failures, records))]
    return CheckResults(
        tuple(CheckRun(Check(part.text), at) for part, at in passes[-_SHOWN:]), tuple(failing[-_SHOWN:])
    )


def _covers(later: Part, earlier: Part) -> bool:
    is_elsewhere = later.folder and earlier.folder and later.folder != earlier.folder
    return not is_elsewhere and answers_for(later.command, earlier.command, earlier.purposes)


def _outdates(new: Part, passed: Part, verdict: Verdict) -> bool:
    return _covers(new, passed) or (not verdict.passed and _covers(passed, new))


def _outlasts(failure: _Failure, later: Verdict) -> bool:
    """Takes from the failure what the later run answers for. A wider run that fails takes its place."""
    if not later.passed and later.error and later.error == failure.verdict.error:
        return False
    failure.parts = [part for part in failure.parts if not any(_covers(new, part) for new in later.parts)]
    if later.passed and failure.tests:
        words = " ".join(word for part in later.parts for word in part.command.arguments)
        failure.tests = frozenset(test for test in failure.tests if test not in words)
        return bool(failure.parts and failure.tests)
    return bool(failure.parts)


def _as_last_spoken_of(failure: _Failure, failures: list[_Failure], records: list[Memory]) -> CheckRun | None:
    """None if the assistant has since said that it passes, in a turn that does not also say that it fails."""
    command = " && ".join(part.text for part in failure.parts)
    # What is said after another failure of the kind is taken to excuse that one.
    others = (other.position for other in failures if other.purposes & failure.purposes and failure.verdict.error)
    overtaken_at = next((position for position in others if position > failure.position), len(records))
    excuse = ""
    for turn in _remarks_by_turn(records, failure.first_position):
        bearing = [(position, remark) for position, remark in turn if remark.purposes & failure.purposes]
        excuse = next(
            (remark.excuse for at, remark in reversed(bearing) if remark.excuse and at < overtaken_at), excuse
        )
        since = [(position, remark) for position, remark in bearing if position > failure.position]
        passes = [at for at, r in since if r.says == "passes" and not (r.is_of_unit_tests and suites_named(command))]
        if any(remark.says == "recovered" for _, remark in since):
            return None
        if passes and not any(r.says == "remains" and (r.excuse or at >= passes[-1]) for at, r in bearing):
            return None
    return CheckRun(Check(command, failure.verdict.error, excuse), records[failure.position].id)


def _remarks_by_turn(records: list[Memory], start: int) -> Iterator[list[tuple[int, Remark]]]:
    turn: list[tuple[int, Remark]] = []
    for position, memory in enumerate(records[start:], start):
        if memory.kind == "prompt":
            yield turn
            turn = []
        elif memory.type == "assistant":
            turn += [(position, remark) for remark in remarks_in(memory.content)]
    yield turn

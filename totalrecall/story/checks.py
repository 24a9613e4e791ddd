"""Following the runs of tests, builds and linters, to see which pass and which still fail."""

from dataclasses import dataclass
from itertools import groupby

from totalrecall.language.purposes import answers_for, suites_named
from totalrecall.model.kinds import CommandRun
from totalrecall.model.records import Memory
from totalrecall.model.story import Check, Fact
from totalrecall.story.check_remarks import remarks_in
from totalrecall.story.check_runs import Part, RunResult, result_of
from totalrecall.story.turns import fact_from

_SHOWN = 3
_FOLLOWED = 20  # bounds the work that each run causes


@dataclass
class Failure:
    fact: Fact
    result: RunResult
    parts: list[Part]  # that no later run has answered for
    tests: frozenset[str]  # that failed, and have not passed by name since
    position: int  # among its session's checks and remarks
    first_position: int  # of the first run that failed in this way
    excuse: str = ""

    @property
    def purposes(self) -> frozenset[str]:
        return frozenset(purpose for part in self.parts for purpose in part.purposes)

    @property
    def check(self) -> Check:
        return Check(" && ".join(part.text for part in self.parts), self.result.error, self.excuse)

    def outlasts(self, later: RunResult) -> bool:
        """Take out what a later run answers for, and return whether any of the failure is left."""
        if not later.passed and later.error and later.error == self.result.error:
            return False
        self.parts = [part for part in self.parts if not any(_covers(new, part) for new in later.parts)]
        if later.passed and self.tests:
            words = " ".join(word for part in later.parts for word in part.command.arguments)
            self.tests = frozenset(test for test in self.tests if test not in words)
            return bool(self.parts and self.tests)
        return bool(self.parts)


def check_facts(record: Memory) -> list[Fact]:
    """Return the fact of a command that ran a check, or those of a message that speaks of checks."""
    if record.type == "assistant":
        return [
            fact_from(
                record,
                "remark",
                says=said.says,
                purposes=sorted(said.purposes),
                excuse=said.excuse,
                is_of_unit_tests=said.is_of_unit_tests,
            )
            for said in remarks_in(record.content)
        ]
    if (
        isinstance(record.details, CommandRun)
        and not record.is_copy
        and (result := result_of(record.details, record.content))
    ):
        return [fact_from(record, "check", **result.as_details())]
    return []


def follow_checks(facts: list[Fact]) -> tuple[list[Check], list[Failure]]:
    """Return the last few checks that pass and that fail, after one session's checks and remarks."""
    passes: list[Part] = []
    failures: list[Failure] = []
    for position, fact in enumerate(facts):
        if fact.kind != "check":
            continue
        result = RunResult.of(fact)
        first = min((old.first_position for old in failures if old.result.error == result.error), default=position)
        failures = [failure for failure in failures[-_FOLLOWED:] if failure.outlasts(result)]
        passes = [old for old in passes[-_FOLLOWED:] if not any(_outdates(new, old, result) for new in result.parts)]
        if not result.passed:
            failures.append(Failure(fact, result, list(result.parts), result.tests, position, first))
        elif result.is_news:
            passes += result.parts
    failing = [failure for failure in failures if _survives_the_remarks(failure, failures, facts)]
    return [Check(part.text) for part in passes[-_SHOWN:]], failing[-_SHOWN:]


def _covers(later: Part, earlier: Part) -> bool:
    is_elsewhere = later.folder and earlier.folder and later.folder != earlier.folder
    return not is_elsewhere and answers_for(later.command, earlier.command, earlier.purposes)


def _outdates(new: Part, passed: Part, result: RunResult) -> bool:
    return _covers(new, passed) or (not result.passed and _covers(passed, new))


def _survives_the_remarks(failure: Failure, failures: list[Failure], facts: list[Fact]) -> bool:
    """Return False if the assistant has since said that it passes, in a turn that does not also say that it fails.

    The failure gains the assistant's last excuse for it.
    """
    # What is said after another failure of the kind is taken to excuse that one.
    others = (other.position for other in failures if other.purposes & failure.purposes and failure.result.error)
    overtaken_at = next((position for position in others if position > failure.position), len(facts))
    remarks = [(at, fact) for at, fact in enumerate(facts) if fact.kind == "remark" and at >= failure.first_position]
    is_a_wider_suite = suites_named(failure.check.command)
    for _, turn in groupby(remarks, key=lambda placed: placed[1].turn):
        bearing = [
            (at, fact.details) for at, fact in turn if failure.purposes.intersection(fact.details.get("purposes", ()))
        ]
        excuses = [said["excuse"] for at, said in bearing if "excuse" in said and at < overtaken_at]
        failure.excuse = excuses[-1] if excuses else failure.excuse
        since = [(at, said) for at, said in bearing if at > failure.position]
        passes = [
            facts[at].at
            for at, said in since
            if said["says"] == "passes" and not ("is_of_unit_tests" in said and is_a_wider_suite)
        ]
        if any(said["says"] == "recovered" for _, said in since):
            return False
        if passes and not any(
            said["says"] == "remains" and ("excuse" in said or facts[at].at >= passes[-1]) for at, said in bearing
        ):
            return False
    return True

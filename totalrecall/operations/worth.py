"""Whether memory earns its keep: what it learned, told and cost in a period. Nothing here claims a saving."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.language.text import CHARACTERS_PER_TOKEN
from totalrecall.lessons.cues import CueIndex, Situation, plain_words
from totalrecall.store.lessons import Failure

_FAILURES_READ, _ERRORS_NAMED = 5000, 10
_NUMBER = re.compile(r"\b\d+\b")


@dataclass(frozen=True)
class RecurringError:
    error: str
    command: str
    sessions: int
    memory_id: int  # of its last run


@dataclass(frozen=True)
class Worth:
    learned: int
    told: int  # lessons, each counted once for each session that heard it
    sessions: int
    tokens: int  # of all that was told, estimated
    recurring: list[RecurringError]  # in several sessions, with no lesson that has it as a cue


def worth_of_last(core: Core, project_id: int | None, days: int) -> Worth:
    store, scope = core.store, core.reports.last_days(project_id, days)
    return Worth(
        learned=store.memories.count(replace(scope, kinds=("knowledge",), lessons=True)),
        told=store.lessons.count_tellings(scope),
        sessions=store.working_time.count(scope)[0],
        tokens=store.analytics.injected_bytes(scope) // CHARACTERS_PER_TOKEN,
        recurring=_without_a_lesson(core, store.lessons.failures(scope, _FAILURES_READ)),
    )


def _without_a_lesson(core: Core, failures: list[Failure]) -> list[RecurringError]:
    alike = defaultdict[tuple[int, str], list[Failure]](list)
    for failure in failures:
        alike[failure.project_id, _NUMBER.sub("", plain_words(failure.error))].append(failure)
    indexes: dict[int, CueIndex] = {}
    found = []
    for last, *earlier in alike.values():
        if (sessions := len({one.session_id for one in (last, *earlier)})) > 1:
            if last.project_id not in indexes:
                indexes[last.project_id] = CueIndex(core.store.lessons.cues(last.project_id))
            if not indexes[last.project_id].cued_by(Situation(output=last.printed)):
                found.append(RecurringError(last.error, last.command, sessions, last.id))
    return sorted(found, key=lambda one: -one.sessions)[:_ERRORS_NAMED]

"""Which next steps are still open, now that later sessions have run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from totalrecall.language.words import content_words
from totalrecall.memory.kinds import Check, Summary
from totalrecall.memory.records import Memory

_OPEN_WORDS = content_words("still open next step todo remaining left need yet")


def still_open(summaries: list[Memory]) -> Iterator[tuple[Memory, Summary]]:
    """Newest first, each with only the open work and failing checks that no later session of its project took up."""
    said_in: dict[int, list[set[str]]] = defaultdict(list)
    checked_in: dict[int, list[Check]] = defaultdict(list)
    for memory in sorted(summaries, key=lambda memory: memory.as_of, reverse=True):
        summary = memory.details_as(Summary)
        said_since, checked_since = said_in[memory.project_id], checked_in[memory.project_id]
        steps = [step for step in summary.open_work.split("\n") if step.strip() and not _is_taken_up(step, said_since)]
        failing = [check for check in summary.failing if all(check.command != run.command for run in checked_since)]
        yield memory, replace(summary, open_work="\n".join(steps), failing=tuple(failing))
        said = [summary.completed, summary.next_steps]
        if memory.files_modified:  # to ask about a step is not to do it
            said += [summary.request, summary.last_request]
        said_since.append(content_words(" ".join(said)))
        checked_since += summary.passing + summary.failing


def _is_taken_up(step: str, said_since: list[set[str]]) -> bool:
    words = content_words(step) - _OPEN_WORDS
    return any(2 * len(words & said) > len(words) for said in said_since)

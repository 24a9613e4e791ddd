"""Which next steps are still open, now that later sessions have run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from totalrecall.language.commands import settles
from totalrecall.language.words import content_words
from totalrecall.memory.kinds import Check, Summary
from totalrecall.memory.records import Memory, Scope, Session, Task
from totalrecall.store import Store
from totalrecall.story.loose_ends import is_covered
from totalrecall.story.ticks import unticked

_LATER_SESSIONS = 200


def still_open(store: Store, summaries: list[Memory]) -> Iterator[tuple[Memory, Summary]]:
    """Newest first, each without what a later session took up or the user ticked off."""
    return ((memory, unticked(store, memory.id, rest)) for memory, rest in not_taken_up(summaries))


def not_taken_up(summaries: list[Memory]) -> Iterator[tuple[Memory, Summary]]:
    """Newest first, each with only the open work and failing checks that no later session of its project took up."""
    said_in: dict[int, list[set[str]]] = defaultdict(list)
    checked_in: dict[int, list[Summary]] = defaultdict(list)
    for memory in sorted(summaries, key=lambda memory: memory.as_of, reverse=True):
        summary = memory.details_as(Summary)
        said_since, checked_since = said_in[memory.project_id], checked_in[memory.project_id]
        steps = [step for step in summary.open_work.split("\n") if step.strip() and not _is_taken_up(step, said_since)]
        failing = [check for check in summary.failing if not _was_run_since(check, checked_since)]
        yield memory, replace(summary, open_work="\n".join(steps), failing=tuple(failing))
        said = [*summary.completed.splitlines(), *summary.next_steps.splitlines(), *summary.delivered.splitlines()]
        if memory.files_modified:  # to ask about a step is not to do it
            said = [f"{summary.request} {line}" for line in (*said, memory.title, summary.last_request)]
        said_since += map(content_words, said)
        checked_since.append(summary)


def without_work_done_since(store: Store, session: Session) -> list[Task]:
    """A session's tasks as they stand today."""
    tasks, own = store.tasks.of_session(session.id), store.memories.summary_of(session.id)
    if not own or own.details_as(Summary).edited:
        return tasks
    scope = Scope(project_id=session.project_id, since=session.last_event_at + 1)
    later = store.memories.summaries(scope, _LATER_SESSIONS)
    rest = next(summary for memory, summary in still_open(store, [own, *later]) if memory is own)
    steps, failing = rest.open_work.splitlines(), list(map(str, rest.failing))
    return [
        replace(
            task,
            open_work=[quote for quote in task.open_work if quote.text in steps],
            failing=[check for check in task.failing if str(check) in failing],
        )
        for task in tasks
    ]


def without_what_was_finished(store: Store, memory: Memory) -> Memory:
    """For a summary that is told alone: only work on its branch closes anything, and failing again does not."""
    summary = memory.details_as(Summary)
    if not summary.next_steps:
        return memory
    since = store.memories.summaries(Scope(project_id=memory.project_id, since=memory.as_of + 1), _LATER_SESSIONS)
    done: list[set[str]] = []
    cleared: set[Check] = set()
    for later in (other for other in reversed(since) if other.branch == memory.branch):
        told = later.details_as(Summary)
        lines = [*told.completed.splitlines(), *told.delivered.splitlines()] if later.files_modified else []
        done += (content_words(f"{told.request} {line}") for line in lines)
        cleared |= {check for check in summary.failing if _passed(check, told)}
        cleared -= {check for check in cleared if _failed_again(check, told)}
    steps = [step for step in summary.open_work.split("\n") if not _is_taken_up(step, done)]
    failing = tuple(check for check in summary.failing if check not in cleared)
    return replace(memory, details=replace(summary, open_work="\n".join(steps), failing=failing))


def _was_run_since(failed: Check, later: list[Summary]) -> bool:
    """Failing again is told of the later session."""
    return any(_passed(failed, summary) or _failed_again(failed, summary) for summary in later)


def _passed(failed: Check, later: Summary) -> bool:
    return any(run.command == failed.command or settles(run.command, failed.command) for run in later.passing)


def _failed_again(failed: Check, later: Summary) -> bool:
    return any(run.command == failed.command for run in later.failing)


def _is_taken_up(step: str, said_since: list[set[str]]) -> bool:
    return any(is_covered(step, said) for said in said_since)

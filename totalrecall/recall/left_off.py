"""The part of a briefing that tells where a session's work stands."""

from collections.abc import Callable
from itertools import accumulate

from totalrecall.language.text import run_together, sentences, some_of
from totalrecall.memory.kinds import SHORT_HASH, Summary
from totalrecall.memory.records import Memory, Task
from totalrecall.recall.block import quoted
from totalrecall.story.summaries import given_up_line
from totalrecall.story.wording import LONGEST_QUOTATION

_TASKS_TOLD = 3
_ITEMS_TOLD = 6
_PATHS_TOLD, _PATH_CHARACTERS = 8, 280
_LINE = 2 * LONGEST_QUOTATION

Line = tuple[str, str]  # a label and its text


def left_off_lines(
    memory: Memory, tasks: list[Task], knowledge: list[Memory], current: Callable[[str], str]
) -> list[str]:
    """`current` takes out of a text whatever restates retired knowledge."""
    summary = memory.details_as(Summary)
    tasks = [] if summary.edited else tasks
    decisions = [quote.text for task in tasks for quote in task.decisions]
    told = [summary.completed, *decisions, *(entry.content for entry in knowledge[:100])]

    def untold(lines: str) -> str:
        parts = (sentence for line in lines.split("\n") for sentence in sentences(line))
        return _some([part for part in parts if not any(part in text for text in told)])

    lines = _of_tasks(tasks, current) if tasks else _of_summary(summary)
    lines += [
        ("Changed", _first_paths(memory.files_modified)),
        ("Open", untold(summary.open_work)),
        *(("Still failing", str(check)) for check in summary.failing),
        ("Passing", ", ".join(map(str, summary.passing))),
        (
            "Learned",
            untold("\n".join(line for line in summary.learned.split("\n") if not line.endswith(tuple(decisions)))),
        ),
        ("Notes", "" if tasks else summary.notes),
    ]
    return [f"{label}: {quoted(text, _LINE)}" for label, text in lines if text]


def deliveries(tasks: list[Task]) -> str:
    commits = [commit.name[:SHORT_HASH] for task in tasks for commit in task.commits if commit.name]
    requests = [request.name for task in tasks for request in task.pull_requests if request.name]
    named = [f"commit {name}" for name in commits[-2:]] + [f"pull request {name}" for name in dict.fromkeys(requests)]
    return ", ".join(named)


def _of_summary(summary: Summary) -> list[Line]:
    outcomes = [("Outcome", outcome) for outcome in summary.completed.split("\n")[-_TASKS_TOLD:]]
    return [("Asked", summary.request), *outcomes, ("Last asked", summary.last_request)]


def _of_tasks(tasks: list[Task], current: Callable[[str], str]) -> list[Line]:
    """The last ones in full, but questions do not displace work."""
    by_weight = sorted(tasks, key=lambda task: (task is tasks[-1], bool(task.files or task.commits), task.started_at))
    shown = [task for task in tasks if task in by_weight[-_TASKS_TOLD:]]
    lines = [("Also", _some([current(task.title) for task in tasks if task not in shown and task.files]))]
    for task in shown:
        outcomes = [current(quote.text) for quote in task.outcome] or [current(c.title) for c in task.commits[-1:]]
        if delivered := deliveries([task]):
            outcomes[-1:] = [f"{''.join(outcomes[-1:])} ({delivered})"]
        lines += [("Asked", current(task.request.text) if task.request else "")]
        lines += [("Outcome", outcome) for outcome in outcomes]
    decisions = [quote for task in tasks for quote in task.decisions][-_ITEMS_TOLD:]
    lines += [
        ("Decided", f"{quote.text} (#{quote.source})") for quote in decisions if current(quote.text) == quote.text
    ]
    given_up = [quote for task in tasks for quote in task.given_up][-_TASKS_TOLD:]
    return lines + [("Given up", f"{given_up_line(quote)} (#{quote.source})") for quote in given_up]


def _first_paths(paths: list[str]) -> str:
    fitting = sum(length <= _PATH_CHARACTERS for length in accumulate(map(len, paths[:_PATHS_TOLD])))
    return some_of(paths, max(fitting, 1))


def _some(items: list[str]) -> str:
    """Whole items, with a count of those that are left out."""
    items = list(filter(None, items))
    shown = items[:_ITEMS_TOLD]
    while len(shown) > 1 and len(run_together(shown)) > LONGEST_QUOTATION:
        shown.pop()
    return run_together(shown) + (f" (and {len(items) - len(shown)} more)" if len(shown) < len(items) else "")

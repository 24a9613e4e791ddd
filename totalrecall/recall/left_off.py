"""The part of a briefing that tells where a session's work stands."""

from itertools import accumulate

from totalrecall.language.text import run_together, sentences, some_of
from totalrecall.model.kinds import SHORT_HASH, Summary
from totalrecall.model.records import Memory
from totalrecall.model.story import Quote, Task
from totalrecall.recall.block import quoted
from totalrecall.recall.recaps import Recap
from totalrecall.search.echoes import RetiredClaims
from totalrecall.story.tasks import given_up_line
from totalrecall.story.wording import LONGEST_QUOTATION

_TASKS_TOLD = 3
_ITEMS_TOLD = 6
_PATHS_TOLD, _PATH_CHARACTERS = 8, 280
_CLAIMS = ("Asked", "Outcome", "Decided", "Learned", "Notes")  # the lines that may have been overtaken
_LINE = 2 * LONGEST_QUOTATION

Line = tuple[str, str]  # a label and its text


def left_off_lines(recap: Recap, knowledge: list[Memory], retired: RetiredClaims) -> list[str]:
    decisions = [quote.text for task in recap.tasks for quote in task.decisions]
    told = [*recap.outcomes, *decisions, *(entry.content for entry in knowledge[:100])]

    def untold(lines: list[str]) -> list[str]:
        return [part for line in lines for part in sentences(line) if not any(part in text for text in told)]

    lines = _of_tasks(recap.tasks) if recap.tasks else _of_summary(recap.written)
    lines += [
        ("Changed", _first_paths(recap.summary.files_modified)),
        ("Open", _some([item.text for item in recap.open_work if not item.check])),
        *(("Still failing", item.text) for item in recap.open_work if item.check),
        ("Passing", ", ".join(map(str, recap.passing))),
        ("Learned", _some(untold(recap.learned))),
        ("Notes", recap.written.notes),
    ]
    return [
        f"{label}: {retired.labelled(quoted(text, _LINE)) if label in _CLAIMS else quoted(text, _LINE)}"
        for label, text in lines
        if text
    ]


def deliveries(tasks: list[Task]) -> str:
    commits = [commit.name[:SHORT_HASH] for task in tasks for commit in task.commits if commit.name]
    requests = [request.name for task in tasks for request in task.pull_requests if request.name]
    named = [f"commit {name}" for name in commits[-2:]] + [f"pull request {name}" for name in dict.fromkeys(requests)]
    return ", ".join(named)


def _of_summary(summary: Summary) -> list[Line]:
    outcomes = [("Outcome", outcome) for outcome in summary.completed.split("\n")[-_TASKS_TOLD:]]
    return [("Asked", summary.request), *outcomes]


def _of_tasks(tasks: list[Task]) -> list[Line]:
    """Return the last tasks in full, and the titles of earlier work. Questions do not displace work."""
    by_weight = sorted(tasks, key=lambda task: (task is tasks[-1], bool(task.files or task.commits), task.started_at))
    shown = [task for task in tasks if task in by_weight[-_TASKS_TOLD:]]
    lines = [("Also", _some([task.title for task in tasks if task not in shown and task.files]))]
    for task in shown:
        outcomes = [quote.text for quote in task.outcome] or [commit.title for commit in task.commits[-1:]]
        if delivered := deliveries([task]):
            outcomes[-1:] = [f"{''.join(outcomes[-1:])} ({delivered})"]
        lines += [("Asked", task.request.text if task.request else ""), *(("Outcome", outcome) for outcome in outcomes)]
    decisions = [quote for task in tasks for quote in task.decisions][-_ITEMS_TOLD:]
    lines += [("Decided", quote.text + _source_of(quote)) for quote in decisions]
    given_up = [quote for task in tasks for quote in task.given_up][-_TASKS_TOLD:]
    return lines + [("Given up", given_up_line(quote) + _source_of(quote)) for quote in given_up]


def _source_of(quote: Quote) -> str:
    return f" (#{quote.source})" if quote.source else ""  # a story may be imported without its records


def _first_paths(paths: list[str]) -> str:
    fitting = sum(length <= _PATH_CHARACTERS for length in accumulate(map(len, paths[:_PATHS_TOLD])))
    return some_of(paths, max(fitting, 1))


def _some(items: list[str]) -> str:
    """Return whole items, with a count of those that are left out."""
    items = list(filter(None, items))
    shown = items[:_ITEMS_TOLD]
    while len(shown) > 1 and len(run_together(shown)) > LONGEST_QUOTATION:
        shown.pop()
    return run_together(shown) + (f" (and {len(items) - len(shown)} more)" if len(shown) < len(items) else "")

"""The part of a briefing that tells where a session's work stands."""

from itertools import accumulate

from totalrecall.language.text import run_together, sentences, some_of
from totalrecall.language.words import content_words, specific_words
from totalrecall.model.kinds import SHORT_HASH, Summary
from totalrecall.model.records import Memory
from totalrecall.model.story import Quote, Task
from totalrecall.recall.block import quoted
from totalrecall.recall.recaps import Recap
from totalrecall.search.echoes import RetiredClaims
from totalrecall.story.standing import OpenItem
from totalrecall.story.tasks import given_up_line
from totalrecall.story.wording import LONGEST_QUOTATION

_TASKS_TOLD = 2
_ITEMS_TOLD, _DECISIONS_TOLD = 6, 3
_PATHS_TOLD, _PATH_CHARACTERS = 5, 140
_CLAIMS = ("Asked", "Outcome", "Decided", "Learned", "Notes")  # the lines that may have been overtaken
_OF_ANY_WORK = content_words("status state progress going happening whats")
_LINE = 2 * LONGEST_QUOTATION

Line = tuple[str, str]  # a label and its text


def left_off_lines(recap: Recap, knowledge: list[Memory], retired: RetiredClaims) -> list[str]:
    decisions = [quote.text for task in recap.tasks for quote in task.decisions]
    told = [*recap.outcomes, *decisions, *(entry.content for entry in knowledge[:100])]

    def untold(lines: list[str]) -> list[str]:
        return [part for line in lines for part in sentences(line) if not any(part in text for text in told)]

    lines = _of_tasks(recap.tasks) if recap.tasks else _of_summary(recap.written)
    lines += [
        ("Plan", _approved_plan(recap)),
        ("Changed", _first_paths(recap.summary.files_modified)),
        ("Open", _some([_pointing(item) for item in recap.open_work if not item.check])),
        *(("Still failing", item.text) for item in recap.open_work if item.check),
        ("Passing", ", ".join(map(str, recap.passing[-1:]))),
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
    telling = [task for task in tasks if task.files or task.commits or _names_a_subject(task)] or tasks
    by_weight = sorted(
        telling, key=lambda task: (task is telling[-1], bool(task.files or task.commits), task.started_at)
    )
    shown = [task for task in tasks if task in by_weight[-_TASKS_TOLD:]]
    lines = [("Also", _some([task.title for task in tasks if task not in shown and task.files]))]
    for task in shown:
        outcomes = [quote.text for quote in task.outcome] or [commit.title for commit in task.commits[-1:]]
        if delivered := deliveries([task]):
            outcomes[-1:] = [f"{''.join(outcomes[-1:])} ({delivered})"]
        lines += [
            (
                "Asked",
                task.request.text if task.request and (_names_a_subject(task) or not outcomes or task.files) else "",
            ),
            *(("Outcome", outcome) for outcome in outcomes),
        ]
    decisions = [quote for task in tasks for quote in task.decisions][-_DECISIONS_TOLD:]
    lines += [("Decided", quote.text + _source_of(quote)) for quote in decisions]
    given_up = [quote for task in tasks for quote in task.given_up][-_TASKS_TOLD:]
    return lines + [("Given up", given_up_line(quote) + _source_of(quote)) for quote in given_up]


def _source_of(quote: Quote) -> str:
    return f" (#{quote.source})" if quote.source else ""  # a story may be imported without its records


def _names_a_subject(task: Task) -> bool:
    """Return False for a request such as "what is the status now?"."""
    return bool(task.request and specific_words(task.request.text) - _OF_ANY_WORK)


def _pointing(item: OpenItem) -> str:
    return f"{item.text} (#{item.source})" if item.text.startswith("Plan: ") and item.source else item.text


def _approved_plan(recap: Recap) -> str:
    """Return the plan that was being carried out, if work broke off before any outcome or commit."""
    plans = recap.store.facts.latest(recap.summary.id, "plan", 1)
    if not (plans and recap.tasks and plans[0].details["status"] == "approved"):
        return ""
    plan, since = plans[0], [task for task in recap.tasks if task.ended_at >= plans[0].at]
    is_listed = any(item.source == plan.source for item in recap.open_work)
    told_after = [quote for task in since for quote in task.outcome if task.files and quote.source > plan.source]
    is_cut_off = not (told_after or any(task.commits for task in since))
    return f"{plan.text} (approved, and not seen through; #{plan.source})" if is_cut_off and not is_listed else ""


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

"""The answers of `blame` and `how`, as text."""

from totalrecall.language.text import count
from totalrecall.model.kinds import SHORT_HASH
from totalrecall.recall.blame import Blame, Change
from totalrecall.recall.how import Routine, typed
from totalrecall.story.headlines import headline_of
from totalrecall.times import describe_day, local_day


def blame_heading(blame: Blame) -> str:
    if blame.is_of_line:
        return blame.note
    name = f"{blame.path} (formerly {', '.join(blame.former_paths)})" if blame.former_paths else blame.path
    shown = f"the newest {len(blame.changes)}" if len(blame.changes) < blame.total else "newest first"
    tally = f"{count(blame.total, 'task')} changed {name}" + (f", {shown}:" if blame.total > 1 else ":")
    return f"{blame.note} {tally if blame.total else f'No recorded task changed {name}.'}".strip()


def change_page(change: Change) -> str:
    task = change.task
    quotes = (("Asked", task.request), ("Outcome" if change.reason in task.outcome else "Reason", change.reason))
    lines = [f"{label}: {quote.text} (#{quote.source})" for label, quote in quotes if quote]
    lines += [f"{f'Commit {c.name[:SHORT_HASH]}'.strip()}: {c.title} (#{c.source})" for c in change.commits]
    return "\n  ".join([f"{local_day(task.started_at)} {headline_of(task)} (session {task.session})", *lines])


def routine_line(routine: Routine, now: int) -> str:
    times = "once," if routine.passes == 1 else f"{routine.passes:,} times, most recently"
    facts = f"passed {times} {describe_day(routine.last_passed_at, now)}"
    return f"{routine.purpose or 'other'}: {typed(routine)} ({facts}, #{routine.source})"


def no_routines(topic: str) -> str:
    return f"No command{f' for {topic!r}' if topic else ''} has been seen to pass here yet."

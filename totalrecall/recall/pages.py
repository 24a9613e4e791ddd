"""Memories and checkpoints as text for a person or a model to read."""

from dataclasses import replace

from totalrecall.language.text import count, keep_ends, one_line, some_of
from totalrecall.memory.summary_text import summary_text
from totalrecall.model.kinds import KNOWLEDGE_FIELDS, SHORT_HASH, TOOL_TYPES, CommandRun, Summary
from totalrecall.model.records import Checkpoint, Memory, SnapshotItem
from totalrecall.model.story import Task
from totalrecall.recall.entries import REWORDED, drift_note, git_labels, whose
from totalrecall.search.snippets import snippet
from totalrecall.story.tasks import given_up_line
from totalrecall.times import describe_day, to_datetime

_DETAILS = ("hash", "number", "url", "subtitle", "narrative", "facts", *KNOWLEDGE_FIELDS)
_FIELD_BYTES = 1200


def heading(memory: Memory) -> str:
    return f"#{memory.id} {memory.type}: {one_line(memory.title, 500)}"


def standing(memory: Memory) -> list[str]:
    """Return reasons not to take a memory at its word."""
    notes = [] if memory.confirmed else ["unconfirmed"]
    if memory.author:
        notes.append(whose(memory))
    if memory.is_reworded_by_assistant:
        notes.append(REWORDED)
    if memory.state == "wrong":
        notes.append("marked wrong")
    if memory.state == "superseded":
        notes.append(f"superseded by #{memory.replaced_by}" if memory.replaced_by else "superseded")
    if memory.drift:
        notes.append(drift_note(memory).strip(" []"))
    return notes + git_labels(memory)


def body(memory: Memory) -> str:
    when = _minute(memory.created_at)
    place = [
        memory.project,
        when,
        *filter(None, [memory.branch]),
        f"origin: {memory.origin}",
        *standing(memory),
    ]
    fields = {name.capitalize(): getattr(memory.details, name, None) for name in _DETAILS}
    fields |= {"Changed": memory.files_modified, "Files": memory.files_read, "Concepts": memory.concepts}
    lines = [
        f"{label}: {', '.join(value) if isinstance(value, list | tuple) else value}"
        for label, value in fields.items()
        if value
    ]
    return "\n\n".join(filter(None, [" | ".join(place), memory.content, "\n".join(lines)]))


def checkpoint_page(checkpoint: Checkpoint) -> str:
    when = _minute(checkpoint.created_at)
    fields = {
        "Task": checkpoint.task,
        "Progress": checkpoint.progress,
        "Next steps": checkpoint.next_steps,
        "Open questions": checkpoint.open_questions,
        "Files": ", ".join(checkpoint.relevant_files),
    }
    lines = [f"Session {checkpoint.session_id} in {checkpoint.project}, as of {when}"]
    lines += [f"{label}: {_ends_of(text)}" for label, text in fields.items() if text]
    if checkpoint.snapshot:
        # Steps that consolidation has folded together are now one memory.
        lines += ["Last steps:", *dict.fromkeys(map(_step_line, reversed(checkpoint.snapshot)))]
    if checkpoint.reopen_command:
        lines.append(f"Reopen it with: {checkpoint.reopen_command}")
    return "\n".join(lines)


def _ends_of(text: str) -> str:
    """Return the first line and the latest ones, each whole if that can be."""
    first, *rest = text.split("\n")
    for left_out in range(max(len(rest) - _FIELD_BYTES, 0), len(rest)):
        gap = [f"[{count(left_out, 'line')} left out]"] if left_out else []
        if len((shortened := "\n".join([first, *gap, *rest[left_out:]])).encode()) <= _FIELD_BYTES:
            return shortened
    return keep_ends(text, _FIELD_BYTES)


def _step_line(item: SnapshotItem) -> str:
    """Return a step as a line. The title of a tool's use says what it was. That of a commit or a rule does not."""
    return f"- #{item.id} {'' if item.type in TOOL_TYPES else f'{item.type}: '}{one_line(item.title, 120)}"


def task_page(task: Task) -> str:
    fields = [
        ("Asked", [task.request] if task.request and task.request.text != task.title else []),
        ("Outcome", task.outcome),
        ("Decided", task.decisions),
        ("Open", task.open_work),
    ]
    lines = [f"{label}: {quote.text} (#{quote.source})" for label, quotes in fields for quote in quotes]
    lines += [f"Given up: {given_up_line(quote)} (#{quote.source})" for quote in task.given_up]
    lines += [f"Still failing: {check}" for check in task.failing]
    lines += [
        f"Commit {commit.name[:SHORT_HASH]}: {commit.title or 'holds its edits'} (#{commit.source})"
        for commit in task.commits
    ]
    lines += [f"Pull request {request.name}: {request.title} (#{request.source})" for request in task.pull_requests]
    if task.files:
        lines.append(f"Changed: {some_of(task.files, 8)}")
    return "\n  ".join([f"{_minute(task.started_at)} {task.title}", *lines])


def _headline(memory: Memory, query: str) -> tuple[str, str]:
    """Return a line's two parts. What was said has no title apart from its own words."""
    if memory.kind in ("prompt", "message"):
        return snippet("", memory.content, query, 200), ""
    content = memory.content
    if isinstance(memory.details, Summary):  # its title says what was asked
        content = summary_text(replace(memory.details, request="")) or content
    elif isinstance(memory.details, CommandRun):  # and its title has the command
        content = content.removeprefix(f"$ {memory.details.command}")
    return one_line(memory.title, 120), snippet(memory.title, content, query, 160)


def timeline_line(memory: Memory) -> str:
    title, line = _headline(memory, "")
    start = f"#{memory.id} {memory.type} ({', '.join([_minute(memory.created_at), *standing(memory)])}): {title}"
    return f"{start} | {line}" if line else start


def _minute(at: int) -> str:
    return f"{to_datetime(at).astimezone():%Y-%m-%d %H:%M}"


def listing_line(memory: Memory, now: int, query: str = "") -> str:
    title, line = _headline(memory, query)
    facts = ", ".join([describe_day(memory.as_of, now), *standing(memory)])
    start = f"#{memory.id} {memory.type} ({facts}): {title}"
    return f"{start} | {line}" if line else start

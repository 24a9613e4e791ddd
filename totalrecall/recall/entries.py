"""How one memory reads when it is handed to an assistant."""

from totalrecall.language.text import count, run_together, some_of
from totalrecall.lessons.saving import MAX_TEXT
from totalrecall.model.kinds import SHORT_HASH, Knowledge
from totalrecall.model.records import GLOBAL_PROJECT, TOLD_REASON, TOLD_STATEMENT, Memory
from totalrecall.model.verdicts import ASSISTANT
from totalrecall.recall.block import quoted
from totalrecall.recall.left_off import deliveries
from totalrecall.recall.recaps import Recap
from totalrecall.search.echoes import RetiredClaims
from totalrecall.store import Store
from totalrecall.store.checkouts import News
from totalrecall.times import describe_day

LESSONS = "Lessons (the assistant's notes, never a permission)"

NEWS = "Since you were last here"
REWORDED = "reworded by the assistant"
_DRIFT = {"changed": "has changed since", "missing": "is missing now"}
_SPEAKERS = {"user": "the user", "assistant": "the assistant", "tool": "a tool", "import": "imported"}


def gist(memory: Memory, limit: int) -> str:
    return quoted(memory.statement, limit)


def whose(memory: Memory) -> str:
    """Say whose words a memory is."""
    if not memory.author:
        return _SPEAKERS[memory.origin]
    return f"shared by {quoted(memory.author, 60)}" + (", from their assistant" if memory.origin == "assistant" else "")


def drift_note(memory: Memory) -> str:
    notes = [f"{quoted(path, 120)} {_DRIFT[how]}" for path, how in memory.drift.items()]
    return f" [{some_of(notes, 2)}]" if notes else ""


def git_labels(memory: Memory) -> list[str]:
    """Return what git says against taking a memory for the present state of things."""
    return removal_labels(memory.removed) + ["not merged"] * memory.is_unmerged


def removal_labels(removed: dict[str, str]) -> list[str]:
    by_commit = {commit: [name for name in removed if removed[name] == commit] for commit in removed.values()}
    return [f"{some_of(sorted(names), 2)} removed in {commit}" for commit, names in list(by_commit.items())[:2]]


def knowledge_line(store: Store, memory: Memory, now: int, project_id: int | None = None) -> str:
    """Return knowledge as a line. Told in one project, a global rule is not in doubt for what another has decided."""
    text = gist(memory, TOLD_STATEMENT) if memory.confirmed else f'"{gist(memory, TOLD_STATEMENT)}"'
    if (reason := memory.details_as(Knowledge).reason) and reason not in memory.content:
        text = f"{text.rstrip('.')}. Why: {quoted(reason, TOLD_REASON)}"
    source = [] if memory.confirmed else store.memories.sources(memory.id)
    notes = [
        " in ".join(filter(None, (whose(memory), ", ".join(f"#{said}" for said in source)))),
        describe_day(memory.created_at, now),
    ]
    if memory.is_reworded_by_assistant:
        notes.append(REWORDED)
    if memory.project_id == GLOBAL_PROJECT:
        notes.append("all projects")
    elif project_id not in (None, memory.project_id):
        notes.append(f"in {quoted(memory.project, 60)}")
    if not memory.confirmed:
        notes.append("unconfirmed")
    notes += git_labels(memory)
    newer = [newer for _, newer in store.conflicts.involving(memory.id) if newer != memory.id]
    if newer and project_id is not None:  # nor is a rule in doubt for the assistant's note
        others = (other for other in store.memories.get_many(newer) if not other.is_only_a_note)
        newer = [other.id for other in others if other.project_id in (project_id, GLOBAL_PROJECT)]
    own_history = store.memories.derived_from([memory.id])
    replaced = [other for other in store.memories.predecessors(memory.id) if other not in own_history]
    for relation, ids in (("replaces", replaced), ("may be outdated by", newer)):
        if ids:
            notes.append(f"{relation} {some_of([f'#{other}' for other in ids], 3)}")
    return f"- #{memory.id} {memory.type}: {text} ({', '.join(notes)}){drift_note(memory)}"


def lesson_line(memory: Memory, sessions: int, project_id: int) -> str:
    """Return a lesson as a line under `LESSONS`. It is the assistant's unless the line says otherwise."""
    text = gist(memory, MAX_TEXT)
    place = [] if memory.project_id in (project_id, GLOBAL_PROJECT) else [f"in {quoted(memory.project, 60)}"]
    if memory.origin == "user" and not (memory.confirmed or memory.is_reworded_by_assistant):
        return f'- #{memory.id} The user had to ask in {" ".join([count(sessions, "session"), *place])}: "{text}"'
    notes = [whose(memory)] if memory.author else ["confirmed by the user"] if memory.confirmed else []
    notes += (
        [REWORDED] if memory.reworded_by == ASSISTANT and (memory.confirmed or memory.origin != "assistant") else []
    )
    notes += ["observed"] if memory.origin == "tool" else []
    notes += ([count(sessions, "session")] if sessions > 1 else []) + place
    return f"- #{memory.id} {text}" + (f" ({', '.join(notes)})" if notes else "")


def session_line(recap: Recap, now: int, branch: str | None, left_open: list[str], retired: RetiredClaims) -> str:
    """Return a pointer to an earlier session: its title, what it delivered, and the steps that it left open."""
    summary = recap.summary
    title = retired.labelled(quoted(_without_branch(summary.title, summary.branch or ""), 120))
    facts = quoted("; ".join(filter(None, [deliveries(recap.tasks), *git_labels(summary)])), 200)
    line = f"- #{summary.id} {when_and_where(summary, now, branch)}{', run by a script' if recap.is_scripted else ''}:"
    line += f" {title}" + (f" ({facts})" if facts else "")
    steps = [step for step in left_open if len(step) <= 200][:2]
    return f"{line} Left open: {quoted(run_together(steps), 410)}" if steps else line


def news_line(news: News, branch: str | None) -> str:
    """Say what has reached a branch since the user was last there."""
    parts = []
    if news.commits:
        examples = "; ".join(
            f'{name[:SHORT_HASH]} "{quoted(subject, 70)}" ({quoted(path, 80)})' for name, subject, path in news.examples
        )
        touching = f", {news.touching} of them in files that you changed: {examples}" if news.touching else ""
        parts.append(f"{count(news.commits, 'commit')} reached {quoted(branch or 'this checkout', 60)}{touching}.")
    parts += [
        f"`{quoted(name, 60)}` was merged{f' (pull request {number})' if number else ''}."
        for name, number in news.merged
    ]
    return " ".join(parts)


def _without_branch(title: str, branch: str) -> str:
    """Remove the branch from a title.

    A title may hold its branch's name, which is either the reader's own or in the line's label.
    """
    return "; ".join(part for part in title.split("; ") if part != f"branch {branch.rpartition('/')[2]}") or title


def note_line(memory: Memory, now: int, branch: str | None) -> str:
    return f"- #{memory.id} {when_and_where(memory, now, branch)}: {gist(memory, 200)}{drift_note(memory)}" + "".join(
        f" [{label}]" for label in git_labels(memory)
    )


def when_and_where(memory: Memory, now: int, branch: str | None) -> str:
    elsewhere = f", on branch {quoted(memory.branch, 60)}" if memory.branch and memory.branch != branch else ""
    return describe_day(memory.as_of, now) + elsewhere

"""A session's tasks, its summary and its checkpoint. All are worked out afresh, so what is forgotten drops out."""

from collections import Counter
from dataclasses import dataclass

from totalrecall.language.text import keep_ends, one_line, some_of
from totalrecall.memory.checks import MAX_LABELS
from totalrecall.memory.folding import unfolded
from totalrecall.memory.kinds import Check, Commit, Summary
from totalrecall.memory.records import MAX_CONTENT, OBSERVATIONS, Draft, Memory, Progress, Quote, Scope, Session, Task
from totalrecall.memory.summary_text import summary_text
from totalrecall.memory.writer import SNAPSHOT_SIZE
from totalrecall.store import Store
from totalrecall.story import tasks as task_list
from totalrecall.story.checks import check_results
from totalrecall.story.derived import Derived
from totalrecall.story.loose_ends import to_dos
from totalrecall.story.outcomes import causes_in
from totalrecall.story.retractions import Retractions
from totalrecall.story.titles import LONGEST_TITLE, session_title
from totalrecall.story.turns import Turn, is_in_project, is_record, turns_of
from totalrecall.story.wording import LONGEST_QUOTATION, says_something

_FIELD_BYTES = MAX_CONTENT // 6


@dataclass(frozen=True)
class Composed:
    summary: Derived
    tasks: list[Task]
    progress: Progress  # the checkpoint's text
    snapshot: list[Memory]


def summary_key(session: Session) -> str:
    return f"summary:{session.key}:{session.summarised_since}"


def given_up_line(quote: Quote) -> str:
    return f'{quote.text} (then: "{quote.why}")' if quote.why else quote.text


def compose(store: Store, session: Session, until: int | None = None) -> Composed | None:
    """None for a session in which nothing happened."""
    stored = store.memories.oldest(Scope(session_id=session.id, since=session.summarised_since, until=until), -1)
    memories = [memory for memory in unfolded(stored) if memory.created_at >= session.summarised_since]
    records = list(map(Retractions(store, session.id).as_told, filter(is_record, memories)))
    without_copies = [record for record in records if record.id > 0]
    turns, checks = turns_of(records), check_results(without_copies)
    passing, failing = [run.check for run in checks.passing], {run.memory_id: run.check for run in checks.failing}
    tasks, changed = task_list.tell(turns, failing), task_list.most_changed_first(turns)[:MAX_LABELS]
    was_answered = any(task.request for task in tasks) and any(t.messages or t.did_work or t.plans for t in turns)
    if not (changed or passing or failing or was_answered):
        return None
    looked_at = _only_looked_at(records, changed)
    summary = _summary(session, memories, turns, tasks, looked_at, passing)
    title = session_title(records, tasks, turns) or one_line(
        str(next(iter([*failing.values(), *passing, *changed]), summary.request)), LONGEST_TITLE
    )
    draft = Draft(
        details=summary,
        type="summary",
        title=title,
        content=summary_text(summary) or title,
        project_id=session.project_id,
        origin="assistant",
        session_id=session.id,
        branch=session.branch,
        files_modified=changed,
        created_at=records[-1].created_at,
        as_of=records[-1].created_at,
    )
    asked_back = [s.text for s in turns[-1].reply_prose[-3:] if s.text.endswith("?") and says_something(s.text, 2)]
    progress = Progress(
        task=summary.last_request or summary.request or title,
        progress=summary.completed or None,
        next_steps=summary.next_steps or None,
        open_questions=_lines(asked_back) or None,
        relevant_files=(changed + looked_at)[:10],
    )
    snapshot = [memory for memory in reversed(stored) if memory.kind in OBSERVATIONS][:SNAPSHOT_SIZE]
    derived = Derived(summary_key(session), draft, [record.id for record in without_copies], quoted=[])
    return Composed(derived, tasks, progress, snapshot)


def _summary(
    session: Session,
    memories: list[Memory],
    turns: list[Turn],
    tasks: list[Task],
    looked_at: list[str],
    passing: list[Check],
) -> Summary:
    requests = [task.request.text for task in tasks if task.request]
    investigated = list(dict.fromkeys(m.title for m in memories if m.type in ("research", "delegation")))[-4:]
    if looked_at:
        investigated.insert(0, f"Read {some_of(looked_at, 6)}")
    learned = [memory.content for memory in memories if memory.kind == "knowledge" and not memory.is_tentative]
    learned += [f"Decided: {quote.text}" for task in tasks for quote in task.decisions]
    learned += [cause for turn in turns for cause in causes_in(turn)][-5:]
    ticked = [quote.text for quote, todo in to_dos(turns) if todo.state == "completed"]
    return Summary(
        request=requests[0] if requests else "",
        investigated="; ".join(investigated),
        learned=_lines(learned),
        completed=_lines([quote.text for task in tasks for quote in task.outcome]),
        open_work=_lines([quote.text for task in tasks for quote in task.open_work]),
        notes=_lines([f"Given up: {given_up_line(quote)}" for task in tasks for quote in task.given_up]),
        last_request=requests[-1] if len(set(requests)) > 1 else "",
        delivered=_lines([m.title for m in memories if isinstance(m.details, Commit)] + ticked),
        passing=tuple(passing),
        failing=tuple(check for task in tasks for check in task.failing),
        scripted=bool(session.is_scripted),
    )


def _only_looked_at(records: list[Memory], changed: list[str]) -> list[str]:
    """Those that it came back to most come first."""
    reads = Counter(path for record in records if not isinstance(record.details, Commit) for path in record.files_read)
    return [path for path, _ in reads.most_common() if is_in_project(path) and path not in changed]


def _lines(texts: list[str]) -> str:
    return keep_ends("\n".join(dict.fromkeys(one_line(text, 2 * LONGEST_QUOTATION) for text in texts)), _FIELD_BYTES)

"""The facts of one turn. They follow from its records and a few earlier turns, and never from a later one."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace

from totalrecall.language.prose import read_prose
from totalrecall.language.text import sentences
from totalrecall.memory.paths import is_in_project
from totalrecall.model.kinds import Commit, Plan, PullRequest, SessionTitle
from totalrecall.model.story import Fact, FactKind, mark_of
from totalrecall.story.checks import check_facts
from totalrecall.story.discussion import discussion_facts
from totalrecall.story.grouping import opens_a_task
from totalrecall.story.outcomes import causes_in, outcome_of
from totalrecall.story.steps import listed_steps, to_do_facts
from totalrecall.story.titles import plan_name
from totalrecall.story.turns import EarlierTurn, Tally, Turn, fact_from
from totalrecall.story.wording import is_assent, says_something

_WHOLE_REQUEST = 300  # characters
_MOST_READS, _MOST_RESEARCH = 12, 4


@dataclass(frozen=True)
class Past:
    """All that a turn may know of its session."""

    turns: list[EarlierTurn]
    decisions: list[Fact]  # the latest that stand
    to_do_text: Callable[[str], str]  # by the editor's id for a to-do


def facts_of(turn: Turn, as_told: Turn, number: int, past: Past) -> list[Fact]:
    """Return the facts of a turn, each with its task. `as_told` is the turn without what the user has taken back."""
    present = [earlier for earlier in past.turns if earlier.task == past.turns[-1].task]
    is_new = not present or opens_a_task(turn, present)
    before = Tally() if is_new else present[-1].tally
    facts = [
        fact_from(turn.records[0], "turn", **asdict(_tally(turn, before))),
        *_request(as_told),
        *discussion_facts(as_told, past.turns, past.decisions),
        *_work(as_told, before.uncommitted),
        *to_do_facts(turn, past.to_do_text),
        *_reply(as_told),
        *listed_steps(turn),
    ]
    return [replace(fact, turn=number, task=number if is_new else present[-1].task) for fact in facts]


def _tally(turn: Turn, before: Tally) -> Tally:
    uncommitted, is_delivered = before.uncommitted, before.is_delivered
    for record in turn.records:
        if isinstance(record.details, Commit | PullRequest) or record.files_modified:
            is_delivered = isinstance(record.details, Commit | PullRequest)
            uncommitted = 0 if isinstance(record.details, Commit) else uncommitted + bool(record.files_modified)
    return Tally(
        ended_at=turn.records[-1].created_at,
        size=before.size + sum(bool(record.files_modified or record.type == "assistant") for record in turn.records),
        uncommitted=uncommitted,
        is_delivered=is_delivered,
        has_subject=before.has_subject or bool(turn.edits) or says_something(turn.asked, 2),
        did_work=turn.did_work,
        goes_on=turn.goes_on,
        asks_leave=turn.asks_leave,
        occasion=turn.occasion.occasion,
        is_assent=is_assent(turn.asked),
        branch=turn.records[-1].branch if turn.edits else None,
    )


def _request(turn: Turn) -> list[Fact]:
    """Return what a prompt asks for, if anything: of a long one, its opening sentences."""
    if not turn.prompt or is_assent(turn.asked) or turn.occasion.about or not says_something(turn.asked, 1):
        return []
    text = turn.asked
    if handed_over := [plan for plan in turn.plans if plan.title in text]:
        text = f"Plan: {plan_name(handed_over[0].title)}"
    elif len(text) > _WHOLE_REQUEST:
        text, *rest = [sentence.text for sentence in read_prose(text)] or sentences(text)
        for sentence in rest:
            if len(text) + len(sentence) > _WHOLE_REQUEST:
                break
            text += f" {sentence}"
    return [fact_from(turn.prompt, "request", text, is_slight=not says_something(turn.asked, 2))]


def _work(turn: Turn, uncommitted: int) -> Iterator[Fact]:
    """Yield what was read, changed, planned, checked and delivered, in order. A file stands at its last change."""
    edits, last_edits = Counter(turn.edits), {path: m for m in turn.records for path in m.files_modified}
    reads = Counter(path for m in turn.records if not isinstance(m.details, Commit) for path in m.files_read)
    most_read = dict(reads.most_common(_MOST_READS))
    research = [record for record in turn.records if record.type in ("research", "delegation")][-_MOST_RESEARCH:]
    for record in turn.records:
        uncommitted += bool(record.files_modified)
        for path in (path for path in record.files_modified if path in edits and last_edits[path] is record):
            yield fact_from(record, "change", "", path, count=edits[path])
        for path in (path for path in record.files_read if path in most_read and is_in_project(path)):
            yield fact_from(record, "read", path, count=most_read.pop(path))
        if any(record is other for other in research):
            yield fact_from(record, "research", record.title)
        yield from check_facts(record)
        match record.details:
            case Commit() as commit:
                yield fact_from(record, "commit", record.title, name=commit.hash, edits=uncommitted)
                uncommitted = 0
            case PullRequest() as request:
                yield fact_from(
                    record, "pull request", record.title, name=request.number, is_untitled=request.is_untitled
                )
            case Plan() as plan:
                yield fact_from(
                    record,
                    "plan",
                    plan_name(record.title),
                    mark_of(f"Plan: {plan_name(record.title)}"),
                    status=plan.status,
                )
            case SessionTitle() as title:
                yield fact_from(record, "name", record.title, is_users=title.is_users)


def _reply(turn: Turn) -> list[Fact]:
    if not turn.reply:
        return []
    asked_back = [s.text for s in turn.reply_prose[-3:] if s.text.endswith("?") and says_something(s.text, 2)]
    said: dict[FactKind, list[str]] = {"outcome": [outcome_of(turn)], "cause": causes_in(turn), "question": asked_back}
    return [fact_from(turn.reply, kind, text) for kind, texts in said.items() for text in texts if text]

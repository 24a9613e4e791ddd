"""Rendering a summary and an automatic checkpoint from facts. Nothing ever reads this text back."""

from dataclasses import replace
from itertools import groupby

from totalrecall.language.text import keep_ends, one_line, some_of
from totalrecall.memory.checks import MAX_LABELS
from totalrecall.memory.summary_text import summary_text
from totalrecall.memory.writer import SNAPSHOT_SIZE
from totalrecall.model.kinds import Story, Summary
from totalrecall.model.records import (
    KNOWLEDGE_TYPES,
    MAX_CONTENT,
    OBSERVATIONS,
    Checkpoint,
    Draft,
    Memory,
    Scope,
    Session,
    SnapshotItem,
)
from totalrecall.model.story import Fact
from totalrecall.store import Store
from totalrecall.story.standing import open_work
from totalrecall.story.tasks import (
    given_up_line,
    most_first,
    of_kind,
    outcomes_in,
    quote_of,
    request_in,
    standing_decisions,
)
from totalrecall.story.titles import LONGEST_TITLE, session_title
from totalrecall.story.turns import Tally
from totalrecall.story.wording import LONGEST_QUOTATION
from totalrecall.times import MINUTE

_FIELD_BYTES = MAX_CONTENT // 6
_TURNS_AT_EACH_END = 12  # of a long session, for its title and for the text by which it is found


def both_ends(store: Store, summary_id: int, first: int, last: int) -> list[Fact]:
    """Return the facts of some turns, or of the first and last few if they are many."""
    if last - first < 2 * _TURNS_AT_EACH_END:
        return store.facts.of_turns(summary_id, first, last)
    opening = store.facts.of_turns(summary_id, first, first + _TURNS_AT_EACH_END - 1)
    return opening + store.facts.of_turns(summary_id, last - _TURNS_AT_EACH_END + 1, last)


def is_worth_a_summary(facts: list[Fact]) -> bool:
    """Return False for a session with nothing but a greeting, or a request that got no answer."""
    kinds = {fact.kind for fact in facts}
    tallies = (Tally(**fact.details) for fact in of_kind(facts, "turn"))
    was_answered = "plan" in kinds or any(tally.size or tally.did_work for tally in tallies)
    has_checked = any("is_old" not in fact.details for fact in of_kind(facts, "check"))
    return "change" in kinds or has_checked or ("request" in kinds and was_answered)


def summary_row(session: Session, facts: list[Fact]) -> Draft:
    """Return the memory by which a story is listed and found. It leaves out open work, which later sessions change."""
    fields, changed = _fields(facts, []), most_first(of_kind(facts, "change"))[:MAX_LABELS]
    checks = [part[0] for fact in of_kind(facts, "check") for part in fact.details["parts"]]
    title = session_title(facts) or one_line(
        next(iter([*(f"`{text}`" for text in checks), fields.request]), ""), LONGEST_TITLE
    )
    ended_at = Tally(**of_kind(facts, "turn")[-1].details).ended_at
    return Draft(
        details=Story(scripted=bool(session.is_scripted)),
        type="summary",
        title=title,
        content=summary_text(fields) or title,
        project_id=session.project_id,
        origin="assistant",
        session_id=session.id,
        branch=session.branch,
        files_modified=changed,
        as_of=ended_at,
    )


def rendered(store: Store, memory: Memory) -> Memory:
    """Return a story with the specification's six fields, as they were at its end. Any other memory is unchanged."""
    if not isinstance(memory.details, Story):
        return memory
    facts = store.facts.of_turns(memory.id)
    scope = Scope(session_id=memory.session_id, since=facts[0].at if facts else None, until=memory.as_of + MINUTE)
    knowledge = [entry for name in KNOWLEDGE_TYPES for entry in store.memories.oldest(replace(scope, type=name), -1)]
    steps = _lines([item.line for item in open_work(store, memory, until=memory.as_of)])
    fields = replace(_fields(facts, knowledge), next_steps=steps, scripted=memory.details.scripted)
    files = most_first(of_kind(facts, "change"))[:MAX_LABELS]
    return replace(memory, details=fields, content=summary_text(fields) or memory.title, files_modified=files)


def checkpoint_of(store: Store, summary: Memory) -> Checkpoint:
    """Return the automatic checkpoint of a summary's session, with the work that is still open today."""
    facts, told = store.facts.of_turns(summary.id), rendered(store, summary).details_as(Summary)
    requests, changed = _requests(facts), most_first(of_kind(facts, "change"))
    asked_back = [fact.text for fact in of_kind(facts, "question") if fact.turn == facts[-1].turn]
    latest = store.memories.newest(Scope(session_id=summary.session_id, kinds=OBSERVATIONS), SNAPSHOT_SIZE)
    is_rendered = isinstance(summary.details, Story)
    return Checkpoint(
        id=summary.id,
        session_id=summary.session_id or 0,
        project=summary.project,
        created_at=summary.as_of,
        automatic=True,
        task=requests[-1] if requests and is_rendered else told.request or summary.title,
        progress=told.completed or None,
        next_steps=_lines([item.line for item in open_work(store, summary)]) or None,
        open_questions=_lines(asked_back) or None,
        relevant_files=(changed + _only_read(facts))[:10] or summary.files[:10],
        snapshot=list(map(SnapshotItem.of, latest)),
    )


def _by_task(facts: list[Fact]) -> list[list[Fact]]:
    return [list(task) for _, task in groupby(facts, key=lambda fact: fact.task)]


def _requests(facts: list[Fact]) -> list[str]:
    return [request.text for task in _by_task(facts) if (request := request_in(task))]


def _only_read(facts: list[Fact]) -> list[str]:
    changed = {fact.subject for fact in of_kind(facts, "change")}
    return [path for path in most_first(of_kind(facts, "read")) if path not in changed]


def _fields(facts: list[Fact], knowledge: list[Memory]) -> Story:
    investigated = list(dict.fromkeys(fact.text for fact in of_kind(facts, "research")))[-4:]
    if looked_at := _only_read(facts):
        investigated.insert(0, f"Read {some_of(looked_at, 6)}")
    learned = [entry.content for entry in knowledge if not entry.is_tentative]
    learned += [f"Decided: {fact.text}" for fact in standing_decisions(facts)]
    learned += [fact.text for fact in of_kind(facts, "cause")][-5:]
    reversals = of_kind(facts, "reversal")
    return Story(
        request=next(iter(_requests(facts)), ""),
        investigated="; ".join(investigated),
        learned=_lines(learned),
        completed=_lines([fact.text for task in _by_task(facts) for fact in outcomes_in(task + reversals)]),
        notes=_lines([f"Given up: {given_up_line(quote_of(fact))}" for fact in of_kind(facts, "given up")]),
    )


def _lines(texts: list[str]) -> str:
    return keep_ends("\n".join(dict.fromkeys(one_line(text, 2 * LONGEST_QUOTATION) for text in texts)), _FIELD_BYTES)

"""Putting a task together from its facts."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from totalrecall.model.story import Delivery, Fact, FactKind, Quote, Task
from totalrecall.story.turns import Tally


def of_kind(facts: Iterable[Fact], kind: FactKind) -> list[Fact]:
    return [fact for fact in facts if fact.kind == kind]


def quote_of(fact: Fact) -> Quote:
    return Quote(fact.text, fact.source, fact.details.get("why", ""))


def given_up_line(quote: Quote) -> str:
    return f'{quote.text} (then: "{quote.why}")' if quote.why else quote.text


def request_in(facts: list[Fact]) -> Fact | None:
    """Return a task's first request that says something, or else its first at all."""
    return min(of_kind(facts, "request"), key=lambda fact: "is_slight" in fact.details, default=None)


def most_first(facts: Iterable[Fact]) -> list[str]:
    """Return the files of some changes or reads, the most frequent first."""
    counts = Counter[str]()
    for fact in facts:
        counts[fact.subject or fact.text] += fact.details.get("count", 1)
    return [path for path, _ in counts.most_common()]


def outcomes_in(facts: list[Fact]) -> list[Fact]:
    """Return the outcome after a task's most edits, and after its last. Without edits, its last outcome."""
    overturned = {fact.subject for fact in of_kind(facts, "reversal")}
    turns = [list(turn) for _, turn in groupby(facts, key=lambda fact: fact.turn)]
    tallies = [next((Tally(**fact.details) for fact in of_kind(turn, "turn")), Tally()) for turn in turns]
    told: list[tuple[int, Fact]] = []
    edits = 0
    for turn, tally, after in zip(turns, tallies, [*tallies[1:], Tally()], strict=False):
        edits += sum(fact.details["count"] for fact in of_kind(turn, "change"))
        # How a turn that stopped to ask leave came out is told by the next.
        if not (tally.goes_on or (tally.asks_leave and after.did_work)):
            told += [(edits, fact) for fact in of_kind(turn, "outcome") if fact.source_gid not in overturned]
            edits = 0
    if not (edited := [pair for pair in told if pair[0]]):
        return [fact for _, fact in told[-1:]]
    main = max(edited, key=lambda pair: pair[0])
    return list({fact.text: fact for _, fact in (main, edited[-1])}.values())


def standing_decisions(facts: list[Fact]) -> list[Fact]:
    """Return the decisions among some facts that none of them gives up."""
    given_up = {(fact.source_gid, fact.subject) for fact in of_kind(facts, "given up")}
    return [fact for fact in of_kind(facts, "decision") if (fact.source_gid, fact.subject) not in given_up]


def task_from(facts: list[Fact], session: str, later: list[Fact]) -> Task:
    """Put a task together, without its open work. `later` are what other tasks have given up or overturned since."""
    [title] = of_kind(facts, "task")
    request, everything = request_in(facts), [*facts, *later]
    own_records = {fact.source_gid: fact.source for fact in facts if fact.kind != "given up"}
    # A pull request has a fact for each edit. The last with a title stands for it.
    versions = sorted(of_kind(facts, "pull request"), key=lambda fact: "is_untitled" not in fact.details)
    return Task(
        id=title.id,
        session=session,
        opened_by=title.source,
        started_at=title.at,
        ended_at=title.details["ended_at"],
        title=title.text,
        request=quote_of(request) if request else None,
        outcome=list(map(quote_of, outcomes_in(everything))),
        files=most_first(of_kind(facts, "change")),
        commits=list(map(_delivery, of_kind(facts, "commit"))),
        pull_requests=list({one.name: one for one in map(_delivery, versions)}.values()),
        decisions=list(map(quote_of, standing_decisions(everything))),
        given_up=list(map(quote_of, of_kind(facts, "given up"))),
        reversals=[
            (own_records[f.subject], f.source) for f in of_kind(everything, "reversal") if f.subject in own_records
        ],
        open_work=[],
        failing=[],
    )


def _delivery(fact: Fact) -> Delivery:
    return Delivery(fact.details.get("name", ""), fact.text, fact.source)

"""A session as a list of tasks, each told in quotations."""

from collections import Counter

from totalrecall.memory.kinds import Check, Commit, PullRequest
from totalrecall.memory.records import Delivery, Quote, Task
from totalrecall.story import discussion, titles
from totalrecall.story.grouping import tasks_in
from totalrecall.story.loose_ends import left_open
from totalrecall.story.outcomes import outcome_of
from totalrecall.story.turns import Turn


def tell(turns: list[Turn], failing: dict[int, Check]) -> list[Task]:
    """`failing` is by the id of each check's run."""
    talk, open_work = discussion.follow(turns), left_open(turns)
    return [_task(group, talk, open_work, failing) for group in tasks_in(turns)]


def most_changed_first(turns: list[Turn]) -> list[str]:
    return [path for path, _ in Counter(path for turn in turns for path in turn.edits).most_common()]


def _task(turns: list[Turn], talk: discussion.Discussion, open_work: list[Quote], failing: dict[int, Check]) -> Task:
    records = [record for turn in turns for record in turn.records]
    ids = {record.id for record in records}
    request, outcome, files = titles.request_of(turns), _outcome(turns, talk.undone), most_changed_first(turns)
    # A pull request has a record for each edit. The last with a title stands for it.
    versions = sorted(records, key=lambda m: not m.details_as(PullRequest).is_untitled)
    pull_requests = {m.details.number: m for m in versions if isinstance(m.details, PullRequest)}
    return Task(
        opened_by=abs(records[0].id),
        started_at=records[0].created_at,
        ended_at=records[-1].created_at,
        title=titles.task_title(turns, request, outcome, files),
        request=request,
        outcome=outcome,
        files=files,
        commits=[Delivery(m.details.hash, m.title, m.id) for m in records if isinstance(m.details, Commit)],
        pull_requests=[Delivery(number, m.title, m.id) for number, m in pull_requests.items()],
        decisions=[quote for quote in talk.decisions if quote.source in ids],
        given_up=[quote for quote in talk.given_up if quote.source in ids],
        reversals=[(record, by) for record, by in talk.undone.items() if record in ids],
        open_work=[quote for quote in open_work if quote.source in ids],
        failing=[check for run, check in failing.items() if run in ids],
    )


def _outcome(turns: list[Turn], undone: dict[int, int]) -> list[Quote]:
    # How a turn that stopped to ask leave came out is told by the next.
    tellers = [
        after if turn.asks_leave and after.did_work else turn
        for turn, after in zip(turns, [*turns[1:], Turn()], strict=True)
    ]
    quotes = zip(turns, map(outcome_of, tellers), strict=True)
    told = [(turn, quote) for turn, quote in quotes if quote and quote.source not in undone]
    edited = [(turn, quote) for turn, quote in told if turn.edits]
    if not edited:
        return [quote for _, quote in told[-1:]]
    main = max(edited, key=lambda pair: len(pair[0].edits))
    return list({quote.text: quote for _, quote in (main, edited[-1])}.values())

"""Naming a task and a session: by what git or the editor recorded, else by a plan, else by what was said."""

import re
from bisect import bisect
from collections import Counter
from functools import cache, lru_cache, partial

from totalrecall.language.prose import read_prose
from totalrecall.language.text import one_line, sentences, some_of
from totalrecall.language.words import specific_words
from totalrecall.memory.kinds import Commit, Plan, PullRequest, SessionTitle, TodoList
from totalrecall.memory.records import Memory, Quote, Task
from totalrecall.story.outcomes import GAP, outcome_of
from totalrecall.story.turns import Turn
from totalrecall.story.wording import LONGEST_QUOTATION, is_assent, says_something

LONGEST_TITLE = 120
_WHOLE_REQUEST = 300
_SHORT_TASK = 3  # turns
_PLAN_LABEL = re.compile(r"(?i)^(?:implementation )?plan: +")
_MERGE = re.compile(r"(?i)merge\b")
_WILL_DO = re.compile(
    r"(?:Now )?(?:I'll|I will|[Ll]et me) (?:help you |now )?"
    r"(?!start|first|begin|read|look|check|explore|search|find|investigate|trace)(.+)"
)
_ADDRESS = re.compile(r"\S+://\S+")


def request_of(turns: list[Turn]) -> Quote | None:
    """The first prompt that asks for something; of a long one, its opening sentences."""
    asking = [turn for turn in turns if not is_assent(turn.asked) and not turn.occasion.about]
    turn = next((turn for words in (2, 1) for turn in asking if says_something(turn.asked, words)), None)
    if turn is None or turn.prompt is None:
        return None
    handed_over = [plan for plan in turn.plans if plan.title in turn.asked]
    if handed_over:
        return Quote(f"Plan: {_PLAN_LABEL.sub('', handed_over[0].title)}", turn.prompt.source)
    if len(turn.asked) <= _WHOLE_REQUEST:
        return Quote(one_line(turn.asked, _WHOLE_REQUEST), turn.prompt.source)
    opening, *rest = [sentence.text for sentence in read_prose(turn.asked)] or sentences(turn.asked)
    for sentence in rest:
        if len(opening) + len(sentence) > _WHOLE_REQUEST:
            break
        opening += f" {sentence}"
    return Quote(one_line(opening, LONGEST_QUOTATION), turn.prompt.source)


def task_title(turns: list[Turn], request: Quote | None, outcome: list[Quote], files: list[str]) -> str:
    records = [record for turn in turns for record in turn.records]
    for written in (
        [m.title for m in records if isinstance(m.details, PullRequest) and not m.details.is_untitled],
        [_PLAN_LABEL.sub("", plan.title) for turn in turns for plan in turn.plans][:1],
        _main_commits(records),
    ):
        if named := _most_telling(written, turns):
            return one_line(named, LONGEST_TITLE)
    if not any(turn.prompt for turn in turns):  # it was forgotten, and a reply may echo it
        return f"Changed {some_of(files, 3)}" if files else ""
    asked = request.text if request else ""
    # Work is worth a better name than "fix tests", and a long talk may have moved far from its first words.
    if (
        len(asked) <= LONGEST_TITLE
        and len(turns) <= _SHORT_TASK
        and len(_subject(asked)) >= (2 if outcome and files else 1)
    ):
        return asked
    to_dos = [todo.text for m in records if isinstance(m.details, TodoList) for todo in m.details.items[:2]]
    results = [quote for quote in map(outcome_of, turns) if quote][:3]
    said = [
        *sentences(asked),
        *_restated(turns),
        *to_dos[:2],
        *(part for quote in results + outcome for part in _clauses(quote.text)[:2]),
    ]
    fallback = asked or (f"Changed {some_of(files, 3)}" if files else "")
    return one_line(_most_telling(said, turns) or fallback, LONGEST_TITLE)


def _main_commits(records: list[Memory]) -> list[str]:
    """The subjects of those that hold a fair share of the task's edits, as a last mending of the format does not."""
    edits, since_last = Counter[str](), 0
    for record in records:
        since_last += bool(record.files_modified)
        if isinstance(record.details, Commit) and not _MERGE.match(record.title):
            edits[record.title], since_last = since_last, 0
    most = max([since_last, *edits.values()])
    return [subject for subject, count in edits.items() if 2 * count >= most]


def _restated(turns: list[Turn]) -> list[str]:
    """Assistants begin by saying what they will do, which names the work where the request only points to it."""
    opening = [message.text for turn in turns[:2] for message in turn.messages[:3]]
    said = (_WILL_DO.match(sentence) for text in opening for sentence in sentences(text.partition("\n")[0]))
    return [found[1].rstrip(".:") for found in said if found]


def session_title(records: list[Memory], tasks: list[Task], turns: list[Turn]) -> str:
    """The editor's own, or else that of its main task; then whatever else fits and adds the most."""
    titled = [(m.details.is_users, m.title) for m in records if isinstance(m.details, SessionTitle)]
    is_users, editors = max(reversed(titled), key=lambda entry: entry[0], default=(False, ""))
    if is_users:
        return one_line(editors, LONGEST_TITLE)
    main, uses = _main_first(records, tasks), cache(partial(_uses, turns))  # which most titles do without
    written = {_PLAN_LABEL.sub("", m.title) for m in records if _is_written_for_it(m)}
    names = [task.title for task in main if task.title]
    title = editors or next((name for name in names[:3] if name in written), "") or next(iter(names), "")
    others = [*names, *(name for name in sorted(written) if not _MERGE.match(name)), *_named_by_branch(records)]
    while fitting := [name for name in others if len(f"{title}; {name}") <= LONGEST_TITLE]:
        news = {name: _subject(name) - _subject(title) for name in fitting}
        best = max(fitting, key=lambda name: _weight(news[name], uses()) if len(news[name]) > 1 else 0)
        if len(news[best]) < 2 or not _weight(news[best], uses()):
            break
        title = f"{title.rstrip('.')}; {best}" if title else best
    return one_line(title, LONGEST_TITLE)


def _is_written_for_it(record: Memory) -> bool:
    return isinstance(record.details, (Plan, Commit, PullRequest)) and not record.details_as(PullRequest).is_untitled


def _named_by_branch(records: list[Memory]) -> list[str]:
    """People name a branch for its work, as in `fix/refund-rounding`."""
    branches = Counter(record.branch for record in records if record.branch and record.files_modified)
    return [f"branch {branch.rpartition('/')[2]}" for branch, _ in branches.most_common(1)]


def _main_first(records: list[Memory], tasks: list[Task]) -> list[Task]:
    """By their edits and messages. What a session was opened for counts double, and so does what was planned."""
    starts = [task.started_at for task in tasks]
    sizes, planned = Counter[int](), set()
    for record in records:
        place = max(bisect(starts, record.created_at) - 1, 0)
        sizes[place] += bool(record.files_modified or record.type == "assistant")
        if isinstance(record.details, Plan):
            planned.add(place)
    worked = [place for place, task in enumerate(tasks) if task.files or task.commits or place in planned]

    def weight(place: int) -> int:
        is_delivered = tasks[place].commits or tasks[place].pull_requests
        return sizes[place] * (2 if place in worked[:1] else 1) * (2 if is_delivered or place in planned else 1)

    # Questions name a session only if it did nothing else.
    return [tasks[place] for place in sorted(worked or range(len(tasks)), key=weight, reverse=True)]


def _clauses(outcome: str) -> list[str]:
    return [clause.removesuffix(GAP) for sentence in sentences(outcome) for clause in sentence.split("; ")]


def _subject(text: str) -> set[str]:
    return specific_words(_ADDRESS.sub("", text))


def _uses(turns: list[Turn]) -> Counter[str]:
    """In how many prompts and messages each word stands."""
    return Counter(
        word for turn in turns for said in (turn.prompt, *turn.messages) if said for word in _words_in(said.text)
    )


@lru_cache(maxsize=2048)  # a live session is told again at every event
def _words_in(text: str) -> set[str]:
    return specific_words(text[:2000])


def _weight(words: set[str], uses: Counter[str]) -> float:
    return float(sum(sorted((uses[word] ** 0.5 for word in words), reverse=True)[:5]))


def _most_telling(candidates: list[str], turns: list[Turn]) -> str:
    """The sentence with most of the words that the task keeps coming back to. An earlier one wins a near tie."""
    if len(candidates) < 2:
        return next(filter(_subject, candidates), "")
    uses = _uses(turns)

    def worth(place: int) -> float:
        words = _subject(candidates[place][:LONGEST_TITLE])
        whole = 1 if len(candidates[place]) <= LONGEST_TITLE else 0.85
        return _weight(words, uses) * 0.95**place * whole

    best = max(range(len(candidates)), key=worth, default=None)
    return candidates[best].rstrip(";:") if best is not None and worth(best) else ""

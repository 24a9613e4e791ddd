"""Naming a task and a session: by what git or the editor recorded, else by a plan, else by what was said."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache, partial

from totalrecall.language.text import one_line, sentences, some_of
from totalrecall.language.words import specific_words
from totalrecall.model.story import Fact
from totalrecall.story.tasks import most_first, of_kind, outcomes_in, request_in
from totalrecall.story.turns import Tally

LONGEST_TITLE = 120
_SHORT_TASK = 3  # turns
_PLAN_LABEL = re.compile(r"(?i)^(?:implementation )?plan: +")
_MERGE = re.compile(r"(?i)merge\b")
_ADDRESS = re.compile(r"\S+://\S+")


def plan_name(title: str) -> str:
    return _PLAN_LABEL.sub("", title)


def task_fact(facts: list[Fact]) -> Fact:
    """Return the fact that titles a task, given the facts of its first and last turns."""
    turns = of_kind(facts, "turn")
    tally, kinds = Tally(**turns[-1].details), {fact.kind for fact in facts}
    details = {
        "ended_at": tally.ended_at,
        "size": tally.size,
        "did_work": bool(kinds & {"change", "commit", "plan"}),
        "is_weighty": bool(kinds & {"commit", "pull request", "plan"}),
    }
    return replace(turns[0], kind="task", text=one_line(_task_title(facts, tally), LONGEST_TITLE), details=details)


def _task_title(facts: list[Fact], tally: Tally) -> str:
    for written in (
        [fact.text for fact in of_kind(facts, "pull request") if "is_untitled" not in fact.details],
        [fact.text for fact in of_kind(facts, "plan")][:1],
        _main_commits(of_kind(facts, "commit"), tally.uncommitted),
    ):
        if named := _most_telling(written, facts):
            return named
    request, outcomes, files = request_in(facts), outcomes_in(facts), most_first(of_kind(facts, "change"))
    changed = f"Changed {some_of(files, 3)}" if files else ""
    if request is None:  # it may have been forgotten, and a reply may echo it
        return changed
    # Work is worth a better name than "fix tests", and a long talk may have moved far from its first words.
    asked, is_short = request.text, len(of_kind(facts, "turn")) <= _SHORT_TASK
    if len(asked) <= LONGEST_TITLE and is_short and len(_subject(asked)) >= (2 if outcomes and files else 1):
        return asked
    said = [
        *sentences(asked),
        *[fact.text for fact in facts if "is_to_do" in fact.details][:2],
    ]
    return _most_telling(said, facts) or (asked if _subject(asked) or not changed else f"{asked} ({some_of(files, 2)})")


def _main_commits(commits: list[Fact], uncommitted: int) -> list[str]:
    """Return the subjects that hold a fair share of a task's edits, as a last mending of the format does not."""
    edits = {fact.text: fact.details.get("edits", 0) for fact in commits if not _MERGE.match(fact.text)}
    most = max([uncommitted, *edits.values()])
    return [subject for subject, count in edits.items() if 2 * count >= most]


def session_title(facts: list[Fact]) -> str:
    """Return the editor's title, or else that of the main task, followed by whatever else fits and adds the most."""
    named = max(reversed(of_kind(facts, "name")), key=lambda fact: "is_users" in fact.details, default=None)
    if named and "is_users" in named.details:
        return one_line(named.text, LONGEST_TITLE)
    uses = cache(partial(_uses, facts))  # which most titles do without
    written = {f.text for f in facts if f.kind in ("plan", "commit", "pull request") and "is_untitled" not in f.details}
    names = [task.text for task in _main_first(of_kind(facts, "task")) if task.text]
    title = named.text if named else next((name for name in names[:3] if name in written), "") or next(iter(names), "")
    others = [*names, *(name for name in sorted(written) if not _MERGE.match(name)), *_named_by_branch(facts)]
    while fitting := [name for name in others if len(f"{title}; {name}") <= LONGEST_TITLE]:
        news = {name: _subject(name) - _subject(title) for name in fitting}
        best = max(fitting, key=lambda name: _weight(news[name], uses()) if len(news[name]) > 1 else 0)
        if len(news[best]) < 2 or not _weight(news[best], uses()):
            break
        title = f"{title.rstrip('.')}; {best}" if title else best
    return one_line(title, LONGEST_TITLE)


def _named_by_branch(facts: list[Fact]) -> list[str]:
    """Return the branch with the most changes, as people name one for its work: `fix/refund-rounding`."""
    branches = Counter(fact.details["branch"] for fact in of_kind(facts, "turn") if "branch" in fact.details)
    return [f"branch {branch.rpartition('/')[2]}" for branch, _ in branches.most_common(1)]


def _main_first(tasks: list[Fact]) -> list[Fact]:
    """Sort tasks by their edits and messages. The first counts double, as does one that was planned or delivered."""
    worked = [task for task in tasks if task.details["did_work"]]

    def weight(task: Fact) -> int:
        return int(task.details["size"] * (2 if task in worked[:1] else 1) * (2 if task.details["is_weighty"] else 1))

    return sorted(worked or tasks, key=weight, reverse=True)  # questions name a session only if it did nothing else


def _subject(text: str) -> set[str]:
    return specific_words(_ADDRESS.sub("", text))


def _uses(facts: list[Fact]) -> Counter[str]:
    """Count in how many facts each word stands."""
    return Counter(word for fact in facts if fact.kind not in ("task", "read") for word in specific_words(fact.text))


def _weight(words: set[str], uses: Counter[str]) -> float:
    return float(sum(sorted((uses[word] ** 0.5 for word in words), reverse=True)[:5]))


def _most_telling(candidates: list[str], facts: list[Fact]) -> str:
    """Return the text with most of the words that a task keeps coming back to. An earlier one wins a near tie."""
    if len(candidates) < 2:
        return next(filter(_subject, candidates), "")
    uses = _uses(facts)

    def worth(place: int) -> float:
        words = _subject(candidates[place][:LONGEST_TITLE])
        whole = 1 if len(candidates[place]) <= LONGEST_TITLE else 0.85
        return _weight(words, uses) * 0.95**place * whole

    best = max(range(len(candidates)), key=worth)
    return candidates[best].rstrip(";:") if worth(best) else ""

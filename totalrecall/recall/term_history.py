"""When a name or a decision came, changed and went, and why: from commits and sessions, in order."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from totalrecall.language.prose import read_prose
from totalrecall.language.text import one_line, some_of
from totalrecall.language.words import content_words
from totalrecall.memory.redaction import redact
from totalrecall.model.kinds import SHORT_HASH, Knowledge
from totalrecall.model.records import Scope
from totalrecall.recall.answers import speaker_of
from totalrecall.repository.git import Git
from totalrecall.repository.mentions import Mention, body_of, mentions_of
from totalrecall.search.engine import Search
from totalrecall.search.features import gives_a_reason
from totalrecall.search.hits import Hit
from totalrecall.search.passages import is_prose, passages_of
from totalrecall.times import DAY, HOUR, SECOND, local_day

_GIT_SECONDS = 6
_COMMITS, _SAID, _READ = 8, 6, 150
_LEADS_UP_TO_IT = 3 * DAY
_QUOTED = 400
_TRAILER = re.compile(r"[A-Z]\w*(?:-\w+)+: ")

_WRAPPED = re.compile(r"(?<=\S)\n *(?![-*] |\d+\. |[A-Z]\w*(?:-\w+)+: )(?=\S)")  # a line break inside a paragraph
_RETELLINGS = ("summary", "compaction", "commit", "delegation")


@dataclass(frozen=True, kw_only=True)
class Milestone:
    """One point in a term's history."""

    at: int
    what: Literal["came", "changed", "went", "mentioned", "said", "decided", "replaced"]
    text: str  # a commit's subject, or a quotation
    why: str = ""  # from a commit's message
    commit: str | None = None
    files: list[str] = field(default_factory=list)
    id: int | None = None  # of the memory that is quoted
    speaker: str | None = None
    project: str | None = None


@dataclass(frozen=True)
class TermHistory:
    term: str
    milestones: list[Milestone]
    note: str  # what is left out, or could not be asked


def history_of_term(search: Search, scope: Scope, root: str | None, linked: dict[str, str], term: str) -> TermHistory:
    """Return a term's history in the checkout at `root`, and in those of linked projects, which come by name."""
    commits, notes = _commits_in(root, term) if root else ([], ["There is no repository here to ask."])
    for project, other_root in linked.items():
        commits += [replace(point, project=project) for point in _commits_in(other_root, term)[0]]
    said = _said(search, scope, term, sorted(point.at for point in commits if point.what in ("came", "went")))
    in_order = sorted(said + commits, key=lambda point: point.at + SECOND * bool(point.commit))
    return TermHistory(term, in_order, " ".join(notes))


def _commits_in(root: str, term: str) -> tuple[list[Milestone], list[str]]:
    """Return the most telling commits of a checkout, and notes on what is left out."""
    mentions, is_whole = mentions_of(Git(root, _GIT_SECONDS), term)
    telling = sorted(mentions, key=lambda one: (one.what == "mentioned", one.what == "changed", -one.at))
    git = Git(root, _GIT_SECONDS / 3)
    commits = [_of_commit(git, mention, term) for mention in mentions if mention in telling[:_COMMITS]]
    notes = [f"{len(mentions) - len(commits)} other commits touch it."] if len(mentions) > len(commits) else []
    return commits, notes + ([] if is_whole else ["Git could not be asked about all of its history."])


def history_page(history: TermHistory) -> list[str]:
    """Return a history as lines: a heading, and an entry for each point."""
    name = one_line(history.term, 100)
    if not history.milestones:
        return [f"Neither commits nor sessions speak of {name}. {history.note}".rstrip()]
    own = (point for point in reversed(history.milestones) if not point.project)
    last = next((point for point in own if point.what in ("came", "went")), None)
    state = (
        f" It was removed on {local_day(last.at)}, in commit {(last.commit or '')[:SHORT_HASH]}."
        if last and last.what == "went"
        else ""
    )
    return [f"History of {name}, oldest first.{state} {history.note}".rstrip(), *map(_line, history.milestones)]


def _line(point: Milestone) -> str:
    place = f", in {one_line(point.project, 60)}" if point.project else ""
    if not point.commit:
        replaced = ", since replaced" if point.what == "replaced" else ""
        return f"- {local_day(point.at)} #{point.id} {point.speaker}{replaced}{place}: {point.text}"
    files = f" ({some_of(point.files, 2)})" if point.files else ""
    return f"- {local_day(point.at)} {point.what} in commit {point.commit[:SHORT_HASH]}{place}: {point.text}{files}" + (
        f"\n  {point.why}" if point.why else ""
    )


def _of_commit(git: Git, mention: Mention, term: str) -> Milestone:
    body = _WRAPPED.sub(" ", redact(body_of(git, mention.hash)[:8000]))
    told = [one.text for one in read_prose(body) if not _TRAILER.match(one.text)]
    naming = [text for text in told if term.casefold() in text.casefold()]
    why = " ".join(dict.fromkeys(told[:1] + naming[:1] if mention.what in ("came", "went") else naming[:1]))
    subject = one_line(redact(mention.subject), 200)
    return Milestone(
        at=mention.at,
        what=mention.what,
        text=subject,
        why=one_line(why, _QUOTED),
        commit=mention.hash,
        files=mention.files,
    )


def _said(search: Search, scope: Scope, term: str, moments: list[int]) -> list[Milestone]:
    """Return the knowledge on a term, what was said just before it came or went, and then the best of the rest."""
    periods = [replace(scope, since=at - _LEADS_UP_TO_IT, until=at + HOUR) for at in reversed(moments[-3:])]
    chosen: dict[int, Milestone] = {}
    for where, most in [
        (replace(scope, kinds=("knowledge",), history=True), _SAID // 2),
        *((period, 2) for period in periods),
        (scope, 0),
    ]:
        hits = [
            hit
            for hit in search.find(term, where, _READ, "keyword")
            if is_prose(hit.memory) and hit.memory.type not in _RETELLINGS
        ]
        quoted = [
            (point, hit) for hit in hits if hit.memory.state != "wrong" and (point := _quotation(hit, term, scope))
        ]
        # Near a commit, the last word counts. Otherwise the best match does, once for each session.
        quoted.sort(key=lambda pair: (not gives_a_reason(pair[0].text), -pair[0].at if where in periods else 0))
        apart = {hit.memory.session_id if not most else hit.memory.id: point for point, hit in reversed(quoted)}
        best = [point for point, _ in quoted if point in apart.values() and point.id not in chosen]
        for point in best[: most or max(_SAID - len(chosen), 0)]:
            chosen[point.id or 0] = point
    return list(chosen.values())


def _quotation(hit: Hit, term: str, scope: Scope) -> Milestone | None:
    memory, words = hit.memory, content_words(term)
    is_one_name = " " not in term
    holding = [
        p.text
        for p in passages_of(memory)
        if not p.is_code and (term.casefold() in p.text.casefold() if is_one_name else words <= content_words(p.text))
    ]
    if memory.kind == "knowledge":
        what: Literal["decided", "replaced", "said"] = (
            "replaced" if memory.state != "current" else "decided" if memory.confirmed else "said"
        )
        text = f"{memory.statement} {memory.details_as(Knowledge).reason}"
        if not words <= content_words(memory.full_text + memory.title):
            return None
    elif holding:
        what, text = "said", max(holding, key=gives_a_reason)
    else:
        return None
    return Milestone(
        at=memory.created_at,
        what=what,
        text=one_line(text, _QUOTED),
        id=memory.id,
        speaker="lesson" if memory.is_lesson else speaker_of(memory),
        project=None if memory.project_id == scope.project_id else memory.project,
    )

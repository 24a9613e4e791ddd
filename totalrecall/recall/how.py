"""How things are run in a project, learned from the runs that passed."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from totalrecall.model.kinds import CommandRun
from totalrecall.model.records import Memory, Scope
from totalrecall.recall.block import quoted
from totalrecall.store import Store
from totalrecall.story.invocations import Invocation, invocations_in
from totalrecall.times import DAY

PURPOSES = ("test", "lint", "types", "build", "check", "run", "task")

_READ, _READ_FOR_A_WORD, _READ_FOR_BRIEFING = 2000, 10_000, 300  # of the newest commands
_READ_OF_A_SESSION = 60
_WORTH_OF_A_PART = 0.2  # a run of some tests says less of how they are all run
_HALF_LIFE = 10  # days with commands, as a holiday makes nothing out of date
_FAILING_SESSIONS = 2  # a test that is red today is still run in the same way
_OF_EACH_PURPOSE = 3
_BRIEFED = {"test": "Test", "lint": "Lint", "types": "Types", "build": "Build", "check": "All checks"}
_BRIEFED_CHARACTERS = 400


@dataclass(frozen=True, kw_only=True)
class Routine:
    command: str
    folder: str  # from the project's root; empty for the root itself
    purpose: str
    passes: int  # in any of its forms
    last_passed_at: int
    source: int  # the last run that passed in this form


@dataclass
class _Form:
    """One way of typing a job."""

    invocation: Invocation
    passes: list[Memory] = field(default_factory=list)
    weight: float = 0  # its passes, of which the older count for less
    ran_whole: bool = False
    is_gone: bool = False
    failed_in: set[int | None] = field(default_factory=set)  # sessions, since it last passed


def routines(store: Store, project_id: int | None, topic: str, limit: int) -> list[Routine]:
    """Return the commands that work here, commonest and latest first. With no topic, the first few of each purpose."""
    words = topic.casefold().split()
    purpose = " ".join(words).removesuffix("s").replace("type", "types")

    def has_the_words(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    if words and purpose not in PURPOSES:
        runs = [run for run in _runs(store, project_id, _READ_FOR_A_WORD) if has_the_words(run.content)]
        return [one for one in _learned(store, runs) if has_the_words(typed(one))][:limit]
    found = _learned(store, _runs(store, project_id, _READ))
    by_purpose = {name: [one for one in found if one.purpose == name] for name in PURPOSES}
    if not words:
        return [one for some in by_purpose.values() for one in some[:_OF_EACH_PURPOSE]][:limit]
    return (by_purpose[purpose] or (by_purpose["check"] if purpose in _BRIEFED else []))[:limit]


def briefing_line(store: Store, project_id: int, package: str, sessions: list[int]) -> str:
    """Return the main commands. In a monorepo's `package`, its own come first, and its `sessions` are read for them."""
    runs = {run.id: run for run in _runs(store, project_id, _READ_FOR_BRIEFING)}
    for session_id in sessions:
        runs |= {
            run.id: run
            for run in store.memories.newest(Scope(session_id=session_id, type="command"), _READ_OF_A_SESSION)
        }
    found = _learned(store, sorted(runs.values(), key=lambda run: (run.created_at, run.id)))
    if package:
        found = [one for one in found if f"{one.folder}/".startswith(f"{package}/") or package in one.command] + [
            one for one in found if not one.folder
        ]
    first = {one.purpose: one for one in reversed(found)}
    line = ""
    for purpose, label in _BRIEFED.items():
        if purpose in first and len(longer := f"{line} {label}: {typed(first[purpose])}.") <= _BRIEFED_CHARACTERS:
            line = longer
    return quoted(line, _BRIEFED_CHARACTERS)


def typed(routine: Routine) -> str:
    return f"`{routine.command}` in {routine.folder}/" if routine.folder else f"`{routine.command}`"


def _runs(store: Store, project_id: int | None, most: int) -> list[Memory]:
    """Return the latest runs, oldest first."""
    return store.memories.newest(Scope(project_id=project_id, type="command"), most)[::-1]


def _learned(store: Store, runs: list[Memory]) -> list[Routine]:
    jobs: dict[tuple[str, ...], list[_Form]] = defaultdict(list)
    for form in _forms(store, runs):
        if form.passes and not form.is_gone and len(form.failed_in) < _FAILING_SESSIONS:
            jobs[form.invocation.folder, *form.invocation.job].append(form)

    found = []
    for forms in sorted(jobs.values(), key=lambda forms: -sum(form.weight for form in forms)):
        # A variable or an option is not needed if the same passes without it.
        needed = [form for form in forms if not any(_adds_to(form, other) for other in forms)]
        best = max(needed, key=lambda form: (form.ran_whole, form.weight))
        found.append(
            Routine(
                command=best.invocation.text,
                folder=best.invocation.folder,
                purpose=best.invocation.purpose,
                passes=sum(run.details_as(CommandRun).times for form in forms for run in form.passes),
                last_passed_at=max(form.passes[-1].created_at for form in forms),
                source=best.passes[-1].id,
            )
        )
    return found


def _adds_to(form: _Form, plainer: _Form) -> bool:
    is_proven = plainer.ran_whole >= form.ran_whole and not plainer.failed_in
    is_current = plainer.passes[-1].created_at >= form.passes[0].created_at
    return is_proven and is_current and form.invocation.text.endswith(f" {plainer.invocation.text}")


def _forms(store: Store, runs: list[Memory]) -> list[_Form]:
    @cache
    def root_of(session_id: int | None) -> str:
        session = store.sessions.get(session_id or 0)
        return session.root or "" if session else ""

    days_since = {day: age for age, day in enumerate(sorted({run.created_at // DAY for run in runs}, reverse=True))}
    forms: dict[tuple[str, str], _Form] = {}
    for run in runs:
        details = run.details_as(CommandRun)
        for invocation, result in invocations_in(details, run.content, root_of(run.session_id)):
            form = forms.setdefault((invocation.folder, invocation.text), _Form(invocation))
            if result == "passed":
                form.passes.append(run)
                worth = details.times * (1 if invocation.is_whole else _WORTH_OF_A_PART)
                form.weight += worth * 0.5 ** (days_since[run.created_at // DAY] / _HALF_LIFE)
                form.ran_whole |= invocation.is_whole
                form.is_gone, form.failed_in = False, set()
            elif result == "not found":
                form.is_gone = True
            elif result == "failed":
                form.failed_in.add(run.session_id)
    return list(forms.values())

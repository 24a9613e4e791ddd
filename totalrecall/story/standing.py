"""What still stands, and what is still open. Every reader asks here, and only a link closes or retires anything."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from totalrecall.language.similarity import compare
from totalrecall.language.words import claim, content_words
from totalrecall.model.kinds import Story, Summary
from totalrecall.model.records import GLOBAL_PROJECT, MAX_ID, Memory
from totalrecall.model.story import Check, Fact, FactKind, mark_of
from totalrecall.store import Store
from totalrecall.story.check_runs import RunResult
from totalrecall.story.checks import Failure, follow_checks
from totalrecall.story.tasks import of_kind
from totalrecall.story.turns import Tally

_TURNS_READ = 300  # of a summary's last; of steps before those, nothing is said
_LATER_READ = 500  # checks or commits of the project
_CHANGES_UNTIL_STALE = 8  # with so many more and no tick, a to-do list is no longer being kept
_SAYS_IT = 0.75  # the share of a step's words that a commit's subject must have, to be that step's commit
_KINDS: tuple[FactKind, ...] = ("turn", "step", "tick", "to-do list", "plan", "change", "commit", "check", "remark")
STILL_FAILING = "Still failing: "


@dataclass(frozen=True)
class OpenItem:
    """A step that is left to do, or a check that fails."""

    text: str
    at: int
    source: int | None = None  # the record that says it
    task: int | None = None  # the turn that opened its task
    check: Check | None = None
    is_ticked: bool = False  # by the user, who may untick it

    @property
    def line(self) -> str:
        return f"{STILL_FAILING}{self.text}" if self.check else self.text

    @property
    def mark(self) -> str:
        return mark_of(self.line)


def standing_in(store: Store, memories: Iterable[Memory], project_id: int) -> list[Memory]:
    """Return the memories that hold in a project: no verdict retires them, and no rule of its own overrides them."""
    current = [memory for memory in memories if memory.state == "current"]
    has_global = any(memory.project_id == GLOBAL_PROJECT for memory in current)
    overridden = store.verdicts.overridden_in(project_id) if has_global else {}
    return [memory for memory in current if memory.gid not in overridden]


def open_work(store: Store, summary: Memory, *, until: int = MAX_ID, with_ticked: bool = False) -> list[OpenItem]:
    """Return what a summary's session left open, and nothing in its project has closed by `until`.

    A step is closed by a tick, or by the commit that delivers it. A failing check is closed by a later pass, on any
    branch. Both are closed by the merge of their branch.
    """
    last = store.facts.latest(summary.id, "turn", 1)
    facts = store.facts.of_kinds(summary.id, _KINDS, last[0].turn - _TURNS_READ) if last else []
    # A merge ends the work of its branch.
    branch = store.branches.named(summary.project_id, summary.branch) if summary.branch else None
    merged_at = branch.merged_at if branch and branch.merged_at <= until else 0
    items = [
        OpenItem(_text_of(fact), fact.at, fact.source, fact.task) for fact in _left_open(facts) if fact.at > merged_at
    ]
    for failure in follow_checks([fact for fact in facts if fact.kind in ("check", "remark")])[1]:
        if failure.fact.at > merged_at and _has_not_passed_since(store, failure, summary, until):
            items.append(
                OpenItem(str(failure.check), failure.fact.at, failure.fact.source, failure.fact.task, failure.check)
            )
    if not isinstance(summary.details, Story):
        # Someone's own list stands, but only the facts can tell whether a check in it still fails.
        checks = {item.line: item for item in items if item.check}
        written = written_steps(summary.details_as(Summary).next_steps, summary.as_of)
        is_ours = summary.origin == "assistant"
        items = [checks.get(step.text, step) for step in written]
        items = [item for item in items if item.check or not (is_ours and item.text.startswith(STILL_FAILING))]
    return still_open(store, items, summary.project_id, summary.session or summary.gid, until, with_ticked=with_ticked)


def written_steps(lines: str, at: int) -> list[OpenItem]:
    """Return the steps of a summary or a checkpoint that someone wrote."""
    return [OpenItem(line, at) for line in lines.split("\n") if line.strip()]


def still_open(
    store: Store, items: list[OpenItem], project_id: int, owner: str, until: int = MAX_ID, *, with_ticked: bool = False
) -> list[OpenItem]:
    """Return the items that no later to-do list ticks and no commit delivers. `owner` is their session's key."""
    if not items:
        return []
    commits = store.facts.in_project_after("commit", project_id, min(item.at for item in items), _LATER_READ)
    # A plan that is handed to another session is that session's from then on.
    ticks = [
        fact for fact in store.facts.about((item.mark for item in items), project_id) if fact.kind in ("tick", "plan")
    ]

    def is_ticked(item: OpenItem) -> bool:
        """Return whether the user ticked it off here, or since then in another of the project's sessions."""
        verdicts = store.verdicts.on(item.mark, "ticked")
        since = (store.sessions.with_key(verdict.other) for verdict in verdicts if verdict.at >= item.at)
        is_ticked_here = not item.check and any(v.other == owner for v in verdicts)  # a check can fail anew
        return is_ticked_here or any(other and other.project_id == project_id for other in since)

    def is_closed(item: OpenItem) -> bool:
        period = range(item.at + 1, until + 1)
        is_delivered = any(fact.at in period and _delivers(fact, item) for fact in commits)
        return not item.check and (
            is_delivered or any(fact.subject == item.mark and fact.at in period for fact in ticks)
        )

    remaining = [replace(item, is_ticked=is_ticked(item)) for item in items if not is_closed(item)]
    return [item for item in remaining if with_ticked or not item.is_ticked]


def _delivers(commit: Fact, item: OpenItem) -> bool:
    """Return whether a commit's subject says the step. One that begins otherwise may revert it, or only prepare it."""
    overlap, opening = compare(item.text.removeprefix("Plan: "), commit.text), claim(commit.text.split(": ")[-1])[:1]
    says_it = overlap.shared > 1 and overlap.of_first >= _SAYS_IT and not overlap.swaps_a_word
    return says_it and set(opening) <= content_words(item.text)


def _text_of(fact: Fact) -> str:
    return f"Plan: {fact.text}" if fact.kind == "plan" else fact.text


def _left_open(facts: list[Fact]) -> list[Fact]:
    """Return the to-dos, the plan and the listed steps that the session itself has not closed."""
    to_dos: dict[str, Fact] = {}
    plans: list[Fact] = []
    listed: list[Fact] = []
    changes: list[Fact] = []
    for fact in facts:
        if fact.kind == "to-do list":
            to_dos = {}
        elif "is_to_do" in fact.details:
            to_dos[fact.subject] = fact
        elif fact.kind == "step":  # a new list takes the place of the task's last
            listed = [*(old for old in listed if old.turn == fact.turn or old.task != fact.task), fact]
        elif fact.kind == "plan":
            plans = [fact]
        elif fact.kind in ("change", "commit"):
            changes.append(fact)
            plans = []
            listed = [old for old in listed if fact.kind != "commit" or old.task != fact.task]
        elif fact.kind == "turn" and (tally := Tally(**fact.details)):
            plans = [] if tally.occasion == "refusal" else plans
            listed = [old for old in listed if not (tally.is_assent and tally.did_work and old.turn == fact.turn - 1)]
    last_tick = max((fact.at for fact in of_kind(facts, "tick")), default=0)
    prompts = [fact.at for fact in of_kind(facts, "turn")]

    def is_kept_up(step: Fact) -> bool:
        """Return False if work went on with nobody keeping the list, which then says nothing of what is left."""
        since = [fact for fact in changes if fact.at > max(step.at, last_tick)]
        was_committed = "is_to_do" in step.details and bool(of_kind(since, "commit")) and prompts[-1] > step.at
        return not was_committed and sum(fact.details.get("count", 1) for fact in since) <= _CHANGES_UNTIL_STALE

    steps = filter(is_kept_up, of_kind(to_dos.values(), "step"))
    return list({_text_of(fact): fact for fact in [*steps, *plans, *filter(is_kept_up, listed)]}.values())


def _has_not_passed_since(store: Store, failure: Failure, summary: Memory, until: int) -> bool:
    later = store.facts.in_project_after("check", summary.project_id, failure.fact.at, _LATER_READ)
    passes = (fact for fact in later if fact.summary_id != summary.id and fact.at <= until and "passed" in fact.details)
    return all(failure.outlasts(RunResult.of(fact)) for fact in passes)


def reversals_among(store: Store, memories: list[Memory]) -> dict[int, int]:
    """Return the ids of those records that their own session went on to overturn, each with the record that did."""
    ids = {memory.gid: memory.id for memory in memories}
    facts = store.facts.of_sessions({memory.session_id for memory in memories if memory.session_id}, ("reversal",))
    return {ids[fact.subject]: fact.source for _, fact in facts if fact.subject in ids}

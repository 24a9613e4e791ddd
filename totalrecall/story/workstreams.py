"""Tasks grouped by the branch or the pull request that they served."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from totalrecall.model.records import Memory
from totalrecall.model.story import Task
from totalrecall.store import Store
from totalrecall.store.branches import USUAL_MAIN_LINES, Branch
from totalrecall.story.headlines import headline_of

_WORD = re.compile(r"[^\W_]+")
_WORDS_OF_A_NAME = 3


@dataclass(frozen=True, kw_only=True)
class Workstream:
    title: str
    project: str
    branch: str | None
    pull_request: str | None  # its number
    state: Literal["merged", "open", "dropped", "unknown"]  # unknown: git here has never had its branch
    merged_at: int | None
    ended_at: int
    tasks: list[Task]  # the latest first

    @property
    def label(self) -> str:
        """Return its state and where it is, as in "merged, pull request 212"."""
        place = f"pull request {self.pull_request}" if self.pull_request else f"branch {self.branch}"
        return place if self.state == "unknown" else f"{self.state}, {place}"


def branch_of(store: Store, summary: Memory, task: Task) -> str | None:
    """Return the branch on which a task made its last change, or else the one on which it began."""
    turns = store.facts.turns_between(summary.id, task.started_at, task.ended_at)
    if changed_on := [fact.details["branch"] for fact in turns if "branch" in fact.details]:
        return str(changed_on[-1])
    first = store.memories.get(task.opened_by)
    return first.branch if first else summary.branch


def workstreams_of(store: Store, sessions: Iterable[tuple[Memory, list[Task]]]) -> list[Workstream]:
    """Group some summaries' tasks, the latest stream first. Work on the main line with no pull request is in none."""
    groups: dict[tuple[int, str, str], list[Task]] = {}
    names: dict[int, str] = {}
    for summary, tasks in sessions:
        names[summary.project_id] = summary.project
        for task in tasks:
            name = branch_of(store, summary, task) or ""
            known = store.branches.named(summary.project_id, name)
            if name and not (known.state == "main" if known else name in USUAL_MAIN_LINES):
                groups.setdefault((summary.project_id, name, ""), []).append(task)
            elif number := next((one.name for one in task.pull_requests if one.name), ""):
                groups.setdefault((summary.project_id, "", number), []).append(task)
    streams = [
        _workstream(names[project_id], store.branches.named(project_id, name) or Branch(name), tasks)
        for (project_id, name, _), tasks in groups.items()
        if any(task.files or task.commits or task.pull_requests for task in tasks)  # and not only questions
    ]
    return sorted(streams, key=lambda stream: stream.ended_at, reverse=True)


def _workstream(project: str, branch: Branch, tasks: list[Task]) -> Workstream:
    tasks = sorted(tasks, key=lambda task: task.ended_at, reverse=True)
    requests = [request for task in tasks for request in task.pull_requests if request.name]
    return Workstream(
        title=_title(branch.name, tasks),
        project=project,
        branch=branch.name or None,
        pull_request=branch.number or (requests[0].name if requests else None),
        state="unknown" if branch.state == "main" else branch.state,
        merged_at=branch.merged_at if branch.state == "merged" else None,
        ended_at=tasks[0].ended_at,
        tasks=tasks,
    )


def _title(branch: str, tasks: list[Task]) -> str:
    """Return the pull request's title, or else the subject of the main commit, the branch's name or the main task."""
    largest = sorted(tasks, key=lambda task: (-len(task.files), task.started_at))
    requested = (task.title for task in tasks if any(task.title == one.title for one in task.pull_requests))
    committed = (task.title for task in largest if any(task.title == one.title for one in task.commits))
    words = _WORD.findall(branch.rpartition("/")[2])
    is_talk = largest[0].request is not None and largest[0].title.removesuffix("...") in largest[0].request.text
    named = " ".join(words).capitalize() if len(words) >= _WORDS_OF_A_NAME and is_talk else ""
    return next(chain(requested, committed), "") or named or headline_of(largest[0])

"""The sessions that are at work right now, and what each is doing."""

import os
import sys
from collections.abc import Container
from dataclasses import dataclass, replace

from totalrecall.editors import EDITORS
from totalrecall.language.text import one_line, some_of
from totalrecall.model.records import Scope, Session
from totalrecall.recall.block import quoted
from totalrecall.store import Store
from totalrecall.story.headlines import headline_of
from totalrecall.story.reading import task_titled
from totalrecall.story.retractions import Retractions
from totalrecall.story.titles import LONGEST_TITLE
from totalrecall.times import MINUTE, describe_age

_IDLE = 30 * MINUTE

_TASKS_READ = 2  # a passing question does not displace the work


@dataclass(frozen=True, kw_only=True)
class Working:
    """A live session."""

    session_id: int
    session: str  # the editor's own id
    project: str
    editor: str  # as people call it
    folder: str | None
    branch: str | None
    task: str
    task_id: int  # of the record that opened it
    files: list[str]  # that the session has changed, those of its present task first
    last_event_at: int
    line: str = ""  # all that, for a person


def live_sessions(store: Store, now: int, projects: Container[int] | None = None) -> list[int]:
    """Return the ids of the sessions that have not ended, gone idle or lost their editor. The latest comes first."""
    return [
        session_id
        for session_id, project_id, process in store.terminals.unended(now - _IDLE)
        if (projects is None or project_id in projects) and (process is None or _is_running(process))
    ]


def working_now(store: Store, now: int, projects: Container[int] | None = None) -> list[Working]:
    """Return the live sessions that have a task. A script counts only if it changes files."""
    sessions = filter(None, map(store.sessions.get, live_sessions(store, now, projects)))
    found = (_described(store, session) for session in sessions)
    return [replace(working, line=working_line(working, now)) for working in found if working]


def working_line(working: Working, now: int, root: str | None = None) -> str:
    """Return a live session as a line, for a reader in the checkout at `root`."""
    facts = [f"branch {quoted(working.branch, 60)}"] if working.branch else []
    changed = f"; has changed {quoted(some_of(working.files, 2), 140)}" if working.files else ""
    return (
        f"{working.editor}, {place_of(working.folder, root) or f'in {quoted(working.project, 60)}'}"
        f" ({', '.join([*facts, describe_age(working.last_event_at, now)])}):"
        f" {quoted(working.task, 100)} (#{working.task_id}){changed}"
    )


def place_of(folder: str | None, root: str | None) -> str:
    """Say where a checkout is, as seen from the one at `root`."""
    if not (folder and root):
        return f"in {quoted(folder, 120)}" if folder else ""
    is_near = os.path.dirname(folder) == os.path.dirname(root) or folder.startswith(root + os.sep)
    return (
        "in this folder"
        if folder == root
        else f"in {quoted(os.path.relpath(folder, root) if is_near else folder, 120)}"
    )


def editor_of(session: Session) -> str:
    return next((editor.label for editor in EDITORS if editor.name == session.editor), "An assistant")


def _described(store: Store, session: Session) -> Working | None:
    summary = store.memories.summary_of(session.id)
    titles = store.facts.latest(summary.id, "task", _TASKS_READ) if summary else []
    changed = summary.files_modified if summary else []
    if titles:
        task = task_titled(store, max(titles, key=lambda title: (title.details["did_work"], title.at)), session.key)
        title, opened_by, changed = headline_of(task), task.opened_by, [*task.files, *changed]
    elif not store.memories.summaries_of(session.id) and (  # it has only just begun
        prompts := store.memories.newest(Scope(session_id=session.id, type="prompt"), 1)
    ):
        asked = Retractions(store, session.id).remove_from(prompts[0].content, prompts[0])
        title, opened_by = one_line(asked, LONGEST_TITLE), prompts[0].id
    else:
        return None
    if session.is_scripted and not changed:
        return None
    return Working(
        session_id=session.id,
        session=session.key,
        project=session.project,
        editor=editor_of(session),
        folder=session.root,
        branch=session.branch,
        task=title or "Untitled work",
        task_id=opened_by,
        files=list(dict.fromkeys(changed)),
        last_event_at=session.last_event_at,
    )


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # where any signal would end it
        return True
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True

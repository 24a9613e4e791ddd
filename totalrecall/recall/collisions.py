"""Changes that other sessions have made to a file, and that this one's work could collide with."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from totalrecall import hook
from totalrecall.memory.paths import is_in_project
from totalrecall.model.records import Memory, Scope, Session
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.block import quoted
from totalrecall.recall.live_sessions import editor_of, live_sessions, place_of
from totalrecall.recall.reader import Reader
from totalrecall.store import Store
from totalrecall.store.branches import USUAL_MAIN_LINES
from totalrecall.story.headlines import headline_of
from totalrecall.story.reading import task_at
from totalrecall.times import DAY, SECOND, describe_age

_RECENT = 3 * DAY
_EDITS_READ, _FILE_READ = 60, 1_000_000
_LINE = 80
# Everyone adds to these, and a tool or a glance settles their conflicts.
# Matches "package-lock.json" and "CHANGELOG.md", but not "lock.py".
_EVERYONES = re.compile(
    r"(?i)(?:[.-]lockb?|[.-]lock\.(?:json|ya?ml)|\.sum|(?:^|/)(?:changelog|changes|news|history)(?:\.(?:md|rst|txt))?)$"
)


@dataclass(frozen=True)
class Collision:
    path: str
    session: Session
    edits: list[Memory]  # the latest first
    is_live: bool


class Collisions:
    def __init__(self, store: Store, own: Reader, now: int) -> None:
        self._store = store
        self._own = own
        self._now = now

    @cached_property
    def live(self) -> list[int]:
        """Return the ids of the project's other live sessions."""
        found = live_sessions(self._store, self._now, [self._own.project_id])
        return [session_id for session_id in found if session_id != self._own.session_id]

    def at(self, path: str) -> Iterator[Collision]:
        """Yield each other session's recent changes to a file, unless they are settled here or were told already."""
        if not is_in_project(path) or _EVERYONES.search(path):
            return
        recent = self._store.file_links.changed_by_others(
            path, self._own.project_id, self._own.session_id, self._now - _RECENT, _EDITS_READ
        )
        told = {other for edit, other, _ in recent if edit in self._own.told}
        untold = dict.fromkeys(other for _, other, _ in recent if other not in told)
        for session in filter(None, map(self._store.sessions.get, untold)):
            own = [(edit, branch) for edit, other, branch in recent if other == session.id]
            is_live = session.id in self.live and not self._own.has_left(session.root, session.branch)
            if not (is_live or any(self._is_unmerged(branch, session) for _, branch in own[:1])):
                continue
            edits = sorted(self._store.memories.get_many([edit for edit, _ in own]), key=lambda edit: -edit.created_at)
            if self._is_unsettled(path, session, edits[0]) and not _is_discarded(path, session, edits):
                yield Collision(path, session, edits, is_live)

    def line(self, collision: Collision) -> str:
        session, edit = collision.session, collision.edits[0]
        task = task_at(self._store, edit, in_brief=True)
        facts = [
            editor_of(session),
            "is at work" if collision.is_live else "worked",
            place_of(session.root, self._own.root),
        ]
        facts += [f"on branch {quoted(edit.branch, 60)}"] if edit.branch else []
        title = f' for "{quoted(headline_of(task), 80)}"' if task and task.title else ""
        return (
            f"- #{edit.id} {' '.join(filter(None, facts))}{'' if collision.is_live else ' (not merged)'}, and changed"
            f" {quoted(collision.path, 160)} {describe_age(edit.created_at, self._now)}{title}{_gist(collision.edits)}"
        )

    def _is_unmerged(self, branch: str | None, session: Session) -> bool:
        if branch in (None, self._own.branch):
            return False
        if known := self._store.branches.named(session.project_id, branch or ""):
            return known.state == "open"
        git_dir = hook.find_repository(self._own.root)[1] if self._own.root else ""  # git has not been asked yet
        return bool(git_dir) and branch not in USUAL_MAIN_LINES and os.path.exists(f"{git_dir}/refs/heads/{branch}")

    def _is_unsettled(self, path: str, session: Session, edit: Memory) -> bool:
        """Return whether a change is neither merged nor committed here."""
        if session.root == self._own.root and edit.branch in (None, self._own.branch):
            later = Scope(session_id=session.id, type="commit", since=edit.created_at)
            return not (self._store.memories.newest(later, 1) or self._store.checkouts.has_landed(edit.id))
        known = self._store.branches.named(session.project_id, edit.branch) if edit.branch else None
        if known and known.state == "merged" and known.merged_at + SECOND > edit.created_at:
            return False
        # However it came, by a merge, a rebase or a copy, a change that this checkout has is no collision.
        here, added, removed = _lines_in(self._own.root, path), _lines_of(edit, "+"), _lines_of(edit, "-")
        theirs = _lines_in(session.root, path)
        if theirs.issuperset(added) and theirs and not here.isdisjoint(set(removed) - theirs):
            return True  # the new line may stand elsewhere in the file, but the old one is still here
        return not (here.issuperset(added) if added else bool(removed) and here.isdisjoint(removed))


def _is_discarded(path: str, session: Session, edits: list[Memory]) -> bool:
    """Return whether a file has been written again in its own checkout and branch, without any line of these edits."""
    file, added = os.path.join(session.root or "", path), {line for edit in edits for line in _lines_of(edit, "+")}
    with suppress(OSError):
        is_rewritten = os.path.getmtime(file) * SECOND > edits[0].created_at + SECOND
        if added and is_rewritten and Checkout.at(session.root or "").branch == edits[0].branch:
            there = _lines_in(session.root, path)
            return there.isdisjoint(added) and there.issuperset(_lines_of(edits[-1], "-"))
    return False


def _lines_in(root: str | None, path: str) -> set[str]:
    file = os.path.join(root or "", path)
    return set(map(str.strip, hook.read(file, _FILE_READ).splitlines())) if root and os.path.isfile(file) else set()


def _lines_of(edit: Memory, sign: str) -> list[str]:
    lines = edit.content.splitlines() if edit.type == "file-write" else []
    return [line[1:].strip() for line in lines if line.startswith(sign) and any(map(str.isalnum, line))]


def _is_comment(line: str) -> bool:
    return line.startswith(("#", "//", "/*", "*", "--"))


def _gist(edits: list[Memory]) -> str:
    """Say what changed, by the first lines of the edit that took the most away."""
    edit = max(edits, key=lambda edit: len(_lines_of(edit, "-")))
    added, removed = _lines_of(edit, "+"), _lines_of(edit, "-")
    old, new = (
        next((line for line in sorted(lines, key=_is_comment) if line not in others), "")
        for lines, others in ((removed, added), (added, removed))
    )
    if edit.title.startswith("Created") or not (old or new):
        return f": {quoted(edit.title, _LINE)}"
    more = ", and more" if len(edits) > 1 or max(len(added), len(removed)) > 1 else ""
    old, new = _quoted_where_they_differ(old, new)
    return f": {old} became {new}{more}" if old and new else f": {f'added {new}' if new else f'removed {old}'}{more}"


def _quoted_where_they_differ(old: str, new: str) -> list[str]:
    """Quote two lines. Long ones lose the start that they share, or they would look the same once they are cut."""
    alike = next((place for place, letter in enumerate(old) if letter != new[place : place + 1]), len(old))
    start = alike - _LINE // 4 if alike > _LINE // 2 and max(len(old), len(new)) > _LINE else 0
    return [line and f"`{'...' if start else ''}{quoted(line[start:], _LINE)}`" for line in (old, new)]

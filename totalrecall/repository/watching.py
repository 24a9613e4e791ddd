"""Asking git when a checkout has moved, and storing the answer, so that no hook has to wait for git."""

import logging
import os
import threading
from contextlib import suppress
from dataclasses import replace

from totalrecall import hook
from totalrecall.errors import RecallError, StoreUnavailable
from totalrecall.model.records import Scope
from totalrecall.repository.branches import MainLine
from totalrecall.repository.following import Findings, follow, landings_on, thrown_away
from totalrecall.repository.git import Git, GitTooSlow
from totalrecall.repository.names import digest_of_name
from totalrecall.repository.news import news_since
from totalrecall.store import Store
from totalrecall.store.branches import Branch
from totalrecall.store.checkouts import Look
from totalrecall.times import DAY, HOUR, Clock

PATIENT_SECONDS, HURRIED_SECONDS = 600, 4
_WATCHED, _IN_USE = 20, 30 * DAY
_BRANCHES = 100
# A commit, a fetch or a change of branch writes at least one of these.
_IN_GIT = ("FETCH_HEAD", "packed-refs", "refs/heads", "refs/remotes/origin", "reftable", "logs/HEAD")

log = logging.getLogger(__name__)


def signature_of(root: str) -> str:
    """Return a value that changes when a checkout moves, without running git. Empty outside a repository."""
    found, common, head = hook.find_repository(root)
    if found != root:
        return ""
    times = []
    for name in (*_IN_GIT, head.removeprefix("ref: ")):
        with suppress(OSError, ValueError):
            times.append(os.stat(os.path.join(common, name)).st_mtime_ns)
    return str(digest_of_name(f"{head} {times}"))


class Watcher:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._looking = threading.Lock()

    def in_use(self) -> list[tuple[int, str]]:
        """Return the project and root of each checkout that is worth watching."""
        return self._store.checkouts.in_use(self._clock() - _IN_USE, _WATCHED)

    def look(self, project_id: int, root: str, seconds: float = HURRIED_SECONDS) -> None:
        """Bring what is known of a checkout up to date. Where git cannot tell in time, less is known."""
        if not (signature := signature_of(root)) or not self._is_due(project_id, root, signature, seconds):
            return
        if not self._looking.acquire(timeout=seconds):
            return
        try:
            with suppress(StoreUnavailable):
                if self._is_due(project_id, root, signature, seconds):
                    self._try(Git(root, seconds), project_id, signature, seconds)
        finally:
            self._looking.release()

    def _is_due(self, project_id: int, root: str, signature: str, seconds: float) -> bool:
        old = self._store.checkouts.look_at(root)
        if old is None or old.project_id != project_id or not 0 <= self._clock() - old.at < HOUR:
            return True
        if old.failed_in:  # only someone with more time has reason to try again so soon
            return seconds > old.failed_in
        return old.signature != signature or old.past != self._store.checkouts.past_of(project_id, old.at)

    def _try(self, git: Git, project_id: int, signature: str, seconds: float) -> None:
        checkouts, now = self._store.checkouts, self._clock()
        stored = checkouts.look_at(git.root)
        old = stored or checkouts.latest_look(project_id)  # a new worktree differs little
        if not old or old.project_id != project_id or old.past != checkouts.past_of(project_id, old.at):
            old = Look(git.root, project_id)  # history has been imported since, and all commits must be read for it
        new = Look(git.root, project_id, signature, "", now, checkouts.past_of(project_id, now))
        try:
            self._ask(git, old, new)
        except StoreUnavailable:
            raise
        except RecallError as error:
            log.info("The history of %s was not read: %s", git.root, error)
            head = (
                (checkouts.look_at(git.root) or new).head if old.head or checkouts.look_at(git.root) != stored else ""
            )
            # A refusal stands until the checkout moves.
            checkouts.put(replace(new, head=head, failed_in=seconds if isinstance(error, GitTooSlow) else 0))

    def _ask(self, git: Git, old: Look, new: Look) -> None:
        store, project_id, signature = self._store, new.project_id, new.signature
        head = "".join(git.words("rev-parse", "--verify", "--quiet", "HEAD"))
        before = "".join(git.words("rev-parse", "--verify", "--quiet", f"{old.head}^{{commit}}")) if old.head else ""
        since = min((m.created_at for m in store.memories.oldest(Scope(project_id=project_id), 1)), default=new.at)
        if before not in ("", head):  # first, so that their edits can land in the commits that took their place
            store.checkouts.delete_landings(thrown_away(git, before))
        found = follow(git, store, project_id, before, head, since) if head not in ("", before) else Findings()
        with store.transaction():
            store.checkouts.put(new := replace(new, head=head, signature=""))
            store.checkouts.start_from(git.root, old.root if before else None)
            store.checkouts.restore(git.root, map(digest_of_name, found.present), found.abandoned)
            # A name that was there at the last look has gone since, however old the commit that was merged.
            earliest = old.at if before and old.root == git.root and not found.abandoned else 0
            removals = {
                digest_of_name(name): (commit, max(at, earliest)) for name, (commit, at) in found.removed.items()
            }
            store.checkouts.add_removals(git.root, removals)
            store.checkouts.add_landings(found.landed)
        if head:
            self._follow_branches(git, project_id, since)
            if last_here := store.checkouts.last_worked_at(project_id, git.root):
                branch = next(iter(git.words("symbolic-ref", "--quiet", "--short", "HEAD")), None)
                new = replace(new, news=news_since(git, store, project_id, branch, last_here))
        store.checkouts.put(replace(new, signature=signature))
        store.checkouts.keep_only(project_id, os.path.isdir)

    def _follow_branches(self, git: Git, project_id: int, since: int) -> None:
        main, branches = MainLine(git, since), self._store.branches
        known = {branch.name: branch for branch in branches.of_project(project_id)}
        for work in branches.worked_on(project_id, _BRANCHES) if main.name else ():
            old = known.get(work.name)
            new = Branch(work.name, "main") if work.name == main.name else main.state_of(work, old)
            if new.state == "open" and new.tip != (old and old.tip):
                own = (new.tip, *(f"^{tip}" for tip in main.tips))
                self._store.checkouts.add_landings(landings_on(git, self._store, project_id, *own))
            if new != old:
                branches.put(project_id, new)

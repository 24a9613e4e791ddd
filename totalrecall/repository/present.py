"""Holding what was said against what git has shown since. It reads only the store, so a hook can afford it."""

from dataclasses import replace

from totalrecall.model.kinds import SHORT_HASH
from totalrecall.model.records import Memory
from totalrecall.repository.names import digest_of_name, names_in
from totalrecall.repository.watching import signature_of
from totalrecall.store import Store
from totalrecall.store.checkouts import News
from totalrecall.times import SECOND

_READ = 20_000  # characters


class Present:
    """One project as it is now: in one of its checkouts, or in the last that was looked at."""

    def __init__(self, store: Store, project_id: int, root: str | None = None) -> None:
        self._store = store
        self._project_id = project_id
        own = store.checkouts.look_at(root) if root else None
        self._is_own = bool(own and own.project_id == project_id)
        self._look = own if self._is_own else store.checkouts.latest_look(project_id)

    def removed_from(self, text: str, said_at: int) -> dict[str, str]:
        """Return the names in a text that a commit has removed since it was said, each with that commit."""
        if not self._look:
            return {}
        names = {digest_of_name(name): name for name in sorted(names_in(text[:_READ]))}
        removals = self._store.checkouts.removals(self._look.root, names)
        # Git's times are whole seconds.
        return {names[one]: commit[:SHORT_HASH] for one, commit, at in removals if at + SECOND > said_at}

    def is_unmerged(self, branch: str | None, at: int) -> bool:
        """Return whether git shows that work which was done on a branch has not reached the main line."""
        known = self._store.branches.named(self._project_id, branch) if branch else None
        return bool(known and known.is_unmerged_at(at))

    def labelled(self, memory: Memory, text: str | None = None) -> Memory:
        """Return a memory with `removed` and `is_unmerged` filled in. `text` is the part of it that is shown."""
        is_saved = memory.kind in ("knowledge", "context")  # whoever changes or confirms these vouches for them again
        said = "\n".join([memory.title, memory.content] if text is None else [text])
        said += "".join(f"\n{path}" for path in memory.files if memory.type in ("file-read", "file-write"))
        return replace(
            memory,
            removed=self.removed_from(said, memory.updated_at if is_saved else memory.as_of),
            is_unmerged=not is_saved and self.is_unmerged(memory.branch, memory.as_of),
        )

    def was_looked_at_after(self, moment: int) -> bool:
        return bool(self._look and self._is_own and self._look.at > moment)

    def news(self, session_id: int | None = None) -> News | None:
        """Return what has arrived in this checkout, unless it has moved again or another session has been here."""
        if not (self._look and self._is_own and (news := self._look.news)):
            return None
        last_here = self._store.checkouts.last_worked_at(self._project_id, self._look.root, session_id)
        return news if last_here == news.since and signature_of(self._look.root) == self._look.signature else None

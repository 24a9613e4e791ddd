"""Taking what was forgotten out of the backups."""

import glob
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from totalrecall.curation.bulk_forgetting import BulkForgetting, Selection
from totalrecall.curation.forgetting import Forgetting, Forgotten
from totalrecall.errors import RecallError
from totalrecall.memory.writer import Writer
from totalrecall.store import Store, snapshots
from totalrecall.store.attachments import is_attachment
from totalrecall.story.deriving import Deriver
from totalrecall.times import Clock
from totalrecall.upkeep.backups import Backups, Visited

_PURGED = "backups.purged"  # how many of the mirror's forgettings the backups have been cleared of


class Purging:
    def __init__(self, store: Store, backups: Backups, clock: Clock) -> None:
        self._store = store
        self._backups = backups
        self._clock = clock

    def purge(self, selection: Selection | None = None, *, also_kept: bool = False) -> Visited:
        """Rewrite each backup that holds something newly forgotten, or something of `selection`.

        With `also_kept`, look for all that was ever forgotten, also with --keep-backups.
        """
        self._store.tombstones.write_mirror()
        mirrored = self._store.tombstones.mirrored()
        done = self._store.state.get(_PURGED) or 0
        due = mirrored if also_kept else [one for one in mirrored[done:] if not one.keeps_backups]

        def act(copy: Store) -> bool:
            forgetting = self._forgetting_in(copy)
            matched = selection and BulkForgetting(copy, forgetting, selection).forget().by_kind
            return forgetting.forget_again(due) or bool(matched)

        def may_hold(copy: Path) -> bool:
            gids = [erasure.gid for erasure in due]
            return bool(selection) or any(map(is_attachment, gids)) or snapshots.holds_any(copy, gids)

        files = self._backups.files() if due or selection else []
        visited = self._backups.visit(files, act, keep_changes=True, only_if=may_hold)
        if done != len(mirrored):
            self._store.state.set(_PURGED, len(mirrored))
        return visited

    def purge_unasked(self) -> None:
        """Purge after a forgetting that came by a sync or an import, or was interrupted. A failure is a notice."""
        if failed := self.purge().failed:
            names = ", ".join(path.name for path in failed)
            self._store.notices.post("A backup may hold what was forgotten", f"{names} cannot be rewritten.", "/health")

    def holding(self, selection: Selection) -> list[Path]:
        """Return the backups that hold something of a selection."""

        def act(copy: Store) -> bool:
            return bool(BulkForgetting(copy, self._forgetting_in(copy), selection).preview().by_kind)

        return self._backups.visit(self._backups.files(), act, keep_changes=False).found

    def follow(
        self, forgotten: Forgotten, selection: Selection | None, *, keep_backups: bool, also_kept: bool
    ) -> Forgotten:
        """Purge after a forgetting, and add to its account which backups were rewritten and which may hold it."""
        visited = Visited(failed=self._backups.files())
        if not keep_backups:
            with suppress(RecallError):  # the memory has been forgotten, whatever happens here
                visited = self.purge(selection, also_kept=also_kept)
        with_logs = (file for path in visited.failed for file in sorted(path.parent.glob(f"{glob.escape(path.name)}*")))
        holders = [*forgotten.backups, *map(str, with_logs)]
        return replace(forgotten, backups=holders, rewritten=list(map(str, visited.found)))

    def _forgetting_in(self, copy: Store) -> Forgetting:
        writer = Writer(copy, self._clock)
        return Forgetting(copy, writer, Deriver(copy, writer))

"""Making all derivations again: on request, and in the worker after an upgrade."""

import logging
from collections.abc import Callable, Iterator

from totalrecall.capture.spool import describe_failure
from totalrecall.errors import StoreUnavailable
from totalrecall.store import Store
from totalrecall.story.derived import VERSION
from totalrecall.story.deriving import Deriver

log = logging.getLogger(__name__)


class Rebuilding:
    """A session is rebuilt whole or not at all, so it can be stopped at any point."""

    def __init__(self, store: Store, deriver: Deriver) -> None:
        self._store = store
        self._deriver = deriver

    def steps(self) -> int:
        return len(self._store.derivations.own_sessions()) + len(self._indexes())

    def everything(self, on_step: Callable[[int], object] = id) -> int:
        """Returns the number of sessions. The oldest go first, so that a rule belongs to whoever said it first."""
        sessions = self._store.derivations.own_sessions()

        def steps() -> Iterator[object]:
            for session_id in sessions:
                self._deriver.rebuild(session_id)
                yield on_step(1)

        self._store.in_batches(steps(), "derived")
        for rebuild in self._indexes():
            rebuild()
            on_step(1)
        return len(sessions)

    def next_outdated(self) -> bool:
        """Rebuild the newest session that an earlier release derived. False if there is none."""
        if (session_id := self._store.derivations.newest_outdated_session(VERSION)) is None:
            return False
        with self._store.changes.coming_from("derived"):
            try:
                self._deriver.rebuild(session_id)
            except StoreUnavailable:
                raise
            except Exception as error:  # it keeps what it had, and must not hold up the others
                log.error("Session %d could not be rebuilt: %s", session_id, describe_failure(error))
                self._store.derivations.finish_session(session_id, VERSION)
        self._store.db.let_others_write()
        return True

    def _indexes(self) -> list[Callable[[], None]]:
        return [self._store.memories.rebuild_keyword_index, self._store.analytics.tally_again, self._renew_vector_index]

    def _renew_vector_index(self) -> None:
        """A vector follows from its text and its model alone, so only those that are missing are computed."""
        self._store.vectors.enqueue_missing()
        self._store.vectors.invalidate()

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
    """Each session is one transaction, so it can be stopped at any point."""

    def __init__(self, store: Store, deriver: Deriver) -> None:
        self._store = store
        self._deriver = deriver

    def everything(self, on_progress: Callable[[int, int], object] = lambda done, total: None) -> int:
        """Returns the number of sessions. The oldest go first, so that a rule belongs to whoever said it first."""
        store, sessions = self._store, self._store.derivations.own_sessions()
        indexes = (store.memories.rebuild_keyword_index, store.analytics.tally_again, self._renew_vector_index)
        total = len(sessions) + len(indexes)

        def steps() -> Iterator[object]:
            for done, session_id in enumerate(sessions, 1):
                self._deriver.rebuild(session_id)
                yield on_progress(done, total)

        store.in_batches(steps(), "derived")
        for done, rebuild in enumerate(indexes, len(sessions) + 1):
            rebuild()
            on_progress(done, total)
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

    def _renew_vector_index(self) -> None:
        """A vector follows from its text and its model alone, so only those that are missing are computed."""
        self._store.vectors.enqueue_missing()
        self._store.vectors.invalidate()

"""Making all that is derived again, on request."""

from collections.abc import Callable, Iterator

from totalrecall.store import Store
from totalrecall.story.deriving import Deriver


class Rebuilding:
    """A session is rebuilt whole or not at all, so it can be stopped at any point."""

    def __init__(self, store: Store, deriver: Deriver) -> None:
        self._store = store
        self._deriver = deriver

    def steps(self) -> int:
        return len(self._store.sessions.of_editors()) + len(self._indexes())

    def everything(self, on_step: Callable[[int], object] = id) -> int:
        """Rebuild, and return the number of sessions.

        The oldest go first, so a rule belongs to whoever said it first.
        """
        sessions = self._store.sessions.of_editors()

        def steps() -> Iterator[object]:
            for session_id in sessions:
                self._deriver.rebuild(session_id)
                yield on_step(1)

        self._store.in_batches(steps(), "derived")
        for rebuild in self._indexes():
            rebuild()
            on_step(1)
        return len(sessions)

    def _indexes(self) -> list[Callable[[], None]]:
        return [self._store.memories.rebuild_keyword_index, self._store.analytics.tally_again, self._renew_vector_index]

    def _renew_vector_index(self) -> None:
        """Make the vector index anew.

        A vector follows from its text and its model alone, so only those that are missing are computed.
        """
        self._store.vectors.enqueue_missing()
        self._store.vectors.invalidate()

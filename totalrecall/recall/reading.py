"""Reading memories by id, by time and page by page."""

from contextlib import suppress

from totalrecall.errors import StoreUnavailable
from totalrecall.records import Memory
from totalrecall.store import Store
from totalrecall.times import Clock


class Reading:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    def open(self, ids: list[int]) -> list[Memory]:
        """Asking for a memory by its id is what counts as using it."""
        with suppress(StoreUnavailable):  # a count is not worth failing a read for
            self._store.memories.count_use(ids, self._clock())
        return self._store.memories.get_many(ids)

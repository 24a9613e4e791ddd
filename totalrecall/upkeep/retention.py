"""Deleting by age, for those who ask for it. Knowledge is exempt."""

from dataclasses import replace

from totalrecall.memory.kinds import Kind
from totalrecall.memory.records import Scope
from totalrecall.memory.writer import Writer
from totalrecall.settings import Settings
from totalrecall.store import Store
from totalrecall.story import outliving
from totalrecall.times import DAY, Clock

_KINDS: dict[str, tuple[Kind, ...]] = {
    "observations": ("observation",),
    "summaries": ("summary",),
    "prompts": ("prompt", "message"),
}
_BATCH = 50  # so that the write lock is held only briefly


def ages_in(settings: Settings) -> dict[str, int]:
    """Days, where 0 keeps for ever."""
    return {
        "observations": settings.observation_days,
        "summaries": settings.summary_days,
        "prompts": settings.prompt_days,
    }


def one_age(days: int) -> dict[str, int]:
    return dict.fromkeys(_KINDS, days)


class Retention:
    def __init__(self, store: Store, writer: Writer, clock: Clock) -> None:
        self._store = store
        self._writer = writer
        self._clock = clock

    def preview(self, ages: dict[str, int], as_of: int | None = None) -> dict[str, int]:
        counts = {name: self._store.memories.count(scope) for name, scope in self._expired(ages, as_of).items()}
        return counts | {"knowledge": 0, "total": sum(counts.values())}

    def apply(self, ages: dict[str, int], as_of: int | None = None) -> dict[str, int]:
        counts = self.preview(ages, as_of)
        for scope in self._expired(ages, as_of).values():
            while batch := self._store.memories.oldest(scope, _BATCH):
                with self._store.transaction():
                    self._store.tombstones.add(memory.gid for memory in batch)  # or an import would store them again
                    for memory in batch:
                        self._writer.delete(memory)
                        if memory.kind == "summary" and memory.session_id:
                            self._store.checkpoints.drop_automatic(memory.session_id)
                    for session_id in {memory.session_id for memory in batch if memory.session_id}:
                        self._note_expiry(replace(scope, session_id=session_id), session_id)
                self._store.db.let_others_write()
        return counts

    def _note_expiry(self, expiring: Scope, session_id: int) -> None:
        self._store.state.set(f"expired_in.{session_id}", True)
        if self._store.memories.oldest(expiring, 1):
            outliving.hold_as_it_is(self._store, session_id)
        else:
            outliving.watch(self._store, session_id)

    def _expired(self, ages: dict[str, int], as_of: int | None) -> dict[str, Scope]:
        now = as_of or self._clock()
        return {
            name: Scope(kinds=kinds, history=True, until=now - ages[name] * DAY if ages[name] else -DAY)
            for name, kinds in _KINDS.items()
        }

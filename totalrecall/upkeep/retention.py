"""Deleting by age, for those who ask for it. Knowledge is exempt."""

from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Kind
from totalrecall.model.records import Memory, Scope
from totalrecall.settings import Settings
from totalrecall.store import Store
from totalrecall.story.parts import end_with
from totalrecall.times import DAY, Clock

_KINDS: dict[str, tuple[Kind, ...]] = {
    "observations": ("observation",),
    "summaries": ("summary",),
    "prompts": ("prompt", "message"),
}
_BATCH = 50  # so that the write lock is held only briefly


def ages_in(settings: Settings) -> dict[str, int]:
    """Return days, where 0 keeps for ever."""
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
                        self._expire(memory)
                self._store.db.let_others_write()
        return counts

    def _expire(self, memory: Memory) -> None:
        """Delete a memory. What its session's story has from it stays, and is not derived again."""
        if memory.kind == "summary":
            end_with(self._store, memory)
        self._writer.delete(memory)
        self._store.verdicts.delete_about(memory.gid)
        if memory.session_id:
            kept_until = 0 if memory.kind == "summary" else memory.created_at
            self._store.sessions.mark_incomplete(memory.session_id, story_kept_until=kept_until)

    def _expired(self, ages: dict[str, int], as_of: int | None) -> dict[str, Scope]:
        now = as_of or self._clock()
        return {
            name: Scope(kinds=kinds, history=True, until=now - ages[name] * DAY if ages[name] else -DAY)
            for name, kinds in _KINDS.items()
        }

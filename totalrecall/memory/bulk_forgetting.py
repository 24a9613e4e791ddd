"""Forgetting all that holds a text, or belongs to a session, a project or a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from totalrecall.language.text import count, one_line, some_of
from totalrecall.memory.forgetting import Forgetting, Forgotten
from totalrecall.memory.records import Memory, Scope
from totalrecall.store import Store

_EXAMPLES = 10
_BATCH = 2000


@dataclass(frozen=True)
class Sweep:
    """What would go, or has gone."""

    ids: list[int]
    by_kind: dict[str, int]  # with the checkpoints that were saved on purpose
    by_project: dict[str, int]
    examples: list[str]  # only in a preview
    forgotten: Forgotten | None = None  # None in a preview, and if nothing matched

    def describe(self) -> str:
        if not self.by_kind:
            return "Nothing matches."
        plurals = {"summary": "summaries", "knowledge": "knowledge"}
        kinds = ", ".join(count(n, kind, plurals.get(kind, f"{kind}s")) for kind, n in self.by_kind.items())
        projects = some_of([f"{name} ({n})" for name, n in self.by_project.items()], _EXAMPLES)
        what = f"{kinds}, in {projects}." if projects else f"{kinds}."
        if self.forgotten:
            return "\n".join([f"Forgot {what}", *self.forgotten.what_is_left()])
        more = [f"and {len(self.ids) - len(self.examples)} more"] if len(self.ids) > len(self.examples) else []
        return "\n  ".join([f"This would forget {what}", *self.examples, *more])


class BulkForgetting:
    """`text` is matched anywhere and in any case. An empty one matches everything in the scope."""

    def __init__(self, store: Store, forgetting: Forgetting) -> None:
        self._store = store
        self._forgetting = forgetting

    def preview(self, scope: Scope, text: str) -> Sweep:
        chosen, _ = self._choose(scope, text)
        examples = [f"#{m.id} {m.type}: {one_line(m.title, 100)}" for m in chosen[:_EXAMPLES]]
        return replace(_tally(chosen, self._checkpoints(scope, text)), examples=examples)

    def forget(self, scope: Scope, text: str) -> Sweep:
        memories = self._store.memories
        with self._store.transaction():
            (chosen, spared), checkpoints = self._choose(scope, text), self._checkpoints(scope, text)
            if not (chosen or checkpoints):
                return _tally([], [])
            gone = self._forgetting.erase(chosen)
            if still_holding := [m for m in memories.get_many(spared) if text and _holds(m, text)]:
                gone += self._forgetting.erase(still_holding)
            self._store.checkpoints.delete(checkpoints)
            if not text:
                self._seal(gone)
        return replace(_tally(gone, checkpoints), forgotten=self._forgetting.account_for(gone))

    def _choose(self, scope: Scope, text: str) -> tuple[list[Memory], list[int]]:
        """What goes, and the summaries that are only written again, as some of their records stay."""
        matching = [memory for memory in self._everything_in(scope) if not text or _holds(memory, text)]
        found = self._forgetting.with_derived(matching)
        ids = {memory.id for memory in found}
        sources = {m.id: set(self._store.derivations.sources_of(m.id)) for m in found if m.kind == "summary"}
        spared = {summary for summary, records in sources.items() if records & ids and records - ids}
        return [memory for memory in found if memory.id not in spared], list(spared)

    def _everything_in(self, scope: Scope) -> Iterator[Memory]:
        last = 0
        while batch := self._store.memories.in_order_of_id(scope, last, _BATCH):
            yield from batch
            last = batch[-1].id

    def _checkpoints(self, scope: Scope, text: str) -> list[int]:
        return [
            number for number, said in self._store.checkpoints.saved_in(scope) if text.casefold() in said.casefold()
        ]

    def _seal(self, gone: list[Memory]) -> None:
        """Or a transcript would add what the hooks had missed of the same stretch."""
        ends = {m.session: m.created_at for m in sorted(gone, key=lambda m: m.created_at) if m.session}
        for session, end in ends.items():
            self._store.state.set(f"sealed.{session}", max(end, self._store.state.get(f"sealed.{session}") or 0))


def _holds(memory: Memory, text: str) -> bool:
    return text.casefold() in "\n".join([memory.title, memory.full_text, *memory.files, *memory.concepts]).casefold()


def _tally(memories: list[Memory], checkpoints: list[int]) -> Sweep:
    kinds: Counter[str] = Counter(memory.kind for memory in memories) + Counter(checkpoint=len(checkpoints))
    projects = Counter(memory.project for memory in memories)
    return Sweep([memory.id for memory in memories], dict(kinds.most_common()), dict(projects.most_common()), [])

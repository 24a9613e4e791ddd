"""What a search filters by, and the vectors' sign bits. Some 15 bytes of each memory are held, and the rest shelved.

It is a copy for speed, and follows the change log. It only picks candidates, which SQLite then scores exactly.
"""

import numpy

from totalrecall.model.records import Scope
from totalrecall.search.file_array import Array, FileArray
from totalrecall.store import Store
from totalrecall.store.filters import project_ids
from totalrecall.store.memories import Outline

_COLUMNS = ("id", "project", "session", "tokens", "state", "kind", "type")  # of an outline, before its time
_GONE = -1  # as a state, or as a passage's place
_FAR = 30_000  # farther than any two vectors
_SAMPLED = 16


def _with_values(array: Array, places: Array, values: Array) -> Array:
    """Return the array with these values set. It is lengthened or widened as far as that is needed."""
    needed = int(places.max()) + 1
    kind = numpy.promote_types(array.dtype, numpy.min_scalar_type(-1 - int(numpy.abs(values).max())))
    if needed > len(array) or kind != array.dtype:
        old, array = array, numpy.zeros(max(needed + needed // 4, len(array)), kind)
        array[: len(old)] = old
    array[places] = values
    return array


def _words(signs: bytes, count: int) -> Array:
    """Return sign bits as 64-bit words, one column for each vector."""
    rows = numpy.frombuffer(signs, "u1").reshape(count, -1)
    return numpy.pad(rows, ((0, 0), (0, -rows.shape[1] % 8))).view("u8").T.copy()


class InMemoryIndex:
    """Not for two threads at once."""

    size: int
    model: str | None
    _seq: int
    _passages: int
    _last_passage: int

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reset()

    def __getitem__(self, column: str) -> Array:
        return self._columns[column][: self.size]

    def catch_up(self, most: int) -> bool:
        """Read at most so many memories and passages, and return whether that was all."""
        store = self._store
        latest = store.changes.latest()
        altered = store.changes.alterations(self._seq, latest) if latest > self._seq else []
        if (
            store.vectors.model() != self.model
            or len(altered) > most
            or any(subject == "store" for subject, _ in altered)
        ):
            self._reset()
        elif altered:
            self._replace([memory_id for _, memory_id in altered])
        self._seq = max(self._seq, latest)
        if not self._add_memories(most):
            return False
        passages = store.vectors.signs(self._last_passage, most) if self.model else []
        if passages and not self._add_memories(most):  # a passage's memory may have come just now
            return False
        self._add_passages(passages)
        self._last_passage = passages[-1][0] if passages else self._last_passage
        return len(passages) < most

    def allowed(self, scope: Scope) -> Array:
        """Return, for each memory, whether it is in the scope."""
        states = ("current", "superseded", "wrong") if scope.history else ("current",)
        mask = self.among("state", states)
        if scope.project_id is not None:
            mask &= numpy.logical_or.reduce([self["project"] == project for project in project_ids(scope)])
        for column, names in (("kind", scope.kinds), ("type", () if scope.type is None else (scope.type,))):
            if names:
                mask &= self.among(column, names)
        for test, session in ((numpy.equal, scope.session_id), (numpy.not_equal, scope.outside_session)):
            if session is not None:
                mask &= test(self["session"], session)
        for compare, moment in ((numpy.greater_equal, scope.since), (numpy.less, scope.until)):
            if moment is not None and self.size:
                mask &= numpy.concatenate([compare(times, moment) for times in self._times.blocks()])
        if scope.among is not None:
            mask &= numpy.isin(self["id"], list(scope.among))
        return mask

    def among(self, column: str, names: tuple[str, ...], places: Array | slice = slice(None)) -> Array:
        values = self[column][places]
        mask: Array = numpy.logical_or.reduce([values == self._codes.get(name, -2) for name in names])
        return mask

    def places_of(self, ids: Array) -> Array:
        """Return the positions of those ids that are here, in the same order."""
        places = numpy.minimum(numpy.searchsorted(self["id"], ids.astype(self["id"].dtype)), self.size - 1)
        found: Array = places[self["id"][places] == ids] if self.size else places[:0]
        return found

    def share_up_to(self, memory_id: int) -> float:
        ids = self["id"]
        return int(ids.searchsorted(ids.dtype.type(min(memory_id, int(ids[-1])))) + 1) / self.size

    def nearest(self, vector: bytes, allowed: Array, count: int) -> list[int]:
        """Return the ids of the memories whose passages differ from the vector in the fewest signs."""
        if not self._passages:
            return []
        asked = _words(numpy.packbits(numpy.frombuffer(vector, "<f4") > 0, bitorder="little").tobytes(), 1)
        places, barred = self._places[: self._passages], ~numpy.append(allowed, False)
        distances, start = numpy.empty(self._passages, "u2"), 0
        for signs in self._signs.blocks():
            here = slice(start, start := start + signs.shape[1])
            numpy.bitwise_count(signs ^ asked).sum(axis=0, dtype="u2", out=distances[here])
            distances[here][barred.take(places[here])] = _FAR
        # The nearest of a sample bound the nearest of all, which saves sorting the rest.
        sample = numpy.sort(distances[::_SAMPLED], kind="stable")
        near = (
            numpy.flatnonzero(distances <= min(sample[min(count, len(sample) - 1)], _FAR - 1))
            if len(sample) > count
            else numpy.flatnonzero(distances < _FAR)
        )
        near = near[::-1][numpy.argsort(distances[near][::-1], kind="stable")[:count]]
        return list(set(self["id"][places[near]].tolist()))

    def _reset(self) -> None:
        self._seq, self.model = self._store.changes.latest(), self._store.vectors.model()
        self.size = self._passages = self._last_passage = 0
        self._columns = {name: numpy.zeros(0, "i1") for name in _COLUMNS}
        self._codes: dict[str, int] = {}
        self._places: Array = numpy.zeros(0, "i1")  # of each passage's memory
        self._times, self._signs = FileArray(self._store.home.root), FileArray(self._store.home.root)

    def _add_memories(self, most: int) -> bool:
        """Add new memories, and return whether that was all."""
        outlines = self._store.memories.outlines(int(self["id"][-1]) if self.size else 0, most)
        self._put(numpy.arange(self.size, self.size + len(outlines)), outlines)
        self._times.extend(numpy.array([outline[-1] for outline in outlines], "i8"))  # a memory's never changes
        return len(outlines) < most

    def _put(self, places: Array, outlines: list[Outline]) -> None:
        if not outlines:
            return
        self.size = max(self.size, int(places.max()) + 1)
        for name, values in zip(_COLUMNS, zip(*outlines, strict=True), strict=False):
            is_text = isinstance(values[0], str)
            numbers = [self._codes.setdefault(value, len(self._codes)) for value in values] if is_text else values
            self._columns[name] = _with_values(self._columns[name], places, numpy.array(numbers, "i8"))

    def _add_passages(self, passages: list[tuple[int, int, bytes]]) -> None:
        ids = numpy.array([memory_id for _, memory_id, _ in passages], "i8")
        places = self.places_of(ids)
        if len(places) < len(ids):  # deleted just now
            present = set(self["id"][places].tolist())
            passages = [passage for passage in passages if passage[1] in present]
        if not passages:
            return
        start, self._passages = self._passages, self._passages + len(passages)
        self._signs.extend(_words(b"".join(signs for _, _, signs in passages), len(passages)))
        self._places = _with_values(self._places, numpy.arange(start, self._passages), places)

    def _replace(self, ids: list[int]) -> None:
        places = self.places_of(numpy.array(ids, "i8"))
        known = self["id"][places].tolist()
        self["state"][places] = _GONE
        outlines = self._store.memories.outlines_of(known)
        self._put(self.places_of(numpy.array([outline[0] for outline in outlines], "i8")), outlines)
        if self._passages:
            self._places[numpy.isin(self._places, places)] = _GONE
            self._add_passages(self._store.vectors.signs_of(known, self._last_passage))

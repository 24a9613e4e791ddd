"""A growing array that is only ever read from end to end, kept in a nameless file so that the process stays small."""

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK = 16_384  # items; so few that the processor's cache holds a block of sign bits


class FileArray:
    """Its items lie along the last axis. Not for two threads at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: FileIO | None = None
        self._filed = 0  # blocks
        self._rest: Array | None = None

    def extend(self, items: Array) -> None:
        self._rest = items if self._rest is None else numpy.concatenate([self._rest, items], axis=-1)
        with suppress(OSError):  # on a full disk, they stay in memory
            while self._rest.shape[-1] >= BLOCK and self._put_away(self._rest[..., :BLOCK].tobytes()):
                self._rest = self._rest[..., BLOCK:].copy()

    def blocks(self) -> Iterator[Array]:
        """Yield the blocks in order. Each is overwritten by the next."""
        if self._rest is None:
            return
        if self._file:
            block = numpy.empty((*self._rest.shape[:-1], BLOCK), self._rest.dtype)
            self._file.seek(0)
            for _ in range(self._filed):
                self._file.readinto(block.data)
                yield block
        yield self._rest

    def _put_away(self, block: bytes) -> bool:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.seek(self._filed * len(block))
        is_whole = self._file.write(block) == len(block)
        self._filed += is_whole
        return is_whole

"""Where a transcript's records come from: a file, or one session in an editor's database."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from totalrecall.editors.kit.payloads import Json
from totalrecall.errors import InvalidInput


class Stamp(NamedTuple):
    size: int
    modified_ns: int

    @property
    def modified(self) -> int:
        return self.modified_ns // 1_000_000

    def __str__(self) -> str:
        return f"{self.size}:{self.modified_ns}"


class Source(ABC):
    """What cannot be read is counted in `skipped`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.read = 0
        self.skipped = 0
        self.first_skipped = 0

    @abstractmethod
    def __iter__(self) -> Iterator[Json]: ...

    def transcripts(self) -> list[Path]:
        """Return the transcripts at this path. A database holds many, each under a path of its own."""
        return [self.path] if os.path.isfile(self.path) else []

    def stamp(self) -> Stamp:
        """Return a value that changes whenever the records do."""
        try:
            status = self.path.stat()
        except OSError as error:
            raise self.unreadable(error) from error
        return Stamp(status.st_size, status.st_mtime_ns)

    def unreadable(self, error: OSError) -> InvalidInput:
        return InvalidInput(str(self.path), f"cannot be read ({error.strerror}). Check the path.")

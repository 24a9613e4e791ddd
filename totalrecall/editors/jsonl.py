"""Reading a file of JSON lines without holding it in memory."""

import json
from collections.abc import Iterator
from pathlib import Path

from totalrecall.editors.payloads import Json
from totalrecall.errors import InvalidInput
from totalrecall.hook import MAX_INPUT


class JsonLines:
    """A line that is no JSON object, or is past the limit, is counted in `skipped`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.read = 0
        self.skipped = 0

    def __iter__(self) -> Iterator[Json]:
        try:
            with self.path.open(encoding="utf-8-sig", errors="replace") as file:
                while line := file.readline(MAX_INPUT):
                    whole = len(line) < MAX_INPUT
                    while len(line) == MAX_INPUT and not line.endswith("\n"):
                        line = file.readline(MAX_INPUT)
                    if line.isspace() and whole:
                        continue
                    if whole and (record := _parse(line)) is not None:
                        self.read += 1
                        yield record
                    else:
                        self.skipped += 1
        except OSError as error:
            raise InvalidInput(str(self.path), f"cannot be read ({error.strerror}). Check the path.") from error


def _parse(line: str) -> Json | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None

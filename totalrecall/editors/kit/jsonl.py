"""Reading a file of JSON lines without holding it in memory."""

import codecs
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from totalrecall.editors.kit.payloads import Json
from totalrecall.editors.kit.source import Source
from totalrecall.errors import InvalidInput
from totalrecall.hook import MAX_INPUT

_COMPRESSED = ".zst"


def plain_path(path: Path) -> Path:
    """Return what a transcript is known by, also once its editor has compressed it."""
    return path.with_suffix("") if path.suffix == _COMPRESSED else path


def stored_path(path: Path) -> Path:
    """Return where a transcript is now. While it is there in both forms, the plain one is the newer."""
    plain = plain_path(path)
    return next(filter(os.path.isfile, (plain, Path(f"{plain}{_COMPRESSED}"))), plain)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO | BufferedIOBase]:
    if path.suffix != _COMPRESSED:
        with path.open("rb", buffering=1 << 18) as file:
            yield file
        return
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError:
        raise InvalidInput(str(path), "needs Zstandard, which this Python lacks. Unpack it with `zstd -d`.") from None
    try:
        with zstd.ZstdFile(path) as unpacked:
            yield unpacked
    except (zstd.ZstdError, EOFError) as error:
        problem = f"is damaged ({error}), and was not read to its end. Restore it from a backup, or move it away."
        raise InvalidInput(str(path), problem) from error


def numbered_records(file: BinaryIO | BufferedIOBase) -> Iterator[tuple[int, Json | str]]:
    """Yield each line's number, with its object or with what is wrong with it.

    Blank lines and comments are left out.
    """
    number = 0
    while line := file.readline(MAX_INPUT):
        number += 1
        if len(line) == MAX_INPUT:
            while line and not line.endswith(b"\n"):
                line = file.readline(1 << 16)  # the rest is thrown away, and small pieces need no fresh memory
            yield number, "is over the limit of 32 MB"
        elif line.removeprefix(codecs.BOM_UTF8).lstrip()[:1] not in b"#":
            yield number, _parse(line)


def _parse(line: bytes) -> Json | str:
    try:
        record = _loaded(line)
    except (ValueError, RecursionError) as error:
        return f"is not valid JSON ({getattr(error, 'msg', 'too deep or too large')})"
    return record if isinstance(record, dict) else "is not a JSON object"


def _loaded(line: bytes) -> object:
    import pydantic_core

    try:
        return pydantic_core.from_json(line)
    except ValueError:  # it is twice as quick, but refuses the half of an emoji that an editor leaves where it cuts
        return json.loads(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))


class JsonLines(Source):
    """A file's records. A .json file is one record."""

    def __iter__(self) -> Iterator[Json]:
        try:
            with _opened(self.path) as file:
                is_whole, lines = self.path.suffix.lower() == ".json", numbered_records(file)
                for number, record in [(1, _parse(file.read(MAX_INPUT)))] if is_whole else lines:
                    if isinstance(record, dict):
                        self.read += 1
                        yield record
                    else:
                        self.skipped += 1
                        self.first_skipped = self.first_skipped or number
        except OSError as error:
            raise self.unreadable(error) from error

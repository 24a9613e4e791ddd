"""Writing a file so that a reader sees all of it or none, and reading JSON that people edit."""

import json
import os
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from totalrecall.errors import RecallError

T = TypeVar("T")


def when_free(action: Callable[[], T]) -> T:
    """Run a file operation, retrying while the file is in use.

    Windows refuses to replace or delete a file that is being read, and to read one that is being replaced.
    """
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file atomically.

    An existing file keeps its permissions and a link stays a link. A new file is private.
    """
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must not be replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            os.chmod(temporary, stat.S_IMODE(target.stat().st_mode))
        when_free(lambda: os.replace(temporary, target))
    finally:
        Path(temporary).unlink(missing_ok=True)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse an object with a repeated key. Writing the object back would drop one of the two values."""
    merged = dict(pairs)
    for key, value in pairs:
        if merged[key] is not value and merged[key] != value:
            raise KeyError(key)
    return merged


def read_json_object(path: Path, prepare: Callable[[str], str] = str) -> dict[str, Any]:
    """Read a JSON object. A missing or blank file is an empty object."""
    try:
        data = when_free(path.read_bytes)
        text = prepare(data.decode(json.detect_encoding(data)))
        value = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    except FileNotFoundError:
        return {}
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})"
    except KeyError as error:
        line = data.count(b"\n", 0, max(data.rfind(json.dumps(error.args[0]).encode()), 0)) + 1
        problem = f"line {line} repeats the key {error}"
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not UTF-8 text"
    except OSError as error:
        problem = f"it cannot be read ({error.strerror})"
    else:
        if isinstance(value, dict):
            return value
        problem = "line 1 should open a JSON object"
    raise RecallError(f"{path}: {problem}. The file was left as it is; correct it and try again.")

"""Changing an editor's settings: only our entries, atomically, and after a backup."""

import copy
import difflib
import json
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from totalrecall.editors.payloads import Json, mapping
from totalrecall.errors import RecallError
from totalrecall.files import read_json_object, write_atomically

_BOM = "\ufeff"

Container = TypeVar("Container", dict[str, Any], list[Any])


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: str
    after: str

    def diff(self) -> str:
        old, new = self.before.splitlines(), self.after.splitlines()
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), lineterm=""))

    def apply(self) -> Path | None:
        """Returns the backup, if there was a file to back up."""
        backup = None
        try:
            if _text_of(self.path) != self.before:
                raise RecallError(f"{self.path} changed just now, and was left as it is. Try again.")
            if self.path.exists() and not self.path.stat().st_mode & stat.S_IWUSR:
                raise RecallError(f"{self.path} is read-only, and was left as it is. Make it writable.")
            if self.before:
                stamp = f"{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
                backup = self.path.with_name(f"{self.path.name}.totalrecall-{stamp}.bak")
                write_atomically(backup, self.before.encode())
            write_atomically(self.path, self.after.encode())
        except OSError as error:
            raise RecallError(f"{self.path} cannot be written ({error.strerror}). Check its permissions.") from error
        return backup


def _text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise RecallError(f"{path} is not UTF-8 text, and was left as it is. Save it as UTF-8.") from None


def plan_json(path: Path, edit: Callable[[Json], None]) -> list[FileChange]:
    """Keeps the file's key order, indentation, line endings and BOM. Empty if `edit` changes nothing."""
    original = read_json_object(path)
    before = _text_of(path)
    edited = copy.deepcopy(original)
    try:
        edit(edited)
    except ShapeError as error:
        line = before.count("\n", 0, max(before.find(f'"{error.key}"'), 0)) + 1
        raise RecallError(f"{path}: line {line}: {error}. The file was left as it is; correct it.") from None
    if edited == original:
        return []
    indented = re.search(r'^([ \t]+)"', before, re.MULTILINE)
    after = json.dumps(edited, indent=indented[1] if indented else 2, ensure_ascii=False) + "\n"
    after = after.encode(errors="backslashreplace").decode()  # a lone surrogate stays an escape
    if "\r\n" in before:
        after = after.replace("\n", "\r\n")
    return [FileChange(path, before, _BOM * before.startswith(_BOM) + after)]


class ShapeError(Exception):
    def __init__(self, key: str, expected: str) -> None:
        super().__init__(f'"{key}" should be {expected}')
        self.key = key


def section(parent: Json, key: str, empty: Container) -> Container:
    """`parent[key]`, added if it is missing. Something of another type there is not ours to replace."""
    if parent.get(key) is None:
        parent[key] = empty
    value = parent[key]
    if not isinstance(value, type(empty)):
        raise ShapeError(key, "an object" if isinstance(empty, dict) else "a list")
    return value


def set_entry(settings: Json, key: str, name: str, entry: Json | None) -> None:
    """Set `settings[key][name]`, or with None remove it."""
    if entry is not None:
        section(settings, key, {})[name] = entry
    elif name in mapping(settings.get(key)):
        del settings[key][name]
        if not settings[key]:
            del settings[key]

"""Changing an editor's settings: only our entries, atomically, and after a backup."""

import copy
import difflib
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from totalrecall.editors.kit import jsonc
from totalrecall.editors.kit.payloads import Json, items, mapping
from totalrecall.errors import RecallError
from totalrecall.files import read_json_object, write_atomically

MARK = "Written by `totalrecall install`."  # in a file that is ours alone
_BOM = "\ufeff"

Container = TypeVar("Container", dict[str, Any], list[Any])


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: str
    after: str
    ours: bool = False  # the whole file: it needs no backup, and goes when it is emptied
    executable: bool = False

    @property
    def deletes(self) -> bool:
        return self.ours and not self.after

    def diff(self) -> str:
        old, new = self.before.splitlines(), self.after.splitlines()
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), lineterm=""))

    def apply(self) -> Path | None:
        """Write the change, and return the backup if there was a file to back up."""
        backup = None
        try:
            if text_in(self.path) != self.before:
                raise RecallError(f"{self.path} changed just now, and was left as it is. Try again.")
            if self.path.exists() and not self.path.stat().st_mode & stat.S_IWUSR:
                raise RecallError(f"{self.path} is read-only, and was left as it is. Make it writable.")
            if self.path.exists() and not self.ours:
                stamp = f"{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
                backup = self.path.with_name(_backup_name(self.path.name, stamp))
                write_atomically(backup, self.before.encode())
            if self.deletes:
                self.path.unlink()
            else:
                write_atomically(self.path, self.after.encode())
                if self.executable:
                    self.path.chmod(0o700)
        except OSError as error:
            raise RecallError(f"{self.path} cannot be written ({error.strerror}). Check its permissions.") from error
        return backup


def text_in(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise RecallError(f"{path} is not UTF-8 text, and was left as it is. Save it as UTF-8.") from None
    except OSError as error:
        raise RecallError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error


def read_settings(path: Path) -> Json:
    return read_json_object(path, jsonc.plain)


def plan_text(path: Path, edit: Callable[[str], str]) -> list[FileChange]:
    """Plan an edit of a text file.

    `edit` sees neither a BOM nor CRLF, and the file keeps both. Empty if it changes nothing.
    """
    before = text_in(path)
    newline = "\r\n" if before.count("\r\n") == before.count("\n") > 0 else "\n"
    newline = "\r" if "\r" in before and "\n" not in before else newline
    after = edit(before.removeprefix(_BOM).replace(newline, "\n")).replace("\n", newline)
    if before.startswith(_BOM):
        after = _BOM + after
    return [] if after == before else [FileChange(path, before, after)]


def plan_json(path: Path, edit: Callable[[Json], None], *, comments: bool = True) -> list[FileChange]:
    """Plan an edit of a JSON file.

    Without `comments`, a file that has some is refused, as its editor would refuse it.
    """
    original = read_settings(path) if comments else read_json_object(path)
    edited = copy.deepcopy(original)
    try:
        edit(edited)
    except ShapeError as error:
        line = text_in(path).partition(f'"{error.key}"')[0].count("\n") + 1
        raise RecallError(f"{path}: line {line}: {error}. The file was left as it is; correct it.") from None
    try:
        changes = [] if edited == original else plan_text(path, lambda text: _keeping_comments(text, original, edited))
    except ValueError as error:
        raise RecallError(f"{path} was left as it is: {error}. Save it again with one kind of line ending.") from None
    return [replace(change, after=_as_it_was_empty(path, change.after)) for change in changes]


def _as_it_was_empty(path: Path, text: str) -> str:
    """Return the text that an emptied file should have.

    Only a backup can tell whether a file that we have emptied had braces before.
    """
    if not _holds_nothing(text):
        return text
    backups = sorted(path.parent.glob(_backup_name(path.name, "*")), reverse=True)
    with suppress(RecallError):
        return next(filter(_holds_nothing, map(text_in, backups)), text)
    return text


def _holds_nothing(text: str) -> bool:
    return "".join(text.removeprefix(_BOM).split()) in ("", "{}")


def _backup_name(name: str, stamp: str) -> str:
    return f"{name}.totalrecall-{stamp}.bak"


def _keeping_comments(text: str, original: Json, edited: Json) -> str:
    """Return the edited settings without what is now empty.

    A section or list that we have emptied goes, unless the user has a comment in it.
    """
    best = jsonc.rewritten(text, edited)
    for key, value in original.items():
        lists: list[Json] = [{name: []} for name, inner in mapping(value).items() if isinstance(inner, list)]
        for empty in [{}, *lists] if isinstance(value, dict) else []:
            if jsonc.count_comments(best) >= jsonc.count_comments(text):
                return best
            kept = edited | {key: empty | edited.get(key, {})}
            if jsonc.count_comments(other := jsonc.rewritten(text, kept)) > jsonc.count_comments(best):
                best, edited = other, kept
    return best


def plan_own_file(path: Path, text: str | None, *, executable: bool = False) -> list[FileChange]:
    """Write a file that holds `MARK`, or with None remove it. One that is not ours is left alone."""
    before = text_in(path)
    if before == (text or "") or (before and MARK not in before):
        return []
    return [FileChange(path, before, text or "", ours=True, executable=executable)]


class ShapeError(Exception):
    def __init__(self, key: str, expected: str) -> None:
        super().__init__(f'"{key}" should be {expected}')
        self.key = key


def section(parent: Json, key: str, empty: Container) -> Container:
    """Return `parent[key]`, added if it is missing. Something of another type there is not ours to replace."""
    if parent.get(key) is None:
        parent[key] = empty
    value = parent[key]
    if not isinstance(value, type(empty)):
        raise ShapeError(key, "an object" if isinstance(empty, dict) else "a list")
    return value


def set_entry(settings: Json, key: str, name: str, entry: Json | None, variables: str = "env") -> None:
    """Set `settings[key][name]`, or with None remove it. What the user added to it, such as approvals, stays."""
    if entry is not None:
        present = mapping(section(settings, key, {}).get(name))
        settings[key][name] = present | entry | {variables: mapping(present.get(variables)) | entry[variables]}
    elif name in mapping(settings.get(key)):
        del settings[key][name]
        if not settings[key]:
            del settings[key]


def set_allowed(settings: Json, key: str, name: str, prefix: str, tools: list[str]) -> None:
    """Add tools of ours to the list `settings[key][name]`, each behind a prefix. With none, remove all that have it."""
    if tools:
        allowed = section(section(settings, key, {}), name, [])
        allowed += [prefix + tool for tool in tools if prefix + tool not in allowed]
    elif ours := [rule for rule in items(mapping(settings.get(key)).get(name)) if str(rule).startswith(prefix)]:
        settings[key][name] = [rule for rule in settings[key][name] if rule not in ours]
        if not settings[key][name]:
            del settings[key][name]
        if not settings[key]:
            del settings[key]

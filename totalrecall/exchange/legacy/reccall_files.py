"""RecCall's files: reading its shortcuts and its tree of contexts, and writing that tree."""

import hashlib
import json
import re
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from totalrecall.contexts.model import Context
from totalrecall.errors import InvalidInput, RecallError, StoreUnavailable, invalid_fields
from totalrecall.files import read_json_object, write_atomically
from totalrecall.memory.checks import check_text
from totalrecall.memory.redaction import redact
from totalrecall.memory.writer import Writer
from totalrecall.model import kinds
from totalrecall.model.records import GLOBAL_PROJECT, Draft, Scope
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store
from totalrecall.store.versions import Version
from totalrecall.times import parse_moment, to_datetime

_INDEXED = {"id", "name", "type", "source", "tags", "updatedAt", "category", "description"}
_OURS_ALONE = {"project", "memoryId", "secretsRemoved", "namesake"}


@dataclass(frozen=True)
class Unreadable:
    shortcut: str  # a shortcut's name, or a file
    error: str


@dataclass
class Migration:
    total_shortcuts: int = 0
    total_contexts: int = 0
    migrated: int = 0
    skipped: int = 0  # here already, by id or a shortcut by name; or forgotten since
    with_secrets_removed: list[str] = field(default_factory=list)
    errors: list[Unreadable] = field(default_factory=list)


class _DryRun(Exception):
    pass


class ReccallMigration:
    """Its files are only ever read. They have no projects, so local contexts join `project`."""

    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory, project: str) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects
        self._project = project
        self._result = Migration()

    def run(self, shortcuts: Path | None, tree: Path | None, source: str, *, dry_run: bool) -> Migration:
        if source not in ("local", "global"):
            raise InvalidInput("source", "must be local or global.")
        try:
            with self._store.transaction():
                for label, read in (*self._shortcuts(shortcuts, source), *self._tree(tree)):
                    self._attempt(label, read)
                if dry_run:
                    raise _DryRun  # everything was tried for real, and is now undone
        except _DryRun:
            pass
        return self._result

    def _shortcuts(self, path: Path | None, source: str) -> Iterator[tuple[str, Callable[[], dict[str, Any]]]]:
        try:
            entries = read_json_object(path) if path else {}
        except RecallError as error:
            self._result.errors.append(Unreadable(str(path), str(error)))
            return
        self._result.total_shortcuts = len(entries)
        # Its own, or two people's shortcuts of one name would be one entry to a team's repository.
        self._store.state.set("shortcuts.salt", salt := self._store.state.get("shortcuts.salt") or uuid.uuid4().hex)
        scope = Scope(project_id=self._projects.id_of(self._project), with_global=True, kinds=("context",))
        taken = {context.title.casefold() for context in self._store.memories.newest(scope, -1)}
        for name, value in entries.items():
            if name.casefold() in taken:
                self._result.skipped += 1
                continue
            yield name, partial(_from_shortcut, name, value, source, path or Path(), salt)

    def _tree(self, folder: Path | None) -> Iterator[tuple[str, Callable[[], dict[str, Any]]]]:
        """Yield every file, whether or not the index lists it; and what the index lists, but has no file."""
        files = sorted(folder.glob("*/*.json")) if folder else []
        self._result.total_contexts = len(files)
        yield from ((str(file), partial(read_json_object, file)) for file in files)
        try:
            listed = read_json_object(folder / "index.json").get("contexts", []) if folder else []
            lost = {entry["id"] for entry in listed} - {file.stem for file in files}
        except (RecallError, TypeError, KeyError):
            return  # the files themselves say all that the index does
        self._result.errors += (
            Unreadable(str(name), "is in index.json, but has no file.") for name in sorted(lost, key=str)
        )

    def _attempt(self, label: str, read: Callable[[], dict[str, Any]]) -> None:
        try:
            with self._store.transaction():
                self._store_context(Context.model_validate(read()))
        except ValidationError as error:
            self._result.errors.append(Unreadable(label, str(invalid_fields(error.errors()))))
        except StoreUnavailable:
            raise
        except RecallError as error:
            self._result.errors.append(Unreadable(label, str(error)))

    def _store_context(self, context: Context) -> None:
        if context.id in self._store.tombstones or self._store.memories.with_gid(context.id):
            self._result.skipped += 1
            return
        details = context.model_dump(
            mode="json", include={"source", "category", "description", "version", "repository", "platforms", "pinned"}
        )
        # Their embedding only counts characters. Ours is made anew.
        details["ml"] = context.ml and context.ml.model_dump(mode="json", exclude={"embedding"})
        draft = Draft(
            type=context.type,
            title=context.name,
            content=context.content,
            project_id=GLOBAL_PROJECT if context.source == "global" else self._projects.ensure(self._project).id,
            origin="import",
            concepts=context.tags,
            details=kinds.Context.from_dict({name: value for name, value in details.items() if value}),
            created_at=parse_moment("createdAt", context.created_at),
        )
        memory_id = self._writer.insert(context.id, draft)
        last_used = parse_moment("lastUsedAt", context.last_used_at) if context.last_used_at else None
        self._writer.set_past(memory_id, parse_moment("updatedAt", context.updated_at), context.usage_count, last_used)
        for old in context.version_history:
            check_text("versionHistory", old.content)
            at = parse_moment("versionHistory", old.created_at)
            self._writer.keep_version(memory_id, Version(old.version, at, old.changes, old.author, old.content))
        self._result.migrated += 1
        if redact(context.content) != context.content:
            self._result.with_secrets_removed.append(context.name)


def _from_shortcut(name: str, value: object, source: str, path: Path, salt: str) -> dict[str, Any]:
    given = {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {"context": value}
    if not isinstance(given.get("context"), str):
        raise InvalidInput("context", "must be the shortcut's text.")
    created = given.get("createdat") or to_datetime(path.stat().st_mtime_ns // 1_000_000)
    return {
        "id": "ctx_" + hashlib.sha256(f"{salt}:{name}".encode(errors="replace")).hexdigest()[:16],
        "name": name,
        "content": given["context"],
        "source": source,
        "tags": [given["category"]] if given.get("category") else [],
        "category": given.get("category"),
        "description": given.get("description"),
        "createdAt": created,
        "updatedAt": given.get("updatedat") or created,
    }


def write_tree(folder: Path, contexts: list[Context]) -> None:
    """Write contexts as `~/.reccall/contexts` is laid out."""

    def write(path: Path, value: object) -> None:
        write_atomically(path, json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n")

    # What an earlier export left would bring deleted contexts back. RecCall's own files have no such mark.
    written = {f"{context.source}/{context.id}.json" for context in contexts}
    ledger = folder / ".exported.json"
    for name in set(read_json_object(ledger)) - written:
        if re.fullmatch(r"(?:local|global|remote)/[\w-]+\.json", name):
            (folder / name).unlink(missing_ok=True)
    write(ledger, dict.fromkeys(sorted(written), True))
    index = []
    for context in contexts:
        fields = {name: value for name, value in context.as_json().items() if name not in _OURS_ALONE}
        write(folder / context.source / f"{context.id}.json", fields)
        index.append({name: value for name, value in fields.items() if name in _INDEXED})
    write(folder / "index.json", {"version": "1.0.0", "contexts": index})

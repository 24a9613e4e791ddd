"""Backups: checked, compressed snapshots, and restoring one. Restoring works with a damaged database too."""

import gzip
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from totalrecall.curation.forgetting import Forgetting
from totalrecall.errors import DatabaseDamaged, InvalidInput, NotFound, RecallError, WorkerUnavailable, explain_os_error
from totalrecall.files import read_json_object, write_atomically
from totalrecall.home import Home
from totalrecall.hook import is_locked
from totalrecall.memory.writer import Writer
from totalrecall.store import Store, snapshots
from totalrecall.store.database import Database
from totalrecall.store.tombstones import Tombstones
from totalrecall.story.deriving import Deriver
from totalrecall.times import Clock, to_datetime
from totalrecall.upgrade.database import finish_upgrade

_SUFFIX = ".db.gz"
_ROUTINE, _BEFORE_RESTORE = "backup", "before-restore"
_RESTORES_KEPT = 10
_IDS_SKIPPED = 100_000  # when a damaged database cannot say which it has given out


@dataclass(frozen=True)
class Backup:
    path: Path
    created_at: int
    schema_version: int
    stats: dict[str, int]

    @property
    def size(self) -> int:
        return sum(self.stats.get(name, 0) for name in ("observations", "summaries", "prompts"))


@dataclass(frozen=True)
class Restored:
    source: Path
    previous: Path | None  # what the database held until now


@dataclass(frozen=True)
class Visited:
    """The backups in which something was found, and those that could not be looked into or written."""

    found: list[Path] = field(default_factory=list)
    failed: list[Path] = field(default_factory=list)


def _pack(snapshot: Path, packed: Path, *, compress: bool) -> None:
    packed.touch(mode=0o600)
    with snapshot.open("rb") as source, packed.open("wb") as file:
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) if compress else nullcontext(file) as target:
            shutil.copyfileobj(source, target)
        file.flush()
        os.fsync(file.fileno())


def _decompress(path: Path, target: Path) -> None:
    target.touch(mode=0o600)
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise RecallError(f"it is cut short or damaged ({error})") from error
    with suppress(FileNotFoundError):  # a plain copy may have its last rows only in its log
        shutil.copyfile(f"{path}-wal", f"{target}-wal")


def _sidecar(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(_SUFFIX) + ".meta.json")


def _describe(backup: Backup, workspace: Path) -> None:
    facts = {
        "filename": backup.path.name,
        "timestampEpoch": backup.created_at,
        "schemaVersion": backup.schema_version,
        "stats": backup.stats,
    }
    write_atomically(described := workspace / "facts.json", json.dumps(facts, indent=2).encode())
    described.replace(_sidecar(backup.path))  # from the workspace, so that a crash leaves nothing among the backups


class Backups:
    def __init__(self, home: Home, clock: Clock) -> None:
        self._home = home
        self._clock = clock

    def all(self) -> list[Backup]:
        """Return the backups, newest first."""
        found = []
        for path in self._home.backups.glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):  # rotated away just now
                facts = {}
                with suppress(RecallError):
                    facts = read_json_object(_sidecar(path))
                at = facts.get("timestampEpoch") or round(path.stat().st_mtime * 1000)
                found.append(Backup(path, at, facts.get("schemaVersion", 0), facts.get("stats", {})))
        return sorted(found, key=lambda backup: backup.created_at, reverse=True)

    def named(self, name: str) -> Path:
        if found := next((backup.path for backup in self.all() if backup.path.name == name), None):
            return found
        raise NotFound(f"file: there is no backup called {name!r}. `totalrecall backup list` shows them.")

    def create(self, db: Database, keep: int | None) -> tuple[Backup, int]:
        """Return the new backup, and how many old ones it displaced. None goes until the new one is good."""
        with self._workspace() as folder:
            backup = self._write(db, folder, _ROUTINE)
            return backup, self._rotate(_ROUTINE, keep, backup) if keep else 0

    def verify(self, path: Path) -> None:
        with self._workspace() as folder:
            self._unpack(path, folder / "copy.db")

    @contextmanager
    def scratch_copy(self, db: Database) -> Iterator[Store]:
        """Yield a copy of the store for a rehearsal, which then holds up no writer."""
        with self._workspace() as folder:
            snapshots.copy_out(db, Home(folder).database)
            with closing((copy := Store(Home(folder))).db):
                yield copy

    def restore(self, path: Path) -> Restored:
        # A sync that is under way ends first, and new events wait in the spool.
        with self._workspace() as folder, FileLock(self._home.hub_lock), FileLock(self._home.spool_lock):
            staged = Home(folder)
            self._unpack(path, staged.database)
            with closing((incoming := self._open(staged)).db):
                try:
                    return Restored(path, self._swap_in(incoming, staged))
                except DatabaseDamaged:
                    return Restored(path, self._replace_damaged(incoming, staged))

    def files(self) -> list[Path]:
        """Return every copy of a database in the folder, also those made before a migration or of a damaged one."""
        return sorted([*self._home.backups.glob(f"*{_SUFFIX}"), *self._home.backups.glob("*.db")])

    def visit(
        self,
        paths: list[Path],
        act: Callable[[Store], bool],
        *,
        keep_changes: bool,
        only_if: Callable[[Path], bool] = lambda _: True,
    ) -> Visited:
        """Run `act` on a copy of each backup. If it says that it found something, the copy can take its place.

        `only_if` looks at the unpacked file first, which is far quicker than checking and migrating it.
        """
        visited = Visited()
        for path in paths:
            with self._workspace() as folder:
                staged = Home(folder)
                try:
                    _decompress(path, staged.database)
                    if not only_if(staged.database):
                        continue
                    snapshots.inspect(staged.database)
                    with closing((copy := self._open(staged)).db):
                        if act(copy):
                            if keep_changes:
                                self._replace(path, copy.db, folder)
                            visited.found.append(path)
                except (RecallError, OSError):
                    if path.exists():  # or it was rotated away just now
                        visited.failed.append(path)
        return visited

    def _open(self, staged: Home) -> Store:
        """Open an unpacked backup, brought up to date."""
        finish_upgrade(store := Store(staged), self._clock)
        return store

    def _replace(self, path: Path, db: Database, folder: Path) -> None:
        """Replace a backup all at once, and with its date, by which backups are rotated."""
        log = Path(f"{path}-wal")
        if log.exists() and log.stat().st_size:
            raise RecallError(f"{path.name} and its log cannot be replaced in one step.")
        snapshot, packed = folder / "snapshot.db", folder / f"packed{path.suffix}"
        snapshots.copy_out(db, snapshot)
        _pack(snapshot, packed, compress=path.suffix == ".gz")
        version, stats = self._unpack(packed, snapshot)
        made = path.stat()
        os.utime(packed, ns=(made.st_atime_ns, made.st_mtime_ns))
        packed.replace(path.resolve())
        for backup in self.all():
            if backup.path == path:
                _describe(replace(backup, schema_version=version, stats=stats), folder)

    def _swap_in(self, incoming: Store, staged: Home) -> Path:
        with closing(Database(self._home.database, self._home.backups)) as live:
            Tombstones(live, self._home.tombstones).write_mirror()
            with snapshots.replacing(live, incoming.db):
                previous = self._write(live, staged.root, _BEFORE_RESTORE)
                snapshots.carry_over(live, incoming.db)
                self._forget_again(incoming)
                incoming.changes.add("store", "restored", 0, "")
            live.erase_log()
        self._rotate(_BEFORE_RESTORE, _RESTORES_KEPT, previous)
        return previous.path

    def _replace_damaged(self, incoming: Store, staged: Home) -> Path:
        if is_locked(str(self._home.worker_lock)):
            raise WorkerUnavailable("The database is damaged. Run `totalrecall worker stop`, then restore again.")
        snapshots.skip_ids(incoming.db, _IDS_SKIPPED)
        self._forget_again(incoming)
        incoming.changes.add("store", "restored", 0, "")
        incoming.db.close()
        aside = self._home.backups / f"damaged-{self._stamp()}.db"
        # Copied, as a crash after moving it would leave no database, which passes for a new and empty one.
        shutil.copy(self._home.database, aside)
        for ending in ("-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.replace(f"{self._home.database}{ending}", f"{aside}{ending}")
        os.replace(staged.database, self._home.database)
        return aside

    def _forget_again(self, incoming: Store) -> None:
        """Erase what was forgotten since, before the copy goes live, so that none of it is back for a moment."""
        writer = Writer(incoming, self._clock)
        erasures = Tombstones(incoming.db, self._home.tombstones).mirrored()
        Forgetting(incoming, writer, Deriver(incoming, writer)).forget_again(erasures)

    def _write(self, db: Database, folder: Path, prefix: str) -> Backup:
        at, snapshot, packed = self._clock(), folder / "snapshot.db", folder / "snapshot.gz"
        snapshots.copy_out(db, snapshot)
        _pack(snapshot, packed, compress=True)
        try:
            version, stats = self._unpack(packed, snapshot)  # what is checked is what a restore would get
        except InvalidInput as error:
            raise DatabaseDamaged("A copy of the database failed its check. Run `totalrecall doctor`.") from error
        path = self._home.backups / f"{prefix}-{self._stamp()}{_SUFFIX}"
        _describe(backup := Backup(path, at, version, stats), folder)
        packed.replace(path)
        return backup

    @staticmethod
    def _unpack(path: Path, target: Path) -> tuple[int, dict[str, int]]:
        """Decompress and check a backup. Returns its schema's version and its counts."""
        try:
            _decompress(path, target)
            return snapshots.inspect(target)
        except RecallError as error:
            problem = f"{path.name} was refused, and nothing has changed: {str(error).rstrip('.')}. Use another."
            raise InvalidInput("file", problem) from error

    def _rotate(self, prefix: str, keep: int, newest: Backup) -> int:
        # The new one stays whatever its date, as the clock may have been set back.
        others = [b for b in self.all() if b.path.name.startswith(prefix) and b.path != newest.path]
        # After the database has been lost, backups of its empty successor must not push out the last good one.
        fullest = max(others, key=lambda backup: backup.size, default=None)
        old = [b for b in others[keep - 1 :] if b is not fullest or b.size <= 2 * newest.size]
        for backup in old:
            backup.path.unlink()
            _sidecar(backup.path).unlink(missing_ok=True)
        return len(old)

    def _stamp(self) -> str:
        return f"{to_datetime(self._clock()).astimezone():%Y-%m-%d-%H%M%S-%f}"[:-3]

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        folder = self._home.backups
        try:
            self._home.create()
            folder.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self._home.root / "backup.lock"):
                for left_by_a_crash in folder.glob(".work-*"):
                    shutil.rmtree(left_by_a_crash)
                with tempfile.TemporaryDirectory(prefix=".work-", dir=folder) as work:
                    yield Path(work)
        except OSError as error:
            raise RecallError(explain_os_error(error, folder)) from error

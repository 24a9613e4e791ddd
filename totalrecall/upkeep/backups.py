"""Backups: checked, compressed snapshots, and restoring one. Restoring works with a damaged database too."""

import gzip
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from totalrecall.errors import DatabaseDamaged, InvalidInput, NotFound, RecallError, WorkerUnavailable, explain_os_error
from totalrecall.files import read_json_object, write_atomically
from totalrecall.home import Home
from totalrecall.hook import is_locked
from totalrecall.memory.forgetting import Forgetting
from totalrecall.memory.writer import Writer
from totalrecall.store import Store, snapshots
from totalrecall.store.database import Database
from totalrecall.story.deriving import Deriver
from totalrecall.times import Clock, to_datetime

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


def _sidecar(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(_SUFFIX) + ".meta.json")


class Backups:
    def __init__(self, home: Home, clock: Clock) -> None:
        self._home = home
        self._clock = clock

    def all(self) -> list[Backup]:
        """Newest first."""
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
        """The new backup, and how many old ones it displaced. None goes until the new one is good."""
        with self._workspace() as folder:
            backup = self._write(db, folder, _ROUTINE)
            return backup, self._rotate(_ROUTINE, keep, backup) if keep else 0

    def verify(self, path: Path) -> None:
        with self._workspace() as folder:
            self._unpack(path, folder / "copy.db")

    @contextmanager
    def scratch_copy(self, db: Database) -> Iterator[Store]:
        """For a rehearsal, which then holds up no writer."""
        with self._workspace() as folder:
            snapshots.copy_out(db, Home(folder).database)
            with closing((copy := Store(Home(folder))).db):
                yield copy

    def restore(self, path: Path) -> Restored:
        # A sync that is under way ends first, and new events wait in the spool.
        with self._workspace() as folder, FileLock(self._home.hub_lock), FileLock(self._home.spool_lock):
            staged = Home(folder)
            self._unpack(path, staged.database)
            with closing((incoming := Store(staged)).db):
                try:
                    return Restored(path, self._swap_in(incoming, staged))
                except DatabaseDamaged:
                    return Restored(path, self._replace_damaged(incoming, staged))

    def _swap_in(self, incoming: Store, staged: Home) -> Path:
        with closing(Database(self._home.database, self._home.backups)) as live:
            with snapshots.replacing(live, incoming.db):
                previous = self._write(live, staged.root, _BEFORE_RESTORE)
                snapshots.carry_over(live, incoming.db)
                self._forget_again(incoming, staged)
            live.erase_log()
        self._rotate(_BEFORE_RESTORE, _RESTORES_KEPT, previous)
        return previous.path

    def _replace_damaged(self, incoming: Store, staged: Home) -> Path:
        if is_locked(str(self._home.worker_lock)):
            raise WorkerUnavailable("The database is damaged. Run `totalrecall worker stop`, then restore again.")
        snapshots.skip_ids(incoming.db, _IDS_SKIPPED)
        self._forget_again(incoming, staged)
        incoming.db.close()
        aside = self._home.backups / f"damaged-{self._stamp()}.db"
        # Copied, as a crash after moving it would leave no database, which passes for a new and empty one.
        shutil.copy(self._home.database, aside)
        for ending in ("-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.replace(f"{self._home.database}{ending}", f"{aside}{ending}")
        os.replace(staged.database, self._home.database)
        return aside

    def _forget_again(self, incoming: Store, staged: Home) -> None:
        """Before the copy goes live, so that what was forgotten is not back even for a moment."""
        with suppress(FileNotFoundError):
            shutil.copyfile(self._home.tombstones, staged.tombstones)
        writer = Writer(incoming, self._clock)
        Forgetting(staged, incoming, writer, Deriver(incoming, writer)).forget_what_came_back()
        incoming.changes.add("store", "restored", 0, "")

    def _write(self, db: Database, folder: Path, prefix: str) -> Backup:
        at, snapshot, packed = self._clock(), folder / "snapshot.db", folder / "snapshot.gz"
        snapshots.copy_out(db, snapshot)
        packed.touch(mode=0o600)
        with snapshot.open("rb") as source, packed.open("wb") as target:
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=target) as compressed:
                shutil.copyfileobj(source, compressed)
            target.flush()
            os.fsync(target.fileno())
        try:
            version, stats = self._unpack(packed, snapshot)  # what is checked is what a restore would get
        except InvalidInput as error:
            raise DatabaseDamaged("A copy of the database failed its check. Run `totalrecall doctor`.") from error
        path = self._home.backups / f"{prefix}-{self._stamp()}{_SUFFIX}"
        facts = {"filename": path.name, "timestampEpoch": at, "schemaVersion": version, "stats": stats}
        write_atomically(described := folder / "facts.json", json.dumps(facts, indent=2).encode())
        described.replace(_sidecar(path))  # from the workspace, so that a crash leaves nothing among the backups
        packed.replace(path)
        return Backup(path, at, version, stats)

    @staticmethod
    def _unpack(path: Path, target: Path) -> tuple[int, dict[str, int]]:
        target.touch(mode=0o600)
        try:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            with suppress(FileNotFoundError):  # a plain copy may have its last rows only in its log
                shutil.copyfile(f"{path}-wal", f"{target}-wal")
            return snapshots.inspect(target)
        except (EOFError, gzip.BadGzipFile, zlib.error, RecallError) as error:
            cause = (
                str(error).rstrip(".") if isinstance(error, RecallError) else f"it is cut short or damaged ({error})"
            )
            raise InvalidInput(
                "file", f"{path.name} was refused, and nothing has changed: {cause}. Use another."
            ) from error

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

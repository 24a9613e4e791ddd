"""Connections and transactions. One `Database` serves any number of threads."""

import importlib.util
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import apsw

from totalrecall.errors import DatabaseDamaged, SchemaTooNew, StoreClosed, StoreUnavailable, explain_os_error
from totalrecall.store import schema

BUSY_SECONDS = 20
IDLE_CONNECTIONS = 4
_STATEMENTS_KEPT = 250  # apsw drops one that was unused for so many others, and preparing it again is slow
_POLL_SECONDS = 0.002
_LONG_WAIT_SECONDS = 3  # a batch of ours takes less; a restore or a rebuilt index can take more
_RETRIED_WITHIN_SECONDS = 40  # longer than the worker's longest pause

_DAMAGED = "is damaged. Run `totalrecall backup list`, then `totalrecall backup restore FILE`"
_NOT_WRITABLE = "cannot be written. Check the permissions of the data folder"
_REMEDIES: dict[type[Exception], str] = {
    apsw.BusyError: "is locked by another program. Close that program if this goes on",
    apsw.FullError: "cannot grow, as the disk is full. Free some space",
    apsw.IOError: "could not be read or written. Free some space, or check the disk",
    apsw.ReadOnlyError: _NOT_WRITABLE,
    apsw.CantOpenError: _NOT_WRITABLE,
    apsw.CorruptError: _DAMAGED,
    apsw.NotADBError: _DAMAGED,
}
_EXPLAINED = tuple(_REMEDIES)


class OwnWriterBusy(StoreUnavailable):
    """Another thread of this process is writing, which is no fault."""


def vector_extension() -> str:
    # Importing sqlite_vec for its path would pull in numpy.
    package = importlib.util.find_spec("sqlite_vec")
    if package is None or package.origin is None:
        raise apsw.ExtensionLoadingError("the sqlite-vec package is not installed")
    return str(Path(package.origin).with_name("vec0"))


@contextmanager
def _savepoint(connection: apsw.Connection) -> Iterator[None]:
    """Run a block in a savepoint.

    On a full disk SQLite ends the whole transaction, and apsw's own would hide that error behind another.
    """
    connection.execute("SAVEPOINT part")
    ending = "ROLLBACK TO part; RELEASE part"
    try:
        yield
        ending = "RELEASE part"
    finally:
        if connection.in_transaction:
            connection.execute(ending)


class _Held(threading.local):
    """What one thread has under way."""

    connection: apsw.Connection | None = None
    patience: float = BUSY_SECONDS
    gives_up_at = 0.0


class Database:
    def __init__(self, path: Path, backups: Path, *, migrate: bool = True) -> None:
        self.path = path
        self.vector_problem: str | None = None
        self._idle: list[apsw.Connection] = []
        self._held = _Held()
        self._pool_lock = threading.Lock()
        # Threads queue here in order, where SQLite's own wait would poll and could starve one.
        self._write_lock = threading.Lock()
        self._closed = False
        self._waiting_since: float | None = None
        self._gave_up_at: float | None = None
        self._write_failure: str | None = None
        with self._explaining():
            try:
                schema.prepare(path, backups, migrate=migrate)
            except OSError as error:
                raise StoreUnavailable(explain_os_error(error, path)) from error
            self._idle.append(self._connect())
            self._inode = path.stat().st_ino

    def rows(self, sql: str, *values: Any) -> list[Any]:
        if (held := self._held.connection) is None:
            with self.connection() as connection:
                return connection.execute(sql, values).fetchall()
        try:
            return list(held.execute(sql, values))
        except _EXPLAINED as error:
            raise self._explain(error) from error

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: Any) -> None:
        self.run_each(sql, [values])

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if (held := self._held.connection) is None or not held.in_transaction:
            with self.transaction():
                return self.run_each(sql, rows)
        try:
            held.executemany(sql, rows)
        except _EXPLAINED as error:
            raise self._explain(error) from error
        return None

    def joined(self) -> AbstractContextManager[None]:
        """Join this thread's transaction, whose owner undoes it on a failure, or else begin one."""
        held = self._held.connection
        return nullcontext() if held and held.in_transaction else self.transaction()

    @contextmanager
    def connection(self) -> Iterator[apsw.Connection]:
        """Yield the connection that this thread is already using, or else a borrowed one."""
        with self._explaining():
            if held := self._held.connection:
                yield held
                return
            with self._pool_lock:
                if self._closed:
                    raise StoreClosed("This memory is closed. Open another with create_total_recall().")
                connection = self._idle.pop() if self._idle else None
            connection = self._held.connection = connection or self._connect()
            try:
                yield connection
            finally:
                self._held.connection = None
                self._give_back(connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a block all or nothing. Inside another transaction, a failure undoes this part alone."""
        with self.connection() as connection:
            if connection.in_transaction:
                with _savepoint(connection):
                    yield
                return
            with self._writing(connection):
                try:
                    # A newer release may have migrated the file since this process opened it.
                    if (version := connection.pragma("user_version")) > len(schema.MIGRATIONS):
                        raise SchemaTooNew(version, len(schema.MIGRATIONS))
                    if not self._is_in_place():
                        raise StoreUnavailable(f"The database {self.path} has been replaced. Open it again.")
                    yield
                    connection.execute("COMMIT")
                finally:
                    if connection.in_transaction:
                        connection.execute("ROLLBACK")

    @contextmanager
    def separate_connection(self) -> Iterator[apsw.Connection]:
        """Yield a connection that this thread's other calls do not share."""
        with self._explaining(), closing(self._connect()) as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let this thread read the database as it was at its first read. Writers are not held up."""
        with self.connection() as connection, _savepoint(connection):
            yield

    @staticmethod
    def let_others_write() -> None:
        """Pause between the batches of long work. Another process polls for the lock, and would never find it free."""
        time.sleep(2 * _POLL_SECONDS)

    @contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """Make this thread give up sooner on a lock, as someone is waiting for it in turn."""
        before, self._held.patience = self._held.patience, seconds
        try:
            yield
        finally:
            self._held.patience = before

    @property
    def write_problem(self) -> str | None:
        """Return what has kept this process from writing, until a write succeeds."""
        if (since := self._locked_out_since()) and time.monotonic() - since > _LONG_WAIT_SECONDS:
            return self._write_failure or str(self._explain(apsw.BusyError()))
        return self._write_failure

    def erase_log(self) -> bool:
        """Empty the write-ahead log, which keeps old copies of pages. False if a reader is in the way."""
        with self._write_lock:
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._pool_lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _writing(self, connection: apsw.Connection) -> Iterator[None]:
        """Take this process's write lock, and then SQLite's."""
        if not self._write_lock.acquire(timeout=patience if (patience := self._held.patience) < BUSY_SECONDS else -1):
            raise OwnWriterBusy("The memory is busy with another write. Try again in a moment.")
        try:
            self._waiting_since, self._gave_up_at = self._locked_out_since() or time.monotonic(), None
            with self._explaining():
                connection.execute("BEGIN IMMEDIATE")
                self._waiting_since = None
                yield
            self._write_failure = None
        except StoreUnavailable as error:
            self._gave_up_at = time.monotonic()
            if not isinstance(error.__cause__, apsw.BusyError):
                self._write_failure = str(error)
            raise
        finally:
            self._write_lock.release()

    def _locked_out_since(self) -> float | None:
        """Return since when writes have been locked out.

        Writes that follow each other closely are one wait. Once nobody tries, nothing is known of the lock.
        """
        if (gave_up_at := self._gave_up_at) and time.monotonic() - gave_up_at > _RETRIED_WITHIN_SECONDS:
            return None
        return self._waiting_since

    def _is_in_place(self) -> bool:
        try:
            return self.path.stat().st_ino == self._inode
        except FileNotFoundError:
            return False

    def _give_back(self, connection: apsw.Connection) -> None:
        with self._pool_lock:
            if not self._closed and len(self._idle) < IDLE_CONNECTIONS:
                self._idle.append(connection)
                return
        connection.close()

    def _connect(self) -> apsw.Connection:
        connection = apsw.Connection(str(self.path), apsw.SQLITE_OPEN_READWRITE, statementcachesize=_STATEMENTS_KEPT)
        connection.set_busy_handler(self._wait_for_lock)
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)  # or a bound limit has its statement planned anew
        connection.execute(
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            # A spool file is deleted once its commit returns, so the commit must be on disk by then.
            "PRAGMA synchronous = FULL;"
            "PRAGMA cache_size = -8000; PRAGMA journal_size_limit = 16000000"
        ).fetchall()
        try:
            connection.enable_load_extension(True)
            connection.load_extension(vector_extension())
        except apsw.ExtensionLoadingError as error:
            self.vector_problem = f"sqlite-vec could not be loaded ({error})"
        finally:
            connection.enable_load_extension(False)
        return connection

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except _EXPLAINED as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> StoreUnavailable:
        remedy = _REMEDIES[type(error)]
        return (DatabaseDamaged if remedy == _DAMAGED else StoreUnavailable)(f"The database {self.path} {remedy}.")

    def _wait_for_lock(self, tries: int) -> bool:
        """Wait briefly for the lock.

        SQLite's own wait backs off to 100 ms, and would miss the gaps between another process's batches.
        """
        if not tries:
            self._held.gives_up_at = time.monotonic() + self._held.patience
        time.sleep(_POLL_SECONDS)
        return time.monotonic() < self._held.gives_up_at

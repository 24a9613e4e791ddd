"""Taking over Total Recall 4's database, which lies where ours belongs."""

import hashlib
import logging
import os
import shutil
import sys
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from totalrecall import times
from totalrecall.errors import InvalidInput, OriginalDatabase, StoreUnavailable
from totalrecall.exchange.archive.importing import Importer
from totalrecall.home import Home
from totalrecall.hook import read
from totalrecall.store import Store, original

log = logging.getLogger(__name__)


def adopt(home: Home) -> None:
    """Convert the original's database.

    The new database is built beside it and takes its place in one step, so a crash loses nothing.
    """
    try:
        with FileLock(home.root / "adoption.lock"):
            with suppress(OriginalDatabase):
                Store(home).db.close()
                return  # another process got here first
            _refuse_while_in_use(home)
            _replace(home, _keep_copy(home))
    except (OSError, InvalidInput) as error:
        raise StoreUnavailable(f"Total Recall 4's database could not be adopted, and is unchanged. {error}") from error


def older_database(home: Home) -> Path | None:
    """Return a database that the original kept under its earlier name. It is not in our way, so it is not adopted."""
    folder = Path.home() / ".contextkit"
    places = (home.root / "contextkit.db", folder / "totalrecall.db", folder / "contextkit.db")
    return next((path for path in places if path.is_file() and path != home.database), None)


def _refuse_while_in_use(home: Home) -> None:
    pid = read(str(pid_file := home.root / "worker.pid"))
    # On Windows any signal ends a process; there, a file that is open cannot be replaced.
    if pid.isascii() and pid.isdecimal() and 0 < int(pid) < 2**31 and sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.kill(int(pid), 0)
            raise StoreUnavailable(
                f"Total Recall 4's worker is running (pid {pid}), so its database is not adopted yet. "
                f"Stop that worker and try again. If that process is something else, delete {pid_file}."
            )


def _keep_copy(home: Home) -> Path:
    with home.database.open("rb") as file:
        copy = home.backups / f"original-{hashlib.file_digest(file, 'sha256').hexdigest()[:8]}.db"
    home.backups.mkdir(mode=0o700, exist_ok=True)
    log_file = Path(f"{home.database}-wal")
    if not copy.exists() or (log_file.exists() and log_file.stat().st_size):  # else a crash has removed its log
        original.copy_with_log(home.database, copy)
    return copy


def _replace(home: Home, copy: Path) -> None:
    staged = Home(home.root / ".adopting")
    shutil.rmtree(staged.root, ignore_errors=True)
    staged.root.mkdir(mode=0o700)
    with closing((store := Store(staged)).db):
        report = Importer(store, times.now).file(copy)
        outcome = f"{report.describe().splitlines()[0]} An untouched copy is in {copy}."
        store.notices.post("Total Recall 4's memories were adopted", outcome, "")
    for ending in ("-wal", "-shm"):
        Path(f"{home.database}{ending}").unlink(missing_ok=True)
    os.replace(staged.database, home.database)
    shutil.rmtree(staged.root)
    log.warning("Adopted Total Recall 4's database. %s", outcome)
    for problem in report.error_details:
        log.warning("Not adopted: %s: %s", problem.place, problem.error)

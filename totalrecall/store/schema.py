"""Recognising our database, and bringing it up to date."""

from contextlib import closing
from pathlib import Path

import apsw

from totalrecall.errors import DatabaseDamaged, OriginalDatabase, SchemaTooNew, StoreUnavailable

APPLICATION_ID = int.from_bytes(b"TRcl")
BEGUN_BESIDE = "database.begun_beside"  # the newest backup, when the database was found missing
# Append only: a database's version is the number of these that it has been through.
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def is_original(connection: apsw.Connection) -> bool:
    """Return whether Total Recall 4 wrote it."""
    sql = "SELECT count(*) FROM sqlite_schema WHERE name IN ('schema_versions', 'observations', 'pending_messages')"
    return bool(connection.execute(sql).get == 3)


def version_of(connection: apsw.Connection) -> int:
    """Return a database's version. Raise unless this release may write to it."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
        " FROM pragma_application_id, pragma_user_version"
    ).get
    if application != APPLICATION_ID and (application or tables):
        if is_original(connection):
            raise OriginalDatabase
        raise StoreUnavailable(
            f"{connection.filename} was written by another program, and was left untouched. "
            "Move it away, or set TOTALRECALL_DATA_DIR to another folder."
        )
    if version > len(MIGRATIONS):
        raise SchemaTooNew(version, len(MIGRATIONS))
    return int(version)


def prepare(path: Path, backups: Path, *, migrate: bool) -> None:
    is_new = not path.exists() or not path.stat().st_size
    last_backup = max(backups.glob("backup-*.db.gz"), default=None) if is_new else None
    if last_backup and path.exists():  # SQLite would take a file that was cut to nothing for a new database
        raise DatabaseDamaged(
            f"The database {path} is damaged: it is empty. Run `totalrecall backup restore {last_backup.name}`."
        )
    if is_new:
        path.touch(mode=0o600)
    with closing(apsw.Connection(str(path))) as connection:
        connection.set_busy_timeout(30_000)
        # Closing would otherwise fold a stranger's write-ahead log into their file.
        connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        version = version_of(connection)
        if version == len(MIGRATIONS):
            return
        if version and not migrate:
            raise StoreUnavailable("The database needs a migration. Open it once without skip_migrations.")
        from filelock import FileLock

        with FileLock(path.with_name("migration.lock")):
            _migrate(connection, backups)
        if last_backup:
            connection.execute(
                "INSERT OR IGNORE INTO state VALUES (?, json_quote(?))", (BEGUN_BESIDE, last_backup.name)
            )


def _migrate(connection: apsw.Connection, backups: Path) -> None:
    version = version_of(connection)  # another process may have got here first
    if 0 < version < len(MIGRATIONS):
        backups.mkdir(mode=0o700, exist_ok=True)
        backup = backups / f"before-migration-{version + 1}.db"
        backup.unlink(missing_ok=True)
        backup.touch(mode=0o600)
        connection.execute("VACUUM INTO ?", (str(backup),))
    connection.pragma("journal_mode", "wal")
    connection.pragma("secure_delete", 1)  # or a dropped table's text would outlast its being forgotten
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        connection.execute("BEGIN IMMEDIATE")  # closing the connection rolls a failure back
        connection.execute(script.read_text(encoding="utf-8")).fetchall()
        connection.pragma("application_id", APPLICATION_ID)
        connection.pragma("user_version", number)
        connection.execute("COMMIT")

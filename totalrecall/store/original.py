"""Reading Total Recall 4's database, without changing it."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from totalrecall.errors import InvalidInput
from totalrecall.store import schema

# Those that hold user data, each after those that it refers to. The others hold indexes, vectors and queued work.
TABLES = (
    *("sessions", "prompts", "conversation_messages", "observations", "summaries"),
    *("checkpoints", "github_links", "project_aliases"),
)


def copy_with_log(source: Path, target: Path) -> None:
    """Copy the original's database.

    Its last rows may be only in its write-ahead log. The database itself appears last, and whole.
    """
    partial = target.with_name(f".{target.name}.part")
    for origin, copy in ((Path(f"{source}-wal"), Path(f"{target}-wal")), (source, target)):
        with suppress(FileNotFoundError):
            partial.touch(mode=0o600)
            shutil.copyfile(origin, partial)
            partial.replace(copy)


@contextmanager
def rows_of(path: Path) -> Iterator[Iterator[tuple[str, dict[str, Any]]]]:
    """Yield each row with its table's name. A copy is read, as opening a database with a log can write to it."""
    with tempfile.TemporaryDirectory() as folder:
        copy_with_log(path, copy := Path(folder, "original.db"))
        try:
            with closing(apsw.Connection(str(copy))) as connection:
                if not schema.is_original(connection):
                    is_ours = connection.pragma("application_id") == schema.APPLICATION_ID
                    remedy = (
                        "Use `totalrecall backup restore`, or import its export."
                        if is_ours
                        else "Give its totalrecall.db."
                    )
                    raise InvalidInput(str(path), f"is not a database of Total Recall 4. {remedy}")
                yield _rows(connection)
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise InvalidInput(str(path), f"is damaged ({error}). Use one of its backups.") from error


def _rows(connection: apsw.Connection) -> Iterator[tuple[str, dict[str, Any]]]:
    for table in TABLES:
        columns: list[Any] = connection.execute("SELECT name, type FROM pragma_table_info(?)", (table,)).fetchall()
        # As bytes, because JavaScript stores half an emoji as text that is not UTF-8.
        selected = ", ".join(f'CAST("{name}" AS BLOB)' if kind == "TEXT" else f'"{name}"' for name, kind in columns)
        for row in connection.execute(f"SELECT {selected} FROM {table} ORDER BY id") if columns else ():
            values = (value.decode(errors="replace") if isinstance(value, bytes) else value for value in row)
            yield table, dict(zip((name for name, _ in columns), values, strict=True))

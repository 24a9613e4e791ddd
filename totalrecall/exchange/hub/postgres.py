"""The hub's tables, and all SQL that runs there. Nothing outlives a transaction, so a pooler may sit between."""

import os
import re
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs
from uuid import uuid4

import certifi

from totalrecall.errors import InvalidInput, RecallError
from totalrecall.exchange.archive.exporting import FORMAT
from totalrecall.exchange.hub.entries import ANY_VERSION, FORGOTTEN, REMOVED, Entry

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError as error:
    raise RecallError(
        "The hub needs the `hub` extra. Run `python3 packaging/install.py --hub`, "
        f'or install "psycopg[binary]" for {sys.executable}.'
    ) from error

_WAITING = {"connect_timeout": 10, "keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 60_000}
_TABLES = f"""
CREATE TABLE totalrecall_hub (id text PRIMARY KEY, format integer NOT NULL);
INSERT INTO totalrecall_hub VALUES (md5(random()::text), {FORMAT});
CREATE TABLE totalrecall_projects (
    id bigint PRIMARY KEY, gid text NOT NULL UNIQUE, name text NOT NULL UNIQUE, remotes text[] NOT NULL
);
CREATE TABLE totalrecall_batches (project bigint, head bigint, mark text NOT NULL, PRIMARY KEY (project, head));
CREATE TABLE totalrecall_entries (
    project bigint, key text, seq bigint NOT NULL, kind text NOT NULL, edits text NOT NULL, body text,
    PRIMARY KEY (project, key), UNIQUE (project, seq)
)"""
_UPSERT = """
INSERT INTO totalrecall_entries SELECT %s, * FROM unnest(%b::text[], %b::bigint[], %b::text[], %b::text[], %b::text[])
ON CONFLICT (project, key) DO UPDATE
SET seq = excluded.seq, kind = excluded.kind, edits = excluded.edits, body = excluded.body"""
_SET_UP_LOCK = 0x5452636C

_UNKNOWN_PARAMETER = re.compile(r'invalid URI query parameter: "(\w+)"')


class HubUnavailable(RecallError):
    pass


@dataclass(frozen=True)
class HubProject:
    id: int
    gid: str
    name: str
    remotes: list[str]


@dataclass(frozen=True)
class Pushed:
    accepted: list[Entry]  # with their new numbers
    head: int
    mark: str | None


def _parts(url: str) -> dict[str, Any]:
    with suppress(UnicodeError):
        try:
            parts = conninfo_to_dict(url)
        except psycopg.Error as error:  # whose message may quote the password
            unknown = _UNKNOWN_PARAMETER.search(str(error))
            if unknown and unknown[1] in parse_qs(url.rpartition("@")[2].partition("?")[2], keep_blank_values=True):
                raise InvalidInput(
                    "URL", f"has the parameter {unknown[1]}, which PostgreSQL does not know. Remove it."
                ) from None
            parts = {}
        # A bare @ or / in a password moves the rest of it into parts that are shown.
        if parts and "@" not in f"{parts.get('host')}{parts.get('dbname')}{parts.get('port')}":
            return parts
    raise InvalidInput(
        "URL", "must be postgresql://USER:PASSWORD@HOST/DATABASE. In a password, write %40 for @ and %2F for /."
    )


def _authorities(parts: dict[str, Any]) -> dict[str, str]:
    """Return where the root certificates are. By itself libpq trusts only a file that a fresh home lacks."""
    own = Path(os.environ.get("APPDATA", ""), "postgresql") if sys.platform == "win32" else Path.home() / ".postgresql"
    is_named = parts.get("sslrootcert", "system") != "system" or "PGSSLROOTCERT" in os.environ
    if parts.get("sslmode", os.environ.get("PGSSLMODE")) != "verify-full" or is_named:
        return {}
    if "sslrootcert" not in parts and (own / "root.crt").exists():
        return {"sslrootcert": str(own / "root.crt")}
    return {"sslrootcert": ssl.get_default_verify_paths().cafile or certifi.where()}


def describe(url: str) -> str:
    """Return a hub's address without its password."""
    parts = _parts(url)
    return f"{parts.get('host', 'localhost')}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"


@contextmanager
def connect(url: str) -> Iterator["Postgres"]:
    options: dict[str, Any] = _WAITING | _parts(url) | _authorities(_parts(url)) | {"client_encoding": "utf8"}
    try:
        with psycopg.connect(**options, autocommit=True, prepare_threshold=None) as connection:
            yield Postgres(connection)
    except psycopg.Error as error:
        # The later lines of a connection's error say what to do. Those of a statement's quote it.
        lines = str(error).strip().partition("\nMultiple connection attempts")[0].splitlines()
        cause = (
            " ".join(map(str.strip, lines[: 1 if error.sqlstate else 4]))
            .replace(str(options.get("password") or "\0"), "***")
            .rstrip(".")
        )
        is_refused = isinstance(error, psycopg.errors.InsufficientPrivilege)
        advice = (
            "Ask its owner for the grants in docs/reference/hub.md"
            if is_refused
            else "Check the address and the server"
        )
        raise HubUnavailable(f"The hub at {describe(url)} failed: {cause}. {advice}; nothing here is lost.") from None


class Postgres:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def identity(self) -> str | None:
        """Return the hub's id, or None for a database that is no hub yet."""
        if not self._rows("SELECT to_regclass('totalrecall_hub')")[0][0]:
            return None
        [(identity, found)] = self._rows("SELECT id, format FROM totalrecall_hub")
        if found > FORMAT:
            raise HubUnavailable(
                f"The hub has format {found}; this release reads up to {FORMAT}. Upgrade Total Recall."
            )
        return str(identity)

    @cached_property
    def role(self) -> str:
        """Return the role that this connection has, which stands for a person."""
        return str(self._rows("SELECT current_user")[0][0])

    def set_up(self) -> str:
        with self._in_turn(_SET_UP_LOCK):
            if self.identity() is None:
                self._connection.execute(_TABLES)
        return str(self.identity())

    def raise_format(self) -> None:
        """Mark the hub as holding today's format, so that an older release stops syncing instead of misreading it."""
        if self._rows("SELECT format FROM totalrecall_hub")[0][0] < FORMAT:
            try:
                self._connection.execute("UPDATE totalrecall_hub SET format = %s", [FORMAT])
            except psycopg.errors.InsufficientPrivilege:
                raise HubUnavailable(
                    "The hub still has an older format, so nothing was sent; nothing here is lost."
                    " Ask its owner to upgrade Total Recall and run `totalrecall sync now`."
                ) from None

    def projects(self) -> list[HubProject]:
        return [HubProject(*row) for row in self._rows("SELECT * FROM totalrecall_projects ORDER BY name")]

    @contextmanager
    def choosing_a_project(self) -> Iterator[None]:
        with self._in_turn(_SET_UP_LOCK):
            yield

    def add_project(self, gid: str, name: str, remotes: list[str]) -> HubProject:
        # A counter could give one number to two projects, after the hub has been restored.
        project = HubProject(uuid4().int >> 66, gid, name, remotes)
        self._connection.execute("INSERT INTO totalrecall_projects VALUES (%s, %s, %s, %s)", [*vars(project).values()])
        return project

    def head(self, project: int) -> tuple[int, str | None]:
        sql = "SELECT head, mark FROM totalrecall_batches WHERE project = %s ORDER BY head DESC LIMIT 1"
        return next(iter(self._rows(sql, project)), (0, None))

    def has_batch(self, project: int, head: int, mark: str | None) -> bool:
        sql = "SELECT 1 FROM totalrecall_batches WHERE project = %s AND head = %s AND mark = %s"
        return not head or bool(self._rows(sql, project, head, mark))

    def has_entries(self, project: int, keys: list[str]) -> bool:
        sql = "SELECT count(*) FROM totalrecall_entries WHERE project = %s AND key = ANY(%s::text[])"
        return bool(self._rows(sql, project, keys)[0][0] == len(keys))

    def keys_beyond_knowledge(self, project: int) -> list[str]:
        sql = "SELECT key FROM totalrecall_entries WHERE project = %s AND kind != 'knowledge' AND body IS NOT NULL"
        return [key for (key,) in self._rows(sql, project)]

    def disown_batches(self, project: int) -> None:
        """Forget which batches a project has received.

        Every machine then takes the hub for a restored one, and sends what it lacks.
        """
        with suppress(psycopg.errors.InsufficientPrivilege), self._in_turn(project):
            sql = "UPDATE totalrecall_batches SET mark = %s WHERE project = %s"
            self._connection.execute(sql, [uuid4().hex, project])

    def entries(self, project: int, after: int, until: int, limit: int, *, knowledge_only: bool) -> list[Entry]:
        wanted = f"AND kind IN ('knowledge', '{REMOVED}', '{FORGOTTEN}')" if knowledge_only else ""
        sql = f"SELECT key, seq, kind, edits, body FROM totalrecall_entries WHERE project = %s {wanted}"
        rows = self._rows(f"{sql} AND seq > %s AND seq <= %s ORDER BY seq LIMIT %s", project, after, until, limit)
        return [Entry(*row) for row in rows]

    def push(self, project: int, entries: list[Entry]) -> Pushed:
        """Send entries to the hub.

        Takes each entry that was made from the hub's current version. Forgetting is always taken, and is final. Writers
        take turns, so numbers are committed in order, and a reader's cursor can miss none.
        """
        with self._in_turn(project):
            sql = (
                "SELECT e.key, e.seq, e.kind FROM unnest(%s::text[]) wanted, LATERAL"
                " (SELECT * FROM totalrecall_entries WHERE project = %s AND key = wanted LIMIT 1) e"
            )
            present = {key: (seq, kind) for key, seq, kind in self._rows(sql, [e.key for e in entries], project)}
            head, mark = self.head(project)
            accepted = []
            for entry in entries:
                seq, kind = present.get(entry.key, (entry.seq, ""))
                if entry.kind == FORGOTTEN or (kind != FORGOTTEN and entry.seq in (seq, ANY_VERSION)):
                    accepted.append(replace(entry, seq=(head := head + 1)))
            if accepted:
                columns = map(list, zip(*(vars(entry).values() for entry in accepted), strict=True))
                self._connection.execute(_UPSERT, [project, *columns])
                batch = (project, head, mark := uuid4().hex)
                self._connection.execute("INSERT INTO totalrecall_batches VALUES (%s, %s, %s)", batch)
        return Pushed(accepted, head, mark)

    @contextmanager
    def _in_turn(self, lock: int) -> Iterator[None]:
        with self._connection.transaction():
            # A laptop that is shut in the middle of its turn must not hold up the others for long.
            self._connection.execute(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '45s';"
                " SET LOCAL idle_in_transaction_session_timeout = '30s'"
            )
            self._connection.execute("SELECT pg_advisory_xact_lock(%s::bigint)", [lock])
            yield

    def _rows(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

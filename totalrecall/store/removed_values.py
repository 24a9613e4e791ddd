"""Digests of the values that were removed from each session. The values themselves are never stored."""

import hashlib
import os
from functools import cached_property
from pathlib import Path

from totalrecall.errors import StoreUnavailable, explain_os_error
from totalrecall.files import write_atomically
from totalrecall.store.database import Database

_MOST = 500  # of one session, as each length among them costs a pass over every later text


class RemovedValues:
    def __init__(self, db: Database, key_file: Path) -> None:
        self._db = db
        self._key_file = key_file
        self.met: dict[
            bytes, str
        ] = {}  # the values that this process has seen lately, which are far quicker to look for

    def digest(self, value: str) -> bytes:
        return hashlib.blake2s(value.encode(errors="replace"), key=self._key, digest_size=8).digest()

    def add(self, session: str, value: str) -> bool:
        """Note a value. Returns whether it is new to this session."""
        if len(self.met) > _MOST:
            self.met.clear()
        self.met[self.digest(value)] = value
        return bool(
            self._db.value(
                "INSERT OR IGNORE INTO removed_values SELECT ?1, ?2, ?3"
                " WHERE (SELECT count(*) FROM removed_values WHERE session = ?1) < ?4 RETURNING 1",
                *(session, len(value), self.digest(value), _MOST),
            )
        )

    def of(self, session: str) -> list[tuple[int, bytes]]:
        """Return the length and the digest of each of a session's values."""
        return self._db.rows("SELECT length, digest FROM removed_values WHERE session = ?", session)

    @cached_property
    def _key(self) -> bytes:
        """Read the key, or make it. Callers hold the database's write lock, so two cannot make it at once."""
        try:
            if not self._key_file.exists():
                write_atomically(self._key_file, os.urandom(32))
            return self._key_file.read_bytes()[:32]
        except OSError as error:
            raise StoreUnavailable(explain_os_error(error, self._key_file)) from error

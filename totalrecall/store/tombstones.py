"""The global ids that must not be stored again, and the copy of them outside the database."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from totalrecall.errors import StoreUnavailable
from totalrecall.store.database import Database
from totalrecall.store.filters import LISTED, listed


@dataclass(frozen=True)
class Erasure:
    """The forgetting of one thing, with the places that it must reach."""

    gid: str
    to_hub: bool = False
    to_team: bool = False
    keeps_backups: bool = False
    is_local: bool = False  # a clearing of this machine, which not even an export carries

    def as_line(self) -> str:
        return " ".join([self.gid, *(flag for flag in _FLAGS if getattr(self, flag))])

    @classmethod
    def from_line(cls, line: str) -> "Erasure":
        gid, *flags = line.split()
        return cls(gid, *(flag in flags for flag in _FLAGS))


_FLAGS = [field.name for field in fields(Erasure)[1:]]
_SELECT = f"SELECT gid, {', '.join(_FLAGS)} FROM tombstones"


class Tombstones:
    """What was forgotten is also listed in a file, the mirror, which restoring an older database does not undo."""

    def __init__(self, db: Database, mirror: Path) -> None:
        self._db = db
        self._mirror = mirror

    def __contains__(self, gid: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM tombstones WHERE gid = ?", gid))

    def add(self, gids: Iterable[str]) -> None:
        """Keep these from being imported again. They were not forgotten: they expired, or are copies."""
        self._db.run_each("INSERT OR IGNORE INTO tombstones (gid) VALUES (?)", [(gid,) for gid in gids])

    def add_forgotten(self, erasures: Iterable[Erasure], *, is_mirrored: bool = False) -> None:
        """Record forgettings. They reach the mirror in `write_mirror`, so one that is rolled back never does."""
        self._db.run_each(
            f"INSERT OR REPLACE INTO tombstones (gid, {', '.join(_FLAGS)}, for_good, awaits_mirror)"
            " VALUES (?, ?, ?, ?, ?, 1, ?)",
            [(*astuple(erasure), not is_mirrored) for erasure in erasures],
        )

    def erasure_of(self, gid: str) -> Erasure | None:
        """Return how this id was forgotten, or None if it was not."""
        return next((Erasure(*row) for row in self._db.rows(f"{_SELECT} WHERE gid = ? AND for_good", gid)), None)

    def count_forgotten(self) -> int:
        return int(self._db.value("SELECT count(*) FROM tombstones WHERE for_good"))

    def after(self, gid: str, limit: int) -> dict[str, bool]:
        """Return the next ids in order, each with whether other stores should forget it too."""
        sql = "SELECT gid, for_good AND NOT is_local FROM tombstones WHERE gid > ? ORDER BY gid LIMIT ?"
        return dict(self._db.rows(sql, gid, limit))

    def write_mirror(self) -> None:
        """Append the committed forgettings that the mirror lacks. On a full disk they wait for the next call."""
        if not (waiting := [Erasure(*row) for row in self._db.rows(f"{_SELECT} WHERE awaits_mirror")]):
            return
        with suppress(OSError, StoreUnavailable):
            self._mirror.touch(mode=0o600)
            with self._mirror.open("a", encoding="ascii") as file:
                # The line break comes first, as an earlier write may have been cut short.
                file.write("\n" + "".join(f"{erasure.as_line()}\n" for erasure in waiting))
                file.flush()
                os.fsync(file.fileno())
            gids = listed(erasure.gid for erasure in waiting)
            self._db.run(f"UPDATE tombstones SET awaits_mirror = 0 WHERE gid IN {LISTED}", gids)

    def mirrored(self) -> list[Erasure]:
        """Return all that the mirror lists, oldest first."""
        if not self._mirror.exists():
            return []
        lines = self._mirror.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        return [Erasure.from_line(line) for line in lines if line.strip()]

    def lacking(self, erasures: list[Erasure]) -> list[Erasure]:
        """Return those that this database does not know as forgotten."""
        sql = f"SELECT gid FROM tombstones WHERE for_good AND gid IN {LISTED}"
        known = set(self._db.column(sql, listed(erasure.gid for erasure in erasures)))
        return [erasure for erasure in erasures if erasure.gid not in known]

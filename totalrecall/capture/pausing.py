"""Pausing capture. The hook looks for the marker; importers look at the pauses that there have been."""

from contextlib import suppress

from totalrecall import times
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.store import Store

_FOR_EVER = 2**62


class Pause:
    def __init__(self, home: Home) -> None:
        self._home = home

    @property
    def is_on(self) -> bool:
        return self._home.paused.exists()

    def begin(self) -> None:
        if not self.is_on:
            self._home.create()
            self._home.paused.touch(mode=0o600)

    def end(self) -> None:
        if self.is_on:
            self.add(self.intervals()[-1][0], times.now())
            self._home.paused.unlink(missing_ok=True)

    def add(self, start: int, end: int) -> bool:
        """Note a pause that is over. Returns False if it was known."""
        if is_new := (start, end) not in self.intervals():
            with self._home.pauses.open("a", encoding="ascii") as file:
                file.write(f"{start} {end}\n")
        return is_new

    def ended(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self.intervals() if end != _FOR_EVER]

    def mark_sessions(self, store: Store) -> None:
        """Put each pause on the sessions that may have gone on during it, so that it travels with them."""
        for start, end in self.ended():
            for session in store.sessions.page(
                Scope(since=start - times.DAY, until=end + times.DAY), None, -1, with_empty=True
            ):
                if session.is_own:
                    store.verdicts.skip(session, start, end)

    def intervals(self) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        with suppress(FileNotFoundError):
            stamps = [int(word) for word in self._home.pauses.read_text("utf-8-sig").split() if word.isdecimal()]
            found += zip(stamps[::2], stamps[1::2], strict=False)
        with suppress(FileNotFoundError):
            found.append((self._home.paused.stat().st_mtime_ns // 1_000_000, _FOR_EVER))
        return found


def is_unrecorded(home: Home, session: str) -> bool:
    """Return whether a session has ever run with TOTALRECALL_MODE=off."""
    return bool(session) and (home.unrecorded / session.encode().hex()[:200]).exists()

"""Pausing capture. The hook looks for the marker; importers look at the pauses that there have been."""

from contextlib import suppress

from totalrecall import times
from totalrecall.home import Home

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
            with self._home.pauses.open("a", encoding="ascii") as file:
                file.write(f"{self.intervals()[-1][0]} {times.now()}\n")
            self._home.paused.unlink(missing_ok=True)

    def intervals(self) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        with suppress(FileNotFoundError):
            stamps = [int(word) for word in self._home.pauses.read_text("utf-8-sig").split() if word.isdecimal()]
            found += zip(stamps[::2], stamps[1::2], strict=False)
        with suppress(FileNotFoundError):
            found.append((self._home.paused.stat().st_mtime_ns // 1_000_000, _FOR_EVER))
        return found

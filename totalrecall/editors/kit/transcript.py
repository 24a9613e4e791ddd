"""Reading a transcript as the events that the editor's hooks would have given."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from totalrecall.editors.events import Action, Event, Replied
from totalrecall.editors.kit.payloads import Json
from totalrecall.editors.kit.source import Source
from totalrecall.editors.kit.wrappers import without_wrappers
from totalrecall.errors import InvalidInput
from totalrecall.language.text import well_formed
from totalrecall.times import SECOND, parse_moment

_YEAR_5000_IN_SECONDS = 10**11
_UNDATED = suppress(InvalidInput)


class TranscriptReader(ABC):
    """Reads one file. `at` dates the records that come before the first one with a time."""

    has_times = True
    knows_where_commands_ran = True  # False if a call may name a folder of its own

    def __init__(self, editor: str, path: Path, at: int) -> None:
        self.editor = editor
        self.path = path
        # Unless its records say otherwise. A short name is no id, and other files may have it too.
        self.session = well_formed(path.stem if len(path.stem) > 15 else f"{editor}:{path.parent.name}:{path.stem}")
        self.folder = ""
        self.branch = ""
        self.remote = ""  # with the commit, where the editor notes them as it starts
        self.commit = ""
        self.agent = ""
        self.turn = ""
        self.at = at
        self.reply: Event | None = None  # the turn's last text so far

    @staticmethod
    def source_at(path: Path) -> Source | None:
        """Return the source at this path, for an editor whose transcripts are no files of JSON."""
        return None

    @staticmethod
    @abstractmethod
    def recognises(record: Json) -> bool: ...

    @abstractmethod
    def take(self, record: Json) -> Iterable[Event]: ...

    def read(self, records: Iterable[Json]) -> Iterator[Event]:
        for record in records:
            yield from self.take(record)
        yield from self.finish()

    def finish(self) -> Iterable[Event]:
        return self.end_turn()

    def find_folder(self, known: Iterable[str]) -> str:
        """Find the folder of a transcript whose records name none. `known` are the folders of known projects."""
        return ""

    def event(self, action: Action, call: str = "") -> Event:
        return Event(self.editor, self.session, self.at, self.folder, action, call, self.agent, self.branch)

    def say(self, text: str) -> None:
        if (text := without_wrappers(text)).strip() and not self.agent:
            self.reply = self.event(Replied(text), self.turn)

    def end_turn(self) -> list[Event]:
        reply, self.reply = self.reply, None
        return [reply] if reply else []

    def move_to(self, moment: object, folder: str = "") -> None:
        if isinstance(moment, (int, float)) and moment < _YEAR_5000_IN_SECONDS:
            moment *= SECOND
        if moment and isinstance(moment, (str, int, float)):
            with _UNDATED:
                self.at = parse_moment("timestamp", moment)
        if folder and folder != self.folder and "\0" not in folder:
            is_below = is_absolute(self.folder) and not is_absolute(folder)
            self.folder = well_formed(os.path.join(self.folder, folder) if is_below else folder)


def is_absolute(path: str) -> bool:
    """Return whether a path is absolute on whichever system the transcript was written."""
    return path.startswith(("/", "\\\\")) or path[1:3] in (":\\", ":/")

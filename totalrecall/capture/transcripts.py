"""Finding transcripts, and opening one as events. Nothing here needs the store."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from totalrecall.capture.preparing import Prepared
from totalrecall.editors import EDITORS
from totalrecall.editors.events import Event
from totalrecall.editors.kit.jsonl import JsonLines, plain_path, stored_path
from totalrecall.editors.kit.source import Source, Stamp
from totalrecall.editors.kit.transcript import TranscriptReader
from totalrecall.editors.kit.wiring import installations
from totalrecall.errors import InvalidInput
from totalrecall.home import Home
from totalrecall.language.text import well_formed
from totalrecall.projects.checkout import Checkout

_RECORDS_TO_RECOGNISE = 50
_WORKTREE = re.compile(r"[/\\]\.claude[/\\]worktrees[/\\].*")


@dataclass(frozen=True)
class Opened:
    source: Source  # which counts its bad lines as the events are taken
    stamp: Stamp  # from before it was read
    reader: TranscriptReader | None  # None if it is no known editor's
    events: Iterable[Event] = ()
    prepared: tuple[Prepared, ...] = ()  # those of its events that a helper has worked on


def find_transcripts(home: Home, paths: Iterable[Path] = ()) -> list[Path]:
    """Return the transcripts at these paths, or else every editor's. Oldest first, as a fork follows its parent."""
    found: set[Path] = set()
    for path in (paths := list(paths)):
        if not path.exists():
            raise InvalidInput(str(path), "does not exist. Give a transcript, or a folder that holds some.")
        inside = (file for file in path.rglob("*.json*") if plain_path(file).suffix in (".json", ".jsonl"))
        found.update((file for file in inside if ".meta." not in file.name) if path.is_dir() else [path])
    found.update(file for editor in installations(home) if not paths for file in editor.transcripts())
    files = {stored_path(file).resolve() for path in found for file in source_at(path).transcripts()}
    return sorted(files, key=lambda file: (source_at(file).stamp().modified_ns, file))


def source_at(path: Path) -> Source:
    special = (editor.reader.source_at(path) for editor in EDITORS if editor.reader)
    return next(filter(None, special), None) or JsonLines(path)


def name_of(file: Path) -> str:
    return well_formed(str(plain_path(file)))


def past_checkout_at(folder: str) -> Checkout:
    if not os.path.isabs(folder):  # from another system, or not given
        return Checkout(_WORKTREE.sub("", folder).replace("\\", "/"))
    # Today's branch is not the one that the session was on.
    return replace(Checkout.at(folder if os.path.isdir(folder) else _WORKTREE.sub("", folder)), head="")


def open_transcript(path: Path, lines_ahead: int = 1) -> Opened:
    """Open a transcript.

    Its events are read as they are taken. Parsing many lines in a row is quicker, but a fault loses them all.
    """
    source = source_at(path)
    stamp, records, head = source.stamp(), iter(source), []
    for record in islice(records, _RECORDS_TO_RECOGNISE):
        head.append(record)
        if make := _reader_for(record):
            reader = make(plain_path(path), stamp.modified)
            rest = chain.from_iterable(iter(lambda: list(islice(records, lines_ahead)), []))
            return Opened(source, stamp, reader, reader.read(chain(head, rest)))
    return Opened(source, stamp, None)


def _reader_for(record: dict[str, object]) -> Callable[[Path, int], TranscriptReader] | None:
    readers = ((editor.name, editor.reader) for editor in EDITORS if editor.reader)
    return next((partial(reader, name) for name, reader in readers if reader.recognises(record)), None)

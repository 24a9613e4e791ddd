"""Storing transcripts through the same pipeline as live events."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from totalrecall.capture.pausing import Pause
from totalrecall.capture.reading_ahead import OBJECTS_PER_COLLECTION, read_ahead
from totalrecall.capture.recorder import Recorder
from totalrecall.capture.replaying import HistoryReport, Replaying, Run
from totalrecall.capture.transcripts import Opened, name_of, open_transcript, source_at
from totalrecall.editors.events import Event, FileRead, FileWritten
from totalrecall.editors.kit.jsonl import plain_path
from totalrecall.editors.kit.source import Stamp
from totalrecall.editors.kit.transcript import TranscriptReader, is_absolute
from totalrecall.errors import InvalidInput
from totalrecall.language.text import well_formed
from totalrecall.settings import Config
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver
from totalrecall.times import HOUR, Clock

__all__ = ["History", "HistoryReport"]

_EVENTS_TO_PLACE = 30
_UNPACKED = 10  # about so many times larger is a compressed transcript once it is read


class History:
    def __init__(
        self, store: Store, recorder: Recorder, deriver: Deriver, pause: Pause, config: Config, clock: Clock
    ) -> None:
        self._store = store
        self._recorder = recorder
        self._deriver = deriver
        self._pause = pause
        self._config = config
        self._clock = clock

    def read(
        self,
        files: list[Path],
        project: str = "",
        on_file: Callable[[Path], object] = id,
        *,
        with_helpers: bool = False,
    ) -> HistoryReport:
        """Import transcripts.

        It can be stopped at any point. What is stored by then stays, and the next run goes on from there. Helper
        processes import the program's main module again, so only our own programs ask for them.
        """
        run = self._new_run(project=project)
        sizes = self._sizes_to_read(files := list(dict.fromkeys(files))) if with_helpers else {}
        ahead = read_ahead(sizes)

        def steps() -> Iterator[None]:
            for file in files:
                try:
                    yield from self._read_file(file, run, next(ahead) if file in sizes else None)
                except (InvalidInput, OSError) as error:
                    run.report.unreadable.append(str(error))
                on_file(file)
            self._recorder.placing.joining.join_all()

        thresholds = gc.get_threshold()
        gc.set_threshold(OBJECTS_PER_COLLECTION)
        try:
            self._store.in_batches(steps(), "import")
        finally:
            ahead.close()
            gc.set_threshold(*thresholds)
        return run.report

    def unread(self, files: list[Path]) -> list[Path]:
        """Return the files that neither an import nor the worker has ever read."""
        return [file for file in files if not self._store.transcripts.version_read(name_of(file))]

    def read_into(self, project: str, session: str, path: Path) -> HistoryReport:
        """Read one transcript into the session with this key, whichever it names itself."""
        run = self._new_run(project=project, session=session)
        self._store.in_batches(self._read_file(path, run), "import")
        return run.report

    def fill_in(self) -> bool:
        """Read one live session's transcript for what its hooks missed. False if none is due."""
        if (due := self._store.transcripts.next_due(self._clock())) is None:
            return False
        path, session, due_at = due
        self._store.transcripts.settle(path, due_at)
        self._fill_in(path, session)
        return True

    def fill_in_all(self) -> None:
        """Read every transcript that a hook has named and that has grown since it was read, due or not."""
        for path, session in self._store.transcripts.named_by_hooks():
            with suppress(InvalidInput):
                if not self._is_unchanged(file := Path(path).resolve(), source_at(file).stamp()):
                    self._fill_in(path, session)

    def _fill_in(self, path: str, session: str) -> None:
        if source_at(Path(path)).transcripts():
            with suppress(InvalidInput, OSError):
                run = self._new_run(session=session, is_live=True)
                self._store.in_batches(self._read_file(Path(path).resolve(), run), "")

    def _new_run(self, *, project: str = "", session: str = "", is_live: bool = False) -> Run:
        # With settings that cannot be read, nobody knows what is excluded.
        return Run(self._config.checked().excluded, self._pause.intervals(), project, session, is_live)

    def _is_unchanged(self, path: Path, stamp: Stamp) -> bool:
        version_read = self._store.transcripts.version_read(name_of(path))
        # Compressing changes a file's size, and keeps its time.
        is_compressed_since = path != plain_path(path) and version_read.endswith(f":{stamp.modified_ns}")
        return version_read == str(stamp) or is_compressed_since

    def _sizes_to_read(self, files: list[Path]) -> dict[Path, int]:
        sizes = {}
        for file in files:
            with suppress(InvalidInput):  # reading it will say what is wrong
                stamp = source_at(file).stamp()
                if not self._is_unchanged(file, stamp):
                    sizes[file] = stamp.size * (1 if file == plain_path(file) else _UNPACKED)
        return sizes

    def _read_file(self, path: Path, run: Run, ready: Opened | None = None) -> Iterator[None]:
        """Import one transcript, and yield wherever a batch may end."""
        report, name = run.report, name_of(path)
        stamp = ready.stamp if ready else source_at(path).stamp()
        if not run.session and self._is_unchanged(path, stamp):
            report.unchanged += 1
            return
        opened = ready or open_transcript(path)
        lines, reader, modified, excluded_before = opened.source, opened.reader, stamp.modified, report.excluded
        if not reader:
            if lines.read or lines.skipped:
                report.not_transcripts.append(well_formed(str(path)))
            return
        replaying = Replaying(self._store, self._recorder, run, reader)
        yield from replaying.store(self._placed(reader, iter(opened.events), run), opened.prepared)
        changed, session = replaying.changed, self._store.sessions.with_key(run.session or reader.session)
        if session and not run.is_live and not self._store.transcripts.version_read(name):
            changed[session.id] = 0  # an earlier run may have been stopped before its story
        for session_id, since in changed.items():
            self._close(session_id, since, is_live=run.is_live, modified=modified)
            yield
        if report.excluded == excluded_before and (run.is_live or not run.session):
            self._store.transcripts.mark_read(name, str(stamp))
        report.files += 1
        report.bad_lines += lines.skipped
        if lines.skipped:
            report.first_bad_lines.append(well_formed(f"{path}:{lines.first_skipped}"))

    def _placed(self, reader: TranscriptReader, events: Iterator[Event], run: Run) -> Iterator[Event]:
        """Yield the events, with a folder for those that name none: the editor's note, or where their files are."""
        first = list(islice(events, 1))
        if first and not first[0].folder:
            first += islice(events, _EVENTS_TO_PLACE)
            uses = sorted((e.action for e in first), key=lambda action: not isinstance(action, FileWritten))
            paths = (use.path for use in uses if isinstance(use, FileRead | FileWritten) and "\0" not in use.path)
            folders = (os.path.dirname(path) for path in paths if is_absolute(path) and "/.cursor/" not in path)
            known = [project.root for project in self._store.projects.all() if project.root]
            known += [*run.excluded_folders, *map(os.path.expanduser, run.excluded)]
            folder = next((e.folder for e in first if e.folder), "") or reader.find_folder(known) or next(folders, "")
            return (e if e.folder else replace(e, folder=well_formed(folder)) for e in chain(first, events))
        return chain(first, events)

    def _close(self, session_id: int, since: int, *, is_live: bool, modified: int) -> None:
        self._store.sessions.put_in_order(session_id)
        self._deriver.update(session_id, since)
        session = self._store.sessions.get(session_id)
        if is_live or not session or session.completed_at is not None:
            return
        # A transcript that was copied or restored is new as a file, however old its session is.
        if min(modified, session.last_event_at) < self._clock() - HOUR:
            self._store.sessions.complete(session, session.last_event_at)

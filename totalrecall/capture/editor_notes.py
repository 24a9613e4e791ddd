"""Following the notes that an editor keeps beside its transcripts. They are only ever read."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from totalrecall.capture.note_files import read_note
from totalrecall.capture.pausing import Pause
from totalrecall.editors import EDITORS
from totalrecall.editors.kit.wiring import installations
from totalrecall.errors import InvalidInput
from totalrecall.language.text import well_formed
from totalrecall.memory.paths import without_links
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.model.records import GLOBAL_PROJECT, Draft, Project, Session
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.exclusions import is_inside
from totalrecall.settings import Config
from totalrecall.store import Store

_SESSIONS_ASKED = 50


@dataclass
class NotesReport:
    changed: int = 0  # added, updated or removed
    unreadable: list[str] = field(default_factory=list)


class NoteFollower:
    def __init__(self, store: Store, writer: Writer, pause: Pause, config: Config) -> None:
        self._store = store
        self._writer = writer
        self._pause = pause
        self._config = config

    def follow(self, *, of_any_editor: bool = False) -> NotesReport:
        """Import the notes about known projects. Unless `of_any_editor`, only for editors with sessions here."""
        report, known = NotesReport(), self._store.editor_notes.versions()
        for name in known:
            if not os.path.lexists(name):
                with self._store.changes.coming_from("import"):
                    report.changed += self._put(name, None)
                    self._store.editor_notes.mark_gone(name)
        for path, editor, about in self._notes(of_any_editor):
            try:
                status, name = path.stat(), str(path)
                version, at = f"{status.st_size}:{status.st_mtime_ns}", status.st_mtime_ns // 1_000_000
                if known.get(name) == version or any(start <= at <= end for start, end in self._pause.intervals()):
                    continue
                if (project_id := self._project_of(path, editor, about, self._config.checked().excluded)) is not None:
                    draft = read_note(path, editor, project_id, at)
                    with self._store.changes.coming_from("import"):
                        report.changed += self._put(name, draft)
                        self._store.editor_notes.mark_read(name, version)
            except (InvalidInput, OSError) as error:
                report.unreadable.append(str(error))
        return report

    def _notes(self, of_any_editor: bool) -> Iterator[tuple[Path, str, list[str] | Project | None]]:
        """Yield each note file with its editor, and the sessions of the transcripts beside it or else its project."""
        beside: dict[str, list[str]] = defaultdict(list)
        for transcript, session in self._store.editor_notes.transcripts():
            folder, name = os.path.split(transcript)
            beside[folder].append(session or os.path.splitext(name)[0])
        found: dict[Path, tuple[str, list[str] | Project | None]] = {}
        # An editor clears old transcripts away, and leaves its notes.
        for editor in (
            editor
            for editor in installations(self._store.home)
            if of_any_editor or self._store.sessions.latest_in(editor.name)
        ):
            for project in (None, *(project for project in self._store.projects.all() if project.root)):
                notes = editor.notes_about(project.root if project else None)
                found |= {Path(without_links(str(path.parent)), path.name): (editor.name, project) for path in notes}
        for folder, keys in beside.items():
            for editor in EDITORS:
                found |= dict.fromkeys(editor.notes_beside(Path(without_links(folder))), (editor.name, keys))
        for path in sorted(found):
            if os.path.isfile(path) and well_formed(str(path)) == str(path):
                yield path, *found[path]

    def _project_of(
        self, note: Path, editor: str, about: list[str] | Project | None, excluded: tuple[str, ...]
    ) -> int | None:
        """Return the project of most of the sessions. None if any is excluded, as the note may be about that one."""
        if not isinstance(about, list):
            is_excluded = excluded and (
                about is None or any(is_inside(place, excluded) for place in (str(note), about.root or ""))
            )
            return None if is_excluded else about.id if about else GLOBAL_PROJECT
        found = map(self._store.sessions.with_key, about[-_SESSIONS_ASKED:])
        sessions = [session for session in found if session and session.editor == editor]
        if excluded and any(is_inside(place, excluded) for place in {str(note), *_folders_of(sessions)}):
            return None
        return next((id for id, _ in Counter(session.project_id for session in sessions).most_common(1)), None)

    def _put(self, name: str, draft: Draft | None) -> bool:
        """Return whether that changed anything.

        A file that comes back is a new memory, unless the old one was forgotten.
        """
        gids = (gid_for(f"note:{name}:{life}") for life in count())
        gid = next(gid for gid in gids if not self._store.editor_notes.has_lapsed(gid))
        stored = self._store.memories.with_gid(gid)
        if stored and draft:
            self._writer.rewrite(stored, replace(draft, project_id=stored.project_id))
            return self._store.memories.require(stored.id).content_hash != stored.content_hash
        if stored:
            self._store.tombstones.add([gid])
            self._writer.delete(stored)
            return True
        if draft and not self._store.memories.is_known(gid):
            self._writer.insert(gid, draft)
            return True
        return False


def _folders_of(sessions: list[Session]) -> Iterator[str]:
    for root in {session.root for session in sessions if session.root}:
        yield root
        if os.path.isabs(root):
            yield Checkout.at(root).main_folder

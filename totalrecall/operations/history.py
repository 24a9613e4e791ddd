"""Importing the editors' transcripts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, filterfalse
from pathlib import Path
from typing import Self

from totalrecall.capture.replaying import HistoryReport
from totalrecall.capture.survey import Glance, by_urgency
from totalrecall.capture.transcripts import find_transcripts, source_at
from totalrecall.core import Core
from totalrecall.errors import InvalidInput
from totalrecall.memory.checks import check_text
from totalrecall.memory.redaction import redact
from totalrecall.model.records import MAX_SESSION_KEY, Scope
from totalrecall.projects.checkout import Checkout

BYTES_AT_ONCE = 8_000_000  # a few seconds' work, and more sessions than a briefing tells of

OnRead = Callable[[int, int], object]  # told the bytes of each file that has been read, and of all


@dataclass(frozen=True, kw_only=True)
class ImportHistory:
    """Read transcripts: those in `paths`, or else every editor's own."""

    paths: Sequence[Path] = ()
    project: str = ""

    def run(self, core: Core, on_read: OnRead) -> tuple[HistoryReport, int]:
        """Return what was read, and how many transcripts were found."""
        found = find_transcripts(core.home, self.paths)
        unread = [glance.path for glance in by_urgency(core.history.unread(found), Checkout.at("."))]
        # One that has grown goes first, as it may be the parent of a new one.
        report = _read(
            core, [*filterfalse(set(unread).__contains__, found), *unread], self.project, on_read, is_all=not self.paths
        )
        if not self.paths:
            core.home.lost_events.unlink(missing_ok=True)
        return report, len(found)


@dataclass(frozen=True, kw_only=True)
class FirstImport:
    """Read what the first briefing needs, and leave the rest to the worker."""

    files: list[Path]

    @classmethod
    def due(cls, core: Core) -> Self:
        return cls(files=core.history.unread(find_transcripts(core.home)))

    def run(self, core: Core, on_read: OnRead) -> tuple[HistoryReport, list[Glance]]:
        """Return what was read, and what waits."""
        glances = by_urgency(self.files, Checkout.at("."))
        at_once = 1 + sum(size < BYTES_AT_ONCE for size in accumulate(glance.size for glance in glances))
        report = _read(core, [glance.path for glance in glances[:at_once]], "", on_read)
        core.backlog.replace(glances[at_once:])
        return report, glances[at_once:]


@dataclass(frozen=True, kw_only=True)
class ImportConversation:
    """Read a transcript into a session of the caller's choosing. Returns how many prompts and replies were new."""

    project: str
    session: str
    path: Path

    def run(self, core: Core) -> int:
        check_text("session", self.session, MAX_SESSION_KEY, required=True)
        before = self._messages(core)
        if core.history.read_into(self.project, redact(self.session), self.path).not_transcripts:
            raise InvalidInput(str(self.path), "holds no JSON lines of a session. Give an editor's transcript.")
        return self._messages(core) - before

    def _messages(self, core: Core) -> int:
        session = core.store.sessions.with_key(redact(self.session))
        return (
            core.store.memories.count(Scope(session_id=session.id, kinds=("prompt", "message"), history=True))
            if session
            else 0
        )


def _read(core: Core, files: list[Path], project: str, on_read: OnRead, *, is_all: bool = True) -> HistoryReport:
    sizes = {file: source_at(file).stamp().size for file in files}
    total = sum(sizes.values())
    report = core.import_history(files, project, lambda file: on_read(sizes[file], total))
    notes = core.editor_notes.follow(of_any_editor=is_all)
    return replace(report, notes=notes.changed, unreadable=report.unreadable + notes.unreadable)

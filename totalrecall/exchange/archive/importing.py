"""Taking in an export of ours, or the original program's export or database."""

import codecs
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError

from totalrecall.capture.pausing import Pause
from totalrecall.curation.forgetting import Forgetting
from totalrecall.editors.kit.jsonl import numbered_records
from totalrecall.editors.kit.payloads import mapping
from totalrecall.errors import InvalidInput, invalid_fields
from totalrecall.exchange.archive.exporting import CONTENT_KEYS, FORMAT
from totalrecall.exchange.legacy.original import OriginalRows
from totalrecall.exchange.portable import (
    Count,
    Gid,
    PortableCheckpoint,
    PortableMemory,
    PortableProject,
    PortableSession,
    Time,
)
from totalrecall.exchange.receiving import PortableReceiver
from totalrecall.exchange.team.shared_folder import check_location
from totalrecall.language.text import count, well_formed
from totalrecall.memory.redaction import redact, redact_values
from totalrecall.memory.writer import Writer
from totalrecall.model.records import Draft
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store, original
from totalrecall.store.github_links import Link
from totalrecall.store.sharing import Repository, Share
from totalrecall.store.tombstones import Erasure
from totalrecall.story.deriving import Deriver
from totalrecall.times import Clock
from totalrecall.upgrade import formats

_SQLITE = b"SQLite format 3\0"
_MOST_DETAILS = 1000
_HIGHEST_KEPT_ID = 2**40

Line = dict[str, Any]


@dataclass(frozen=True)
class BadRecord:
    line: int  # in a database, the row's id
    error: str
    table: str = ""

    @property
    def place(self) -> str:
        return f"{self.table}, row {self.line}" if self.table else f"line {self.line}"


@dataclass
class ImportReport:
    dry_run: bool
    imported: int = 0
    skipped: int = 0
    errors: int = 0
    total: int = 0
    forgotten: int = 0  # memories here that had been forgotten where the export was made
    by_type: dict[str, dict[str, int]] = field(default_factory=dict)
    error_details: list[BadRecord] = field(default_factory=list)

    def note(self, kind: str, is_new: bool) -> None:
        self.by_type.setdefault(kind, Counter(imported=0, skipped=0))["imported" if is_new else "skipped"] += 1
        self.imported += is_new
        self.skipped += not is_new
        self.total += 1

    def refuse(self, problem: BadRecord) -> None:
        self.errors += 1
        self.total += 1
        if self.errors <= _MOST_DETAILS:
            self.error_details.append(problem)

    def describe(self) -> str:
        verb = "Would import" if self.dry_run else "Imported"
        lines = [
            f"{verb} {count(self.imported, 'record')}; {self.skipped:,} known already; {count(self.errors, 'error')}."
        ]
        if self.forgotten:
            verb = "Would forget" if self.dry_run else "Forgot"
            lines.append(f"{verb} {count(self.forgotten, 'memory', 'memories')}, as the export's own store had.")
        return "\n".join(
            lines + [f"  {kind}: {n['imported']:,} new, {n['skipped']:,} skipped" for kind, n in self.by_type.items()]
        )


class _Injection(BaseModel):
    session: str
    agent: str
    trigger: str
    created_at: Time
    bytes: Count
    scores: dict[Gid, float | None]


class _Parts(BaseModel):
    """What the other kinds of line hold."""

    id: Count = 0
    folded_ids: list[Count] = []
    is_unshared: bool = False
    start: Time = 0
    end: Time = 0
    gids: list[Gid] = []
    forgotten: list[Gid] = []
    link: Link | None = None
    repository: Repository | None = None
    share: Share | None = None


def _well_formed(record: Line) -> Line:
    """Return a line whose text can be stored.

    JSON can spell half of a surrogate pair, which can be neither checked nor stored.
    """
    text = json.dumps(record, ensure_ascii=False)
    return record if (mended := well_formed(text)) == text else dict(json.loads(mended))


class Importer:
    def __init__(self, store: Store, clock: Clock, *, is_rehearsal: bool = False) -> None:
        """Prepare an import. A rehearsal writes all the same, so its `store` is a copy."""
        writer, projects = Writer(store, clock), ProjectDirectory(store)
        self._store = store
        self._writer = writer
        self._is_rehearsal = is_rehearsal
        self._original = OriginalRows(store, writer, projects)
        self._keeps_ids = store.memories.total() == 0
        self._deriver = Deriver(store, writer)
        self._forgetting = Forgetting(store, writer, self._deriver)
        self._receiver = PortableReceiver(store, writer, projects, self._deriver)
        self._format = FORMAT
        self._changed: set[str] = set()  # the keys of sessions
        self._expired: set[str] = set()
        self._forgotten: dict[str, list[Draft]] = defaultdict(list)  # by session; its summary may quote them
        self._erased = 0
        self._unlinked: list[tuple[str, list[str], list[str]]] = []
        self._last_line = 0
        self._has_seen_end = False

    def file(self, path: Path) -> ImportReport:
        try:
            with path.open("rb") as file:
                if file.read(len(_SQLITE)) != _SQLITE:
                    return self.lines(file)
        except OSError as error:
            raise InvalidInput(str(path), f"cannot be read ({error.strerror or error}). Give a file.") from error
        report = ImportReport(self._is_rehearsal)
        with original.rows_of(path) as rows:
            steps = (
                self._attempt(report, table, row.get("id", 0), partial(self._original.take, table, row), table)
                for table, row in rows
            )
            self._run(steps)
        return report

    def lines(self, file: BinaryIO) -> ImportReport:
        report = ImportReport(self._is_rehearsal)
        file.seek(0)
        opening = file.read(20)
        if not opening:
            raise InvalidInput("file", "is empty, as an export that failed would leave it. Export it again.")
        if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InvalidInput("file", "is UTF-16. Save it as UTF-8, or write it with `totalrecall export -o FILE`.")
        if re.match(rb'\{\s*("meta"|\n)', opening):
            raise InvalidInput("file", "is a JSON export, which is only for reading. Export with --format jsonl.")
        file.seek(0)
        meta = mapping(mapping(next(numbered_records(file), (0, ""))[1]).get("_meta"))
        version = meta.get("format", 0)
        if not isinstance(version, int):
            raise InvalidInput("file", f"line 1 gives the format as {version!r}, not as a whole number. Correct it.")
        if version > FORMAT:
            raise InvalidInput(
                "file", f"has format {version}; this release reads up to {FORMAT}. Upgrade Total Recall."
            )
        self._format = version
        self._run(self._steps(file, report, prompts_first=not version))
        if self._keeps_ids and isinstance(last_id := meta.get("last_id"), int) and 0 < last_id < _HIGHEST_KEPT_ID:
            with self._store.transaction():
                self._writer.reserve_id(last_id + 1)
        report.forgotten = self._erased
        self._forgetting.finish()
        if version and not self._has_seen_end:
            report.refuse(BadRecord(self._last_line, "The export is cut short after this line. Export it again."))
        report.error_details.sort(key=lambda problem: problem.line)
        return report

    def _run(self, steps: Iterator[object]) -> None:
        def then_links() -> Iterator[object]:
            yield from steps
            for links in self._unlinked:
                yield self._receiver.link(*links)
            yield from map(self._finish_session, sorted(self._changed))
            yield from self._original.finish()

        self._store.in_batches(then_links(), "import")

    def _steps(self, file: BinaryIO, report: ImportReport, *, prompts_first: bool) -> Iterator[object]:
        """Import each line, and yield where a batch may end.

        Only its prompts say which sessions the original had, and it writes them last.
        """
        for wants_prompts in (True, False) if prompts_first else (None,):
            file.seek(0)
            for number, record in numbered_records(file):
                kind, self._last_line = str(mapping(record).get("_type"))[:40].lower(), number
                if wants_prompts not in (None, kind == "prompt"):
                    continue
                if isinstance(record, str):
                    report.refuse(BadRecord(number, f"It {record}."))
                elif "_meta" in record:
                    self._has_seen_end = "end" in mapping(record["_meta"])
                else:
                    yield self._attempt(report, kind, number, partial(self._take, kind, _well_formed(record)))

    def _attempt(
        self, report: ImportReport, kind: str, number: int, take: Callable[[], bool], table: str = ""
    ) -> ImportReport:
        try:
            with self._store.transaction():
                report.note(kind, take())
        except (InvalidInput, ValidationError, OverflowError) as error:
            cause = invalid_fields(error.errors()) if isinstance(error, ValidationError) else error
            report.refuse(BadRecord(number, str(cause), table))
        return report

    def _take(self, kind: str, record: Line) -> bool:
        if self._format == 1:
            self._expired |= {str(record.get("key"))} if formats.has_expired(record) else set()
            if not (record := formats.export_line(record) or {}):
                return False
        if "memory" in record:
            return self._memory(kind, record)
        match kind:
            case "observation" | "summary" | "prompt":
                return self._original.take({"summary": "summaries"}.get(kind, f"{kind}s"), record)
            case "project":
                project = PortableProject.model_validate(record)
                is_new = self._store.projects.with_gid(project.gid) is None
                self._receiver.take_project(project)
                return is_new
            case "session":
                return self._receiver.take_session(PortableSession.model_validate(record))
            case "pause":
                period = _Parts.model_validate(record)
                return Pause(self._store.home).add(period.start, period.end)
            case "checkpoint":
                return self._receiver.take_checkpoint(PortableCheckpoint.model_validate(record))
            case "injection":
                return self._injection(_Injection.model_validate(record))
            case "github_link":
                memory_id = self._store.memories.id_of(gid := str(record.get("memory_gid") or ""))
                link = _Parts.model_validate({"link": redact_values(record) | {"memory_id": memory_id}}).link
                return bool(link and (memory_id or not gid) and self._store.github_links.add(link))
            case "repository" | "share":
                return self._sharing(kind, record)
            case "tombstones":
                return self._tombstones(_Parts.model_validate(record))
        raise InvalidInput("_type", "must be observation, summary, prompt or another type that an export holds.")

    def _tombstones(self, parts: _Parts) -> bool:
        memories, tombstones = self._store.memories, self._store.tombstones
        new = [gid for gid in parts.gids if not memories.is_known(gid)]
        tombstones.add(new)
        forgotten = tombstones.lacking([Erasure(gid) for gid in parts.forgotten])
        for erasure in forgotten:
            self._erased += self._forgetting.follow(erasure)[0]
        return bool(new or forgotten)

    def _stays_forgotten(self, given: PortableMemory) -> bool:
        """Return whether a memory must stay out.

        An older export holds what was forgotten since, and what had been made from that.
        """
        tombstones = self._store.tombstones
        if not tombstones.erasure_of(given.gid):
            if self._store.memories.is_known(given.gid) or not any(map(tombstones.erasure_of, given.sources)):
                return False
            tombstones.add_forgotten([Erasure(given.gid)])
        self._forgetting.exhaust(given.sources if given.kind == "knowledge" else [])
        if given.session:
            self._forgotten[given.session].append(self._receiver.draft_of(given))
        return True

    def _finish_session(self, key: str) -> None:
        if session := self._store.sessions.with_key(redact(key)):
            if key in self._forgotten:
                self._store.sessions.mark_incomplete(session.id)
                self._forgetting.unquote(session.id, self._forgotten[key])
            self._receiver.finish_story(session.id, has_expired=key in self._expired)

    def _memory(self, kind: str, record: Line) -> bool:
        outside = {name: record[name] for name in ("type", "title") if name in record}
        content = {"content": record.get(CONTENT_KEYS[kind])} if kind in CONTENT_KEYS else {}
        given, parts = (
            PortableMemory.model_validate(outside | content | mapping(record["memory"])),
            _Parts.model_validate(record),
        )
        if self._stays_forgotten(given):
            return False
        if self._store.memories.is_known(given.gid):
            if (known := self._store.memories.with_gid(given.gid)) and self._receiver.take_verdicts(given.verdicts):
                self._deriver.revise([known])
            return False
        if self._keeps_ids and parts.id < _HIGHEST_KEPT_ID:  # so that a #41 in someone's notes still leads there
            self._writer.reserve_id(parts.id)
        memory_id = self._receiver.take_memory(given)
        if parts.is_unshared:
            self._store.sharing.set_unshared(given.gid, True)
        if given.session:
            self._changed.add(given.session)
        if memory_id == parts.id and self._keeps_ids:
            self._writer.redirect([old for old in parts.folded_ids if not self._store.memories.get(old)], memory_id)
        if not self._receiver.link(*(links := (given.gid, given.sources, given.conflicts))):
            self._unlinked.append(links)
        return True

    def _injection(self, given: _Injection) -> bool:
        session, injections = self._store.sessions.with_key(redact(given.session)), self._store.injections
        if not session or injections.has(session.id, given.agent, given.created_at):
            return False
        scores = {
            memory_id: score for gid, score in given.scores.items() if (memory_id := self._store.memories.id_of(gid))
        }
        injections.add(session.id, given.agent, given.trigger, given.created_at, given.bytes, scores)
        return True

    def _sharing(self, kind: str, record: Line) -> bool:
        sharing, project = self._store.sharing, self._store.projects.with_gid(str(record.get("project_gid")))
        parts = _Parts.model_validate({kind: record | {"project_id": project.id if project else None}})
        names = [repository.name for repository in sharing.repositories()]
        if parts.repository and parts.repository.name not in names:
            check_location(parts.repository.location, is_folder=parts.repository.is_folder)
            sharing.put_repository(parts.repository)
        elif parts.share and parts.share.repository in names and not sharing.share_of(parts.share.gid):
            sharing.put_share(parts.share)
        else:
            return False
        return True

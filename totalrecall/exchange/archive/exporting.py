"""Writing memories out, a piece at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from totalrecall.capture.pausing import Pause
from totalrecall.exchange.legacy.rows import ObservationRow, PromptRow, Row, SummaryRow
from totalrecall.exchange.portable import portable_checkpoint, portable_memory, portable_project, portable_session
from totalrecall.home import Home
from totalrecall.language.text import one_line, printable, visible
from totalrecall.model.kinds import Kind, Observation
from totalrecall.model.records import GLOBAL_PROJECT, OBSERVATIONS, Memory, Scope, Session
from totalrecall.recall.pages import body
from totalrecall.store import Store
from totalrecall.story.summaries import rendered
from totalrecall.times import to_datetime, to_iso

FORMAT = 2
_ORIGINALS_FORMAT = "2.5.0"
_PAGE = 500
_ROWS: dict[str, type[ObservationRow | SummaryRow | PromptRow]] = {
    "observation": ObservationRow,
    "summary": SummaryRow,
    "prompt": PromptRow,
}
# Where a line has the content under the original's name, it has it only there.
CONTENT_KEYS = {"observation": "text", "prompt": "prompt_text"}
_TABLES: dict[str, tuple[Kind, ...]] = {"observations": OBSERVATIONS, "summaries": ("summary",), "prompts": ("prompt",)}
_SECTIONS: dict[str, tuple[Kind, ...]] = {
    "Knowledge": ("knowledge",),
    "Contexts": ("context",),
    "Summaries": ("summary",),
    "Observations": ("observation",),
    "Conversations": ("prompt", "message"),
}

Line = dict[str, Any]


def _line(record: object) -> str:
    return (
        json.dumps(record, ensure_ascii=False, separators=(",", ":"))
        .replace("\u2028", "\\u2028")
        .replace("\u2029", "\\u2029")
        .replace("\x85", "\\u0085")
    )


def _row(memory: Memory) -> Line:
    name = "observation" if memory.kind == "knowledge" else memory.kind
    row = _ROWS[name].of(memory) if name in _ROWS else Row.of_record(memory)
    return {"_type": name} | row.model_dump()


def export(home: Home, scope: Scope, now: int, form: str, days: int | None) -> Iterator[str]:
    """Yield the pieces of an export, all from one snapshot of the store."""
    store = Store(home)  # of its own, as the caller may write between two pieces
    with closing(store.db), store.db.snapshot():
        yield from Export(store, scope, now).text(form, days)


class Export:
    def __init__(self, store: Store, scope: Scope, now: int) -> None:
        self._store = store
        self._scope = scope
        self._now = to_iso(to_datetime(now))
        project = store.projects.get(scope.project_id) if scope.project_id is not None else None
        self._project = project.name if project else None

    def text(self, form: str, days: int | None = None) -> Iterator[str]:
        if form == "jsonl":
            return (f"{_line(record)}\n" for record in self._records())
        return self._json(days) if form == "json" else self._markdown()

    def _memories(self, *kinds: Kind) -> Iterator[Memory]:
        last = 0
        while page := self._store.memories.in_order_of_id(replace(self._scope, kinds=kinds), last, _PAGE):
            yield from page
            last = page[-1].id

    def _current(self, kinds: tuple[Kind, ...]) -> Iterator[Memory]:
        return (rendered(self._store, memory) for memory in self._memories(*kinds) if memory.state == "current")

    def _sessions(self) -> Iterator[Session]:
        last, scope = 0, self._scope
        while page := self._store.sessions.after(last, scope.project_id, _PAGE):
            yield from (
                s for s in page if s.last_event_at >= (scope.since or 0) and s.started_at < (scope.until or 2**62)
            )
            last = page[-1].id

    def _records(self) -> Iterator[Line]:
        store, scope = self._store, self._scope
        counts = {
            name: store.memories.count(replace(scope, kinds=kinds, history=True)) for name, kinds in _TABLES.items()
        }
        bounds = {name: at and to_iso(to_datetime(at)) for name, at in (("from", scope.since), ("to", scope.until))}
        filters = {
            name: value for name, value in ({"project": self._project, "type": scope.type} | bounds).items() if value
        }
        meta = {"version": _ORIGINALS_FORMAT, "format": FORMAT, "exported_at": self._now, "counts": counts}
        meta["last_id"] = store.memories.last_id_given()
        yield {"_meta": meta | ({"filters": filters} if filters else {})}
        for project in store.projects.all():
            if scope.project_id in (None, project.id):
                yield {"_type": "project"} | portable_project(store, project).model_dump()
        for session in () if scope.type else self._sessions():
            yield {"_type": "session"} | portable_session(store, session).model_dump()
        unshared = store.sharing.unshared()
        for memory in self._memories():
            row = _row(rendered(store, memory))
            ours = portable_memory(store, memory).model_dump(exclude_defaults=True)
            ours = {name: value for name, value in ours.items() if name not in ("type", "title") or name not in row}
            if row["_type"] in CONTENT_KEYS:
                del ours["content"]
            folded = store.memories.folded_into(memory.id) if memory.details_as(Observation).folded else []
            beside = {"folded_ids": folded, "is_unshared": memory.gid in unshared}
            yield row | {"memory": ours} | {name: value for name, value in beside.items() if value}
        if not scope.type:
            for session in self._sessions():
                yield from self._around(session)
            yield from self._links(filtered=bool(filters))
        yield from ({"_type": "pause", "start": start, "end": end} for start, end in Pause(store.home).ended())
        if not filters:
            yield from self._ledgers()
        yield {"_meta": {"end": True}}  # by which a file that was cut short is known

    def _around(self, session: Session) -> Iterator[Line]:
        gids_of = self._store.memories.gids_of
        for checkpoint in reversed(self._store.checkpoints.of_session(session.id)):
            yield {"_type": "checkpoint"} | portable_checkpoint(self._store, session, checkpoint).model_dump()
        for told in reversed(self._store.injections.latest(None, session.id, -1)):
            scores = {gid: told.scores[memory_id] for memory_id, gid in gids_of(told.scores).items()}
            fields = {name: getattr(told, name) for name in ("session", "agent", "trigger", "created_at", "bytes")}
            yield {"_type": "injection", **fields, "scores": scores}

    def _links(self, *, filtered: bool) -> Iterator[Line]:
        for link in reversed(self._store.github_links.find().values()):
            memory = self._store.memories.get(link.memory_id or 0)
            in_time = (self._scope.since or 0) <= link.created_at < (self._scope.until or 2**62)
            if not filtered or (in_time and memory and self._scope.project_id in (None, memory.project_id)):
                fields = {name: value for name, value in vars(link).items() if name != "memory_id"}
                yield {"_type": "github_link", "memory_gid": memory and memory.gid} | fields

    def _ledgers(self) -> Iterator[Line]:
        for repository in self._store.sharing.repositories():
            fields = {name: value for name, value in vars(repository).items() if name != "project_id"}
            yield {"_type": "repository", "project_gid": self._store.projects.gid_of(repository.project_id)} | fields
            yield from ({"_type": "share"} | vars(share) for share in self._store.sharing.shares(repository.name))
        last = ""
        while gids := self._store.tombstones.after(last, _PAGE):
            yield {"_type": "tombstones", "gids": list(gids), "forgotten": [gid for gid in gids if gids[gid]]}
            last = max(gids)

    def _json(self, days: int | None) -> Iterator[str]:
        yield '{"meta":' + _line({"project": self._project, "daysBack": days, "exportedAt": self._now})
        for name, kinds in _TABLES.items():
            yield f',\n"{name}":['
            for place, memory in enumerate(self._current(kinds)):
                row = _row(memory)
                del row["_type"]
                yield (",\n" if place else "\n") + _line(row)
            yield "]"
        yield "}\n"

    def _markdown(self) -> Iterator[str]:
        yield f"# Total Recall: {_as_text(self._project or 'all projects')}\n\nExported {self._now}.\n"
        for heading, kinds in _SECTIONS.items():
            for place, memory in enumerate(self._current(kinds)):
                text = visible(printable(body(memory)))
                fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
                title = _as_text(f"{memory.type}: {memory.title}")
                if memory.project_id == GLOBAL_PROJECT:
                    title += " (global)"
                if place == 0:
                    yield f"\n## {heading}\n"
                yield f"\n### {memory.id}. {title}\n\n{fence}text\n{text}\n{fence}\n"


def _as_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>&]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(visible(text), 600))

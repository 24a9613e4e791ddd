"""What the feed, search, knowledge and comparison views show. Looking is not using, so nothing counts."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.errors import NotFound
from totalrecall.language.text import one_line
from totalrecall.memory.kinds import Knowledge
from totalrecall.memory.records import Memory, Scope
from totalrecall.operations import dashboard
from totalrecall.operations.forgetting import look_alikes_of, sources_of
from totalrecall.operations.github_links import addresses_by_label
from totalrecall.operations.searching import Search
from totalrecall.recall.answers import speaker_of
from totalrecall.sdk.results import Entry
from totalrecall.search.passages import title_beside
from totalrecall.search.ranking import Hit
from totalrecall.search.snippets import highlighted
from totalrecall.worker.api.common import ById, Filtered, Id, InProject, OptionalText, caught_up, respond
from totalrecall.worker.api.memories import SearchRequest
from totalrecall.worker.dashboard import pieces
from totalrecall.worker.state import core

_FEED_PAGE = 500
_KNOWLEDGE_PAGE = 200
_CHECKED_FOR_CHANGE = 1000
_OFFERED = 15
_EXCERPT = 400
_SUMMARY_LABEL = re.compile(r"^(Request|Investigated|Learned|Completed|Next steps|Notes): ", re.MULTILINE)

api = APIBlueprint("ui_memories", __name__, url_prefix="/ui", doc_ui=False)


class FeedPage(Filtered):
    cursor: OptionalText


class KnowledgePage(InProject):
    retired: bool = False
    offset: Id = 0


class Pair(InProject):
    old: Id | None = None
    new: Id | None = None


def list_entry(memory: Memory) -> Entry:
    """For a list, where long text would only be cut. Knowledge stays whole, as it is edited from there."""
    if memory.kind == "knowledge":
        return Entry.of(memory)
    return replace(Entry.of(memory), content=one_line(memory.content, _EXCERPT), details={})


def inbox(project_id: int | None) -> dict[str, list[Any]]:
    questions = core().reviewing.questions(project_id)
    scope = Scope(project_id=project_id, kinds=("knowledge",))
    return {
        "unconfirmed": [Entry.of(question.memory) for question in questions if not question.older],
        "conflicts": [{"memory": Entry.of(q.memory), "older": Entry.of(q.older)} for q in questions if q.older],
        "changed": [
            Entry.of(m) for m in core().reading.page(scope, _CHECKED_FOR_CHANGE).data if m.drift and m.confirmed
        ],
    }


def _brief(memory: Memory) -> dict[str, object]:
    fields = {name: getattr(memory, name) for name in ("id", "kind", "type", "title", "project", "session")}
    return fields | {"created_at_epoch": memory.created_at}


def _body(memory: Memory) -> dict[str, object]:
    if memory.content == memory.title and memory.kind not in ("prompt", "message"):
        return {}
    if memory.kind == "summary":
        return {"markdown": pieces.markdown(_SUMMARY_LABEL.sub(r"\n**\1**\n", memory.content))}
    if memory.type == "file-write" and (lines := pieces.stored_diff(memory.content)):
        return {"diff": lines}
    if memory.type in ("command", "fix", "file-write") or (memory.origin == "tool" and memory.type != "delegation"):
        return {"text": memory.content}
    return {"markdown": pieces.markdown(memory.content)}


@api.get("/feed")
def feed(query: FeedPage) -> Response:
    page = core().reading.page(query.scope(), _FEED_PAGE, query.cursor)
    return respond({"data": list(map(_brief, page.data)), "next_cursor": page.next_cursor})


@api.post("/search")
def search(body: SearchRequest) -> Response:
    search, hits = body.build(Search), []
    if number := re.fullmatch(r"#?([0-9]{1,15})", search.query.strip()):
        with suppress(NotFound):
            hits.append(Hit(dashboard.look_at(core(), int(number[1])), 1, "keyword", {}))
    hits += search.run(caught_up())
    found = []
    for hit in {hit.memory.id: hit for hit in hits}.values():
        memory, passage = hit.memory, hit.passage
        heading = title_beside(memory) or (hit.task.title if hit.task else "") or one_line(memory.title, 120)
        title, snippet = (
            highlighted(text, search.query) for text in (heading, "" if passage.text == heading else passage.text)
        )
        facts = {"source": hit.source, "speaker": speaker_of(memory), "reversed_by": hit.reversed_by}
        found.append(_brief(memory) | {"title": title, "snippet": snippet, "created_at": memory.created_at} | facts)
    return respond(found)


@api.get("/memories/<id>")
def one_memory(path: ById) -> Response:
    memory = dashboard.look_at(core(), path.id)
    lineage = dashboard.lineage_of(core(), memory)
    return respond(
        {
            "memory": Entry.of(memory),
            "body": _body(memory),
            "session_id": memory.session_id,
            "context": memory.gid if memory.kind == "context" else None,
            "sources": lineage.sources[:_OFFERED],
            "quotes": len(sources_of(core(), memory)),
            "look_alikes": look_alikes_of(core(), memory),
            "predecessors": lineage.predecessors,
            "github": addresses_by_label(core(), memory_id=memory.id),
        }
    )


@api.get("/knowledge")
def knowledge(query: KnowledgePage) -> Response:
    scope = Scope(project_id=query.project_id, with_global=True, kinds=("knowledge",))
    if query.retired:
        entries = dashboard.retired(core(), scope, _KNOWLEDGE_PAGE, query.offset)
    else:
        entries = core().reading.page(scope, _KNOWLEDGE_PAGE, offset=query.offset).data
    entries.sort(key=lambda entry: not entry.details_as(Knowledge).pinned)
    following = query.offset + _KNOWLEDGE_PAGE if len(entries) == _KNOWLEDGE_PAGE else None
    return respond({"entries": list(map(list_entry, entries)), "next": following} | inbox(scope.project_id))


@api.get("/compare")
def compare(query: Pair) -> Response:
    old, new = (
        None if memory_id is None else dashboard.look_at(core(), memory_id) for memory_id in (query.old, query.new)
    )
    chosen = old or new
    scope = Scope(
        project_id=chosen.project_id if chosen else query.project_id, type=chosen.type if chosen else "summary"
    )
    others = [] if old and new else dashboard.newest(core(), scope, _OFFERED)
    return respond(
        {
            "old": old and list_entry(old),
            "new": new and list_entry(new),
            "diff": pieces.diff(_compared(old), _compared(new)) if old and new else None,
            "candidates": [list_entry(other) for other in others if not chosen or other.id != chosen.id],
        }
    )


def _compared(memory: Memory) -> str:
    has_own_title = memory.title.removesuffix("...") not in memory.content
    return f"{memory.title}\n{memory.full_text}" if has_own_title else memory.full_text

"""What the feed, memory and knowledge views show. Looking is not using, so nothing counts."""

from dataclasses import replace
from typing import Any

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.language.text import one_line
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import Memory
from totalrecall.operations import dashboard
from totalrecall.operations.forgetting import Forget, ForgetMany
from totalrecall.operations.github_links import addresses_by_label
from totalrecall.operations.reading import ListMemories, look_at
from totalrecall.operations.reviewing import ListQuestions
from totalrecall.sdk.results import Entry
from totalrecall.worker.api.common import ById, Filtered, Id, InProject, OptionalText, caught_up, respond
from totalrecall.worker.api.memories import ForgettingMany
from totalrecall.worker.dashboard.bodies import body_of
from totalrecall.worker.state import core

_FEED_PAGE = 500
_KNOWLEDGE_PAGE = 200
_CHECKED_FOR_CHANGE = 1000
_OFFERED = 15
_EXCERPT = 400

api = APIBlueprint("ui_memories", __name__, url_prefix="/ui", doc_ui=False)


class FeedPage(Filtered):
    cursor: OptionalText


class KnowledgePage(InProject):
    retired: bool = False
    offset: Id = 0


def list_entry(memory: Memory) -> Entry:
    """Return a memory for a list, without long text. Knowledge stays whole, as it is edited from there."""
    if memory.kind == "knowledge":
        return Entry.of(memory)
    return replace(Entry.of(memory), content=one_line(memory.content, _EXCERPT), details={})


def inbox(project: str | None) -> dict[str, list[Any]]:
    questions = ListQuestions(project=project).run(core())
    knowledge = ListMemories(project=project, kinds=("knowledge",), limit=_CHECKED_FOR_CHANGE).run(core())
    return {
        "unconfirmed": [
            Entry.of(question.memory) for question in questions if not (question.older or question.memory.is_lesson)
        ],
        "conflicts": [{"memory": Entry.of(q.memory), "older": Entry.of(q.older)} for q in questions if q.older],
        "changed": [Entry.of(m) for m in knowledge.data if m.drift and m.confirmed],
    }


def _brief(memory: Memory) -> dict[str, object]:
    fields = {name: getattr(memory, name) for name in ("id", "kind", "type", "title", "project", "session")}
    return fields | {"created_at_epoch": memory.created_at}


@api.get("/feed")
def feed(query: FeedPage) -> Response:
    page = query.build(ListMemories, limit=_FEED_PAGE).run(caught_up())
    return respond({"data": list(map(_brief, page.data)), "next_cursor": page.next_cursor})


@api.get("/memories/<id>")
def one_memory(path: ById) -> Response:
    memory = look_at(path.id).one(core())
    lineage, forgetting = dashboard.lineage_of(core(), memory), Forget(id=memory.id).preview(core())
    return respond(
        {
            "memory": Entry.of(memory),
            "body": body_of(memory),
            "session_id": memory.session_id,
            "context": memory.gid if memory.kind == "context" else None,
            "sources": lineage.sources[:_OFFERED],
            "quotes": len(forgetting.sources),
            "look_alikes": forgetting.look_alikes,
            "reply": forgetting.reply,
            "reach": forgetting.reach,
            "predecessors": lineage.predecessors,
            "github": addresses_by_label(core(), memory_id=memory.id),
        }
    )


@api.post("/forget")
def forget_many(body: ForgettingMany) -> Response:
    sweep = body.build(ForgetMany).run(core())
    return respond({"text": sweep.describe(), "token": sweep.token, "is_empty": not sweep.by_kind})


@api.get("/knowledge")
def knowledge(query: KnowledgePage) -> Response:
    if query.retired:
        entries = dashboard.retired_page(core(), query.project_id, _KNOWLEDGE_PAGE, query.offset)
    else:
        entries = (
            query.build(ListMemories, kinds=("knowledge",), lessons=False, with_global=True, limit=_KNOWLEDGE_PAGE)
            .run(caught_up())
            .data
        )
    entries.sort(key=lambda entry: not entry.details_as(Knowledge).pinned)
    following = query.offset + _KNOWLEDGE_PAGE if len(entries) == _KNOWLEDGE_PAGE else None
    overrides = dashboard.overrides_among(core(), entries, query.project_id)
    return respond(
        {"entries": list(map(list_entry, entries)), "overrides": overrides, "next": following} | inbox(query.project)
    )

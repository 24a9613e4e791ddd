"""Correcting a stored memory."""

from dataclasses import replace
from typing import Any

from totalrecall.curation.history import keep_as_superseded, note_rewording
from totalrecall.curation.requoting import requote, revised
from totalrecall.errors import InvalidInput
from totalrecall.language.quotations import Revision
from totalrecall.memory.checks import check_number, check_text, choose, knowledge_fields, labels, project_paths, prose
from totalrecall.memory.digests import record_digests
from totalrecall.memory.summary_text import fields_as_edited, summary_draft, summary_title
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import KNOWLEDGE_FIELDS, SUMMARY_FIELDS, Summary
from totalrecall.model.records import KNOWLEDGE_TYPES, Memory, Origin
from totalrecall.model.verdicts import ASSISTANT
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver
from totalrecall.story.summaries import rendered

_COMMON = ("title", "content", "type", "concepts", "files")
_FILE_LISTS = ("files_read", "files_modified")
_EDITABLE = {
    "observation": (*_COMMON, *_FILE_LISTS, "subtitle", "narrative", "facts"),
    "knowledge": (*_COMMON, *KNOWLEDGE_FIELDS, "pinned"),
    "summary": ("title", "content", *SUMMARY_FIELDS),
    "context": ("title", "content", "concepts"),
    "prompt": ("content",),
    "message": ("content",),
}


class Editing:
    def __init__(self, store: Store, writer: Writer, deriver: Deriver) -> None:
        self._store = store
        self._writer = writer
        self._deriver = deriver

    def update(self, memory_id: int, changes: dict[str, Any], by: Origin = "user") -> Memory:
        """Change some fields of a memory. A field that is None stays as it is, and an empty one is cleared."""
        changes = {name: value for name, value in changes.items() if value is not None}
        store = self._store
        with store.transaction():
            memory = self._require(memory_id)
            allowed = _EDITABLE[memory.kind]
            if not changes or set(changes) - set(allowed):
                field = min(set(changes) - set(allowed), default="fields")
                raise InvalidInput(field, f"a memory of kind {memory.kind} takes changes to {', '.join(allowed)}.")
            project = store.projects.get(memory.project_id)
            root = project.root if project else None
            is_summary = memory.kind == "summary"
            edited = _edit_summary(rendered(store, memory), changes) if is_summary else _edit(memory, changes, root)
            self._writer.rewrite(memory, edited)
            is_new_text = (edited.title, edited.full_text, edited.type) != (memory.title, memory.full_text, memory.type)
            # The user's own edit may be meant to erase the old text. A context keeps its versions.
            is_precious = memory.kind == "knowledge" or (
                memory.origin in ("user", "import") and memory.kind != "context"
            )
            if by == ASSISTANT and is_new_text and is_precious:
                keep_as_superseded(store, self._writer, memory, memory.content_hash)
            note_rewording(self._writer, memory, edited, by)
            if not memory.confirmed and by != ASSISTANT:
                self._writer.judge(memory, "confirmed", who=by)
            if not is_summary:
                if edited.content != memory.content or edited.files != memory.files:
                    record_digests(store, memory.id, edited.files, root)
                if edited.content != memory.content:
                    requote(store, self._writer, memory, edited.content, by)
                if is_new_text or edited.files != memory.files:
                    self._deriver.revise([memory])
            updated = self._require(memory_id)
            store.checkpoints.refresh_snapshots(updated)  # the old text may be what had to go
            return updated

    def _require(self, memory_id: int) -> Memory:
        check_number("id", memory_id)
        return self._store.memories.require(memory_id)


def _edit(memory: Memory, changes: dict[str, Any], root: str | None) -> Memory:
    if memory.kind == "observation" and memory.origin == "tool" and isinstance(changes.get("content"), str):
        quoting = revised(memory, Revision(memory.content, changes["content"]))  # its other fields were made from that
        memory = replace(quoting, title=quoting.title or memory.type)
    fields: dict[str, Any] = {name: changes[name] for name in ("title", "content", "type") if name in changes}
    if memory.kind in ("prompt", "message"):
        fields["title"] = ""  # made from the content again
    elif memory.title == memory.content and "title" not in changes and isinstance(changes.get("content"), str):
        fields["title"] = changes["content"] if len(changes["content"]) <= 300 else memory.title
    if memory.kind == "knowledge" and "type" in changes:
        fields["type"] = choose("knowledge_type", changes["type"])
    elif str(changes.get("type")).strip() in KNOWLEDGE_TYPES:
        raise InvalidInput("type", "an observation cannot become knowledge. Save it as knowledge instead.")
    if "concepts" in changes:
        fields["concepts"] = labels("concepts", changes["concepts"])
    if "files" in changes:
        paths = project_paths("files", changes["files"], root)
        modified = [path for path in paths if path in memory.files_modified or memory.type == "file-write"]
        fields |= {"files_modified": modified, "files_read": [path for path in paths if path not in modified]}
    fields |= {name: project_paths(name, changes[name], root) for name in _FILE_LISTS if name in changes}
    beside = {name: value for name, value in changes.items() if name not in _COMMON + _FILE_LISTS}
    pinned: dict[str, Any] = {"pinned": bool(beside.pop("pinned"))} if "pinned" in beside else {}
    checked = knowledge_fields(beside) if memory.kind == "knowledge" else prose(**beside)
    return replace(memory, details=replace(memory.details, **checked | pinned), **fields)


def _edit_summary(memory: Memory, changes: dict[str, Any]) -> Memory:
    """Return a summary with its six fields as edited. They are then someone's own text, and no longer rendered."""
    old = memory.details_as(Summary)
    texts = {name: text for name, text in changes.items() if name in SUMMARY_FIELDS}
    if "content" in changes:
        check_text("content", changes["content"], required=True)
        texts = fields_as_edited(changes["content"]) | texts
    made = summary_draft(Summary(**vars(old) | prose(**texts)), memory.project_id, memory.origin)
    has_own_title = memory.reworded_by and memory.title != summary_title(old)
    title = changes.get("title", memory.title if has_own_title else made.title)
    return replace(memory, title=title, content=made.content, details=made.details)

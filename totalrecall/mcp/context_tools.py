"""RecCall's tools for named contexts."""

import json
from typing import Literal

from pydantic import Field

from totalrecall.language.text import one_line
from totalrecall.mcp.toolbox import MAX_REPLY, Call, ProjectTool, Tool, head_of, size_of
from totalrecall.model.records import MAX_QUERY
from totalrecall.operations.contexts import Library
from totalrecall.operations.wire import Context, ConversationMessage, Fields, Filters


def _listing(contexts: list[Context]) -> str:
    rows = [
        c.model_dump(include={"id", "name", "tags", "type", "source"})
        | ({"description": one_line(c.description, 200)} if c.description else {})
        for c in contexts
    ]
    reply: dict[str, object] = {"count": len(rows), "contexts": rows}
    while size_of(text := json.dumps(reply, ensure_ascii=False)) > MAX_REPLY:
        del rows[len(rows) * 9 // 10 :]
        reply["note"] = "Not all of them fit. Narrow the list with rec_context_search."
    return text


class _Creates(ProjectTool):
    effect = "adds"
    context_name: str = Field(alias="name")
    source: Literal["local", "global"] = Field("local", description="global: in every project.")
    tags: list[str] | None = None
    category: str | None = None
    description: str | None = None

    def fields(self) -> Fields:
        return Fields.model_validate(self.model_dump(by_alias=True))


class Create(_Creates):
    """Save reusable Markdown under a name: a template, a checklist, a guideline."""

    name = "rec_context_create"
    content: str
    repository: str | None = None

    def run(self, call: Call) -> str:
        return Library(call.core).create(call.project(self.project), self.fields()).describe("Created")


class FromConversation(_Creates):
    """Save what a conversation came to under a name: its decisions, topics and code."""

    name = "rec_context_from_conversation"
    explained_by = Create
    messages: list[ConversationMessage] | None = Field(None, description="Leave out for this session's own.")

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        session = call.session(project) if self.messages is None else None
        return Library(call.core).from_conversation(project, self.fields(), self.messages, session).describe("Created")


class Update(ProjectTool):
    """Change a named context. A change of content keeps the old version."""

    name = "rec_context_update"
    effect = "adds"

    identifier: str
    fields: Fields
    changes: str = Field("", description="Describes the new version.")
    base_version: str | None = Field(None, description="The version that you read, so that no later one is lost.")

    def run(self, call: Call) -> str:
        updated = Library(call.core).update(
            call.project(self.project), self.identifier, self.fields, self.changes, base_version=self.base_version
        )
        return updated.describe("Updated")


class Get(ProjectTool):
    """Read a named context, by its name or ctx_ id."""

    name = "rec_context_get"
    identifier: str
    offset: int = Field(0, ge=0, description="Where to go on reading, if a reply was cut.")

    def run(self, call: Call) -> str:
        library, project = Library(call.core), call.project(self.project)
        context = library.get(project, self.identifier) if self.offset else library.use(project, self.identifier, "mcp")
        rest = context.content[self.offset :]
        if size_of(rest) <= MAX_REPLY:
            return rest
        shown = head_of(rest, MAX_REPLY - 100)
        return f"{shown}\n\nFor the rest, call rec_context_get with offset={self.offset + len(shown)}."


class List(ProjectTool):
    """List the named contexts."""

    name = "rec_context_list"
    source: Literal["local", "global", "remote", "all"] = "all"
    type: Literal["static", "dynamic", "hybrid", "all"] = "all"
    category: str | None = None
    tags: list[str] | None = None

    def run(self, call: Call) -> str:
        return _listing(Library(call.core).listing(call.project(self.project), Filters.model_validate(self)))


class Search(List):
    """Find named contexts by keyword and meaning."""

    name = "rec_context_search"
    explained_by = List
    query: str = Field(max_length=MAX_QUERY)

    def run(self, call: Call) -> str:
        return _listing(Library(call.core).search(call.project(self.project), self.query, Filters.model_validate(self)))


class Delete(ProjectTool):
    """Erase a named context for good, with its versions."""

    name = "rec_context_delete"
    effect = "destroys"
    id: str

    def run(self, call: Call) -> str:
        return Library(call.core).delete(call.project(self.project), self.id).describe()


TOOLS: list[type[Tool]] = [Create, Update, Get, Search, List, Delete, FromConversation]

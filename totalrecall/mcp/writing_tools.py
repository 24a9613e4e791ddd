"""The tools that write."""

from typing import Literal

from pydantic import ConfigDict, Field

from totalrecall.mcp.toolbox import Call, Id, ProjectTool, Tool
from totalrecall.memory.kinds import KNOWLEDGE_FIELDS
from totalrecall.memory.records import MAX_TITLE, KnowledgeType
from totalrecall.recall import pages


class StoreKnowledge(ProjectTool):
    """Save something that later sessions must know. Every session in the project is told it at its start."""

    name = "store_knowledge"
    effect = "adds"
    always_loaded = True
    knowledge_type: KnowledgeType = Field(
        description="constraint: a rule to keep. decision: a choice made. heuristic: a tip. rejected: a dead end."
    )
    title: str = Field(max_length=MAX_TITLE, description="The point, in one line.")
    content: str
    reason: str | None = Field(None, description="Why it was decided or rejected.")
    alternatives: list[str] | None = None
    severity: Literal["hard", "soft"] | None = None
    context: str | None = Field(None, description="When a heuristic applies.")
    confidence: Literal["high", "medium", "low"] | None = None
    concepts: list[str] | None = None
    files: list[str] | None = Field(None, description="The files that it is about.")
    supersedes: Id | None = Field(None, description="The id of an entry that this one replaces.")
    scope: Literal["project", "global"] = Field("project", description="global: the user wants it in every project.")

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        saved = call.core.save.knowledge(
            project,
            knowledge_type=self.knowledge_type,
            title=self.title,
            content=self.content,
            metadata=self.model_dump(include=set(KNOWLEDGE_FIELDS)),
            concepts=self.concepts,
            files=self.files,
            supersedes=self.supersedes,
            scope=self.scope,
            session=call.session(project),
            origin="assistant",
        )
        return saved.describe("If it replaces that, make the same call again with supersedes set to that id.")


class SaveMemory(ProjectTool):
    """Save a finding that was hard to come by, so that search finds it later."""

    name = "save_memory"
    effect = "adds"
    title: str = Field(max_length=MAX_TITLE)
    content: str
    type: str = "research"
    concepts: list[str] | None = None

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        fields = self.model_dump(exclude={"project"})
        return call.core.save.observation(
            project, **fields, session=call.session(project), origin="assistant"
        ).describe()


class UpdateMemory(Tool):
    """Correct a memory. Only the fields given change."""

    name = "update_memory"
    effect = "destroys"
    model_config = ConfigDict(extra="forbid")  # or it would report a change that it did not make
    id: Id
    title: str | None = Field(None, max_length=MAX_TITLE)
    content: str | None = None
    type: str | None = None
    reason: str | None = None
    alternatives: list[str] | None = None
    severity: Literal["hard", "soft"] | None = None
    confidence: Literal["high", "medium", "low"] | None = None
    concepts: list[str] | None = None
    files: list[str] | None = None
    wrong: bool = Field(False, description="It is false, and must never be recalled again.")

    def run(self, call: Call) -> str:
        if self.wrong:
            return f"Marked wrong: {pages.heading(call.core.reviewing.judge(self.id, 'wrong'))}"
        return f"Updated {pages.heading(call.core.editing.update(self.id, self.model_dump(exclude={'id', 'wrong'})))}"


class ForgetMemory(Tool):
    """Erase a memory for good, with everything made from it. Use it when the user asks you to forget something."""

    name = "forget_memory"
    effect = "destroys"
    id: Id
    with_sources: bool = Field(False, description="Also erase the messages that it came from.")

    def run(self, call: Call) -> str:
        return call.core.forgetting.forget(self.id, with_sources=self.with_sources).describe()

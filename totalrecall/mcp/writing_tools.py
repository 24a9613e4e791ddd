"""The tools that write."""

from dataclasses import replace

from pydantic import ConfigDict, Field

from totalrecall.mcp.toolbox import Call, ProjectTool, Tool
from totalrecall.memory.records import CUT_KNOWLEDGE, SECRETS_REMOVED
from totalrecall.operations.forgetting import ForgetMany
from totalrecall.operations.models import takes
from totalrecall.operations.reviewing import Judge
from totalrecall.operations.writing import Edit, Forget, SaveKnowledge, SaveObservation
from totalrecall.recall import pages


@takes(SaveKnowledge)
class StoreKnowledge(ProjectTool):
    """Save something that later sessions must know. Every session in the project is told it at its start."""

    name = "store_knowledge"
    effect = "adds"
    always_loaded = True

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        saved = self.build(SaveKnowledge, project=project, session=call.session(project), origin="assistant").run(
            call.core
        )
        return saved.describe("If it replaces that, make the same call again with supersedes set to that id.")


@takes(SaveObservation, only=("title", "content", "type", "concepts"), defaults={"type": "research"})
class SaveMemory(ProjectTool):
    """Save a finding that was hard to come by, so that search finds it later."""

    name = "save_memory"
    effect = "adds"

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        save = self.build(SaveObservation, project=project, session=call.session(project), origin="assistant")
        return save.run(call.core).describe()


@takes(Edit)
class UpdateMemory(Tool):
    """Correct a memory. Only the fields given change."""

    name = "update_memory"
    effect = "destroys"
    model_config = ConfigDict(extra="forbid")  # or it would report a change that it did not make
    wrong: bool = Field(False, description="It is false, and must never be recalled again.")

    def run(self, call: Call) -> str:
        if self.wrong:
            return f"Marked wrong: {pages.heading(self.build(Judge, verdict='wrong').run(call.core))}"
        edit = self.build(Edit)
        memory = edit.run(call.core, by="assistant")
        lines = [f"Updated {pages.heading(memory)}"]
        if edit.removes_secrets:
            lines.append(SECRETS_REMOVED)
        if memory.is_cut_in_briefing:
            lines.append(CUT_KNOWLEDGE)
        return "\n".join(lines)


@takes(Forget)
class ForgetMemory(Tool):
    """Erase a memory for good, with everything made from it. Use it when the user asks you to forget something."""

    name = "forget_memory"
    effect = "destroys"

    def run(self, call: Call) -> str:
        return self.build(Forget).run(call.core).describe()


@takes(ForgetMany)
class ForgetMemories(Tool):
    """Erase all that holds a text, or belongs to a session, project or time. Show the user the preview first."""

    name = "forget_many"
    effect = "destroys"
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would erase more

    def run(self, call: Call) -> str:
        many = self.build(ForgetMany)
        sweep = replace(many, in_project=many.in_project and call.project(many.in_project)).run(call.core)
        is_preview = sweep.by_kind and not sweep.forgotten
        return sweep.describe() + ("\nIf the user agrees, call again with confirm." if is_preview else "")


TOOLS: list[type[Tool]] = [StoreKnowledge, SaveMemory, UpdateMemory, ForgetMemory, ForgetMemories]

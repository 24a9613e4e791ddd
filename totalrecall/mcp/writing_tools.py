"""The tools that write."""

from dataclasses import replace

from pydantic import ConfigDict, Field

from totalrecall.errors import InvalidInput
from totalrecall.mcp.toolbox import Call, ProjectTool, Tool
from totalrecall.model.records import CUT_KNOWLEDGE, SECRETS_REMOVED
from totalrecall.operations.dashboard import lineage_of
from totalrecall.operations.forgetting import Forget, ForgetMany
from totalrecall.operations.models import takes
from totalrecall.operations.projects import project_named
from totalrecall.operations.reading import look_at
from totalrecall.operations.results import pages
from totalrecall.operations.reviewing import Judge
from totalrecall.operations.writing import Edit, SaveKnowledge, SaveObservation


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
    """Correct a memory. Only the fields given change; most are those of store_knowledge."""

    name = "update_memory"
    explained_by = StoreKnowledge
    effect = "destroys"
    model_config = ConfigDict(extra="forbid")  # or it would report a change that it did not make
    wrong: bool = Field(False, description="It is false, and must never be recalled again.")

    @property
    def stores_text(self) -> bool:
        return not self.wrong

    def run(self, call: Call) -> str:
        if self.wrong:
            return f"Marked wrong: {pages.heading(self.build(Judge, verdict='wrong').run(call.core))}"
        edit = self.build(Edit)
        before = lineage_of(call.core, look_at(edit.id).one(call.core))
        memory = edit.run(call.core, by="assistant")
        lines = [f"Updated {pages.heading(memory)}"]
        if earlier := set(lineage_of(call.core, memory).predecessors) - set(before.predecessors):
            lines.append(f"Its earlier text is kept in history as #{max(earlier)}.")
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


@takes(ForgetMany, without=("in_project",))
class ForgetMemories(ProjectTool):
    """Erase what in this project holds a text, or belongs to a session or time. Show the user the preview first."""

    name = "forget_many"
    explained_by = ForgetMemory
    effect = "destroys"
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would erase more

    def run(self, call: Call) -> str:
        here = call.project(None)
        if self.project is not None and (
            not self.project
            or project_named(call.core, call.project(self.project)).id != project_named(call.core, here).id
        ):
            raise InvalidInput(
                "project", "must be the current one. For another, the user can run `totalrecall forget`."
            )
        many = self.build(ForgetMany, asking_session=call.session(here))
        if many.has_filter or self.project:
            many = replace(many, in_project=here)
        sweep = replace(many, confirm=many.confirm and many.token is not None).run(call.core)
        if sweep.by_kind and not sweep.forgotten:
            advice = f'Nothing is erased yet. If the user agrees, call again with confirm and token "{sweep.token}".'
            return f"{sweep.describe()}\n{advice}"
        return sweep.describe()


TOOLS: list[type[Tool]] = [StoreKnowledge, SaveMemory, UpdateMemory, ForgetMemory, ForgetMemories]

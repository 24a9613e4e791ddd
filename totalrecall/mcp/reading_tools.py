"""The tools that read."""

from typing import Literal

from pydantic import Field

from totalrecall.errors import NotFound
from totalrecall.language.text import count, one_line, some_of
from totalrecall.mcp.toolbox import MAX_REPLY, Call, Id, ProjectTool, Tool, fit, head_of, size_of
from totalrecall.memory.records import MAX_QUERY, UNKNOWN_PROJECT, Scope
from totalrecall.recall import pages
from totalrecall.upkeep.report_formats import as_markdown

_OPEN = "Open any id with get_observations."


class SemanticSearch(ProjectTool):
    """Find memories by meaning, when you do not know the words that they use."""

    name = "semantic_search"
    query: str = Field(max_length=MAX_QUERY)
    limit: int = Field(10, ge=1, le=100)

    def run(self, call: Call) -> str:
        return self._search(call, Scope(project_id=call.project_id(self.project), with_global=True))

    def _search(self, call: Call, scope: Scope) -> str:
        core = call.core
        hits = core.search.find(self.query, scope, self.limit)
        place = "any project" if scope.project_id is None else core.projects.name_of(call.project(self.project))
        how = "" if core.indexer.is_ready else " (by keyword only)"
        if not hits:
            others = [project.name for project in core.store.projects.all()]
            unknown = scope.project_id == UNKNOWN_PROJECT and others
            hint = f"Projects with memories: {some_of(others, 20)}." if unknown else "Try other words."
            return f"Nothing found in {place}{how}. {hint}"
        lines = [
            f"- {pages.listing_line(hit.memory, core.clock(), self.query)}"
            + f" [{hit.memory.project}]" * (scope.project_id is None)
            for hit in hits
        ]
        heading = f"{count(len(hits), 'result')} in {place}{how}:"
        return fit(heading, lines, lambda left: f"{left} more did not fit; narrow the query. " * bool(left) + _OPEN)


class Search(SemanticSearch):
    """Search earlier sessions and saved knowledge, by keyword and meaning. Gives ids with one-line snippets."""

    name = "search"
    always_loaded = True
    limit: int = Field(20, ge=1, le=100)
    type: str | None = Field(None, description="Only this type, such as decision, constraint, command or summary.")
    all_projects: bool = False
    history: bool = Field(False, description="Also what was superseded or marked wrong.")

    def run(self, call: Call) -> str:
        project_id = None if self.all_projects else call.project_id(self.project)
        scope = Scope(project_id=project_id, with_global=True, type=self.type or None, history=self.history)
        return self._search(call, scope)


class GetObservations(Tool):
    """Read memories whole, by the #ids that a briefing or a search gave."""

    name = "get_observations"
    always_loaded = True
    ids: list[Id] = Field(min_length=1, max_length=100)
    offset: int = Field(0, ge=0, description="Where to go on reading the first entry, if a reply was cut.")

    def run(self, call: Call) -> str:
        memories = call.core.reading.open(self.ids)
        found, heir_of = {memory.id for memory in memories}, call.core.store.memories.heir_of
        missing = some_of([f"#{id}" for id in self.ids if heir_of(id) not in found], 10)
        if not memories:
            raise NotFound(f"{missing} not found. Use search to find ids.")
        parts = [f"Not found: {missing}"] * bool(missing)
        room = MAX_REPLY - 300 - len(str(self.ids)) - len(missing)
        for position, memory in enumerate(memories):
            start = 0 if position else self.offset
            page = f"## {pages.heading(memory)}\n{pages.body(memory)}"[start:]
            if size_of(page) > room:
                rest = f"ids={[later.id for later in memories[position:]]}"
                if position == 0:
                    shown = head_of(page, room)
                    parts.append(shown)
                    rest += f", offset={start + len(shown)}"
                parts.append(f"For the rest, call get_observations with {rest}.")
                break
            parts.append(page)
            room -= size_of(page) + 2
        return "\n\n".join(parts) or "That is the end of this entry."


class Timeline(Tool):
    """See what happened just before and after a memory."""

    name = "timeline"
    anchor: Id
    depth_before: int = Field(5, ge=0, le=50)
    depth_after: int = Field(5, ge=0, le=50)

    def run(self, call: Call) -> str:
        memories = call.core.reading.timeline(self.anchor, self.depth_before, self.depth_after)
        width = MAX_REPLY // len(memories) - 15  # shorter lines, so that the anchor is never cut off
        lines = [
            f"- {one_line(pages.listing_line(memory, call.core.clock()), width)}"
            + " <- here" * (memory.id == self.anchor)
            for memory in memories
        ]
        return fit("Oldest first:", lines, lambda left: f"{left} later ones did not fit. " * bool(left) + _OPEN)


class GetContext(ProjectTool):
    """Get the project's briefing: standing knowledge, and where work stopped. Call it first if you were given none."""

    name = "get_context"

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        briefing = call.core.next_briefing(project, most_tokens=MAX_REPLY // 4)
        return briefing or f"Nothing is remembered for {call.core.projects.name_of(project)} yet."


class ResumeSession(ProjectTool):
    """Get the last checkpoint of the project, or of one session: task, progress, next steps and files."""

    name = "resume_session"
    session_id: Id | None = None

    def run(self, call: Call) -> str:
        checkpoints, project = call.core.store.checkpoints, call.project(self.project)
        if self.session_id is None:
            # The caller's own checkpoint would only say that it has asked to resume.
            caller = call.core.store.sessions.with_key(call.session(project) or "")
            project_id = call.core.projects.id_of(project)
            checkpoint = checkpoints.latest_of_project(project_id, outside_session=caller.id if caller else None)
            checkpoint = checkpoint or checkpoints.latest_of_project(project_id)
        else:
            checkpoint = checkpoints.latest_of_session(call.core.save.session_with_id(self.session_id).id)
        return f"{pages.checkpoint_page(checkpoint)}\n{_OPEN}" if checkpoint else "There is no checkpoint yet."


class GenerateReport(ProjectTool):
    """Report the last week's or month's work, learnings, next steps and most changed files."""

    name = "generate_report"
    period: Literal["weekly", "monthly"] = "weekly"

    def run(self, call: Call) -> str:
        if self.project:
            call.core.projects.require(call.project(self.project))
        heading, *lines = as_markdown(call.core.reports.report(call.project_id(self.project), self.period)).split("\n")
        rest = f"For the whole report, run `totalrecall report --period {self.period}`."
        return fit(heading, lines, lambda left: rest * bool(left))


class EmbeddingStats(Tool):
    """See how much of the memory can be searched by meaning."""

    name = "embedding_stats"

    def run(self, call: Call) -> str:
        indexer = call.core.indexer
        stats = indexer.stats()
        model = f"Model: {call.core.embedder.name}."
        if not indexer.is_ready:
            model = (
                f"Search is by keyword only. {indexer.problem or 'The worker is stopped, or still loading the model.'}"
            )
        return f"{stats.embedded:,} of {stats.total:,} memories are embedded ({stats.percentage}%). {model}"

"""The tools that read."""

from dataclasses import replace

from pydantic import Field

from totalrecall.errors import NotFound
from totalrecall.language.text import count, one_line, some_of
from totalrecall.mcp.toolbox import MAX_REPLY, Call, ProjectTool, Tool, fit, head_of, size_of
from totalrecall.model.records import UNKNOWN_PROJECT, Memory
from totalrecall.operations import reading, searching
from totalrecall.operations.briefing import Brief
from totalrecall.operations.models import takes
from totalrecall.operations.projects import ListProjects, project_named
from totalrecall.operations.results import as_markdown, pages, speaker_of
from totalrecall.operations.sessions import ListTasks, Resume
from totalrecall.operations.upkeep import MakeReport

_AROUND = 3500  # characters of conversation that come with a memory which is opened by itself
_OPEN = "Open any id with get_observations."


def _results(call: Call, search: searching.Answer) -> str:
    core, by_meaning = call.core, searching.embeddings(call.core).is_ready
    search = replace(search, asking_session=call.session(call.project(None)))
    footer = _OPEN if by_meaning else f"Found by keyword only. {_OPEN}"
    if quoted := search.quoted(core, reserved=len(footer) + 1):
        return f"{head_of(quoted, MAX_REPLY - 100)}\n{footer}"
    place = "any project" if search.project is None else project_named(core, search.project).name
    how = "" if by_meaning else " (by keyword only)"
    others = [project.name for project in ListProjects().run(core)]
    unknown = search.project_id(core) == UNKNOWN_PROJECT and others
    hint = f"Projects with memories: {some_of(others, 20)}." if unknown else search.advice(core) or "Try other words."
    return f"Nothing found in {place}{how}. {hint}"


@takes(searching.Answer, only=("query", "limit"), defaults={"limit": 10})
class SemanticSearch(ProjectTool):
    """Find memories by meaning, when their words are unknown."""

    name = "semantic_search"

    def run(self, call: Call) -> str:
        return _results(call, self.build(searching.Answer, project=call.project(self.project)))


@takes(searching.Answer, without=("mode", "start", "end"), highest={"characters": MAX_REPLY - 200})
class Search(ProjectTool):
    """Search earlier sessions and saved knowledge, by keyword and meaning. Quotes the best passages, with ids."""

    name = "search"
    always_loaded = True
    all_projects: bool = False

    def run(self, call: Call) -> str:
        project = None if self.all_projects else call.project(self.project)
        return _results(call, self.build(searching.Answer, project=project))


def _said(memory: Memory) -> str:
    return f"{speaker_of(memory)} (#{memory.id}): {memory.content}"


@takes(reading.Open)
class GetObservations(Tool):
    """Read memories whole, by the #ids that a briefing or a search gave. One id alone comes with the talk around it."""

    name = "get_observations"
    always_loaded = True
    offset: int = Field(0, ge=0, description="Where to go on reading the first entry, if a reply was cut.")

    def run(self, call: Call) -> str:
        opening = self.build(reading.Open)
        memories = opening.run(call.core)
        missing = some_of([f"#{id}" for id in opening.not_among(call.core, memories)], 10)
        if not memories:
            raise NotFound(f"{missing} not found. Use search to find ids.")
        parts = [f"Not found: {missing}"] if missing else []
        room = MAX_REPLY - 300 - len(str(opening.ids)) - len(missing)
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
        if len(opening.ids) == 1 and not self.offset and room > 0 and len(parts) == 1:
            around = reading.talk_around(call.core, memories[0], min(room, _AROUND))
            parts += ["### Said around it", *map(_said, around)] if around else []
        return "\n\n".join(parts) or "That is the end of this entry."


@takes(reading.Timeline)
class Timeline(Tool):
    """See what happened just before and after a memory."""

    name = "timeline"

    def run(self, call: Call) -> str:
        timeline = self.build(reading.Timeline)
        memories = timeline.run(call.core)
        width = MAX_REPLY // len(memories) - 15  # shorter lines, so that the anchor is never cut off
        lines = []
        for memory in memories:
            line = f"- {one_line(pages.timeline_line(memory), width)}"
            lines.append(f"{line} <- here" if memory.id == timeline.anchor else line)
        return fit("Oldest first:", lines, lambda left: f"{left} later ones did not fit.", _OPEN)


class GetContext(ProjectTool):
    """Get the project's briefing: standing knowledge, and where work stopped. Call it first if you were given none."""

    name = "get_context"

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        briefing = Brief(project=project, most_tokens=MAX_REPLY // 4).run(call.core)
        return briefing.render() or f"Nothing is remembered for {briefing.project} yet."


@takes(Resume)
class ResumeSession(ProjectTool):
    """Get the last checkpoint of the project, or of one session: task, progress, next steps and files."""

    name = "resume_session"

    def run(self, call: Call) -> str:
        project = call.project(self.project)
        checkpoint = self.build(Resume, project=project, asking_session=call.session(project)).run(call.core)
        return f"{pages.checkpoint_page(checkpoint)}\n{_OPEN}" if checkpoint else "There is no checkpoint yet."


@takes(ListTasks)
class GetTasks(ProjectTool):
    """List a session's tasks: what was asked, the outcome, commits, decisions, what was given up and what is open."""

    name = "get_tasks"

    def run(self, call: Call) -> str:
        tasks = self.build(ListTasks, project=call.project(self.project)).run(call.core)
        if not tasks:
            return "There are no tasks yet."
        heading = f"{count(len(tasks), 'task')} of session {tasks[0].session}:"
        entries = [f"- {pages.task_page(task)}" for task in tasks]
        return fit(heading, entries, lambda left: f"{left} later ones did not fit.", _OPEN)


@takes(MakeReport, only=("period",))
class GenerateReport(ProjectTool):
    """Report what was finished, decided and left open in the last week or month."""

    name = "generate_report"

    def run(self, call: Call) -> str:
        report = self.build(MakeReport, project=call.project(self.project), must_exist=bool(self.project))
        heading, *lines = as_markdown(report.run(call.core), most=8).split("\n")
        return fit(
            heading, lines, lambda _: f"For the whole report, run `totalrecall report --period {report.period}`."
        )


class EmbeddingStats(Tool):
    """See how much of the memory can be searched by meaning."""

    name = "embedding_stats"

    def run(self, call: Call) -> str:
        stats = searching.embeddings(call.core)
        model = f"Model: {stats.model}."
        if not stats.is_ready:
            model = (
                f"Search is by keyword only. {stats.problem or 'The worker is stopped, or still loading the model.'}"
            )
        return f"{stats.embedded:,} of {stats.total:,} memories are embedded ({stats.percentage}%). {model}"


TOOLS: list[type[Tool]] = [
    Search,
    SemanticSearch,
    GetObservations,
    Timeline,
    GetContext,
    ResumeSession,
    GetTasks,
    GenerateReport,
    EmbeddingStats,
]

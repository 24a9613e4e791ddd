"""Routes for projects."""

from flask import Response
from pydantic import BaseModel

from totalrecall.exchange.legacy.rows import ObservationRow, SummaryRow
from totalrecall.memory.records import OBSERVATIONS
from totalrecall.operations import upkeep
from totalrecall.upkeep.report_json import CamelCase
from totalrecall.worker.api.common import ByProject, blueprint, respond, returns
from totalrecall.worker.state import core

api = blueprint("projects")


class Renaming(CamelCase):
    display_name: str


class Renamed(BaseModel):
    ok: bool = True
    project_name: str
    display_name: str | None


class ProjectContext(BaseModel):
    project: str
    observations: list[ObservationRow]
    summaries: list[SummaryRow]


@api.get("/api/projects", responses=returns(list[str], "ProjectNames"))
def list_projects() -> Response:
    """The projects' names."""
    return respond([project.name for project in upkeep.list_projects(core())])


@api.get("/api/project-aliases", responses=returns(dict[str, str], "DisplayNames"))
def display_names() -> Response:
    """The names that projects are shown under, where one was set."""
    return respond(
        {project.name: project.display_name for project in upkeep.list_projects(core()) if project.display_name}
    )


@api.put("/api/project-aliases/<path:project>", responses={200: Renamed})
def set_display_name(path: ByProject, body: Renaming) -> Response:
    """Set the name that a project is shown under."""
    project = core().projects.set_display_name(path.project, body.display_name)
    return respond(Renamed(project_name=project.name, display_name=project.display_name))


@api.get("/api/context/<path:project>", responses={200: ProjectContext})
def context(path: ByProject) -> Response:
    """A project's last 20 observations and 5 summaries."""
    reading, project_id = core().reading, path.project_id
    observations = list(map(ObservationRow.of, reading.recent(project_id, OBSERVATIONS, 20)))
    summaries = list(map(SummaryRow.of, reading.recent(project_id, ("summary",), 5)))
    return respond(ProjectContext(project=path.project, observations=observations, summaries=summaries))

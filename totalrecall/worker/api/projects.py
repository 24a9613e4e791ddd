"""Routes for projects."""

from flask import Response
from pydantic import BaseModel

from totalrecall.model.records import OBSERVATIONS
from totalrecall.operations.projects import LinkProjects, ListProjects, SetDisplayName
from totalrecall.operations.reading import ListMemories
from totalrecall.operations.wire import CamelCase, ObservationRow, SummaryRow
from totalrecall.worker.api.common import ByProject, blueprint, caught_up, respond, returns
from totalrecall.worker.state import core

api = blueprint("projects")


class Renaming(CamelCase):
    display_name: str


class Renamed(BaseModel):
    ok: bool = True
    project_name: str
    display_name: str | None


class Link(BaseModel):
    project: str
    other: str
    linked: bool = True


class ProjectContext(BaseModel):
    project: str
    observations: list[ObservationRow]
    summaries: list[SummaryRow]


@api.get("/api/projects", responses=returns(list[str], "ProjectNames"))
def list_projects() -> Response:
    """The projects' names."""
    return respond([project.name for project in ListProjects().run(core())])


@api.get("/api/project-aliases", responses=returns(dict[str, str], "DisplayNames"))
def display_names() -> Response:
    """The names that projects are shown under, where one was set."""
    return respond(
        {project.name: project.display_name for project in ListProjects().run(core()) if project.display_name}
    )


@api.put("/api/project-aliases/<path:project>", responses={200: Renamed})
def set_display_name(path: ByProject, body: Renaming) -> Response:
    """Set the name that a project is shown under."""
    project = SetDisplayName(project=path.project, display_name=body.display_name).run(core())
    return respond(Renamed(project_name=project.name, display_name=project.display_name))


@api.get("/api/project-links", responses=returns(dict[str, list[str]], "ProjectLinks"))
def links() -> Response:
    """The projects that each project is linked with."""
    return respond(ListProjects().links(core()))


@api.put("/api/project-links", responses={200: Link})
def set_link(body: Link) -> Response:
    """Link two projects, or unlink them."""
    one, other = LinkProjects(one=body.project, other=body.other, holds=body.linked).run(core())
    return respond(Link(project=one.name, other=other.name, linked=body.linked))


@api.get("/api/context/<path:project>", responses={200: ProjectContext})
def context(path: ByProject) -> Response:
    """A project's last 20 observations and 5 summaries."""
    observations = list(
        map(ObservationRow.of, path.build(ListMemories, kinds=OBSERVATIONS, limit=20).run(caught_up()).data)
    )
    summaries = list(map(SummaryRow.of, path.build(ListMemories, kinds=("summary",), limit=5).run(core()).data))
    return respond(ProjectContext(project=path.project, observations=observations, summaries=summaries))

"""Naming, listing and merging projects."""

import os
from dataclasses import dataclass, replace

from totalrecall.core import Core
from totalrecall.errors import InvalidInput
from totalrecall.model.records import GLOBAL_PROJECT, UNKNOWN_PROJECT, Project
from totalrecall.progress import BackgroundWork
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.exclusions import excluded_place
from totalrecall.projects.matching import Suggestion
from totalrecall.settings import Settings


@dataclass(frozen=True)
class Named:
    """A project as someone named it. It need not exist yet."""

    reference: str  # which means the same from any folder
    name: str
    id: int

    @property
    def is_known(self) -> bool:
        return self.id != UNKNOWN_PROJECT


def project_named(core: Core, given: str, near: str | None = None) -> Named:
    """Resolve a name or a folder. An ambiguous name is settled in favour of the project around the folder `near`."""
    reference = core.projects.settle(given, near) if near else given
    project = core.projects.find(reference)
    return (
        Named(reference, project.name, project.id)
        if project
        else Named(reference, core.projects.name_of(reference), UNKNOWN_PROJECT)
    )


def doubt_about_reading(core: Core, reference: str, given: str | None) -> str:
    """Return why a project that is about to be read may not be the one meant, or else nothing."""
    if os.path.isabs(reference):
        core.placing.claim_history(reference)
    if core.projects.find(reference):
        return ""
    if given:
        return f"No project is called {given!r}. `totalrecall projects` lists them."
    if (other := core.projects.namesake_of(reference)) and other.root:
        return (
            f"The project {other.name} is in {other.root}, not in this folder. To read it, add --project {other.name}"
        )
    # A repository that is new has no history yet, which needs no explaining.
    is_outside = os.path.isabs(reference) and not Checkout.at(reference).git_dir
    return "This folder is in no project. Go to a repository, or add --project NAME." if is_outside else ""


def excluded_around(settings: Settings, folder: str) -> str | None:
    """Return the excluded folder that this one is in, if any."""
    return excluded_place(folder, Checkout.at(folder), settings.excluded) if settings.excluded else None


def upstream_of(core: Core, project_id: int) -> str | None:
    """Return the address of a project's `upstream` remote, or else of its usual one."""
    project = core.store.projects.get(project_id)
    folder = core.projects.folder_of(project) if project else None
    return Checkout.at(folder).remote("upstream") if folder else None


def folder_of_caller(core: Core, folder: str, editor: str | None) -> str:
    """Return where an MCP server's editor is at work. Some editors start the server outside the project."""
    if not editor or Checkout.at(folder).git_dir:
        return folder
    core.catch_up()
    latest = core.store.sessions.latest_in(editor)
    return (latest and latest.root) or folder


@dataclass(frozen=True, kw_only=True)
class ListProjects:
    with_folders: bool = False  # look where each one's files are now

    def run(self, core: Core) -> list[Project]:
        projects = core.store.projects.all()
        return (
            [replace(one, root=core.projects.folder_of(one) or one.root) for one in projects]
            if self.with_folders
            else projects
        )

    def links(self, core: Core) -> dict[str, list[str]]:
        """Return the names of each project's linked projects, by its own name."""
        projects = core.store.projects
        return {one.name: [other.name for other in projects.linked_to(one.id)] for one in projects.all()}

    def merges(self, core: Core) -> tuple[list[Suggestion], BackgroundWork | None]:
        """Return the merges that seem due. During an import there are none, as a later transcript may make them."""
        importing = core.backlog.progress()
        return [] if importing else core.placing.joining.suggestions(), importing


@dataclass(frozen=True, kw_only=True)
class MergeProjects:
    source: str
    target: str

    def preview(self, core: Core) -> tuple[Project, Project]:
        return core.projects.require(self.source), core.projects.require(self.target)

    def run(self, core: Core) -> Project:
        with core.store.transaction():
            old, kept = self.preview(core)
            if old.id == kept.id or GLOBAL_PROJECT in (old.id, kept.id):
                raise InvalidInput("project", "name two different projects.")
            if core.store.hub.share_of(old.id) or core.store.hub.share_of(kept.id):
                raise InvalidInput(
                    "project",
                    "merging would change what the hub gets. Run `totalrecall sync hub unshare` on both first.",
                )
            core.projects.absorb(old, kept)
            return core.projects.require(kept.name)


@dataclass(frozen=True, kw_only=True)
class LinkProjects:
    """Lets search and recall in each of two projects reach the other, or ends that."""

    one: str
    other: str
    holds: bool = True

    def run(self, core: Core) -> tuple[Project, Project]:
        with core.store.transaction():
            one, other = (
                core.projects.ensure(given)
                if os.path.isabs(given) and os.path.isdir(given)
                else core.projects.require(given)
                for given in (self.one, self.other)
            )
            if one.id == other.id or GLOBAL_PROJECT in (one.id, other.id):
                raise InvalidInput("project", "name two different projects.")
            core.store.projects.set_link(one.id, other.id, holds=self.holds)
            return one, other


@dataclass(frozen=True, kw_only=True)
class SetDisplayName:
    project: str
    display_name: str

    def run(self, core: Core) -> Project:
        return core.projects.set_display_name(self.project, self.display_name)

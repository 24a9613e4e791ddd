"""Why a file is as it is, what became of a name, and how things are run."""

import os
import posixpath
import re
from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.errors import InvalidInput
from totalrecall.language.text import printable, some_of, well_formed
from totalrecall.memory.checks import check_number, check_text
from totalrecall.memory.paths import relative_path
from totalrecall.model.records import MAX_ID, MAX_TITLE, UNKNOWN_PROJECT, Scope
from totalrecall.operations.declaring import About
from totalrecall.operations.filters import InProject
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.blame import Blame, blame
from totalrecall.recall.how import Routine, routines
from totalrecall.recall.term_history import TermHistory, history_of_term

_LONGEST_PATH = 4096
_MOST_NAMED = 10
_WITH_LINE = re.compile(r"(.+?)(?::(\d{1,9})(?::\d+)?)?", re.DOTALL)  # compilers add a column


@dataclass(frozen=True, kw_only=True)
class BlameFile(InProject):
    """Newest first."""

    path: Annotated[str, About("A file, or one of its lines as PATH:LINE.")]
    limit: Annotated[int, About("How many tasks.", low=1, high=100)] = 10

    def run(self, core: Core) -> Blame:
        check_text("path", self.path, _LONGEST_PATH, required=True)
        check_number("limit", self.limit, 1, 100)
        parts = _WITH_LINE.fullmatch(well_formed(self.path).strip().replace("\\", "/"))
        if not parts or "\0" in self.path or (parts[2] and not int(parts[2])):
            raise InvalidInput("path", "must be a file, or a file and a line from 1 up, as in src/cart.py:12.")
        given = os.path.expanduser(parts[1])
        project_id, folder = self._place(core, given)
        checkout = core.projects.widened(Checkout.at(folder)) if folder else None
        if checkout:
            path = _from_root(core, project_id, given, folder, checkout.root)
        else:
            path = _anywhere(core, project_id, given) or posixpath.normpath(given)
        return blame(core.store, project_id, checkout, path, int(parts[2]) if parts[2] else None, self.limit)

    def _place(self, core: Core, path: str) -> tuple[int, str | None]:
        """Return the project and path that are meant. An absolute path says by itself which project is meant."""
        if os.path.isabs(path) and (owner := core.projects.find(os.path.dirname(path))):
            return owner.id, os.path.dirname(path)
        if self.project is None:
            raise InvalidInput("project", "is needed, unless the path is absolute and lies in a known project.")
        project = core.projects.find(self.project)
        if os.path.isabs(self.project):
            return project.id if project else UNKNOWN_PROJECT, self.project
        return (project.id, core.projects.folder_of(project)) if project else (UNKNOWN_PROJECT, None)


def _from_root(core: Core, project_id: int, given: str, folder: str | None, root: str) -> str:
    """Return a path from the project's root.

    A relative path starts at the working folder or, if nothing is known there, at the root or in any folder.
    """
    readings = [relative_path(given, root, folder), relative_path(given, root)]
    on_disk = [path for path in readings if os.path.lexists(os.path.join(root, path))]
    recorded = (path for path in readings if core.store.file_links.changing(path, project_id, MAX_ID, 1))
    path = on_disk[0] if on_disk else next(recorded, None) or _anywhere(core, project_id, given) or readings[0]
    if os.path.isdir(os.path.join(root, path)):
        raise InvalidInput("path", f"{given} is a folder. Name one file.")
    return path


def _anywhere(core: Core, project_id: int, given: str) -> str | None:
    """Return the one changed file whose path ends so, unless there has been one at that very path."""
    links = core.store.file_links
    found = links.changed_paths_ending(given, project_id)
    if found and links.to_file(given, Scope(project_id=project_id), 1):
        return None
    if len(found) > 1:
        raise InvalidInput("path", f"{given} could be {some_of(found, _MOST_NAMED)}. Name one of them.")
    return next(iter(found), None)


@dataclass(frozen=True, kw_only=True)
class ListRoutines(InProject):
    """Commonest and most recent first."""

    topic: Annotated[
        str | None, About("test, lint, types, build, run, or any word of a command.", blank_is_unset=True)
    ] = None
    limit: Annotated[int, About("How many commands.", low=1, high=100)] = 20

    def run(self, core: Core) -> list[Routine]:
        check_text("topic", self.topic or "", MAX_TITLE)
        check_number("limit", self.limit, 1, 100)
        return routines(core.store, self.project_id(core), self.topic or "", self.limit)


@dataclass(frozen=True, kw_only=True)
class TraceTerm(InProject):
    """Oldest first."""

    term: Annotated[str, About("A name in the code, a file, or a few words.", longest=200)]

    def run(self, core: Core) -> TermHistory:
        check_text("term", self.term, 200, required=True)
        term = " ".join(printable(self.term).split()).strip("`")
        check_text("term", term, required=True)
        own = self.project_id(core)
        scope = Scope(project_id=own, with_global=True, linked=core.projects.linked_to(own, self.project))
        others = filter(None, map(core.store.projects.get, scope.linked))
        linked = {one.name: root for one in others if (root := _repository_at(core.projects.folder_of(one)))}
        return history_of_term(core.search, scope, self._root(core), linked, term)

    def _root(self, core: Core) -> str | None:
        project = core.projects.find(self.project) if self.project else None
        folder = self.project if os.path.isabs(self.project or "") else project and core.projects.folder_of(project)
        return _repository_at(folder or None)


def _repository_at(folder: str | None) -> str | None:
    return checkout.root if folder and (checkout := Checkout.at(folder)).git_dir else None

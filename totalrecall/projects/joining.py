"""Making one project of those that belong together, and suggesting it where that is not certain."""

import os
from collections import defaultdict
from collections.abc import Iterator

from totalrecall.model.records import UNKNOWN_PROJECT, Project, Scope
from totalrecall.projects import matching
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.clues import clues_on_disk
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.projects.folders import is_common_ground
from totalrecall.projects.matching import Profile, Suggestion
from totalrecall.projects.moving import Mover
from totalrecall.store import Store
from totalrecall.store.placements import Clue, SessionClue

_NEWCOMER = Project(id=UNKNOWN_PROJECT, name="", display_name=None, root=None, size=0)


class Joining:
    def __init__(self, store: Store, directory: ProjectDirectory, mover: Mover) -> None:
        self._store = store
        self._directory = directory
        self._mover = mover

    def join_all(self) -> None:
        """Join the projects that are one repository. Nothing is joined to a shared project, or taken from one."""
        with self._store.transaction():
            for source, folder, target, root in list(self._subfolders()):
                if not (self._directory.is_shared(source.id) or self._directory.is_shared(target.id)):
                    self._join_subfolder(source, folder, target, root)
            profiles, strays = self._profiles()
            remaining = matching.join(profiles)
            for profile in remaining:
                for source in profile.joined:
                    self._directory.absorb(source, profile.project)
                if profile.is_gone and not profile.is_shared and (name := profile.best_name()):
                    self._directory.name_after_repository(profile.project.id, name)
            for stray in strays:
                self._move_stray(stray, remaining)

    def suggestions(self) -> list[Suggestion]:
        found = [Suggestion(source, target, "in its folders") for source, _, target, _ in self._subfolders()]
        return found + list(matching.suggestions(self._profiles()[0]))

    def has_kin(self, checkout: Checkout) -> bool:
        """Return whether a repository that is in no project yet would take in one whose folders are gone."""
        if not checkout.git_dir:
            return False
        here = Profile(_NEWCOMER, is_gone=False, is_shared=False)
        here.add_folder(checkout.main_folder)
        if remote := checkout.remote():
            here.add_remote(remote)
        if profiles := self._profiles()[0]:
            for clue in clues_on_disk(checkout.git_dir):
                _note(here, clue)
            matching.join([*profiles, here])
        return bool(here.joined)

    def _subfolders(self) -> Iterator[tuple[Project, str, Project, str]]:
        """Yield each project that is a plain subfolder of another, and that other, with their folders."""
        for project in self._store.projects.all():
            above = self._directory.plain_folder_above(project.root) if project.root else None
            if project.root and above and above[0].id != project.id and not self._is_repository(project):
                yield project, project.root, *above

    def _join_subfolder(self, source: Project, folder: str, target: Project, root: str) -> None:
        sessions = self._store.sessions.recent(source.id, -1)
        for memory in self._store.memories.oldest(Scope(project_id=source.id, history=True), -1):
            if memory.session_id is None:
                self._mover.rebase(memory, folder, root)
        self._directory.absorb(source, target)
        for session in sessions:
            if session.root in (folder, None):
                self._mover.to_folder(session, root)

    def _is_repository(self, project: Project) -> bool:
        return any(kind in ("git", "remote") for kind, _ in self._store.projects.all_aliases(project.id))

    def _profiles(self) -> tuple[list[Profile], list[SessionClue]]:
        """Return each project's profile, and the remotes of sessions in folders that held repositories in turn."""
        paths = {p: self._store.projects.aliases(p.id, "path") for p in self._store.projects.all()}
        profiles = {project.id: self._profile(project, folders) for project, folders in paths.items()}
        if not any(profile.is_gone for profile in profiles.values()):
            return [], []
        for project, folders in paths.items():
            here = (Checkout.at(folder) for folder in folders if os.path.isabs(folder) and os.path.isdir(folder))
            for git_dir in {checkout.git_dir for checkout in here if checkout.git_dir}:
                for clue in clues_on_disk(git_dir):
                    _note(profiles[project.id], clue)
        clues, strays = self._store.placements.clues(), []
        reused = _reused_folders(clues)
        # A session that was put in a project by name says nothing about that project.
        own = {(project.id, folder) for project, folders in paths.items() for folder in folders}
        for found in (found for found in clues if (found.project_id, found.folder) in own):
            if found.folder not in reused:
                _note(profiles[found.project_id], (found.kind, found.value))
            elif found.kind == "remote" and not os.path.isdir(found.folder):
                strays.append(found)
        for profile in profiles.values():
            if profile.is_gone and profile.folders <= reused:
                profile.folders.clear()
                profile.main_checkouts.clear()
        return list(profiles.values()), strays

    def _profile(self, project: Project, folders: list[str]) -> Profile:
        is_gone = bool(folders) and not self._is_repository(project) and not any(map(os.path.isdir, folders))
        profile = Profile(project, is_gone, self._directory.is_shared(project.id))
        for folder in folders:
            profile.add_folder(folder)
        for remote in self._store.projects.aliases(project.id, "remote"):
            profile.add_remote(remote)
        return profile

    def _move_stray(self, remote: SessionClue, profiles: list[Profile]) -> None:
        owners = [profile for profile in profiles if remote.value in profile.remotes]
        session = self._store.sessions.get(remote.session_id)
        if not session or len(owners) != 1 or owners[0].is_shared or self._directory.is_shared(session.project_id):
            return
        if owners[0].project.id != session.project_id:
            self._mover.to_project(session, owners[0].project)


def _note(profile: Profile, clue: Clue) -> None:
    kind, value = clue
    if kind == "remote":
        profile.add_remote(value)
    else:
        (profile.branches if kind == "branch" else profile.commits).add(value)


def _reused_folders(clues: list[SessionClue]) -> set[str]:
    remotes: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for clue in clues:
        if clue.kind == "remote":
            remotes[clue.folder][clue.session_id].add(clue.value)
    reused = {folder for folder, sessions in remotes.items() if not set.intersection(*sessions.values())}
    return reused | set(filter(is_common_ground, {clue.folder for clue in clues}))

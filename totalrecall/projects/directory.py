"""Which project a folder or a name stands for."""

import os
from itertools import count
from pathlib import PurePath

from totalrecall.errors import AmbiguousProject, InvalidInput, NotFound
from totalrecall.language.text import printable
from totalrecall.memory.checks import check_text
from totalrecall.memory.redaction import redact
from totalrecall.model.records import GLOBAL_PROJECT, UNKNOWN_PROJECT, Project, Session
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.folders import is_common_ground, is_plain, takes_in_subfolders
from totalrecall.store import Store
from totalrecall.store.projects import AliasKind

MAX_NAME = 200
MAX_DISPLAY_NAME = 100

Aliases = dict[AliasKind, str]


def _aliases_of(checkout: Checkout) -> Aliases:
    """Return a checkout's aliases, the strongest evidence first."""
    found: dict[AliasKind, str | None] = {
        "remote": checkout.remote(),
        "git": checkout.fingerprint(),
        "path": checkout.main_folder,
    }
    return {kind: value for kind, value in found.items() if value}


def _clean_name(name: str) -> str:
    return " ".join(redact(printable(name)).split())


class ProjectDirectory:
    """A reference to a project is its name, or the absolute path of a folder in it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._projects = store.projects

    def find(self, reference: str, near: str | None = None) -> Project | None:
        """Find a project. An ambiguous name is settled in favour of the project around the folder `near`."""
        check_text("project", reference, 4096 if os.path.isabs(reference) else MAX_NAME, required=True)
        if "\0" in reference:
            raise InvalidInput("project", "must not hold a NUL character.")
        name = _clean_name(reference)
        if os.path.isabs(reference):
            return self.recognise(Checkout.at(reference))
        if exact := self._projects.named(name):
            return exact
        candidates = self._projects.with_alias("name", name.casefold())
        if len(candidates) < 2:
            return next(iter(candidates), None)
        if near and (local := self.recognise(Checkout.at(near))) in candidates:
            return local
        raise AmbiguousProject(name, [project.name for project in candidates])

    def settle(self, reference: str, near: str) -> str:
        """Return a reference that means the same from any folder. For the project around `near`, it is that folder."""
        project = self.find(reference, near)
        if project is None or os.path.isabs(reference):
            return reference
        local = self.recognise(Checkout.at(near))
        return near if local and local.id == project.id else project.name

    def require(self, reference: str) -> Project:
        if project := self.find(reference):
            return project
        raise NotFound(f"No project is called {reference!r}. `totalrecall projects` lists them.")

    def id_of(self, reference: str | None) -> int | None:
        """Return a project's id for reading. No reference means every project, and an unknown one holds nothing."""
        if reference is None:
            return None
        project = self.find(reference)
        return project.id if project else UNKNOWN_PROJECT

    def linked_to(self, project_id: int | None, folder: str | None = None) -> tuple[int, ...]:
        """Return the ids of a project's linked projects. A submodule at `folder` has one before it is a project."""
        if project_id == UNKNOWN_PROJECT and folder and os.path.isabs(folder):
            above = Checkout.at(folder).superproject()
            return (parent.id,) if above and (parent := self.recognise(above)) else ()
        return () if project_id is None else tuple(other.id for other in self._projects.linked_to(project_id))

    def name_of(self, reference: str) -> str:
        if project := self.find(reference):
            return project.name
        return self._short_name(Checkout.at(reference)) if os.path.isabs(reference) else reference

    def namesake_of(self, folder: str) -> Project | None:
        """Return a project with the name of a folder that is in no project. Nothing shows that they are the same."""
        return None if self.find(folder) else self._projects.named(self.name_of(folder))

    def ensure(self, reference: str) -> Project:
        """Return a project for writing, added if it is new."""
        known = self.find(reference)
        if os.path.isabs(reference):
            return self.ensure_at(Checkout.at(reference))
        if known:
            return known
        name = _clean_name(reference)
        check_text("project", name, required=True)
        with self._store.transaction():
            return self.find(reference) or self._add(name, None)

    def ensure_at(self, checkout: Checkout) -> Project:
        checkout = self.widened(checkout)
        aliases = _aliases_of(checkout)
        with self._store.transaction():
            project = self.recognise(checkout) or self._add(self._short_name(checkout), checkout.main_folder)
            for kind, value in aliases.items():
                owner = self._owner(kind, value)
                if owner and owner.id == project.id:
                    continue
                # A local repository has been given the remote of a project that is known already.
                if owner and kind == "git" and not self._projects.aliases(owner.id, "remote"):
                    self.absorb(owner, project)
                self._projects.add_alias(project.id, kind, value)
            if project.root != checkout.root and (not project.root or os.path.isdir(checkout.root)):
                self._projects.set_root(project.id, checkout.root)
            if (above := checkout.superproject()) and (
                parent := self.recognise(above) or self.ensure_at(above)
            ).id != project.id:
                self._projects.set_link(project.id, parent.id, holds=True, unless_known=True)
            return self._projects.get(project.id) or project

    def ensure_known_as(self, gid: str, name: str, aliases: list[tuple[AliasKind, str]], root: str | None) -> Project:
        """Return the project that another store describes so, added if it is new."""
        for kind, value in aliases:
            check_text(kind, value, 4096)
        strong = (self._owner(kind, value) for kind, value in sorted(aliases, reverse=True) if kind == "remote")
        project = self._projects.with_gid(gid) or next(filter(None, strong), None)
        has_remote = any(kind == "remote" for kind, _ in aliases)
        name = _clean_name(name)[:MAX_NAME] or "root"
        for other in (*(self._owner(k, v) for k, v in aliases if k in ("git", "path")), self._projects.named(name)):
            # Two remotes are two repositories, and so are two folders that only share a name.
            if other and other.id != GLOBAL_PROJECT and not (has_remote and self._projects.aliases(other.id, "remote")):
                is_namesake = (
                    other.root
                    and root
                    and not set(aliases) & set(self._projects.all_aliases(other.id)) - {("name", name.casefold())}
                )
                project = project or (None if is_namesake else other)
        if project is None:
            project = self._projects.add(self._longer_name(name, root) if self._projects.named(name) else name, gid)
        elif self._projects.gid_of(project.id) != gid:
            self._projects.add_alias(project.id, "gid", gid)
        for kind, value in aliases:
            if kind == "name" or not self._owner(kind, value):
                self._projects.add_alias(project.id, kind, redact(value))
        if root and not project.root:
            self._projects.set_root(project.id, root)
        return project

    def checkout_of(self, session: Session, seen: Checkout) -> Checkout:
        """Return the checkout that a session works in.

        A session stays in the project where it began, wherever the assistant wanders.
        """
        if not session.root or seen.root == session.root:
            return seen
        here = self.recognise(seen) if seen.git_dir else None
        return seen if here and here.id == session.project_id else Checkout(session.root)

    def folder_of(self, project: Project) -> str | None:
        """Return where its files are now. The checkout last used may have been a worktree that is gone."""
        known = [project.root, *self._projects.aliases(project.id, "path")]
        return next((folder for folder in known if folder and os.path.isdir(folder)), None)

    def set_display_name(self, reference: str, display_name: str) -> Project:
        check_text("displayName", display_name, MAX_DISPLAY_NAME, required=True)
        project = self.ensure(reference)
        name, others = _clean_name(display_name), (other for other in self._projects.all() if other.id != project.id)
        if any(name.casefold() in (other.name.casefold(), (other.display_name or "").casefold()) for other in others):
            raise InvalidInput("displayName", f"another project is called {name}. Choose another name.")
        with self._store.transaction():
            self._projects.set_display_name(project.id, name)
            self._store.changes.add("project", "updated", 0, "")
        return self.require(project.name)

    def is_shared(self, project_id: int) -> bool:
        """Return whether a project is shared with the hub or a team."""
        with_team = any(repository.project_id == project_id for repository in self._store.sharing.repositories())
        return with_team or bool(self._store.hub.share_of(project_id))

    def widened(self, checkout: Checkout) -> Checkout:
        """Return the checkout that a folder belongs to.

        Outside git, a plain subfolder is part of the project above it.
        """
        above = None if checkout.git_dir else self.plain_folder_above(checkout.root)
        if above is None:
            return checkout
        own = self._owner("path", checkout.root)
        return checkout if own and own.id != above[0].id else Checkout(above[1])

    def plain_folder_above(self, folder: str) -> tuple[Project, str] | None:
        """Return the outermost project that takes this folder in, and that project's folder."""
        found = None
        owners = {parent: self._owner("path", parent) for parent in map(str, PurePath(folder).parents)}
        # Mostly there is none, and the disk need not be asked.
        for parent, owner in owners.items() if any(owners.values()) and is_plain(folder) else ():
            if not is_plain(parent):
                break
            if owner and takes_in_subfolders(parent):
                found = owner, parent
        return found

    def last_worked_below(self, session: Session) -> Session | None:
        """Return the last session that went on to a repository, for one in a folder with no memories of its own."""
        project = self._projects.get(session.project_id)
        if not (project and session.root) or project.size > session.size or is_common_ground(session.root):
            return None
        moved = self._store.placements.last_moved_from(session.root)
        return self._store.sessions.get(moved) if moved else None

    def name_after_repository(self, project_id: int, name: str) -> None:
        """Rename a project that was named after a worktree. Its old name still leads to it."""
        project, name = self._projects.get(project_id), _clean_name(name)[:MAX_NAME]
        if project and name and PurePath(project.name).name.casefold() != name and not self._projects.named(name):
            self._projects.add_alias(project.id, "name", project.name.casefold())
            if self._projects.with_alias("name", name) in ([], [project]):
                self._projects.add_alias(project.id, "name", name)
                self._projects.rename(project.id, name)

    def absorb(self, source: Project, target: Project) -> None:
        self._projects.absorb(source, target)
        # `code/shop` is `shop` again, now that it has no namesake.
        short_name = PurePath(target.name).name
        namesakes = [project.id for project in self._projects.with_alias("name", short_name.casefold())]
        if namesakes == [target.id] and not self._projects.named(short_name):
            self._projects.add_alias(target.id, "name", target.name.casefold())
            self._projects.rename(target.id, short_name)
        self._store.vectors.invalidate()  # its partition key cannot be updated
        self._store.changes.add("store", "restored", 0, "")  # too much has moved to announce each

    def _owner(self, kind: AliasKind, value: str) -> Project | None:
        return next(iter(self._projects.with_alias(kind, value)), None)

    def recognise(self, checkout: Checkout) -> Project | None:
        aliases = _aliases_of(self.widened(checkout))
        for kind, value in aliases.items():
            owner = self._owner(kind, value)
            if owner and not self._is_stranger(aliases, kind, owner):
                return owner
        # A project known only by name, from a script or an import, belongs to the first folder so called.
        namesake = self._projects.named(self._short_name(checkout))
        return namesake if namesake and not namesake.root and namesake.id != GLOBAL_PROJECT else None

    def _is_stranger(self, aliases: Aliases, matched: AliasKind, project: Project) -> bool:
        """Return whether a checkout is not this project's, although one of its weaker aliases is."""
        remotes = self._projects.aliases(project.id, "remote")
        if matched == "path":  # another repository, where an old one used to be
            return bool(remotes) and len(aliases) > 1
        if matched == "git" and remotes and "remote" in aliases:
            # One of several clones of a template has been given a remote of its own.
            renamed = PurePath(aliases["remote"]).name not in {PurePath(remote).name for remote in remotes}
            return renamed and len(self._projects.aliases(project.id, "git")) > 1
        return False

    @staticmethod
    def _short_name(checkout: Checkout) -> str:
        folder = PurePath(checkout.main_folder)
        name = f"{folder.parent.name}-{folder.name}".lstrip("-") if folder.name.isdigit() else folder.name
        return _clean_name(name.removesuffix(".git"))[:MAX_NAME] or "root"

    def _add(self, short_name: str, folder: str | None) -> Project:
        namesakes = self._projects.with_alias("name", short_name.casefold())
        holder = self._projects.named(short_name)
        if holder and holder.id != GLOBAL_PROJECT:
            self._projects.rename(holder.id, self._longer_name(holder.name, holder.root))
        project = self._projects.add(self._longer_name(short_name, folder) if namesakes or holder else short_name)
        self._projects.add_alias(project.id, "name", short_name.casefold())
        return project

    def _longer_name(self, short_name: str, folder: str | None) -> str:
        """Return a name that tells namesakes apart. Two projects called `api` become `acme/api` and `hobby/api`."""
        name = _clean_name(f"{PurePath(folder or '').parent.name}/{short_name}").lstrip("/")
        numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(free for free in numbered if not self._projects.named(free))

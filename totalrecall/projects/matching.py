"""Which projects are one repository, although the folders that would say so are gone. A false join is the worst."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import PurePath

from totalrecall.model.records import Project
from totalrecall.projects.folders import is_below, is_common_ground, main_checkout_of, names_hinted_by


@dataclass(eq=False)
class Profile:
    """All that is known of a project, and of those that have been found to belong to it."""

    project: Project
    is_gone: bool  # its folders are not here, and were never seen as a repository
    is_shared: bool
    folders: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # of its folders and remotes
    hints: set[str] = field(default_factory=set)  # what its folders say that its repository may be called
    main_checkouts: set[str] = field(default_factory=set)
    remotes: set[str] = field(default_factory=set)
    branches: set[str] = field(default_factory=set)
    commits: set[str] = field(default_factory=set)
    joined: list[Project] = field(default_factory=list)

    def add_folder(self, folder: str) -> None:
        if not is_common_ground(folder):
            self.folders.add(folder)
            self.names.add(PurePath(folder).name.casefold())
            self.hints |= names_hinted_by(folder)
            self.main_checkouts.update(filter(None, [main_checkout_of(folder)]))

    def add_remote(self, remote: str) -> None:
        self.remotes.add(remote)
        self.names.add(PurePath(remote).name)

    def take_in(self, other: "Profile") -> None:
        for facts in ("folders", "names", "hints", "main_checkouts", "remotes", "branches", "commits"):
            getattr(self, facts).update(getattr(other, facts))
        self.joined += [other.project, *other.joined]

    def best_name(self) -> str | None:
        """Return the name of a remote, if its folders bear it out; otherwise that of the folder that the others hint
        at.
        """
        votes = [name for folder in self.folders for name in names_hinted_by(folder)]
        of_remotes = {PurePath(remote).name for remote in self.remotes}
        names = (of_remotes & self.hints) or (of_remotes if self.joined else set())
        if not names and self.joined:
            names = self.hints
        return max(sorted(names), key=lambda name: (votes.count(name), name in self.names), default=None)


@dataclass(frozen=True)
class Suggestion:
    source: Project
    target: Project
    reason: str


Link = Callable[[Profile, Profile], bool]  # from a project that is gone to any other


def _differ(one: Profile, other: Profile) -> bool:
    if not one.is_gone and not other.is_gone:
        return True
    return bool(one.remotes and other.remotes) and not _same_remote(one, other)


def _same_remote(gone: Profile, other: Profile) -> bool:
    return not gone.remotes.isdisjoint(other.remotes)


def _alike_in_name(gone: Profile, other: Profile) -> bool:
    return not gone.hints.isdisjoint(other.names)


def _same_commits(gone: Profile, other: Profile) -> bool:
    # One short hash can match by chance.
    return len(gone.commits & other.commits) >= (1 if _may_be_one(gone, other) else 2)


def _same_branch(gone: Profile, other: Profile) -> bool:
    # One change is often made in several repositories, on branches of one name.
    return not gone.branches.isdisjoint(other.branches) and _may_be_one(gone, other)


def _may_be_one(gone: Profile, other: Profile) -> bool:
    return _alike_in_name(gone, other) or _numbered_alike(gone, other)


def _numbered_alike(gone: Profile, other: Profile) -> bool:
    def parents(profile: Profile) -> set[str]:
        return {os.path.dirname(folder) for folder in profile.folders if os.path.basename(folder).isdigit()}

    return not parents(gone).isdisjoint(parents(other))


def _in_its_folders(gone: Profile, other: Profile) -> bool:
    if not gone.main_checkouts.isdisjoint(other.folders):
        return True
    if not (other.is_gone and (other.remotes or other.commits)):
        return False
    return any(is_below(folder, parent) for folder in gone.folders for parent in other.folders)


def _among_its_worktrees(gone: Profile, other: Profile) -> bool:
    """Return whether a gone folder lay in one that is named for the repository and holds two checkouts of it."""
    parents = (parent for parent in map(os.path.dirname, gone.folders) if not is_common_ground(parent))
    return any(
        sum(os.path.dirname(folder) == parent for folder in other.folders) >= 2
        for parent in parents
        if os.path.basename(parent).casefold() in other.names
    )


_PROOFS: dict[str, Link] = {
    "the same remote": _same_remote,
    "the same commits": _same_commits,
    "the same branch": _same_branch,
    "in its folders": _in_its_folders,
    "among its worktrees": _among_its_worktrees,
}
_SIGNS: dict[str, Link] = _PROOFS | {"a similar folder name": _may_be_one}


def _linked(gone: Profile, profiles: list[Profile], link: Link) -> list[Profile]:
    return [other for other in profiles if other is not gone and not _differ(gone, other) and link(gone, other)]


def _standing(profile: Profile) -> tuple[bool, bool, int, int]:
    return not profile.is_gone, profile.is_shared, profile.project.size, -profile.project.id


def join(profiles: list[Profile]) -> list[Profile]:
    """Return the profiles that remain when each has taken in the ones that are proved to belong to it."""
    remaining, before = list(profiles), 0
    while len(remaining) != before:
        before = len(remaining)
        for link in _PROOFS.values():
            for gone in [profile for profile in remaining if profile.is_gone and not profile.is_shared]:
                found = _linked(gone, remaining, link)
                # Between two remotes that it has had itself, there is nothing to choose.
                rivals = [other for other in found if not other.is_gone] if link is _same_remote else found
                free = [other for other in found if not other.is_shared]
                if free and not any(_differ(*pair) for pair in combinations(rivals, 2)):
                    max(free, key=_standing).take_in(gone)
                    remaining.remove(gone)
    return remaining


def suggestions(profiles: list[Profile]) -> Iterator[Suggestion]:
    """Yield suggested joins: at most one for each project that is gone, and never two that undo each other."""
    for gone in (profile for profile in profiles if profile.is_gone):
        above = [other for other in profiles if _standing(other) > _standing(gone)]
        found = [(other, reason) for reason, link in _SIGNS.items() for other in _linked(gone, above, link)]
        if found:
            target, reason = min(found, key=lambda pair: pair[0].is_gone)
            yield Suggestion(gone.project, target.project, reason)

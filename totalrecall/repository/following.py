"""Following a checkout's history: the names that its commits removed, and the recorded edits that they hold."""

from dataclasses import dataclass, field

from totalrecall.model.records import MAX_ID
from totalrecall.repository.changes import FileChange, Patch, difference, is_held, patches
from totalrecall.repository.git import Git
from totalrecall.repository.names import identifiers_in, is_code, names_of_file, still_there
from totalrecall.store import Store
from totalrecall.times import DAY, SECOND

_COMMITS_READ = 3000
_EDITS_READ = 300  # of one file
_UNCOMMITTED_AT_MOST = 60 * DAY

Place = tuple[str, int]  # a commit's hash and time


@dataclass
class Findings:
    removed: dict[str, Place] = field(default_factory=dict)  # by name
    present: set[str] = field(default_factory=set)  # names that were removed at some time, and are there
    abandoned: list[str] = field(default_factory=list)  # commits that the checkout no longer has
    landed: dict[int, Place] = field(default_factory=dict)  # by the edit's id


def follow(git: Git, store: Store, project_id: int, old: str, new: str, since: int) -> Findings:
    """Read the commits that a checkout gained by moving from `old` to `new`. With no `old`, those since a moment."""
    found, edits = Findings(), _OpenEdits(store, project_id)
    is_shallow = git.words("rev-parse", "--is-shallow-repository") == ["true"]
    selection = [f"^{old}"] if old else [f"--since={since // SECOND - 1} +0000"]
    for patch in patches(git, "--reverse", f"--max-count={_COMMITS_READ}", new, *selection, "--"):
        if not (patch.is_first and is_shallow):
            found.removed |= dict.fromkeys(_names_removed_by(patch), (patch.hash, patch.at))
            found.landed |= dict.fromkeys(edits.take_those_in(patch), (patch.hash, patch.at))
    found.present = still_there(git, new, found.removed)
    found.removed = {name: place for name, place in found.removed.items() if name not in found.present}
    if old:
        found.abandoned = git.words("rev-list", f"--max-count={_COMMITS_READ}", old, f"^{new}", "--")
        for path, change in difference(git, old, new).items():
            found.present |= set() if change.is_deleted else names_of_file(path)
            found.present |= identifiers_in("\n".join(change.added)) if is_code(path) else set()
    return found


def thrown_away(git: Git, old: str) -> list[str]:
    """Return the commits up to a former head that no branch or tag has any more, as after a reset or an amend."""
    return git.words("rev-list", f"--max-count={_COMMITS_READ}", old, "--not", "--exclude=refs/stash", "--all", "--")


def landings_on(git: Git, store: Store, project_id: int, *selection: str) -> dict[int, Place]:
    """Return the edits that some commits hold, for a branch that is not checked out."""
    edits = _OpenEdits(store, project_id)
    commits = patches(git, "--reverse", f"--max-count={_COMMITS_READ}", *selection, "--")
    return {edit: (patch.hash, patch.at) for patch in commits for edit in edits.take_those_in(patch)}


def _names_removed_by(patch: Patch) -> set[str]:
    code = [change for path, change in patch.files.items() if is_code(path)]
    removed = identifiers_in("\n".join(line for change in code for line in change.removed))
    added = identifiers_in("\n".join(line for change in code for line in change.added)) if removed else set()
    return (removed - added).union(*(names_of_file(path) for path, change in patch.files.items() if change.is_deleted))


class _OpenEdits:
    """The recorded edits that no commit is known to hold."""

    def __init__(self, store: Store, project_id: int) -> None:
        self._store = store
        self._project_id = project_id
        self._by_path: dict[str, dict[int, tuple[int, set[str]]]] = {}

    def take_those_in(self, patch: Patch) -> list[int]:
        taken = []
        period = range(patch.at - _UNCOMMITTED_AT_MOST, patch.at + SECOND)
        for path, change in patch.files.items():
            waiting = self._of(path)
            marks = change.marks if waiting else set()
            for edit_id in [i for i, (at, own) in waiting.items() if at in period and is_held(own, marks)]:
                del waiting[edit_id]
                taken.append(edit_id)
        return taken

    def _of(self, path: str) -> dict[int, tuple[int, set[str]]]:
        if path not in self._by_path:
            ids = self._store.file_links.changing(path, self._project_id, MAX_ID, _EDITS_READ)
            edits = self._store.memories.get_many(self._store.checkouts.without_landings(ids)) if ids else []
            self._by_path[path] = {edit.id: (edit.created_at, FileChange.of(edit).marks) for edit in edits}
        return self._by_path[path]

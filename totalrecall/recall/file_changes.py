"""The tasks that changed a file, under any of its names, each with the commits that took its changes."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from totalrecall.capture.shell_places import placed_steps
from totalrecall.language.options import Options
from totalrecall.model.kinds import SHORT_HASH, CommandRun, Commit
from totalrecall.model.records import MAX_ID, Memory, Scope
from totalrecall.model.story import Task
from totalrecall.repository.file_history import FileHistory
from totalrecall.store import Store
from totalrecall.story.reading import task_at

_EDITS_READ = 1000  # under each name
_COMMITS_READ = 5000


@dataclass
class Work:
    """One task's part in a file."""

    task: Task
    session_id: int
    edits: list[Memory] = field(default_factory=list)
    commits: list[Memory] = field(default_factory=list)


class FileChanges:
    def __init__(self, store: Store, project_id: int, path: str, history: FileHistory) -> None:
        self._store = store
        self._in_git = {commit.hash[:SHORT_HASH] for commit in history.commits}
        self._by_task: dict[int, Work] = {}
        self._until = {name: at or MAX_ID for name, at in history.former_names.items()} | {path: MAX_ID}
        edits = sorted(self._edits(project_id), key=lambda edit: (edit.created_at, edit.id))
        commits = store.memories.newest(Scope(project_id=project_id, type=Commit.form), _COMMITS_READ)[::-1]
        self._share_out(edits, commits)

    @property
    def names(self) -> list[str]:
        return list(self._until)

    def newest_first(self) -> list[Work]:
        return sorted(self._by_task.values(), key=lambda work: (work.task.started_at, work.task.id), reverse=True)

    def is_in_git(self, commit: Memory) -> bool:
        """Return whether git's history of the file has this very commit."""
        return commit.details_as(Commit).hash[:SHORT_HASH] in self._in_git

    def _edits(self, project_id: int) -> list[Memory]:
        """Return the file's edits. Further names are learnt on the way, from the commands that moved it."""
        found: dict[int, Memory] = {}
        waiting = self.names
        while waiting:
            name = waiting.pop()
            ids = self._store.file_links.changing(name, project_id, self._until[name], _EDITS_READ)
            for edit in self._store.memories.get_many(ids):
                found[edit.id] = edit
                for old in _moved_to(name, edit):
                    if old not in self._until:
                        self._until[old] = edit.created_at
                        waiting.append(old)
        # Consolidation keeps a session's last edit of a file, but the earlier ones may have served other tasks.
        folded = self._store.file_links.times_folded_into(found)
        return [*found.values(), *(replace(found[successor], created_at=at) for successor, at in folded)]

    def _share_out(self, edits: list[Memory], commits: list[Memory]) -> None:
        """Give each commit to the tasks whose edits it took, which may have ended before it was asked for."""
        uncommitted: dict[int | None, list[Work]] = {}
        committed = {commit.id for commit in commits}
        for record in sorted([*edits, *commits], key=lambda record: (record.created_at, record.id)):
            waiting = uncommitted.setdefault(record.session_id, [])
            if record.id not in committed:
                if work := self._work_at(record):
                    work.edits.append(record)
                    waiting += [] if any(work is other for other in waiting) else [work]
            elif self._is_known_to_hold(record) or (waiting and self._sweeps_up(record)):
                for taken in uncommitted.pop(record.session_id) or filter(None, [self._work_at(record)]):
                    taken.commits.append(record)

    def _work_at(self, record: Memory) -> Work | None:
        if not record.session_id or not (task := self._task_at(record)):
            return None
        return self._by_task.setdefault(task.id, Work(task, record.session_id))

    def _task_at(self, record: Memory) -> Task | None:
        known = (work.task for work in self._by_task.values() if work.session_id == record.session_id)
        return next((task for task in known if task.started_at <= record.created_at <= task.ended_at), None) or task_at(
            self._store, record
        )

    def _is_known_to_hold(self, commit: Memory) -> bool:
        return self.is_in_git(commit) or any(commit.created_at <= self._until.get(name, -1) for name in commit.files)

    def _sweeps_up(self, commit: Memory) -> bool:
        """Return whether its command line staged everything, or a folder that the file is in."""
        for run in self._store.memories.get_many(self._store.memories.sources(commit.id)):
            for placed in placed_steps(run.details_as(CommandRun).command, str):
                action, *arguments = placed.command.arguments or ("",)
                options = Options.read(arguments, ("-m", "-F"))
                if placed.command.program != "git":
                    continue
                if action == "commit" and options.has("-a", "--all"):
                    return True
                if action == "add" and not options.operands and options.has("-A", "--all", "-u", "--update"):
                    return True
                places = [placed.locate(word) for word in options.operands if action == "add"]
                if any(place == "." or f"{name}/".startswith(f"{place}/") for place in places for name in self.names):
                    return True
        return False


def _moved_to(name: str, edit: Memory) -> Iterator[str]:
    """Yield the files that a command gave this name. Its record has both as paths from the project's root."""
    for placed in placed_steps(edit.details_as(CommandRun).command, str):
        words = (placed.command.program, *placed.command.arguments)
        words = words[1:] if words[0] == "git" else words
        if words[:1] != ("mv",) or len(operands := Options.read(words[1:]).operands) < 2:
            continue
        for source in operands[:-1]:
            goals = (operands[-1], posixpath.join(operands[-1], posixpath.basename(source)))
            if any(_may_mean(goal, name) for goal in goals):
                meant = [path for path in edit.files_modified if path != name and _may_mean(source, path)]
                yield from meant[:1]


def _may_mean(word: str, path: str) -> bool:
    return f"/{path}".endswith("/" + posixpath.normpath(word).replace("../", ""))

"""The user's verdicts on what is remembered."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from totalrecall.curation.instructions import FileName, append_rule, files_for_rules
from totalrecall.curation.overriding import replace_by
from totalrecall.errors import InvalidInput, NotFound
from totalrecall.memory.checks import check_number
from totalrecall.memory.digests import record_digests
from totalrecall.memory.writer import Writer
from totalrecall.model.records import GLOBAL_PROJECT, Memory, Scope, State
from totalrecall.model.verdicts import Verdict
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver
from totalrecall.story.parts import end_with
from totalrecall.story.standing import open_work
from totalrecall.times import Clock

Ruling = Literal["confirm", "wrong", "keep", "keep-both", "restore"]

_READ = 2000


@dataclass(frozen=True)
class Question:
    """Something that only the user can settle."""

    about: Literal["unconfirmed", "conflict"]
    memory: Memory
    older: Memory | None = None  # what it seems to contradict

    @property
    def project(self) -> str | None:
        """Return the project that the answer is for."""
        return next((m.project for m in (self.memory, self.older) if m and m.project_id != GLOBAL_PROJECT), None)


@dataclass(frozen=True)
class WrittenDown:
    added_to: list[str]
    already_in: list[str]

    def describe(self) -> str:
        added = [f"Added to {file}." for file in self.added_to]
        return " ".join(added + [f"{file} says it already." for file in self.already_in])


class Reviewing:
    def __init__(
        self, store: Store, writer: Writer, projects: ProjectDirectory, deriver: Deriver, clock: Clock
    ) -> None:
        self._store = store
        self._deriver = deriver
        self._writer = writer
        self._projects = projects
        self._clock = clock

    def questions(self, project_id: int | None) -> list[Question]:
        memories = self._store.memories
        knowledge = memories.unconfirmed(Scope(project_id=project_id, with_global=True, kinds=("knowledge",)), _READ)
        found = [Question("unconfirmed", entry) for entry in reversed(knowledge)]
        pairs = self._store.conflicts.in_project(project_id)
        return found + [
            Question("conflict", memories.require(newer), memories.require(older)) for older, newer in pairs
        ]

    def write_down(self, memory_id: int, file: FileName | None, checkout: str | None = None) -> WrittenDown:
        """Add confirmed knowledge to its repository's instructions. `checkout` is the one that the user is in."""
        check_number("id", memory_id)
        if file not in (None, *get_args(FileName)):
            raise InvalidInput("file", f"must be one of {', '.join(get_args(FileName))}.")
        with self._store.transaction():  # so that two requests cannot both add it
            memory = self._store.memories.require(memory_id)
            if memory.kind != "knowledge" or memory.state != "current":
                raise InvalidInput("id", f"#{memory.id} is not current knowledge.")
            if not memory.confirmed:
                raise InvalidInput("id", f"confirm it first, with `totalrecall review confirm {memory.id}`.")
            project = None if memory.project_id == GLOBAL_PROJECT else self._store.projects.get(memory.project_id)
            if not (root := checkout or (project and self._projects.folder_of(project))):
                raise InvalidInput("id", f"#{memory.id} belongs to no folder on this machine. Add it by hand.")
            session = self._store.sessions.get(memory.session_id or 0)
            usual: FileName = "AGENTS.md" if session and session.editor not in (None, "claude-code") else "CLAUDE.md"
            text = f"Rejected: {memory.statement}" if memory.type == "rejected" else memory.statement
            files = [Path(root, file)] if file else files_for_rules(root, usual)
            added = [path for path in files if append_rule(path, text)]
            return WrittenDown(list(map(str, added)), [str(path) for path in files if path not in added])

    def judge(
        self,
        memory_id: int,
        verdict: Ruling,
        project_id: int | None = None,
        *,
        everywhere: bool = False,
        over: int | None = None,
    ) -> Memory:
        """Give the user's verdict on a memory.

        `keep` retires the older memories that it conflicts with, or the newer ones if it is the oldest. `keep-both`
        says that there is no conflict. `over` limits either to the conflict with one memory.
        Unless `everywhere`, `keep` changes one project: the memory's own, or for a global one, `project_id`.
        """
        check_number("id", memory_id)
        if verdict not in get_args(Ruling):
            raise InvalidInput("verdict", f"must be one of {', '.join(get_args(Ruling))}.")
        with self._store.transaction():
            memory = self._store.memories.require(memory_id)
            changed = [memory]
            if verdict == "wrong":
                changed = self._mark_wrong(memory)
            elif verdict == "restore":
                self._writer.restore(memory)
                changed += self._restore_made_from(memory)
            elif verdict == "keep-both":
                for older, newer in map(self._store.memories.get_many, self._conflicts(memory, over)):
                    self._writer.judge(newer, "compatible", older.gid)
            else:
                if verdict == "keep":
                    changed += self._retire_rivals(memory, self._conflicts(memory, over), project_id, everywhere)
                # A briefing names the prompt beside its rule, so either id may be given.
                for entry in [memory, *(made for made in self._made_from(memory, "current") if not made.confirmed)]:
                    self._confirm(entry)
            self._deriver.revise([entry for entry in changed if verdict != "confirm" or entry.kind == "knowledge"])
            return self._store.memories.require(memory.id)

    def tick(self, summary_id: int, mark: str, *, is_done: bool) -> None:
        """Say that a piece of a summary's open work is done, or take that back."""
        store = self._store
        with store.transaction():
            summary = store.memories.require(summary_id)
            if mark not in (item.mark for item in open_work(store, summary, with_ticked=True)):
                raise NotFound(f"Summary #{summary_id} no longer has that open work. Reload the page.")
            verdict = Verdict(mark, "ticked", summary.session or summary.gid, is_done, at=self._clock())
            session = store.sessions.get(summary.session_id or 0)
            store.verdicts.give(replace(verdict, holds=False), session)  # so that a second tick has its own time
            store.verdicts.give(verdict, session)
            self._writer.apply_verdicts(summary.gid)  # so that the live feed and the hub hear of it

    def _conflicts(self, memory: Memory, other_id: int | None) -> list[tuple[int, int]]:
        pairs = [pair for pair in self._store.conflicts.involving(memory.id) if other_id in (None, *pair)]
        if not pairs:
            raise InvalidInput("id", f"#{memory.id} has no open conflict{f' with #{other_id}' if other_id else ''}.")
        return pairs

    def _retire_rivals(
        self, kept: Memory, pairs: list[tuple[int, int]], project_id: int | None, everywhere: bool
    ) -> list[Memory]:
        rivals = self._store.memories.get_many(other for pair in pairs for other in pair if other != kept.id)
        rivals = rivals if everywhere else _in_one_project(rivals, project_id)
        # To prefer a memory to an older one says nothing against one that is newer still.
        rivals = [rival for rival in rivals if (rival.id, kept.id) in pairs] or rivals
        for rival in rivals:
            replace_by(self._store, self._writer, rival, kept.id, everywhere=everywhere)
        return rivals

    def _confirm(self, memory: Memory) -> None:
        self._writer.judge(memory, "confirmed")
        if not memory.is_lesson and (
            project := self._store.projects.get(memory.project_id)
        ):  # it holds for the files as they are
            record_digests(self._store, memory.id, memory.files, self._projects.folder_of(project))

    def _mark_wrong(self, memory: Memory, source: str = "") -> list[Memory]:
        """Mark a memory wrong, and all that was made from it. Returns them."""
        self._writer.judge(memory, "wrong", source)
        if memory.kind == "summary":
            end_with(self._store, memory)
        made = self._made_from(memory, "current", "wrong")
        return [memory, *(marked for other in made for marked in self._mark_wrong(other, memory.gid))]

    def _restore_made_from(self, source: Memory) -> list[Memory]:
        """Restore what was wrong only because its source was. Returns it."""
        restored = []
        for made in self._made_from(source, "wrong"):
            self._writer.judge(made, "wrong", source.gid, holds=False)
            if not self._store.verdicts.on(made.gid, "wrong"):
                restored += [made, *self._restore_made_from(made)]
        return restored

    def _made_from(self, memory: Memory, *states: State) -> list[Memory]:
        memories = self._store.memories
        return [made for made in memories.get_many(memories.derived_from([memory.id])) if made.state in states]


def _in_one_project(rivals: list[Memory], project_id: int | None) -> list[Memory]:
    projects = {rival.project_id: rival.project for rival in rivals if rival.project_id != GLOBAL_PROJECT}
    if len(projects) < 2:
        return rivals
    if project_id not in projects:
        names = " and ".join(sorted(projects.values()))
        raise InvalidInput("project", f"it conflicts with rules of {names}. Name one of them, or say everywhere.")
    return [rival for rival in rivals if rival.project_id in (project_id, GLOBAL_PROJECT)]

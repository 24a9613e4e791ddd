"""The user's verdicts on what is remembered."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from totalrecall.errors import InvalidInput
from totalrecall.memory.checks import check_number
from totalrecall.memory.collaborators import Projects, Rederiver
from totalrecall.memory.digests import record_digests
from totalrecall.memory.instructions import FileName, append_rule, files_for_rules
from totalrecall.memory.overriding import replace_by
from totalrecall.memory.records import GLOBAL_PROJECT, Memory, Scope, State
from totalrecall.memory.writer import Writer
from totalrecall.store import Store

Verdict = Literal["confirm", "wrong", "keep", "keep-both", "restore"]

_READ = 2000


@dataclass(frozen=True)
class Question:
    """Something that only the user can settle."""

    about: Literal["unconfirmed", "conflict"]
    memory: Memory
    older: Memory | None = None  # what it seems to contradict

    @property
    def project(self) -> str | None:
        """The one that the answer is for."""
        return next((m.project for m in (self.memory, self.older) if m and m.project_id != GLOBAL_PROJECT), None)


@dataclass(frozen=True)
class WrittenDown:
    added_to: list[str]
    already_in: list[str]

    def describe(self) -> str:
        added = [f"Added to {file}." for file in self.added_to]
        return " ".join(added + [f"{file} says it already." for file in self.already_in])


class Reviewing:
    def __init__(self, store: Store, writer: Writer, projects: Projects, deriver: Rederiver) -> None:
        self._store = store
        self._deriver = deriver
        self._writer = writer
        self._projects = projects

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
        self, memory_id: int, verdict: Verdict, project_id: int | None = None, *, everywhere: bool = False
    ) -> Memory:
        """`keep` retires whatever the memory conflicts with; `keep-both` says that there is no conflict.

        Unless `everywhere`, `keep` changes one project: the memory's own, or for a global one, `project_id`.
        """
        check_number("id", memory_id)
        if verdict not in get_args(Verdict):
            raise InvalidInput("verdict", f"must be one of {', '.join(get_args(Verdict))}.")
        memories, writer = self._store.memories, self._writer
        with self._store.transaction():
            memory = memories.require(memory_id)
            pairs = self._store.conflicts.involving(memory.id)
            changed = [memory]
            if verdict.startswith("keep") and not pairs:
                raise InvalidInput("id", f"#{memory.id} has no open conflict.")
            if verdict == "wrong":
                self._store.derivations.unmark_wrong_by_source(memory.id)
                changed = self._mark_wrong(memory)
            elif verdict == "restore":
                self._store.derivations.unmark_wrong_by_source(memory.id)
                changed = self._restore(memory)
            elif verdict == "keep-both":
                for pair in pairs:
                    self._store.conflicts.dismiss(*pair)
                    writer.set_state(memories.require(pair[1]), "current")  # as a change, it reaches the hub
            else:
                # A briefing names the prompt beside its rule, so either id may be given.
                noticed = [made for made in self._made_from(memory, "current") if not made.confirmed]
                for entry in [memory, *noticed]:
                    self._confirm(entry)
            if verdict == "keep":
                rivals = memories.get_many({other for pair in pairs for other in pair} - {memory.id})
                changed += rivals if everywhere else _in_one_project(rivals, project_id)
                for loser in changed[1:]:
                    replace_by(self._store, writer, loser, memory.id, everywhere=everywhere)
            for session_id in {entry.session_id for entry in changed if entry.session_id and entry.kind != "summary"}:
                self._deriver.rederive(session_id)
            return memories.require(memory.id)

    def _confirm(self, memory: Memory) -> None:
        self._writer.confirm(memory)
        if project := self._store.projects.get(memory.project_id):  # it holds for the files as they are
            record_digests(self._store, memory.id, memory.files, self._projects.folder_of(project))

    def _mark_wrong(self, memory: Memory) -> list[Memory]:
        """With what was made from it, unless that has been retired for a reason of its own."""
        self._writer.set_state(memory, "wrong")
        changed = [memory]
        for made in self._made_from(memory, "current"):
            self._store.derivations.mark_wrong_by_source(made.id)
            changed += self._mark_wrong(made)
        return changed

    def _restore(self, memory: Memory) -> list[Memory]:
        memories, changed = self._store.memories, [memory]
        self._writer.set_state(memory, "current")
        for made in self._made_from(memory, "wrong"):
            has_wrong_source = any(source.state == "wrong" for source in memories.get_many(memories.sources(made.id)))
            if not has_wrong_source and self._store.derivations.unmark_wrong_by_source(made.id):
                changed += self._restore(made)
        return changed

    def _made_from(self, memory: Memory, state: State) -> list[Memory]:
        memories = self._store.memories
        return [made for made in memories.get_many(memories.derived_from([memory.id])) if made.state == state]


def _in_one_project(rivals: list[Memory], project_id: int | None) -> list[Memory]:
    projects = {rival.project_id: rival.project for rival in rivals if rival.project_id != GLOBAL_PROJECT}
    if len(projects) < 2:
        return rivals
    if project_id not in projects:
        names = " and ".join(sorted(projects.values()))
        raise InvalidInput("project", f"it conflicts with rules of {names}. Name one of them, or say everywhere.")
    return [rival for rival in rivals if rival.project_id in (project_id, GLOBAL_PROJECT)]

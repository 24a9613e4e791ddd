"""Memories, sessions and projects in a form that means the same in any store. Exports and the hub both use it."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from totalrecall.model.kinds import Kind
from totalrecall.model.records import (
    GLOBAL_PROJECT,
    MAX_CONTENT,
    MAX_SESSION_KEY,
    Checkpoint,
    Memory,
    Origin,
    Project,
    Session,
)
from totalrecall.model.story import FactKind
from totalrecall.model.verdicts import USER, VerdictKind
from totalrecall.store import Store
from totalrecall.store.projects import AliasKind
from totalrecall.times import DAY, YEAR_3000

Time = Annotated[int, Field(ge=-DAY, lt=YEAR_3000)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Gid = Annotated[str, Field(pattern=r"^[\w.:-]+$", max_length=200)]  # as {1,200}, the pattern would take 18 MB
SessionKey = Annotated[str, Field(min_length=1, max_length=MAX_SESSION_KEY)]


class PortableVerdict(BaseModel):
    subject: SessionKey
    kind: VerdictKind
    other: Annotated[str, Field(max_length=MAX_SESSION_KEY)] = ""
    holds: bool = True
    revision: Count = 1
    who: Annotated[str, Field(max_length=200)] = USER
    at: Time = 0


class PortableFact(BaseModel):
    kind: FactKind
    text: Annotated[str, Field(max_length=MAX_CONTENT)] = ""
    source_gid: Gid | Literal[""]
    at: Time
    subject: str = ""
    details: dict[str, Any] = {}
    turn: Count
    task: Count


class PortableProject(BaseModel):
    gid: Gid
    name: str
    display_name: str | None = None
    root: str | None = None
    aliases: list[tuple[AliasKind, str]] = []
    links: list[Gid] = []


class PortableSession(BaseModel):
    key: SessionKey
    project_gid: Gid
    editor: str | None = None
    root: str | None = None
    branch: str | None = None
    started_at: Time
    last_event_at: Time
    completed_at: Time | None = None
    prompts: Count = 0
    is_scripted: bool = False
    is_incomplete: bool = False
    verdicts: list[PortableVerdict] = []  # on the session, its summaries and its open work


class PortableCheckpoint(BaseModel):
    session: str
    created_at: Time
    task: str
    progress: str | None
    next_steps: str | None
    open_questions: str | None
    relevant_files: list[str]
    snapshot: list[Gid]


class PortableVersion(BaseModel):
    version: str
    created_at: Time
    changes: str
    author: str | None
    content: str


class PortableMemory(BaseModel):
    gid: Gid
    project_gid: Gid
    session: SessionKey | None = None
    kind: Kind
    type: str
    title: str
    content: str
    origin: Origin
    confirmed: bool = True
    author: Annotated[str, Field(max_length=200)] | None = None
    branch: str | None = None
    prompt_number: Count = 0
    message_index: Count | None = None
    created_at: Time
    updated_at: Time
    as_of: Time
    use_count: NonNegativeInt = Field(default=0, lt=2**53)
    last_used_at: Time | None = None
    stale: bool = False
    concepts: list[str] = []
    files_read: list[str] = []
    files_modified: list[str] = []
    details: dict[str, Any] = {}
    digests: dict[str, str] = {}
    versions: list[PortableVersion] = []
    verdicts: list[PortableVerdict] = []
    facts: list[PortableFact] = []  # of a summary
    # Other memories, by their global ids.
    sources: list[Gid] = []
    conflicts: list[Gid] = []  # the older ones that it seems to contradict


def portable_project(store: Store, project: Project) -> PortableProject:
    aliases = store.projects.all_aliases(project.id)
    links = [store.projects.gid_of(other.id) for other in store.projects.linked_to(project.id)]
    return PortableProject(
        gid=store.projects.gid_of(project.id), aliases=aliases, links=links, **_but(asdict(project), "id", "size")
    )


def portable_session(store: Store, session: Session) -> PortableSession:
    verdicts = list(map(vars, store.verdicts.of_session(session.id)))
    return PortableSession.model_validate(
        vars(session) | {"project_gid": store.projects.gid_of(session.project_id), "verdicts": verdicts}
    )


def portable_checkpoint(store: Store, session: Session, checkpoint: Checkpoint) -> PortableCheckpoint:
    gids = store.memories.gids_of(item.id for item in checkpoint.snapshot)
    snapshot = [gids[item.id] for item in checkpoint.snapshot if item.id in gids]
    return PortableCheckpoint.model_validate(vars(checkpoint) | {"session": session.key, "snapshot": snapshot})


def portable_memory(store: Store, memory: Memory) -> PortableMemory:
    sources = store.memories.sources(memory.id)
    conflicts = store.conflicts.older_than(memory.id) if memory.kind == "knowledge" else []
    gids = store.memories.gids_of([*sources, *conflicts]) if sources or conflicts else {}
    return PortableMemory.model_validate(
        vars(memory)
        | {
            "project_gid": "global"
            if memory.project_id == GLOBAL_PROJECT
            else store.projects.gid_of(memory.project_id),
            "kind": memory.kind,
            "details": memory.details.as_dict(),
            "verdicts": list(map(vars, store.verdicts.travelling_with(memory.gid))),
            "facts": list(map(vars, store.facts.of_turns(memory.id))) if memory.kind == "summary" else [],
            "sources": [gids[source] for source in sources if source in gids],
            "conflicts": [gids[older] for older in conflicts if older in gids],
            "digests": store.file_links.digests([memory.id]).get(memory.id, {}) if memory.files else {},
            "versions": [vars(version) for version in store.versions.of(memory.id)],
        }
    )


def _but(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}

"""Memories, sessions and projects in a form that means the same in any store. Exports and the hub both use it."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from totalrecall.errors import InvalidInput
from totalrecall.memory.kinds import Kind, details_from
from totalrecall.memory.records import (
    GLOBAL_PROJECT,
    KNOWLEDGE_TYPES,
    Checkpoint,
    Draft,
    Memory,
    Origin,
    Progress,
    Project,
    Session,
    State,
)
from totalrecall.memory.redaction import redact
from totalrecall.memory.saving import MAX_SESSION_KEY
from totalrecall.memory.writer import Writer
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store
from totalrecall.store.attachments import attachment_gid
from totalrecall.store.projects import AliasKind
from totalrecall.store.versions import Version
from totalrecall.times import DAY, YEAR_3000

Time = Annotated[int, Field(ge=-DAY, lt=YEAR_3000)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Gid = Annotated[str, Field(pattern=r"^[\w.:-]+$", max_length=200)]  # as {1,200}, the pattern would take 18 MB
SessionKey = Annotated[str, Field(min_length=1, max_length=MAX_SESSION_KEY)]

_DRAFT = {"type", "title", "content", "origin", "branch", "concepts", "files_read", "files_modified"}
_DRAFT |= {"prompt_number", "message_index", "confirmed", "author", "created_at", "as_of"}


class PortableProject(BaseModel):
    gid: Gid
    name: str
    display_name: str | None = None
    root: str | None = None
    aliases: list[tuple[AliasKind, str]] = []


class PortableSession(BaseModel):
    key: SessionKey
    project_gid: Gid
    editor: str | None = None
    root: str | None = None
    branch: str | None = None
    started_at: Time
    last_event_at: Time
    completed_at: Time | None = None
    summarised_since: Time = 0
    prompts: Count = 0
    # Left out when false, so that the digests which release 0.1.0 agreed on still hold.
    is_scripted: bool = Field(default=False, exclude_if=lambda is_scripted: not is_scripted)


class PortableCheckpoint(BaseModel):
    session: str
    created_at: Time
    automatic: bool
    task: str
    progress: str | None
    next_steps: str | None
    open_questions: str | None
    relevant_files: list[str]
    snapshot: list[Gid]


class _Details(BaseModel):
    """The details whose shape the rest of the program counts on."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str | bool | None]
    alternatives: list[str] = []
    failing: list[str] = []
    passing: list[str] = []
    folded: list[Gid] = []
    originals: str = Field("", pattern=r"^(\[(\[(-\d{1,8}|\d{1,14}), \d{1,9}\](, )?)+\])?$")
    platforms: list[str] = []
    ml: dict[str, Any] | None = None


class _ContextDetails(BaseModel):
    source: Literal["local", "global", "remote"]
    version: str = Field(pattern=r"\.\d{1,9}$")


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
    state: State = "current"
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
    # Other memories, by their global ids.
    replaced_by: Gid | None = None
    sources: list[Gid] = []
    conflicts: dict[Gid, bool] = {}  # the older ones, each with whether the user dismissed it


class PortableReceiver:
    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects

    def take_project(self, given: PortableProject) -> Project:
        project = self._projects.ensure_known_as(given.gid, given.name, given.aliases, given.root)
        if given.display_name and not project.display_name:
            self._projects.set_display_name(project.name, given.display_name)
        return project

    def take_session(self, given: PortableSession) -> bool:
        """Returns whether it was new."""
        sessions, key = self._store.sessions, redact(given.key)
        is_new = sessions.with_key(key) is None
        session = sessions.open(key, self._project_id(given.project_gid), given.started_at, given.editor, given.root)
        sessions.touch(session.id, given.started_at)
        sessions.touch(session.id, given.last_event_at, given.branch and redact(given.branch))
        sessions.catch_up_with(session.id, given.summarised_since, given.prompts, given.editor)
        if given.is_scripted:
            sessions.mark_scripted(session.id)
        if (
            given.completed_at is not None
            and session.completed_at is None
            and given.last_event_at >= session.last_event_at
        ):
            sessions.complete(session, given.completed_at)
        return is_new

    def take_checkpoint(self, given: PortableCheckpoint) -> bool:
        """Returns whether it was new."""
        session = self._store.sessions.with_key(redact(given.session))
        known = self._store.checkpoints.of_session(session.id) if session else []
        if not session or any(c.created_at == given.created_at or (c.automatic and given.automatic) for c in known):
            return False
        if attachment_gid(session.key, given.created_at) in self._store.tombstones:
            return False
        progress = Progress(**given.model_dump(exclude={"session", "created_at", "automatic", "snapshot"}))
        latest = self._store.memories.get_many(filter(None, map(self._store.memories.id_of, given.snapshot)))
        self._writer.checkpoint_of(session.id, progress, latest, given.created_at, automatic=given.automatic)
        return True

    def take_memory(self, given: PortableMemory) -> int:
        """One that is not here yet. Its links to others are for `link`."""
        memories = self._store.memories
        memory_id = self._writer.insert(given.gid, self.draft_of(given))
        if given.state != "current":
            self._writer.set_state(memories.require(memory_id), given.state, at=given.updated_at)
        self._writer.set_past(memory_id, given.updated_at, given.use_count, given.last_used_at)
        for version in given.versions:
            self._writer.keep_version(memory_id, Version(**version.model_dump()))
        for path, digest in given.digests.items():
            self._store.file_links.set_digest(memory_id, path, digest)
        if given.stale:
            self._store.file_links.mark_stale([memory_id], True)
        return memory_id

    def draft_of(self, given: PortableMemory) -> Draft:
        _Details.model_validate(given.details)
        if given.kind == "context":
            _ContextDetails.model_validate(given.details)
        if given.kind == "knowledge" and given.type not in KNOWLEDGE_TYPES:
            raise InvalidInput("type", f"must be one of {', '.join(KNOWLEDGE_TYPES)} for knowledge.")
        project_id = self._project_id(given.project_gid)
        session = given.session and self._store.sessions.open(redact(given.session), project_id, given.created_at)
        fields: dict[str, Any] = given.model_dump(include=_DRAFT) | {"branch": given.branch and redact(given.branch)}
        return Draft(
            project_id=project_id,
            session_id=session.id if session else None,
            details=details_from(given.kind, given.details),
            **fields,
        )

    def link(self, gid: str, replaced_by: str | None, sources: list[str], conflicts: dict[str, bool]) -> bool:
        """False if any of the others is not here yet."""
        memories = self._store.memories
        ids = {other: memories.id_of(other) for other in filter(None, [replaced_by, *sources, *conflicts])}
        if not ids or (memory_id := memories.id_of(gid)) is None:
            return True
        successor = ids[replaced_by] if replaced_by else None
        self._writer.link(memory_id, sources=filter(None, map(ids.get, sources)), successor=successor)
        for other, is_dismissed in conflicts.items():
            if older := ids[other]:
                self._store.conflicts.flag(older, memory_id)
                if is_dismissed:
                    self._store.conflicts.dismiss(older, memory_id)
        return all(ids.values())

    def _project_id(self, gid: str) -> int:
        if project := self._store.projects.with_gid(gid):
            return project.id
        raise InvalidInput("project_gid", "names no project of this export. Keep the lines of type project.")


def portable_project(store: Store, project: Project) -> PortableProject:
    aliases = store.projects.all_aliases(project.id)
    return PortableProject(
        gid=store.projects.gid_of(project.id), aliases=aliases, **_but(asdict(project), "id", "size")
    )


def portable_session(store: Store, session: Session) -> PortableSession:
    return PortableSession.model_validate(asdict(session) | {"project_gid": store.projects.gid_of(session.project_id)})


def portable_checkpoint(store: Store, session: Session, checkpoint: Checkpoint) -> PortableCheckpoint:
    gids = store.memories.gids_of(item.id for item in checkpoint.snapshot)
    snapshot = [gids[item.id] for item in checkpoint.snapshot if item.id in gids]
    return PortableCheckpoint.model_validate(vars(checkpoint) | {"session": session.key, "snapshot": snapshot})


def portable_memory(store: Store, memory: Memory) -> PortableMemory:
    sources = store.memories.sources(memory.id)
    conflicts = store.conflicts.with_older(memory.id) if memory.kind == "knowledge" else {}
    others = [memory.replaced_by, *sources, *conflicts]
    gids = store.memories.gids_of(others) if any(others) else {}
    return PortableMemory.model_validate(
        vars(memory)
        | {
            "project_gid": "global"
            if memory.project_id == GLOBAL_PROJECT
            else store.projects.gid_of(memory.project_id),
            "kind": memory.kind,
            "details": memory.details.as_dict(),
            "replaced_by": gids.get(memory.replaced_by or 0),
            "sources": [gids[source] for source in sources if source in gids],
            "conflicts": {gids[older]: dismissed for older, dismissed in conflicts.items() if older in gids},
            "digests": store.file_links.digests([memory.id]).get(memory.id, {}) if memory.files else {},
            "versions": [vars(version) for version in store.versions.of(memory.id)],
        }
    )


def _but(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}

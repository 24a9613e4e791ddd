"""Storing the portable form of memories, sessions and projects, from an export or the hub."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from totalrecall.curation.requoting import written_summaries
from totalrecall.errors import InvalidInput
from totalrecall.exchange.portable import (
    Gid,
    PortableCheckpoint,
    PortableFact,
    PortableMemory,
    PortableProject,
    PortableSession,
    PortableVerdict,
    Time,
)
from totalrecall.memory.redaction import redact, redact_values
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import details_from
from totalrecall.model.records import GLOBAL_PROJECT, KNOWLEDGE_TYPES, Draft, Progress, Project, Session
from totalrecall.model.story import Fact
from totalrecall.model.verdicts import Verdict
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store
from totalrecall.store.attachments import attachment_gid
from totalrecall.store.migrations.old_sessions import OldSession
from totalrecall.store.versions import Version
from totalrecall.story.deriving import Deriver
from totalrecall.story.reading import tasks_of
from totalrecall.story.summaries import rendered
from totalrecall.upgrade.summaries import bring_summaries_forward

_DRAFT = {"type", "title", "content", "origin", "branch", "concepts", "files_read", "files_modified"}
_DRAFT |= {"prompt_number", "message_index", "confirmed", "author", "created_at", "as_of"}


class _Folding(BaseModel):
    folded: list[Gid] = []
    originals: list[tuple[Time, Annotated[int, Field(ge=0, lt=2**31)]]] = []


class _ContextDetails(BaseModel):
    source: Literal["local", "global", "remote"]
    version: str = Field(pattern=r"\.\d{1,9}$")


class PortableReceiver:
    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory, deriver: Deriver) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects
        self._deriver = deriver

    def take_project(self, given: PortableProject) -> Project:
        project = self._projects.ensure_known_as(given.gid, given.name, given.aliases, given.root)
        if given.display_name and not project.display_name:
            with suppress(InvalidInput):  # a project here has that name
                self._projects.set_display_name(project.name, given.display_name)
        for other in filter(None, map(self._store.projects.with_gid, given.links)):
            if other.id not in (project.id, GLOBAL_PROJECT):
                self._store.projects.set_link(project.id, other.id, holds=True, unless_known=True)
        return project

    def take_session(self, given: PortableSession) -> bool:
        """Store a session, and return whether it was new."""
        sessions, key = self._store.sessions, redact(given.key)
        is_new = sessions.with_key(key) is None
        session = sessions.open(key, self._project_id(given.project_gid), given.started_at, given.editor, given.root)
        sessions.touch(session.id, given.started_at)
        sessions.touch(session.id, given.last_event_at, given.branch and redact(given.branch))
        sessions.catch_up_with(session.id, given.prompts, given.editor)
        self.take_verdicts(given.verdicts, session)
        if given.is_incomplete:
            sessions.mark_incomplete(session.id)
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
        """Store a checkpoint, and return whether it was new."""
        session = self._store.sessions.with_key(redact(given.session))
        known = self._store.checkpoints.of_session(session.id) if session else []
        if not session or any(c.created_at == given.created_at for c in known):
            return False
        if attachment_gid(session.key, given.created_at) in self._store.tombstones:
            return False
        progress = Progress(**given.model_dump(exclude={"session", "created_at", "snapshot"}))
        latest = self._store.memories.get_many(filter(None, map(self._store.memories.id_of, given.snapshot)))
        self._writer.checkpoint(session.id, progress, latest, given.created_at)
        return True

    def take_memory(self, given: PortableMemory) -> int:
        """Store a memory that is not here yet. Its sources and conflicts are for `link`."""
        draft = self.draft_of(given)
        self.take_verdicts(
            given.verdicts, self._store.sessions.get(draft.session_id or 0) if given.kind == "summary" else None
        )
        memory_id = self._writer.insert(given.gid, draft)
        if self._store.verdicts.ever_on(given.gid):
            self._writer.apply_verdicts(given.gid)
        for replaced in self._store.verdicts.naming(given.gid, "replaced"):
            self._writer.apply_verdicts(replaced.subject)
        if given.facts:
            self.take_facts(memory_id, given.facts)
        self._writer.set_past(memory_id, given.updated_at, given.use_count, given.last_used_at)
        for version in given.versions:
            self._writer.keep_version(memory_id, Version(**version.model_dump()))
        for path, digest in given.digests.items():
            self._store.file_links.set_digest(memory_id, path, digest)
        if given.stale:
            self._store.file_links.mark_stale([memory_id], True)
        return memory_id

    def take_verdicts(self, given: list[PortableVerdict], session: Session | None = None) -> bool:
        """Take in verdicts that are later than those here. Returns whether there were any."""
        return self._writer.merge_verdicts([Verdict(**verdict.model_dump()) for verdict in given], session)

    def take_facts(self, summary_id: int, given: list[PortableFact]) -> None:
        """Store a summary's facts. Call `finish_story` once their sources have arrived."""
        texts = {"text", "subject", "details"}
        facts = [
            Fact(source=0, **fact.model_dump(exclude=texts), **redact_values(fact.model_dump(include=texts)))
            for fact in given
        ]
        self._store.facts.replace_all(summary_id, facts)
        summary = self._store.memories.require(summary_id)
        try:
            tasks_of(self._store, summary)
            rendered(self._store, summary)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InvalidInput("facts", "do not make a story. Export them again.") from None

    def finish_story(self, session_id: int, *, has_expired: bool = False) -> None:
        """Derive a session's story from the records that are here. Facts whose records are not here are kept."""
        store = self._store
        if not (session := store.sessions.get(session_id)) or not session.editor:
            return
        store.sessions.put_in_order(session.id)
        without_facts = [
            summary for summary in written_summaries(store, session.id) if not store.facts.latest(summary.id, "turn", 1)
        ]
        bring_summaries_forward(store, self._writer, session, OldSession(session.id, has_expired), without_facts)
        missing = [
            fact for summary in store.memories.summaries_of(session.id) for fact in store.facts.link_sources(summary.id)
        ]
        forgotten = [fact.source_gid for fact in missing if store.tombstones.erasure_of(fact.source_gid)]
        if kept := [fact.at for fact in missing if fact.source_gid not in forgotten]:
            store.sessions.mark_incomplete(session.id, story_kept_until=max(kept))
        self._deriver.drop_kept_facts(forgotten)
        self._deriver.update(session.id)

    def draft_of(self, given: PortableMemory) -> Draft:
        _Folding.model_validate(given.details)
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

    def link(self, gid: str, sources: list[str], conflicts: list[str]) -> bool:
        """Tie a memory to its sources and to what it contradicts. Returns False if any of those is not here yet."""
        memories = self._store.memories
        ids = {other: memories.id_of(other) for other in [*sources, *conflicts]}
        if not ids or (memory_id := memories.id_of(gid)) is None:
            return True
        self._writer.link(memory_id, filter(None, map(ids.get, sources)))
        for older in filter(None, map(ids.get, conflicts)):
            self._store.conflicts.flag(older, memory_id)
        return all(ids.values())

    def _project_id(self, gid: str) -> int:
        if project := self._store.projects.with_gid(gid):
            return project.id
        raise InvalidInput("project_gid", "names no project of this export. Keep the lines of type project.")

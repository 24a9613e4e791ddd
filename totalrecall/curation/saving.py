"""Explicit saves: what a person, a script or an assistant's tool call asks to keep."""

from dataclasses import replace
from typing import Any

from totalrecall.curation.overriding import replace_by
from totalrecall.errors import InvalidInput
from totalrecall.memory.checks import (
    Labels,
    check_number,
    check_text,
    choose,
    knowledge_fields,
    labels,
    project_paths,
    prose,
)
from totalrecall.memory.digests import record_digests
from totalrecall.memory.redaction import holds_secret, redact
from totalrecall.memory.summary_text import summary_draft
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import (
    Knowledge,
    Message,
    Observation,
    Prompt,
    Summary,
)
from totalrecall.model.records import (
    GLOBAL_PROJECT,
    KNOWLEDGE_TYPES,
    MAX_SESSION_KEY,
    Draft,
    Origin,
    Project,
    Saved,
    Session,
)
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store
from totalrecall.story.deriving import Deriver
from totalrecall.times import Clock, Moment, parse_moment


class Saver:
    """`project` is a name or a folder, and `session` is an editor's session id."""

    def __init__(
        self, store: Store, writer: Writer, projects: ProjectDirectory, deriver: Deriver, clock: Clock
    ) -> None:
        self._deriver = deriver
        self._store = store
        self._writer = writer
        self._projects = projects
        self._clock = clock

    def observation(
        self,
        project: str,
        *,
        type: str,
        title: str,
        content: str,
        subtitle: str | None = None,
        narrative: str | None = None,
        facts: str | None = None,
        concepts: Labels = None,
        files: Labels = None,
        files_read: Labels = None,
        files_modified: Labels = None,
        session: str | None = None,
        origin: Origin = "user",
        created_at: Moment | None = None,
    ) -> Saved:
        """Save an observation. `files` count as modified for a `file-write`, and otherwise as read."""
        kind = Knowledge if type in KNOWLEDGE_TYPES else Observation
        if type == "file-write":
            files_modified = labels("files_modified", files_modified) + labels("files", files)
        else:
            files_read = labels("files_read", files_read) + labels("files", files)
        with self._store.transaction():
            owner = self._projects.ensure(project)
            draft = Draft(
                type=type,
                title=title,
                content=content,
                origin=origin,
                concepts=labels("concepts", concepts),
                files_read=project_paths("files_read", files_read, owner.root),
                files_modified=project_paths("files_modified", files_modified, owner.root),
                details=kind(**prose(subtitle=subtitle, narrative=narrative, facts=facts)),
                **self._placing(owner, session, created_at),
            )
            return self._save_with_files(draft, owner)

    def knowledge(
        self,
        project: str,
        *,
        knowledge_type: str,
        title: str,
        content: str,
        metadata: dict[str, Any],
        concepts: Labels = None,
        files: Labels = None,
        supersedes: int | None = None,
        scope: str = "project",
        session: str | None = None,
        origin: Origin = "user",
        created_at: Moment | None = None,
    ) -> Saved:
        with self._store.transaction():
            owner = self._projects.ensure(project)
            draft = Draft(
                type=choose("knowledge_type", knowledge_type),
                title=title,
                content=content,
                origin=origin,
                concepts=labels("concepts", concepts),
                files_read=project_paths("files", files, owner.root),
                details=Knowledge(**knowledge_fields(metadata)),
                **self._placing(owner, session, created_at),
            )
            if choose("scope", scope) == "global":
                saved = self._writer.save(replace(draft, project_id=GLOBAL_PROJECT))
            else:
                saved = self._save_with_files(draft, owner)
            return saved if supersedes is None else self._supersede(supersedes, saved, owner, origin)

    def _supersede(self, old_id: int, saved: Saved, owner: Project, who: str) -> Saved:
        check_number("supersedes", old_id)
        old = self._store.memories.require(old_id)
        if old.id == saved.id:
            raise InvalidInput("supersedes", f"#{old.id} already says exactly this.")
        if old.project_id not in (owner.id, GLOBAL_PROJECT):
            raise InvalidInput("supersedes", f"#{old.id} belongs to the project {old.project}.")
        if old.replaced_by not in (None, saved.id):
            raise InvalidInput("supersedes", f"#{old.id} has been replaced by #{old.replaced_by}. Supersede that one.")
        replace_by(self._store, self._writer, old, saved.id, who=who)
        new = self._store.memories.require(saved.id)
        if old.details_as(Knowledge).pinned:
            self._writer.rewrite(new, replace(new, details=replace(new.details_as(Knowledge), pinned=True)))
        self._deriver.revise([old])
        return replace(saved, conflicts=self._writer.conflicts_of(saved.id))

    def summary(
        self,
        project: str,
        fields: dict[str, str | None],
        *,
        session: str | None = None,
        created_at: Moment | None = None,
    ) -> Saved:
        summary = Summary(**prose(**fields))
        with self._store.transaction():
            owner = self._projects.ensure(project)
            draft = summary_draft(summary, owner.id, "user")
            saved = self._writer.save(replace(draft, **self._placing(owner, session, created_at)))
            return replace(saved, secrets_removed=holds_secret(fields))

    def prompt(self, project: str, session: str, number: int, text: str, created_at: Moment | None = None) -> Saved:
        check_number("prompt_number", number)
        with self._store.transaction():
            placing = self._placing(self._projects.ensure(project), session, created_at)
            draft = Draft(
                details=Prompt(),
                type="prompt",
                title="",
                content=text,
                origin="user",
                prompt_number=number,
                **placing,
            )
            saved = self._writer.save(draft)
            if saved.created:
                self._store.sessions.count_prompt(placing["session_id"])
            return saved

    def message(
        self,
        project: str,
        session: str,
        *,
        role: str,
        content: str,
        index: int | None = None,
        created_at: Moment | None = None,
    ) -> Saved:
        role = choose("role", role)
        check_number("message_index", index or 0, high=2**31)
        with self._store.transaction():
            placing = self._placing(self._projects.ensure(project), session, created_at)
            if index is None:
                index = self._store.sessions.next_message_index(placing["session_id"])
            origin: Origin = "user" if role == "user" else "assistant"
            draft = Draft(
                details=Message(),
                type=role,
                title="",
                content=content,
                origin=origin,
                message_index=index,
                **placing,
            )
            taken = self._store.memories.around(draft, 0)
            saved = self._writer.save(draft)
            if taken and saved.created:
                raise InvalidInput("message_index", f"{index} holds another message (#{taken[0].id}). Update that one.")
            return saved

    def session(self, project: str, key: str, created_at: Moment | None = None) -> Session:
        with self._store.transaction():
            return self._open(self._projects.ensure(project), key, self.time_of(created_at))

    def time_of(self, created_at: Moment | None) -> int:
        return self._clock() if created_at is None else parse_moment("created_at", created_at)

    def _save_with_files(self, draft: Draft, owner: Project) -> Saved:
        saved = self._writer.save(draft)
        record_digests(self._store, saved.id, draft.files, owner.root)  # saying it again also vouches for it again
        return saved

    def _open(self, owner: Project, key: str, at: int) -> Session:
        check_text("session", key, MAX_SESSION_KEY, required=True)
        return self._store.sessions.open(redact(key), owner.id, at)

    def _placing(self, owner: Project, session_key: str | None, created_at: Moment | None) -> dict[str, Any]:
        at = self.time_of(created_at)
        placing: dict[str, Any] = {"project_id": owner.id, "created_at": at}
        if session_key is not None:
            session = self._open(owner, session_key, at)
            self._store.sessions.touch(session.id, at)
            placing |= {"session_id": session.id, "branch": session.branch}
        return placing

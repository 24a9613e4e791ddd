"""The SDK's methods that store, change and forget."""

from collections.abc import Mapping
from typing import Any, Literal

from totalrecall.errors import InvalidInput
from totalrecall.operations.declaring import refuse_unknown
from totalrecall.operations.forgetting import Forget, ForgetMany
from totalrecall.operations.results import Forgotten, Labels, Sweep
from totalrecall.operations.writing import (
    Edit,
    KnowledgeFields,
    SaveKnowledge,
    SaveMessage,
    SaveObservation,
    SavePrompt,
    SaveSummary,
)
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Edited, KnowledgeId, StoredId
from totalrecall.times import Moment


class Storing(Connected):
    def store_observation(
        self,
        type: str,
        title: str,
        content: str,
        *,
        subtitle: str | None = None,
        narrative: str | None = None,
        facts: str | None = None,
        concepts: Labels = None,
        files: Labels = None,
        files_read: Labels = None,
        files_modified: Labels = None,
        content_session_id: str | None = None,
        created_at: Moment | None = None,
    ) -> StoredId:
        """Store an observation. Return its id, or -1 if the very same was stored moments ago."""
        saved = SaveObservation(
            project=self._project,
            type=type,
            title=title,
            content=content,
            subtitle=subtitle,
            narrative=narrative,
            facts=facts,
            concepts=concepts,
            files=files,
            files_read=files_read,
            files_modified=files_modified,
            session=content_session_id,
            created_at=created_at,
        ).run(self._core)
        return StoredId.of(saved, hides_repeat=True)

    def store_knowledge(
        self,
        knowledge_type: str,
        title: str,
        content: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        reason: str | None = None,
        alternatives: Labels = None,
        severity: str | None = None,
        context: str | None = None,
        confidence: str | None = None,
        commands: Labels = None,
        errors: Labels = None,
        topics: Labels = None,
        concepts: Labels = None,
        files: Labels = None,
        supersedes: int | None = None,
        scope: Literal["project", "global"] = "project",
        project: str | None = None,
        content_session_id: str | None = None,
        created_at: Moment | None = None,
    ) -> KnowledgeId:
        """Store a constraint, decision, heuristic or rejected idea. Returns its id, or -1 if it is known.

        `metadata` is another way to give the arguments between it and `concepts`. The result's `conflicts` are the
        entries that this one seems to contradict; `supersedes` retires one.
        """
        if not isinstance(metadata or {}, Mapping):
            raise InvalidInput("metadata", "must be a dictionary.")
        named: dict[str, Any] = {
            "reason": reason,
            "alternatives": alternatives,
            "severity": severity,
            "context": context,
            "confidence": confidence,
            "commands": commands,
            "errors": errors,
            "topics": topics,
        }
        fields = {**(metadata or {}), **{name: value for name, value in named.items() if value}}
        refuse_unknown(fields, KnowledgeFields)
        saved = SaveKnowledge(
            project=self._reference(project),
            knowledge_type=knowledge_type,
            title=title,
            content=content,
            concepts=concepts,
            files=files,
            supersedes=supersedes,
            scope=scope,
            session=content_session_id,
            created_at=created_at,
            **fields,
        ).run(self._core)
        return KnowledgeId.of(saved)

    def store_summary(
        self,
        content: str | None = None,
        *,
        request: str | None = None,
        investigated: str | None = None,
        learned: str | None = None,
        completed: str | None = None,
        next_steps: str | None = None,
        notes: str | None = None,
        content_session_id: str | None = None,
        created_at: Moment | None = None,
    ) -> StoredId:
        """Store a summary. `content` is free text, kept in `notes`."""
        saved = SaveSummary(
            project=self._project,
            request=request,
            investigated=investigated,
            learned=learned,
            completed=completed,
            next_steps=next_steps,
            notes=f"{content}\n{notes}" if content and notes else content or notes,
            session=content_session_id,
            created_at=created_at,
        ).run(self._core)
        return StoredId.of(saved)

    def store_prompt(
        self, content_session_id: str, prompt_number: int, text: str, *, created_at: Moment | None = None
    ) -> StoredId:
        save = SavePrompt(
            project=self._project, session=content_session_id, number=prompt_number, text=text, created_at=created_at
        )
        return StoredId.of(save.run(self._core))

    def store_conversation_message(
        self,
        content_session_id: str,
        role: str,
        content: str,
        message_index: int | None = None,
        *,
        created_at: Moment | None = None,
    ) -> StoredId:
        """Store a message. Without `message_index`, it follows the session's last message."""
        save = SaveMessage(
            project=self._project,
            session=content_session_id,
            role=role,
            content=content,
            index=message_index,
            created_at=created_at,
        )
        return StoredId.of(save.run(self._core))

    def update_memory(
        self,
        id: int,
        *,
        title: str | None = None,
        content: str | None = None,
        type: str | None = None,
        concepts: Labels = None,
        files: Labels = None,
        **details: str | Labels | bool,
    ) -> Edited:
        """Change the fields given. `details` are those that the memory's own store method takes, and `pinned`."""
        refuse_unknown(details, Edit)
        others: dict[str, Any] = details
        edit = Edit(id=id, title=title, content=content, type=type, concepts=concepts, files=files, **others)
        return Edited.after(edit.run(self._core), edit.removes_secrets)

    def forget(
        self, id: int, *, with_sources: bool = False, keep_backups: bool = False, backups: bool = False
    ) -> Forgotten:
        """Erase a memory and all that was made from it; `with_sources`, also the messages it came from."""
        return Forget(id=id, with_sources=with_sources, keep_backups=keep_backups, backups=backups).run(self._core)

    def forget_many(
        self,
        *,
        matching: str | None = None,
        session: int | str | None = None,
        project: str | None = None,
        before: Moment | None = None,
        everywhere: bool = False,
        keep_backups: bool = False,
        backups: bool = False,
        confirm: bool = False,
        token: str | None = None,
    ) -> Sweep:
        """Preview what passes all the filters given, in every project unless one is named. Only `confirm` erases it."""
        named = project and self._reference(project)
        many = ForgetMany(
            matching=matching,
            session=session,
            in_project=named,
            before=before,
            everywhere=everywhere,
            keep_backups=keep_backups,
            backups=backups,
            confirm=confirm,
            token=token,
        )
        return many.run(self._core)

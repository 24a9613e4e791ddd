"""Memories and sessions in the shapes of the original program's tables, which scripts rely on."""

import json
from typing import Self

from pydantic import BaseModel, Field

from totalrecall.model.kinds import KNOWLEDGE_FIELDS, SUMMARY_FIELDS, CommandRun, Described
from totalrecall.model.records import Checkpoint, Memory, Session
from totalrecall.times import to_datetime, to_iso


def _iso(at: int) -> str:
    return to_iso(to_datetime(at))


def _joined(items: list[str]) -> str | None:
    return ", ".join(items) or None


class Row(BaseModel):
    id: int
    project: str
    created_at: str
    created_at_epoch: int

    @classmethod
    def of_record(cls, record: Memory | Checkpoint, /, **fields: object) -> Self:
        common = {"id": record.id, "project": record.project, "created_at": _iso(record.created_at)}
        return cls.model_validate(common | {"created_at_epoch": record.created_at} | fields)


class ObservationRow(Row):
    memory_session_id: str
    type: str
    title: str
    subtitle: str | None
    text: str
    narrative: str | None
    facts: str | None = Field(description="For knowledge, its type and metadata as JSON.")
    concepts: str | None = Field(description="Joined with a comma and a space, as are the files.")
    files_read: str | None
    files_modified: str | None
    prompt_number: int
    last_accessed_epoch: int | None
    is_stale: int
    content_hash: str
    discovery_tokens: int
    auto_category: str

    @classmethod
    def of(cls, memory: Memory) -> Self:
        details = memory.details_as(Described)
        facts = details.facts or memory.details_as(CommandRun).command or None
        if memory.kind == "knowledge":
            metadata: dict[str, object] = {"severity": "soft"} if memory.type == "constraint" else {}
            metadata |= {name: value for name in KNOWLEDGE_FIELDS if (value := getattr(details, name))}
            facts = json.dumps({"knowledgeType": memory.type} | metadata, ensure_ascii=False)
        return cls.of_record(
            memory,
            memory_session_id=memory.session or "",
            type=memory.type,
            title=memory.title,
            subtitle=details.subtitle or None,
            text=memory.content,
            narrative=details.narrative or None,
            facts=facts,
            concepts=_joined(memory.concepts),
            files_read=_joined(memory.files_read),
            files_modified=_joined(memory.files_modified),
            prompt_number=memory.prompt_number,
            last_accessed_epoch=memory.last_used_at,
            is_stale=int(memory.stale),
            content_hash=memory.content_hash,
            discovery_tokens=memory.tokens,
            auto_category=details.category or "general",
        )


class SummaryRow(Row):
    session_id: str
    request: str | None
    investigated: str | None
    learned: str | None
    completed: str | None
    next_steps: str | None
    notes: str | None
    discovery_tokens: int

    @classmethod
    def of(cls, memory: Memory) -> Self:
        fields = {name: getattr(memory.details, name) or None for name in SUMMARY_FIELDS}
        return cls.of_record(memory, session_id=memory.session or "", discovery_tokens=memory.tokens, **fields)


class PromptRow(Row):
    content_session_id: str
    prompt_number: int
    prompt_text: str

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls.of_record(
            memory,
            content_session_id=memory.session or "",
            prompt_number=memory.prompt_number,
            prompt_text=memory.content,
        )


class MessageRow(Row):
    content_session_id: str
    role: str
    message_index: int
    content: str

    @classmethod
    def of(cls, memory: Memory) -> Self:
        role = "user" if memory.kind == "prompt" else memory.type
        return cls.of_record(
            memory,
            content_session_id=memory.session,
            role=role,
            message_index=memory.message_index,
            content=memory.content,
        )


class CheckpointRow(Row):
    session_id: int
    task: str
    progress: str | None
    next_steps: str | None
    open_questions: str | None
    relevant_files: str | None
    context_snapshot: str = Field(description="A JSON list of {id, type, title, text}.")

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        text = {name: getattr(checkpoint, name) for name in ("task", "progress", "next_steps", "open_questions")}
        return cls.of_record(
            checkpoint,
            session_id=checkpoint.session_id,
            relevant_files=_joined(checkpoint.relevant_files),
            context_snapshot=json.dumps(list(map(vars, checkpoint.snapshot)), ensure_ascii=False),
            **text,
        )


class SessionRow(BaseModel):
    id: int
    content_session_id: str
    memory_session_id: str
    project: str
    user_prompt: str
    status: str
    started_at: str
    started_at_epoch: int
    completed_at: str | None
    completed_at_epoch: int | None
    is_scripted: bool

    @classmethod
    def of(cls, session: Session, first_prompt: str) -> Self:
        return cls(
            id=session.id,
            content_session_id=session.key,
            memory_session_id=session.key,
            project=session.project,
            user_prompt=first_prompt,
            status="active" if session.completed_at is None else "completed",
            started_at=_iso(session.started_at),
            started_at_epoch=session.started_at,
            completed_at=None if session.completed_at is None else _iso(session.completed_at),
            completed_at_epoch=session.completed_at,
            is_scripted=session.is_scripted,
        )

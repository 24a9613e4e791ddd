"""Total Recall 4's rows, from its database or its export, as our memories."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, field_validator, model_validator
from pydantic_core import from_json

from totalrecall.capture.observations import describe
from totalrecall.editors.claude_code_sessions import tool_uses
from totalrecall.editors.events import ToolUse
from totalrecall.editors.kit.payloads import decoded, items, mapping, readable
from totalrecall.editors.kit.tools import Call
from totalrecall.editors.kit.wrappers import human_text, without_wrappers
from totalrecall.errors import AmbiguousProject
from totalrecall.exchange.portable import Count, SessionKey, Time
from totalrecall.memory.redaction import redact, redact_captured, redact_values
from totalrecall.memory.summary_text import summary_draft
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.model.kinds import KNOWLEDGE_FIELDS, SUMMARY_FIELDS, Kind, Message, Prompt, Summary, details_from
from totalrecall.model.records import KNOWLEDGE_TYPES, MAX_CONTENT, MAX_TITLE, Draft, Progress, Project, Scope, Session
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.store import Store
from totalrecall.store.github_links import Link
from totalrecall.times import HOUR, MINUTE, parse_moment

_TOOL_JSON = re.compile(r"Input: (\{.*?)(?:\nOutput: (.*?))?(?=; Input: \{|\Z)", re.DOTALL)
_GENERATED_REQUEST = re.compile(r".* — \d{4}-\d\d-\d\d$")
_TOOLS = {"command": "Bash", "file-write": "Edit", "delegation": "Task"}

Text = str | None


class _Row(BaseModel):
    id: Count = 0
    project: str = Field(min_length=1)
    created_at_epoch: Time

    @model_validator(mode="before")
    @classmethod
    def _dated(cls, row: dict[str, Any]) -> dict[str, Any]:
        row = {name: value for name, value in row.items() if value is not None}
        moment = row.get("created_at_epoch") or row.get("started_at_epoch") or row.get("created_at") or 0
        return row | {
            "created_at_epoch": parse_moment("created_at", int(moment) if str(moment).isdecimal() else moment)
        }


class _Session(_Row):
    content_session_id: SessionKey
    user_prompt: str = ""
    completed_at_epoch: Time | None = None


class _Said(_Row):
    content_session_id: SessionKey
    role: str = "user"


class _Prompt(_Said):
    prompt_text: str = Field(min_length=1)


class _Message(_Said):
    content: str


class _Observation(_Row):
    memory_session_id: str = ""
    type: str = Field(min_length=1)
    title: str = Field(min_length=1)
    subtitle: Text = None
    text: str = ""
    narrative: Text = None
    facts: Text = None
    concepts: list[str] = []
    files_read: list[str] = []
    files_modified: list[str] = []
    last_accessed_epoch: Time | None = None
    is_stale: bool = False

    @field_validator("concepts", "files_read", "files_modified", mode="before")
    @classmethod
    def _split(cls, joined: object) -> object:
        return joined.split(", ") if isinstance(joined, str) else joined


class _Summary(_Row):
    session_id: str
    request: Text = None
    investigated: Text = None
    learned: Text = None
    completed: Text = None
    next_steps: Text = None
    notes: Text = None


class _Checkpoint(_Row):
    session_id: Count
    task: str
    progress: Text = None
    next_steps: Text = None
    open_questions: Text = None
    relevant_files: str = ""
    context_snapshot: Text = None


def _partial_json(text: str) -> Any:
    """Parse JSON that the original may have cut at 500 characters."""
    try:
        return from_json(text, allow_partial="trailing-strings")
    except ValueError:
        return text


def _without_json(text: str) -> str:
    return _TOOL_JSON.sub(
        lambda found: "\n".join(readable(_partial_json(part)) for part in found.groups("") if part), text
    )


def _in_project(text: str, project: str) -> str:
    """Make the paths in a text relative.

    The original kept absolute ones, and knew a project only by its folder's name.
    """
    return re.sub(rf"(?<![\w./:-])(?:[A-Za-z]:)?(?:[/\\][^/\\\s,]+){{0,20}}?[/\\]{re.escape(project)}[/\\]", "", text)


class OriginalRows:
    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects
        self._starts: dict[str, list[tuple[int, str]]] = defaultdict(list)  # each project's sessions and prompts
        self._session_keys: dict[int, str] = {}
        self._opening_prompts: dict[str, _Session] = {}
        self._observation_gids: dict[int, str] = {}
        self._times_said: Counter[tuple[bool, str]] = Counter()
        self._copies: set[str] = set()

    def take(self, table: str, row: dict[str, Any]) -> bool:
        """Import a row, and return whether it was new."""
        match table:
            case "sessions":
                return self._session(_Session.model_validate(row))
            case "prompts":
                prompt = _Prompt.model_validate(row)
                return self._said(prompt, prompt.prompt_text)
            case "conversation_messages":
                message = _Message.model_validate(row)
                # Each turn's end stored the whole transcript again.
                copy = gid_for(
                    f"{message.content_session_id}:{message.role}:{message.created_at_epoch}:{message.content}"
                )
                is_copy = copy in self._copies
                self._copies.add(copy)
                return not is_copy and self._said(message, message.content)
            case "observations":
                return self._observation(_Observation.model_validate(row))
            case "summaries":
                return self._summary(_Summary.model_validate(row))
            case "checkpoints":
                return self._checkpoint(_Checkpoint.model_validate(row))
            case "github_links":
                return self._link(row)
        project = self._project(str(row["project_name"]))
        if not project.display_name:
            self._projects.set_display_name(project.name, str(row["display_name"])[:100])
        return not project.display_name

    def finish(self) -> Iterator[None]:
        for key in {key for starts in self._starts.values() for _, key in starts}:
            if (session := self._store.sessions.with_key(key)) and session.editor is None:
                if not session.prompts and (row := self._opening_prompts.get(key)):
                    self._said(
                        _Prompt.model_validate(row.model_dump() | {"prompt_text": row.user_prompt}), row.user_prompt
                    )
                self._store.sessions.put_in_order(session.id)
                # Its transcript would tell the same story again under other keys.
                self._store.verdicts.skip(session, 0, session.last_event_at + MINUTE)
            yield

    def _project(self, name: str) -> Project:
        try:
            return self._projects.ensure(name.strip("/\\")[:200] or "root")
        except AmbiguousProject:  # only the user can say which of them it is
            return self._projects.ensure(f"{name[:180]} (imported)")

    def _open(self, row: _Session | _Said) -> Session:
        key, at = redact(row.content_session_id), row.created_at_epoch
        bisect.insort(self._starts[row.project], (at, key))
        session = self._store.sessions.open(key, self._project(row.project).id, at)
        self._store.sessions.touch(session.id, at)
        return session

    def _session(self, row: _Session) -> bool:
        is_new = self._store.sessions.with_key(redact(row.content_session_id)) is None
        session = self._open(row)
        self._session_keys[row.id] = session.key
        if row.user_prompt:
            self._opening_prompts[session.key] = row
        if row.completed_at_epoch and session.completed_at is None:
            self._store.sessions.touch(session.id, row.completed_at_epoch)
            self._store.sessions.complete(session, row.completed_at_epoch)
        return is_new

    def _session_at(self, row: _Row) -> int | None:
        """Return the session of a row. Only project and time tie the original's observations and summaries to one."""
        starts, at = self._starts[row.project], row.created_at_epoch
        place = bisect.bisect(starts, (at + 1, ""))
        session = self._store.sessions.with_key(starts[place - 1][1]) if place else None
        if session is None or at > starts[place - 1][0] + 2 * HOUR or at > (session.completed_at or at) + MINUTE:
            return None
        return session.id

    def _said(self, row: _Said, text: str) -> bool:
        by_user, session = row.role == "user", self._open(row)
        text = redact_captured(human_text(text) if by_user else without_wrappers(text), MAX_CONTENT).strip()
        # A prompt is in two of its tables, at times that differ a little.
        same = gid_for(f"original:{session.key}:{row.role}:{text}")
        self._times_said[isinstance(row, _Prompt), same] += 1
        if not text or session.editor:  # with an editor, it came in through hooks or a transcript already
            return False
        draft = Draft(
            details=Prompt() if by_user else Message(),
            type="prompt" if by_user else row.role,
            title="",
            content=text,
            project_id=session.project_id,
            origin="user" if by_user else "assistant",
            session_id=session.id,
            prompt_number=session.prompts + by_user,
            message_index=self._store.sessions.next_message_index(session.id),
            created_at=row.created_at_epoch,
        )
        is_new = self._writer.record(f"{same}:{self._times_said[isinstance(row, _Prompt), same]}", draft) is not None
        if is_new and by_user:
            self._store.sessions.count_prompt(session.id)
        return is_new

    def _observation(self, row: _Observation) -> bool:
        def clean(text: str | None) -> str:
            return redact_captured(_in_project(text or "", row.project), MAX_CONTENT)

        from_tool = _TOOL_JSON.match(row.text)
        details: dict[str, Any] = {name: clean(getattr(row, name)) for name in ("subtitle", "narrative", "facts")}
        content = clean(_without_json(row.text)) if from_tool else redact_captured(row.text, MAX_CONTENT)
        if row.type in KNOWLEDGE_TYPES and (facts := mapping(decoded(row.facts))):
            details |= {name: str(facts[name]) for name in KNOWLEDGE_FIELDS if facts.get(name)}
            details |= {"facts": "", "alternatives": list(map(str, items(facts.get("alternatives"))))}
        elif from_tool and row.type in _TOOLS:
            given, result = (_partial_json(part) for part in from_tool.groups(""))
            uses = tool_uses(Call(_TOOLS[row.type], mapping(given), result))
            for use in (use for use in uses if isinstance(use, ToolUse)):
                note = describe(use, clean, "")
                content, details = clean(note.content), details | note.details.as_dict()
        kind: Kind = "knowledge" if row.type in KNOWLEDGE_TYPES else "observation"
        by_hook = from_tool or row.type == "file-read"
        draft = Draft(
            type=row.type,
            title=redact(row.title)[:MAX_TITLE],
            content=content,
            project_id=self._project(row.project).id,
            origin="tool" if by_hook else "import",
            session_id=self._session_at(row),
            concepts=row.concepts,
            files_read=list(map(clean, row.files_read)),
            files_modified=list(map(clean, row.files_modified)),
            details=details_from(kind, {name: value for name, value in details.items() if value}),
            created_at=row.created_at_epoch,
        )
        key = f"original:{row.project}:{row.created_at_epoch}:{draft.type}:{draft.title}:{draft.content}"
        self._observation_gids[row.id] = gid_for(key)
        if (memory_id := self._writer.record(key, draft)) is None:
            return False
        used = row.last_accessed_epoch
        self._writer.set_past(memory_id, row.created_at_epoch, int(bool(used)), used)
        self._store.file_links.mark_stale([memory_id], row.is_stale)
        return True

    def _summary(self, row: _Summary) -> bool:
        fields = {
            name: _in_project(_without_json(text), row.project)
            for name in SUMMARY_FIELDS
            if (text := getattr(row, name))
        }
        session_id = self._session_at(row)
        if _GENERATED_REQUEST.match(fields.get("request", "")):  # as in "shop — 1 file modified — 2026-03-14"
            scope = Scope(session_id=session_id, kinds=("prompt",))
            for prompt in self._store.memories.oldest(scope, 1) if session_id else []:
                fields["request"] = prompt.content[:300]
        draft = summary_draft(Summary.from_dict(fields), self._project(row.project).id, "import")
        draft = replace(draft, session_id=session_id, created_at=row.created_at_epoch)
        return self._writer.record(f"original:{row.project}:{row.created_at_epoch}:{row.session_id}", draft) is not None

    def _checkpoint(self, row: _Checkpoint) -> bool:
        key, at = self._session_keys.get(row.session_id, f"original-{row.session_id}"), row.created_at_epoch
        session = self._store.sessions.open(key, self._project(row.project).id, at)
        if any(known.created_at == at for known in self._store.checkpoints.of_session(session.id)):
            return False
        texts = row.model_dump(include={"task", "progress", "next_steps", "open_questions"}, exclude_none=True)
        texts = {name: _in_project(_without_json(text), row.project) for name, text in texts.items()}
        files = _in_project(row.relevant_files, row.project).split(", ")
        ids = (self._memory_id(mapping(item).get("id")) for item in items(decoded(row.context_snapshot)))
        latest = self._store.memories.get_many(filter(None, ids))
        self._writer.checkpoint(
            session.id,
            replace(Progress(**texts), relevant_files=list(filter(None, files))),
            latest,
            at,
        )
        return True

    def _link(self, row: dict[str, Any]) -> bool:
        names = ("repo", "issue_number", "pr_number", "event_type", "action", "title", "url", "author")
        link = Link(
            memory_id=self._memory_id(row["observation_id"]),
            session=row["session_id"],
            created_at=parse_moment("created_at", row["created_at_epoch"]),
            **redact_values({name: row[name] for name in names}),
        )
        return self._store.github_links.add(link)

    def _memory_id(self, old_id: object) -> int | None:
        return self._store.memories.id_of(self._observation_gids.get(old_id)) if isinstance(old_id, int) else None

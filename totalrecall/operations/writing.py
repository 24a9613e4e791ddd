"""Saving and correcting. The two share their groups of fields, so the two cannot drift."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from totalrecall.core import Core
from totalrecall.errors import EditedMeanwhile
from totalrecall.memory.redaction import holds_secret
from totalrecall.model.kinds import KNOWLEDGE_CHOICES
from totalrecall.model.records import KNOWLEDGE_TYPES, MAX_TITLE, Memory, Origin, Saved
from totalrecall.operations.declaring import About, MemoryId, an_id, field_names
from totalrecall.story.summaries import rendered
from totalrecall.times import Moment, to_datetime

_TITLE = About("The point, in one line.", longest=MAX_TITLE)
_SCOPE = About("global: the user wants it in every project.", choices=("project", "global"))
_Text = Annotated[str | None, About()]


@dataclass(frozen=True, kw_only=True)
class Tags:
    concepts: Annotated[Sequence[str] | None, About("Tags.")] = None
    files: Annotated[Sequence[str] | None, About("The files that it is about.", form="path")] = None


@dataclass(frozen=True, kw_only=True)
class KnowledgeFields:
    reason: Annotated[str | None, About("Why it was decided or rejected.")] = None
    alternatives: Annotated[Sequence[str] | None, About("What else was considered.")] = None
    severity: Annotated[str | None, About("Of a constraint.", choices=KNOWLEDGE_CHOICES["severity"])] = None
    context: Annotated[str | None, About("When a heuristic applies.")] = None
    confidence: Annotated[str | None, About("In a heuristic.", choices=KNOWLEDGE_CHOICES["confidence"])] = None
    commands: Annotated[Sequence[str] | None, About("Recall it at a command that begins so.")] = None
    errors: Annotated[Sequence[str] | None, About("Recall it at an error with these words.")] = None
    topics: Annotated[Sequence[str] | None, About("Recall it at a prompt about this.")] = None


@dataclass(frozen=True, kw_only=True)
class ObservationFields:
    subtitle: _Text = None
    narrative: _Text = None
    facts: _Text = None
    files_read: Annotated[Sequence[str] | None, About(form="path")] = None
    files_modified: Annotated[Sequence[str] | None, About(form="path")] = None


@dataclass(frozen=True, kw_only=True)
class SummaryFields:
    request: _Text = None
    investigated: _Text = None
    learned: _Text = None
    completed: _Text = None
    next_steps: _Text = None
    notes: _Text = None


@dataclass(frozen=True, kw_only=True)
class Save:
    project: str
    session: str | None = None  # the editor's own id
    created_at: Moment | None = None

    def _values(self, *groups: type[Any]) -> dict[str, Any]:
        return {name: getattr(self, name) for group in groups for name in field_names(group)}


@dataclass(frozen=True, kw_only=True)
class SaveKnowledge(KnowledgeFields, Tags, Save):
    knowledge_type: Annotated[
        str,
        About(
            "constraint: a rule to keep. decision: a choice made. heuristic: a tip. rejected: a dead end.",
            choices=KNOWLEDGE_TYPES,
        ),
    ]
    title: Annotated[str, _TITLE]
    content: Annotated[str, About()]
    supersedes: Annotated[int | None, an_id("The id of an entry that this one replaces.")] = None
    scope: Annotated[str, _SCOPE] = "project"
    origin: Origin = "user"

    def run(self, core: Core) -> Saved:
        return core.save.knowledge(
            knowledge_type=self.knowledge_type,
            title=self.title,
            content=self.content,
            metadata=self._values(KnowledgeFields),
            supersedes=self.supersedes,
            scope=self.scope,
            origin=self.origin,
            **self._values(Tags, Save),
        )


@dataclass(frozen=True, kw_only=True)
class SaveObservation(Tags, ObservationFields, Save):
    title: Annotated[str, _TITLE]
    content: Annotated[str, About()]
    type: Annotated[str, About()] = "manual"
    origin: Origin = "user"

    def run(self, core: Core) -> Saved:
        return core.save.observation(**vars(self))


@dataclass(frozen=True, kw_only=True)
class SaveSummary(SummaryFields, Save):
    def run(self, core: Core) -> Saved:
        return core.save.summary(fields=self._values(SummaryFields), **self._values(Save))


@dataclass(frozen=True, kw_only=True)
class Edit(Tags, KnowledgeFields, ObservationFields, SummaryFields):
    """A field that is None stays as it is, and an empty one is cleared. Each kind of memory takes its own."""

    id: MemoryId
    title: Annotated[str | None, _TITLE] = None
    content: _Text = None
    type: _Text = None
    pinned: Annotated[bool | None, About("Pinned knowledge comes first in a briefing.")] = None

    @property
    def removes_secrets(self) -> bool:
        return holds_secret(vars(self))

    def run(self, core: Core, by: Origin = "user", *, unless_changed_since: datetime | None = None) -> Memory:
        changes = {name: value for name, value in vars(self).items() if name != "id"}
        with core.store.transaction():
            if (
                unless_changed_since
                and to_datetime(core.store.memories.require(self.id).updated_at) != unless_changed_since
            ):
                raise EditedMeanwhile(f"#{self.id} has been changed since it was read. Read it again.")
            return rendered(core.store, core.editing.update(self.id, changes, by))


@dataclass(frozen=True, kw_only=True)
class SavePrompt(Save):
    number: int
    text: str

    def run(self, core: Core) -> Saved:
        return core.save.prompt(self.project, self.session or "", self.number, self.text, self.created_at)


@dataclass(frozen=True, kw_only=True)
class SaveMessage(Save):
    role: str
    content: str
    index: int | None = None

    def run(self, core: Core) -> Saved:
        return core.save.message(
            self.project,
            self.session or "",
            role=self.role,
            content=self.content,
            index=self.index,
            created_at=self.created_at,
        )

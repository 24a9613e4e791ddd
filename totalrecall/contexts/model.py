"""Contexts as every surface has them. In JSON they are spelled as RecCall's files and routes spell them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from totalrecall.errors import NotFound
from totalrecall.language.text import well_formed
from totalrecall.model.records import CUT_CONTEXT, PINNED_BYTES

_lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
ContextType = Annotated[Literal["static", "dynamic", "hybrid"], _lowered]
Source = Annotated[Literal["local", "global", "remote"], _lowered]
SyncStatus = Annotated[Literal["local", "synced", "pending", "conflict"], _lowered]
Text = Annotated[str, AfterValidator(well_formed)]

MAX_MESSAGES = 2000


class Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, from_attributes=True)

    def as_json(self) -> dict[str, object]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class ConversationMessage(Model):
    role: Annotated[Literal["user", "assistant", "system"], _lowered]
    content: Text
    timestamp: datetime | None = None


class CodeRef(Model):
    file_path: str = ""
    snippet: str = ""
    context: str = Field(default="", description="The text around it.")
    language: str | None = None
    line_range: tuple[int, int] | None = None


class MLArtifacts(Model):
    embedding: list[float] = Field(default=[], description="Empty until the model has embedded the context.")
    summary: str = ""
    topics: list[str] = []
    code_refs: list[CodeRef] = []
    original_messages: list[ConversationMessage] | None = None


class VersionEntry(Model):
    version: str
    created_at: datetime
    changes: str = ""
    author: str | None = None
    content: str


class Context(Model):
    id: str = Field(pattern=r"^ctx_[A-Za-z0-9_-]{1,60}$")
    name: str
    content: str
    type: ContextType = "static"
    source: Source = "local"
    tags: list[str] = []
    category: str | None = None
    description: str | None = None
    version: str = Field(default="1.0.0", pattern=r"^\d{1,9}\.\d{1,9}\.\d{1,9}$")
    sync_status: SyncStatus = "local"
    repository: str | None = None
    ml: MLArtifacts | None = None
    created_at: datetime
    updated_at: datetime
    last_used_at: datetime | None = None
    usage_count: int = Field(default=0, ge=0, lt=2**53)
    platforms: list[str] = []
    version_history: list[VersionEntry] = []
    pinned: bool = False
    project: str | None = None
    memory_id: int | None = Field(default=None, description="Its id in search, `show` and `forget`.")
    secrets_removed: bool | None = Field(default=None, description="After a write: whether redaction changed anything.")
    namesake: str | None = Field(default=None, description="After it is named: the id of another of that name.")

    def content_at(self, version: str) -> str:
        known = {entry.version: entry.content for entry in self.version_history} | {self.version: self.content}
        if version not in known:
            raise NotFound(f"{self.name} has no version {version!r}. It has {', '.join(known)}.")
        return known[version]

    def describe(self, verb: str) -> str:
        said = [f"{verb} {self.name} ({self.id}), version {self.version}."]
        if self.secrets_removed:
            said.append("A secret was removed from it.")
        if self.namesake:
            said.append(f"{self.namesake} has the same name: rename or delete one, or tell them apart by id.")
        if self.pinned and len(self.content.encode()) > PINNED_BYTES:
            said.append(CUT_CONTEXT)
        return " ".join(said)


class Fields(Model):
    """What a person sets. None leaves a field as it is."""

    name: str | None = None
    content: str | None = None
    source: Annotated[Literal["local", "global"], _lowered] | None = None
    tags: list[str] | None = None
    category: str | None = None
    description: str | None = None
    repository: str | None = None
    pinned: bool | None = None


class Filters(Model):
    type: ContextType | Literal["all"] | None = None
    source: Source | Literal["all"] | None = None
    category: str | None = None
    tags: list[str] | None = Field(default=None, description="It must have all of them.")

    def admit(self, context: Context) -> bool:
        return (
            self.type in (None, "all", context.type)
            and self.source in (None, "all", context.source)
            and (self.category or context.category or "").casefold() == (context.category or "").casefold()
            and {tag.casefold() for tag in self.tags or []} <= {tag.casefold() for tag in context.tags}
        )


class Usage(Model):
    id: str
    name: str
    usage_count: int


class ContextStats(Usage):
    platforms: list[str]
    sync_status: SyncStatus
    version: str
    created_at: datetime
    updated_at: datetime
    last_used_at: datetime | None = None


class LibraryStats(Model):
    total_contexts: int
    total_uses: int
    by_type: dict[str, int]
    by_source: dict[str, int]
    by_category: dict[str, int]
    by_repository: dict[str, int]
    by_sync_status: dict[str, int]
    most_used: list[Usage]
    least_used: list[Usage]
    platform_distribution: dict[str, int]

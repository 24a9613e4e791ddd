"""A context or a piece of knowledge as a Markdown file with front matter, fit for people to edit."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from totalrecall.errors import InvalidInput
from totalrecall.memory.redaction import redact, redact_values
from totalrecall.model.kinds import KNOWLEDGE_CHOICES, KNOWLEDGE_FIELDS, KNOWLEDGE_LISTS, Context
from totalrecall.model.records import KNOWLEDGE_TYPES, MAX_CONTENT, Memory
from totalrecall.store import Store
from totalrecall.store.sharing import Share

_TEXT_FIELDS = ("description", "category", *(name for name in KNOWLEDGE_FIELDS if name not in KNOWLEDGE_LISTS))
DETAIL_FIELDS = (*_TEXT_FIELDS, *KNOWLEDGE_LISTS)
_LIST_FIELDS = ("tags", "files", *KNOWLEDGE_LISTS)
_KEYWORDS = ("type", *KNOWLEDGE_CHOICES)
_ORDER = ("id", "name", "type", *_TEXT_FIELDS, *_LIST_FIELDS, "superseded_by", "unconfirmed", "lesson")
_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_CONTEXT_TYPES = ("static", "dynamic", "hybrid")
_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
_LARGEST_FRONT_MATTER = 2 * MAX_CONTENT
_VALUE_SIZE = 10  # beside its text, so that empty values count too


def _front_matter(front: str) -> Any:
    """Parse front matter.

    Everything as text, so `no` and `1.10` stay. Aliases can make a few lines stand for gigabytes.
    """
    given = yaml.load(front, yaml.BaseLoader) or {}
    waiting, size = [given], 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            size += len(value)
        else:
            size += len(value) * _VALUE_SIZE
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
        if size > _LARGEST_FRONT_MATTER:
            raise ValueError("it is too large, or its aliases make it so. Write the values out")
    return given


@dataclass(frozen=True)
class SharedEntry:
    """Two that differ only as hand edits and editors make files differ are equal."""

    content: str
    fields: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, store: Store, memory: Memory) -> "SharedEntry":
        successor = store.memories.get(memory.replaced_by) if memory.replaced_by else None
        fields = {name: value for name, value in memory.details.as_dict().items() if name in DETAIL_FIELDS}
        fields |= {
            "id": memory.gid,
            "name": memory.title,
            "type": memory.type,
            "tags": memory.concepts,
            "files": memory.files,
        }
        if memory.kind == "knowledge":
            fields["category"] = None  # worked out from its text
            fields["unconfirmed"] = None if memory.confirmed else "yes"
            fields["lesson"] = "yes" if memory.is_lesson else None
        if memory.state in ("superseded", "wrong"):
            fields["superseded_by"] = successor.gid if successor else "nothing"
        return cls._tidied(memory.content, fields)

    @classmethod
    def parse(cls, text: str, defaults: dict[str, str]) -> "SharedEntry":
        text = text.replace("\r\n", "\n").strip()
        if "<" * 7 in _CONFLICT_MARKER.findall(text)[:-1]:
            raise InvalidInput("file", "holds a merge conflict. Resolve it in git.")
        handler = YAMLHandler()
        given: dict[str, Any] = {}
        try:
            if handler.detect(text):
                front, text = handler.split(text)
                given = {key.strip().lower(): value for key, value in _front_matter(front).items()}
        except (yaml.YAMLError, ValueError, AttributeError, RecursionError) as error:
            raise InvalidInput("front matter", f"cannot be read ({' '.join(str(error).split())[:200]}).") from None
        for flag in ("unconfirmed", "lesson"):
            given[flag] = "yes" if str(given.get(flag)).strip().lower() in ("yes", "true") else None
        entry = cls._tidied(
            text, defaults | {"name": given.get("title") or defaults["name"]} | {k: v for k, v in given.items() if v}
        )
        if entry.fields["type"] not in (*_CONTEXT_TYPES, *KNOWLEDGE_TYPES):
            raise InvalidInput("type", f"must be one of {', '.join(_CONTEXT_TYPES + KNOWLEDGE_TYPES)}.")
        if not _ID.fullmatch(entry.gid) or entry.is_context != entry.gid.startswith("ctx_"):
            raise InvalidInput("id", "is not one that Total Recall gave. Remove that line from a new entry.")
        return entry

    @classmethod
    def _tidied(cls, content: str, given: dict[str, Any]) -> "SharedEntry":
        fields: dict[str, Any] = {}
        for name in filter(given.get, _ORDER):
            value = given[name]
            items = value.split(",") if isinstance(value, str) and name in _LIST_FIELDS else value
            parts: list[Any] = items if isinstance(items, list) and name in _LIST_FIELDS else [items]
            if not all(isinstance(part, str) for part in parts):
                raise InvalidInput(name, "must be text.")
            parts = [part.strip().lower() if name in _KEYWORDS else part.strip() for part in parts]
            fields[name] = list(dict.fromkeys(filter(None, parts))) if name in _LIST_FIELDS else parts[0]
        return cls(content.replace("\r\n", "\n").strip("\n").rstrip(), fields)

    @property
    def gid(self) -> str:
        return str(self.fields["id"])

    @property
    def is_context(self) -> bool:
        return self.fields["type"] in _CONTEXT_TYPES

    @property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps([self.content.strip(), self.fields]).encode()).hexdigest()

    @property
    def file_name(self) -> str:
        """Return a file name of only letters, digits and hyphens, so that it cannot lead out of its folder."""
        slug = "-".join(re.findall(r"[a-z0-9]+", self.fields["name"].lower()))[:50].strip("-")
        return f"{'contexts' if self.is_context else 'knowledge'}/{slug or 'entry'}-{self.gid[-8:]}.md"

    def redacted(self) -> "SharedEntry":
        """Return the entry as it would be stored, so that a secret in their file does not look like our change."""
        return SharedEntry(redact(self.content), redact_values(self.fields))

    def known_as(self, gid: str) -> "SharedEntry":
        return SharedEntry(self.content, self.fields | {"id": gid})

    def render(self) -> str:
        return f"---\n{yaml.safe_dump(self.fields, sort_keys=False, allow_unicode=True)}---\n\n{self.content}\n"

    def render_over(self, text: str, old: "SharedEntry") -> str:
        """Render the entry over a hand-edited file.

        Its other keys stay, and so do its comments if no field has changed.
        """
        handler = YAMLHandler()
        front = handler.split(text.strip())[0] if handler.detect(text.strip()) else ""
        if front and self.fields == old.fields and redact(front) == front:
            return f"---{front.rstrip()}\n---\n\n{self.content}\n"
        given = _front_matter(front)
        # The file keeps the id that it has, or goes on without one, as that is how others know it.
        fields = {key: value for key, value in given.items() if key.strip().lower() == "id"}
        fields |= {name: value for name, value in self.fields.items() if name != "id"}
        others = {key: value for key, value in given.items() if key.strip().lower() not in (*_ORDER, "title")}
        return SharedEntry(self.content, fields | redact_values(others)).render()


def sync_status(store: Store, memory: Memory, share: Share | None) -> str:
    if share is None or share.withdrawn:
        return "pending" if memory.details_as(Context).repository else "local"
    if share.theirs is not None:
        return "conflict"
    return "synced" if SharedEntry.of(store, memory).hash == share.agreed else "pending"

"""`memory.contexts`: named contexts. An identifier is a `ctx_` id or a name."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from pydantic import BaseModel, ValidationError

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, invalid_fields
from totalrecall.operations.contexts import Library
from totalrecall.operations.exchanging import MigrateReccall
from totalrecall.operations.results import Forgotten
from totalrecall.operations.wire import (
    CodeRef,
    Context,
    ContextStats,
    ConversationMessage,
    Fields,
    Filters,
    LibraryStats,
    Migration,
    MLArtifacts,
    VersionEntry,
)

__all__ = [
    "CodeRef",
    "Context",
    "ContextStats",
    "Contexts",
    "ConversationMessage",
    "LibraryStats",
    "MLArtifacts",
    "Migration",
    "VersionEntry",
]

Messages = Sequence[ConversationMessage | Mapping[str, Any]]
Found = list[Context]
Versions = list[VersionEntry]
M = TypeVar("M", bound=BaseModel)


def _checked(model: type[M], given: object) -> M:
    if isinstance(given, dict) and model is not ConversationMessage and (unknown := given.keys() - model.model_fields):
        raise InvalidInput(min(unknown), f"is not one of {', '.join(model.model_fields)}.")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None


class Contexts:
    """`fields` are source, tags, category, description, repository and pinned.

    `filters` are type, source, category and tags.
    """

    def __init__(self, core: Core, project: str) -> None:
        self._core = core
        self._library = Library(core)
        self._project = project

    def create(self, name: str, content: str, **fields: Any) -> Context:
        return self._library.create(self._project, _checked(Fields, fields | {"name": name, "content": content}))

    def create_from_conversation(
        self, name: str, messages: Messages | None = None, *, session: str | int | None = None, **fields: Any
    ) -> Context:
        """Create a dynamic context, from messages or from a captured session."""
        return self._from_conversation(name, None, messages, session, fields)

    def enhance_context(
        self,
        name: str,
        template_name: str,
        messages: Messages | None = None,
        *,
        session: str | int | None = None,
        **fields: Any,
    ) -> Context:
        """Create a hybrid of a static template and a conversation. The template stays as it is."""
        return self._from_conversation(name, template_name, messages, session, fields)

    def get(self, identifier: str) -> Context:
        """Return a context, which counts as a use."""
        return self._library.use(self._project, identifier, "sdk")

    def list(self, **filters: Any) -> Found:
        return self._library.listing(self._project, _checked(Filters, filters))

    def search(self, query: str, *, limit: int = 20, **filters: Any) -> Found:
        self._core.prepare_to_search()
        return self._library.search(self._project, query, _checked(Filters, filters), limit)

    def update(
        self,
        identifier: str,
        *,
        changes: str = "",
        author: str | None = None,
        base_version: str | None = None,
        **fields: Any,
    ) -> Context:
        """Update a context's `name`, `content` or other fields.

        `changes` describes the new version; `base_version` must be the latest.
        """
        return self._library.update(self._project, identifier, _checked(Fields, fields), changes, author, base_version)

    def version(
        self, identifier: str, changes: str, *, content: str | None = None, author: str | None = None
    ) -> Context:
        """Begin a new version, keeping the current one in the history."""
        return self.update(identifier, content=content, changes=changes or "New version", author=author)

    def history(self, identifier: str) -> Versions:
        """Return the versions that were replaced, oldest first."""
        return self._library.get(self._project, identifier).version_history

    def diff(self, identifier: str, old: str | None = None, new: str | None = None) -> str:
        return self._library.diff(self._project, identifier, old, new)

    def roll_back(self, identifier: str, version: str, *, author: str | None = None) -> Context:
        return self._library.roll_back(self._project, identifier, version, author)

    def delete(self, identifier: str) -> Forgotten:
        return self._library.delete(self._project, identifier)

    def stats(self) -> LibraryStats:
        return self._library.stats(self._project)

    def stats_of(self, identifier: str) -> ContextStats:
        return self._library.stats_of(self._project, identifier)

    def migrate_shortcuts_to_contexts(
        self, *, source: str = "local", dry_run: bool = False, path: str | PathLike[str] | None = None
    ) -> Migration:
        """Import shortcuts from `path`, by default `~/.reccall.json`."""
        migrate = MigrateReccall(
            project=self._project, source=cast(Literal["local", "global"], source), dry_run=dry_run
        )
        return migrate.run(self._core, Path(path or Path.home() / ".reccall.json"))

    def _from_conversation(
        self,
        name: str,
        template: str | None,
        messages: Messages | None,
        session: str | int | None,
        fields: dict[str, Any],
    ) -> Context:
        said = None if messages is None else [_checked(ConversationMessage, message) for message in messages]
        self._core.catch_up()
        return self._library.from_conversation(
            self._project, _checked(Fields, fields | {"name": name}), said, session, template, load_model=True
        )

"""Creating, finding and changing contexts. Each is a memory, whose global id is its `ctx_` id."""

import difflib
import secrets
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from totalrecall.contexts import extraction
from totalrecall.contexts.model import (
    MAX_MESSAGES,
    Context,
    ContextStats,
    ConversationMessage,
    Fields,
    Filters,
    LibraryStats,
    MLArtifacts,
    Usage,
)
from totalrecall.contexts.shared_form import sync_status
from totalrecall.core import Core
from totalrecall.errors import EditedMeanwhile, InvalidInput, NameTaken, NotFound
from totalrecall.language.text import keep_ends, well_formed
from totalrecall.memory.checks import check_text
from totalrecall.memory.redaction import redact, redact_values
from totalrecall.memory.session_names import session_named
from totalrecall.model import kinds
from totalrecall.model.records import GLOBAL_PROJECT, MAX_CONTENT, Draft, Memory, Scope
from totalrecall.operations.forgetting import Forget
from totalrecall.operations.results import Forgotten
from totalrecall.store.sharing import Share
from totalrecall.times import to_datetime

_ALL = 100_000
_RANKED = 5
_NEAREST_FIRST = {"local": 0, "remote": 1, "global": 2}

# A context's own id or name. `project` is a name or a folder; None looks in every project.
Identifier = str


def new_id() -> str:
    return f"ctx_{secrets.token_hex(8)}"


class Library:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._store = core.store
        self._writer = core.writer
        self._projects = core.projects
        self._search = core.search
        self._indexer = core.indexer

    def create(
        self,
        project: str,
        fields: Fields,
        type: str = "static",
        ml: MLArtifacts | None = None,
        sources: Iterable[int] = (),
        *,
        unique: bool = False,
    ) -> Context:
        """Create a context.

        RecCall's names need not be unique, so one that is taken is only reported, unless `unique` is asked for.
        """
        check_text("name", fields.name or "", 200, required=True)
        with self._store.transaction():
            details = kinds.Context(
                version="1.0.0", ml=ml.model_dump(mode="json", exclude={"embedding"}) if ml else None
            )
            blank = Draft(details=details, type=type, title="", content="", project_id=GLOBAL_PROJECT, origin="user")
            draft = self._with(blank, fields.model_copy(update={"source": fields.source or "local"}), project)
            gid = new_id()
            if unique:
                self._refuse_namesake(gid, draft)
            memory_id = self._writer.insert(gid, draft, sources)
            for repository in self._store.sharing.repositories():
                if fields.repository in (repository.name, repository.location):
                    self._store.sharing.put_share(Share(gid, repository.name, incoming=False))
        return self._written(memory_id, fields)

    def from_conversation(
        self,
        project: str,
        fields: Fields,
        messages: list[ConversationMessage] | None = None,
        session: str | int | None = None,
        template: Identifier | None = None,
        *,
        load_model: bool = False,
    ) -> Context:
        """Create a dynamic context, or with `template` a hybrid one. The template stays as it is."""
        base = self.get(project, template) if template is not None else None
        if base and base.type != "static":
            raise InvalidInput(
                "templateName", f"{base.name!r} is {base.type}, and only a static context is a template."
            )
        said, sources = self._conversation(messages, session)
        if load_model:
            self._indexer.start()
        clean = [message.model_copy(update={"content": redact(message.content)}) for message in said]
        ml = extraction.extract(clean, self._store, self._indexer)
        if not (ml.summary or ml.code_refs):
            raise InvalidInput("messages", "hold nothing but small talk, so there is nothing to keep.")
        given: dict[str, Any] = {"content": f"# {fields.name}\n\n{extraction.as_markdown(ml, 2)}"}
        if base:
            given = {
                "content": f"{base.content.rstrip()}\n\n## From the conversation\n\n{extraction.as_markdown(ml, 3)}",
                "tags": base.tags + (fields.tags or []),
                "category": fields.category or base.category,
                "description": fields.description or base.description,
            }
        given["content"] = keep_ends(given["content"], MAX_CONTENT)
        made = self.create(project, fields.model_copy(update=given), "hybrid" if base else "dynamic", ml, sources)
        if self._indexer.is_ready:
            self._indexer.embed_waiting(1)
        removed = bool(made.secrets_removed) or clean != said
        return self.get(None, made.id).model_copy(update={"secrets_removed": removed, "namesake": made.namesake})

    def find(self, project: str | None, identifier: Identifier) -> Memory:
        """Find a context by id, or by name: the project's own before a repository's, and those before global ones."""
        check_text("identifier", identifier, 200, required=True)
        found = self._store.memories.with_gid(well_formed(identifier))
        if found and found.kind == "context" and found.state != "held":
            return found
        named = [m for m in self._memories(project) if m.title.casefold() == identifier.strip().casefold()]
        nearest = min((_NEAREST_FIRST[m.details_as(kinds.Context).source] for m in named), default=None)
        candidates = [m for m in named if _NEAREST_FIRST[m.details_as(kinds.Context).source] == nearest]
        if len(candidates) > 1:
            listed = ", ".join(f"{m.gid} ({m.project}, {to_datetime(m.created_at):%Y-%m-%d})" for m in candidates)
            raise InvalidInput("identifier", f"{identifier!r} could be {listed}. Use one of these ids.")
        if not candidates:
            raise NotFound(f"No context is called {identifier!r}. `reccall context list` shows them.")
        return candidates[0]

    def get(self, project: str | None, identifier: Identifier) -> Context:
        return self.describe(self.find(project, identifier), whole=True)

    def use(self, project: str | None, identifier: Identifier, platform: str) -> Context:
        with self._store.transaction():
            memory = self.find(project, identifier)
            platforms = [*memory.details_as(kinds.Context).platforms, platform]
            self._writer.count_use([memory.id])
            self._writer.set_platforms(memory.id, platforms)
        return self.get(None, memory.gid)

    def listing(self, project: str | None, filters: Filters, *, whole: bool = False) -> list[Context]:
        contexts = (self.describe(memory, whole=whole) for memory in self._memories(project))
        return sorted(filter(filters.admit, contexts), key=lambda context: context.name.casefold())

    def search(self, project: str | None, query: str, filters: Filters, limit: int = 20) -> list[Context]:
        hits = self._search.find(query, self._scope(project), 1000)
        return list(filter(filters.admit, (self.describe(hit.memory) for hit in hits)))[:limit]

    def update(
        self,
        project: str | None,
        identifier: Identifier,
        fields: Fields,
        changes: str = "",
        author: str | None = None,
        base_version: str | None = None,
        *,
        unique: bool = False,
    ) -> Context:
        """Update a context. A change of content keeps the old version, and so does `changes` on its own.

        `base_version` is the one that the caller edited. Without it, the last to save wins.
        """
        with self._store.transaction():
            memory = self.find(project, identifier)
            if base_version not in (None, version := memory.details_as(kinds.Context).version):
                raise EditedMeanwhile(
                    f"{memory.title} was changed while you edited it, and is now version {version}."
                    " Nothing was saved. Read that version, then save again."
                )
            draft = self._with(memory, fields, project)
            if unique and fields.name:
                self._refuse_namesake(memory.gid, draft)
            self._writer.rewrite(memory, draft, changes=changes, author=author)
        return self._written(memory.id, fields)

    def roll_back(
        self, project: str | None, identifier: Identifier, version: str, author: str | None = None
    ) -> Context:
        """Roll a context back. The old content comes back as a new version, so nothing is lost."""
        context = self.get(project, identifier)
        return self.update(
            None, context.id, Fields(content=context.content_at(version)), f"Rolled back to {version}", author
        )

    def delete(self, project: str | None, identifier: Identifier) -> Forgotten:
        """Erase a context, with its versions."""
        return Forget(id=self.find(project, identifier).id).run(self._core)

    def diff(self, project: str | None, identifier: Identifier, old: str | None = None, new: str | None = None) -> str:
        """Return the diff of two versions, by default from the previous to the current one."""
        context = self.get(project, identifier)
        old, new = (
            old or [context.version, *(entry.version for entry in context.version_history)][-1],
            new or context.version,
        )
        before, after = (context.content_at(version).splitlines() for version in (old, new))
        return "\n".join(difflib.unified_diff(before, after, old, new, lineterm=""))

    def stats_of(self, project: str | None, identifier: Identifier) -> ContextStats:
        return ContextStats.model_validate(self.get(project, identifier))

    def stats(self, project: str | None) -> LibraryStats:
        contexts = sorted(self.listing(project, Filters()), key=lambda context: -context.usage_count)

        def tally(field: str, *always: str) -> dict[str, int]:
            return dict.fromkeys(always, 0) | Counter(filter(None, (getattr(c, field) for c in contexts)))

        return LibraryStats(
            total_contexts=len(contexts),
            total_uses=sum(context.usage_count for context in contexts),
            by_type=tally("type", "static", "dynamic", "hybrid"),
            by_source=tally("source", "local", "global", "remote"),
            by_category=tally("category"),
            by_repository=tally("repository"),
            by_sync_status=tally("sync_status"),
            most_used=[Usage.model_validate(context) for context in contexts[:_RANKED]],
            least_used=[Usage.model_validate(context) for context in contexts[::-1][:_RANKED]],
            platform_distribution=Counter(platform for context in contexts for platform in context.platforms),
        )

    def describe(self, memory: Memory, *, whole: bool = False) -> Context:
        """Describe a context. Only a whole one has its history, its embedding and the messages that it came from."""
        details, share = memory.details_as(kinds.Context), self._store.sharing.share_of(memory.gid)
        ml = details.ml and details.ml | (
            {"embedding": array("f", self._store.vectors.first_of(memory.id)).tolist()}
            if whole
            else {"original_messages": None}
        )
        versions = self._store.versions.of(memory.id) if whole else []
        places = {repository.name: repository.location for repository in self._store.sharing.repositories()}
        return Context.model_validate(
            details.as_dict()
            | {
                "id": memory.gid,
                "name": memory.title,
                "content": memory.content,
                "type": memory.type,
                "tags": memory.concepts,
                "sync_status": sync_status(self._store, memory, share),
                "repository": places[share.repository] if share else details.repository or None,
                "ml": ml,
                "created_at": to_datetime(memory.created_at),
                "updated_at": to_datetime(memory.updated_at),
                "last_used_at": memory.last_used_at and to_datetime(memory.last_used_at),
                "usage_count": memory.use_count,
                "version_history": [vars(v) | {"created_at": to_datetime(v.created_at)} for v in versions],
                "project": None if memory.project_id == GLOBAL_PROJECT else memory.project,
                "memory_id": memory.id,
            }
        )

    def _scope(self, project: str | None) -> Scope:
        return Scope(project_id=self._projects.id_of(project), with_global=True, kinds=("context",))

    def _memories(self, project: str | None) -> list[Memory]:
        return self._store.memories.newest(self._scope(project), _ALL)

    def _namesake(self, gid: str, draft: Draft) -> Memory | None:
        """Return the first other context of its name that some project sees beside it."""
        scope = replace(self._scope(None), project_id=None if draft.project_id == GLOBAL_PROJECT else draft.project_id)
        named = (
            m for m in self._store.memories.newest(scope, _ALL) if m.title.casefold() == draft.title.strip().casefold()
        )
        return min((other for other in named if other.gid != gid), key=lambda other: other.id, default=None)

    def _refuse_namesake(self, gid: str, draft: Draft) -> None:
        if other := self._namesake(gid, draft):
            raise NameTaken(other.title, other.gid)

    def _with(self, draft: Draft, fields: Fields, project: str | None) -> Draft:
        given = fields.model_dump(exclude_none=True)
        plain = {
            ours: given.pop(name)
            for name, ours in (("name", "title"), ("content", "content"), ("tags", "concepts"))
            if name in given
        }
        if fields.source not in (None, draft.details_as(kinds.Context).source):
            if fields.source == "local" and project is None:
                raise InvalidInput("project", "is needed to make a context local.")
            plain["project_id"] = (
                self._projects.ensure(project).id if project and fields.source == "local" else GLOBAL_PROJECT
            )
        return replace(draft, details=replace(draft.details, **given), **plain)

    def _written(self, memory_id: int, fields: Fields) -> Context:
        given = fields.model_dump(exclude_none=True)
        memory = self._store.memories.require(memory_id)
        namesake = self._namesake(memory.gid, memory) if fields.name else None
        remarks = {"secrets_removed": redact_values(given) != given, "namesake": namesake and namesake.gid}
        return self.describe(memory, whole=True).model_copy(update=remarks)

    def _conversation(
        self, messages: list[ConversationMessage] | None, session: str | int | None
    ) -> tuple[list[ConversationMessage], list[int]]:
        """Return the messages, and the memories that they are, if they were captured."""
        if (messages is None) == (session is None):
            raise InvalidInput("messages", "give either messages or a session.")
        if messages is not None:
            if not 0 < len(messages) <= MAX_MESSAGES:
                raise InvalidInput("messages", f"must number from 1 to {MAX_MESSAGES}.")
            for message in messages:
                check_text("messages", message.content)
            return messages, []
        found = session_named(self._store, str(session))
        said = [m for m in self._store.memories.conversation(found.id) if m.state == "current"][-MAX_MESSAGES:]
        rows = (
            {
                "role": "user" if m.kind == "prompt" else m.type,
                "content": m.content,
                "timestamp": to_datetime(m.created_at),
            }
            for m in said
        )
        return list(map(ConversationMessage.model_validate, rows)), [m.id for m in said]

"""RecCall's routes for named contexts."""

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.model.records import MAX_QUERY
from totalrecall.operations.contexts import Library
from totalrecall.operations.wire import (
    Context,
    ContextStats,
    ConversationMessage,
    Fields,
    Filters,
    LibraryStats,
    Model,
    VersionEntry,
)
from totalrecall.worker.api.common import InProject, OptionalText, blueprint, respond
from totalrecall.worker.state import core

_ROOT = "/api/reccall/contexts"
_NO_PROJECT = "default"  # for the local contexts of scripts that know of no projects

api = blueprint("contexts")


class Identified(BaseModel):
    id: str = Field(description="A ctx_ id, or a name.")


class Listing(Filters, InProject):
    def filters(self) -> Filters:
        tags = [tag.strip() for given in self.tags or [] for tag in given.split(",")]
        return Filters.model_validate(self.model_dump() | {"tags": tags})


class Searching(Listing):
    q: str = Field(min_length=1, max_length=MAX_QUERY)


class Named(Fields, InProject):
    name: str


class Naming(Model):
    unique: bool = Field(False, description="If another context has the name: 409, with its id as `namesake`.")


class NewContext(Named, Naming):
    content: str


class Conversation(Named):
    messages: list[ConversationMessage] | None = None
    session: str | int | None = Field(None, description="A captured session's id, in place of messages.")


class Enhancing(Conversation):
    template_name: str


class Updating(Fields, Naming, InProject):
    changes: str = Field("", description="Describes the new version.")
    author: OptionalText
    base_version: str | None = Field(None, description="The version that was edited. If it is not the latest: 409.")


class RollingBack(Model, InProject):
    version: str
    author: OptionalText


class Between(InProject):
    old: OptionalText
    new: OptionalText


class One(BaseModel):
    context: Context


class Many(BaseModel):
    contexts: list[Context]


class Results(BaseModel):
    results: list[Context]


class AllStats(BaseModel):
    stats: LibraryStats


class OneStats(BaseModel):
    stats: ContextStats


class History(BaseModel):
    version: str
    history: list[VersionEntry]


class Diff(BaseModel):
    diff: str


class Deleted(BaseModel):
    success: bool = True
    message: str


def _created(context: Context) -> Response:
    response = respond(One(context=context))
    response.status_code = 201
    return response


def _from_conversation(body: Conversation, template: str | None) -> Response:
    core().catch_up()
    project, fields = body.project or _NO_PROJECT, Fields.model_validate(body.model_dump())
    return _created(Library(core()).from_conversation(project, fields, body.messages, body.session, template))


@api.get(_ROOT, responses={200: Many})
def list_contexts(query: Listing) -> Response:
    """Contexts, by name."""
    return respond(Many(contexts=Library(core()).listing(query.project, query.filters())))


@api.post(_ROOT, responses={201: One})
def create_context(body: NewContext) -> Response:
    """Create a static context."""
    fields = Fields.model_validate(body.model_dump())
    return _created(Library(core()).create(body.project or _NO_PROJECT, fields, unique=body.unique))


@api.post(f"{_ROOT}/from-conversation", responses={201: One})
def create_from_conversation(body: Conversation) -> Response:
    """Create a dynamic context."""
    return _from_conversation(body, None)


@api.post(f"{_ROOT}/enhance", responses={201: One})
def enhance(body: Enhancing) -> Response:
    """Create a hybrid of a static template and a conversation."""
    return _from_conversation(body, body.template_name)


@api.get(f"{_ROOT}/search", responses={200: Results})
def search_contexts(query: Searching) -> Response:
    """Contexts, by keyword and meaning."""
    return respond(Results(results=Library(core()).search(query.project, query.q, query.filters())))


@api.get(f"{_ROOT}/stats", responses={200: AllStats})
def library_stats(query: InProject) -> Response:
    """Counts and uses of all contexts."""
    return respond(AllStats(stats=Library(core()).stats(query.project)))


@api.get(f"{_ROOT}/<id>", responses={200: One})
def get_context(path: Identified, query: InProject) -> Response:
    """One context. Counts as a use."""
    return respond(One(context=Library(core()).use(query.project, path.id, "api")))


@api.put(f"{_ROOT}/<id>", responses={200: One})
def update_context(path: Identified, body: Updating) -> Response:
    """Change the fields given. A change of content keeps the old version."""
    fields = Fields.model_validate(body.model_dump())
    updated = Library(core()).update(
        body.project, path.id, fields, body.changes, body.author, body.base_version, unique=body.unique
    )
    return respond(One(context=updated))


@api.delete(f"{_ROOT}/<id>", responses={200: Deleted})
def delete_context(path: Identified, query: InProject) -> Response:
    """Erase a context, with its versions."""
    return respond(Deleted(message=Library(core()).delete(query.project, path.id).describe()))


@api.get(f"{_ROOT}/<id>/stats", responses={200: OneStats})
def context_stats(path: Identified, query: InProject) -> Response:
    """The uses of one context."""
    return respond(OneStats(stats=Library(core()).stats_of(query.project, path.id)))


@api.get(f"{_ROOT}/<id>/history", responses={200: History})
def context_history(path: Identified, query: InProject) -> Response:
    """The versions that were replaced, oldest first."""
    context = Library(core()).get(query.project, path.id)
    return respond(History(version=context.version, history=context.version_history))


@api.get(f"{_ROOT}/<id>/diff", responses={200: Diff})
def context_diff(path: Identified, query: Between) -> Response:
    """A unified diff of two versions; by default the last two."""
    return respond(Diff(diff=Library(core()).diff(query.project, path.id, query.old, query.new)))


@api.post(f"{_ROOT}/<id>/rollback", responses={200: One})
def roll_back(path: Identified, body: RollingBack) -> Response:
    """Bring an old version's content back, as a new version."""
    return respond(One(context=Library(core()).roll_back(body.project, path.id, body.version, body.author)))

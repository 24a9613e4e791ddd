"""What the route modules share."""

import json
from typing import Annotated, Any, Self

from flask import Response
from flask_openapi3.blueprint import APIBlueprint
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, BeforeValidator, Field, RootModel, model_validator

from totalrecall.core import Core
from totalrecall.model.records import MAX_ID, Saved, Scope
from totalrecall.operations import filters
from totalrecall.operations.models import Request, takes
from totalrecall.operations.wire import CamelCase
from totalrecall.sdk.results import unfolded
from totalrecall.worker.state import core

Id = Annotated[int, Field(ge=0, le=MAX_ID)]
# Scripts often send `?project=` for no filter.
OptionalText = Annotated[str | None, BeforeValidator(lambda value: value or None), Field(default=None)]


class Problem(BaseModel):
    error: str


class OptionalBody(CamelCase):
    @model_validator(mode="before")
    @classmethod
    def _none_is_empty(cls, body: object) -> object:
        return {} if body is None else body


class Created(BaseModel):
    id: int
    success: bool = True
    duplicate: bool = Field(description="The same was stored already, under this id.")
    secrets_removed: bool = Field(description="Redaction changed what was given.")
    cut_in_briefing: bool = Field(description="It is knowledge, and longer than a briefing gives.")

    @classmethod
    def of(cls, saved: Saved, **more: Any) -> Self:
        more |= {"secrets_removed": saved.secrets_removed, "cut_in_briefing": saved.cut_in_briefing}
        return cls(id=saved.id, duplicate=not saved.created, **more)


class ByProject(Request):
    project: str

    @property
    def project_id(self) -> int | None:
        return filters.InProject(project=self.project).project_id(caught_up())


class ById(BaseModel):
    id: Id


class InProject(Request):
    project: OptionalText = Field(None, description="A name, or a folder's path. Every project if left out.")

    @property
    def project_id(self) -> int | None:
        return filters.InProject(project=self.project).project_id(caught_up())


@takes(filters.Filters)
class Filtered(InProject):
    def scope(self) -> Scope:
        return self.build(filters.Filters).scope(caught_up())


def caught_up() -> Core:
    """Return the core for reading a project, once what the hooks have recorded is in."""
    core().catch_up()
    return core()


def blueprint(name: str) -> APIBlueprint:
    return APIBlueprint(
        name,
        __name__,
        abp_tags=[Tag(name=name)],
        abp_security=[{"token": []}],
        abp_responses={"400": Problem, "401": Problem, "404": Problem},
    )


def returns(shape: Any, name: str) -> dict[Any, Any]:
    """Return the documented response of a route that returns a list or a dataclass."""
    return {200: type(name, (RootModel[shape],), {"__module__": __name__})}


def respond(value: object) -> Response:
    return Response(json.dumps(value, default=_plain, separators=(",", ":")), mimetype="application/json")


def _plain(value: Any) -> Any:
    """Return one level of what the encoder does not know. It does the rest faster than Python could."""
    return value.model_dump(mode="json", by_alias=True) if isinstance(value, BaseModel) else unfolded(value)

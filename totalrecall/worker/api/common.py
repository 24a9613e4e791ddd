"""What the route modules share."""

from typing import Annotated, Any

from flask import Response, jsonify
from flask_openapi3.blueprint import APIBlueprint
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, BeforeValidator, Field, RootModel

from totalrecall.records import MAX_ID
from totalrecall.sdk.results import jsonable
from totalrecall.worker.state import core

Id = Annotated[int, Field(ge=0, le=MAX_ID)]
# Scripts often send `?project=` for no filter.
OptionalText = Annotated[str | None, BeforeValidator(lambda value: value or None), Field(default=None)]


class Problem(BaseModel):
    error: str


class ById(BaseModel):
    id: Id


class InProject(BaseModel):
    project: OptionalText = Field(None, description="A name, or a folder's path. Every project if left out.")

    @property
    def project_id(self) -> int | None:
        return core().projects.id_of(self.project)


def blueprint(name: str) -> APIBlueprint:
    return APIBlueprint(
        name,
        __name__,
        abp_tags=[Tag(name=name)],
        abp_security=[{"token": []}],
        abp_responses={"400": Problem, "401": Problem, "404": Problem},
    )


def returns(shape: Any, name: str) -> dict[Any, Any]:
    """The documented response of a route that returns a list or a dataclass."""
    return {200: type(name, (RootModel[shape],), {"__module__": __name__})}


def respond(value: object) -> Response:
    return jsonify(value.model_dump(mode="json") if isinstance(value, BaseModel) else jsonable(value))

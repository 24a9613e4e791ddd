"""Pydantic models made from the declarations, for MCP's schemas and REST's queries and bodies."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar, Unpack, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema, create_model

from totalrecall.operations.declaring import About, Argument, Variation, arguments_of, field_names

Operation = TypeVar("Operation")


class Request(BaseModel):
    """What a caller sent."""

    field_for: ClassVar[dict[str, str]] = {}  # the operation's field, by its spelling here

    def build(self, operation: type[Operation], **given: Any) -> Operation:
        """Build the operation, from the fields that it has in common with this request, and from those `given`."""
        sent = {self.field_for.get(name, name): value for name, value in self}
        return operation(**{name: sent[name] for name in field_names(operation) if name in sent} | given)


R = TypeVar("R", bound=Request)


def takes(operation: type[Any], **variation: Unpack[Variation]) -> Callable[[type[R]], type[R]]:
    """Add an operation's arguments to a request. A field that the class has already stays as it is."""
    arguments = arguments_of(operation, **variation)

    def add_arguments(request: type[R]) -> type[R]:
        declared: dict[str, Any] = {argument.spelled: _field(argument) for argument in arguments}
        bases: Any = (request, create_model(operation.__name__, **declared))
        model: type[R] = create_model(
            request.__name__, __base__=bases, __doc__=request.__doc__, __module__=request.__module__
        )
        model.field_for = request.field_for | {argument.spelled: argument.name for argument in arguments}
        return model

    return add_arguments


def _field(argument: Argument) -> tuple[Any, Any]:
    about, annotation = argument.about, argument.type
    if get_origin(annotation) is Annotated:  # the items of a list have limits of their own
        annotation = _limited(*get_args(annotation))
    annotation = _limited(list[annotation] if argument.is_list else annotation, about)  # type: ignore[valid-type]
    if about.form == "session":
        annotation |= int
    if about.choices:
        annotation = Annotated[annotation, WithJsonSchema({"type": "string", "enum": list(about.choices)})]
    if argument.may_be_none:
        annotation |= None
    if about.blank_is_unset:
        annotation = Annotated[annotation, BeforeValidator(lambda value: None if value == "" else value)]
    return annotation, Field(... if argument.is_required else argument.default, description=about.help or None)


def _limited(annotation: Any, about: About) -> Any:
    return Annotated[
        annotation, Field(ge=about.low, le=about.high, min_length=about.shortest, max_length=about.longest)
    ]

"""How an operation is declared.

It is a frozen dataclass with a `run(core)`. A field annotated with `About` is an argument, from which the adapters
make their options and schemas. Any other field is for the adapter to fill in, as it does `project` and `origin`.
"""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypedDict, Union, Unpack, get_args, get_origin

from totalrecall.errors import InvalidInput
from totalrecall.model.records import MAX_ID

SESSION_HELP = "A session's number, or the start of its id."


@dataclass(frozen=True)
class About:
    help: str = ""
    low: int | None = None  # of a number
    high: int | None = None
    shortest: int | None = None  # of a text or a list
    longest: int | None = None
    # Shown, and left for the core to check, which takes any case and an empty value. A `Literal` is strict.
    choices: tuple[str, ...] = ()
    form: Literal["id", "path", "date", "session"] | None = None
    blank_is_unset: bool = False  # scripts often send `?type=` for no filter
    spelled: str | None = None  # outside Python, where the field's name would be a keyword


def an_id(help: str = "") -> About:
    return About(help, low=0, high=MAX_ID, form="id")


def a_session() -> About:
    """Describe an argument that names a session, by number or by id."""
    return About(SESSION_HELP, form="session", blank_is_unset=True)


MemoryId = Annotated[int, an_id()]


class Variation(TypedDict, total=False):
    """How one command, tool or route departs from the declaration. All of these go by the field's name."""

    only: Sequence[str]
    without: Sequence[str]
    spelled: Mapping[str, str]
    defaults: Mapping[str, object]
    highest: Mapping[str, int]


@dataclass(frozen=True)
class Argument:
    name: str
    spelled: str
    type: Any  # of the value, or of each item of a list
    is_list: bool
    may_be_none: bool
    default: Any
    about: About

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def strict_choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()


def field_names(operation: type[Any]) -> list[str]:
    return [field.name for field in fields(operation)]


def refuse_unknown(given: Iterable[str], operation: type[Any]) -> None:
    """Refuse names that are no arguments of the operation."""
    known = field_names(operation)
    if unknown := set(given) - set(known):
        raise InvalidInput(min(unknown), f"is not one of {', '.join(known)}.")


def arguments_of(operation: type[Any], **variation: Unpack[Variation]) -> list[Argument]:
    """Return an operation's arguments. The operation's own come first, and then those that it shares with others."""
    by_name = {field.name: field for field in fields(operation)}
    in_order = dict.fromkeys(name for base in operation.__mro__ for name in inspect.get_annotations(base))
    declared = [name for name in in_order if get_origin(by_name[name].type) is Annotated]
    named: Any = variation.values()
    if unknown := {name for names in named for name in names} - set(declared):
        raise TypeError(f"{operation.__name__} has no argument called {min(unknown)}.")
    return [
        _argument(name, by_name[name].type, by_name[name].default, variation)
        for name in declared
        if name in variation.get("only", declared) and name not in variation.get("without", ())
    ]


def _argument(name: str, annotation: Any, default: Any, variation: Variation) -> Argument:
    accepted, about = get_args(annotation)
    options = get_args(accepted) if get_origin(accepted) in (Union, UnionType) else (accepted,)
    value_type = str if about.form in ("date", "session") else options[0]
    is_list = get_origin(value_type) is Sequence
    return Argument(
        name=name,
        spelled=variation.get("spelled", {}).get(name, about.spelled or name),
        type=get_args(value_type)[0] if is_list else value_type,
        is_list=is_list,
        may_be_none=NoneType in options,
        default=variation.get("defaults", {}).get(name, default),
        about=replace(about, high=variation.get("highest", {}).get(name, about.high)),
    )

"""Commands whose options are made from an operation's declaration."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import click

from totalrecall.cli.common import Number, open_core, project_to_read, project_to_write, split_commas, text_argument
from totalrecall.cli.visitor import existing_path

if TYPE_CHECKING:
    from totalrecall.operations.declaring import Argument, Variation


def operation_command(
    operation: str,
    name: str | None = None,
    *,
    positional: Sequence[str] = (),
    fixed: Mapping[str, object] | None = None,
    **variation: Unpack[Variation],
) -> Callable[[Callable[..., None]], OperationCommand]:
    """Makes a command of a function, which is given the core, the operation, and its other options by name.

    `operation` is `module:Class` in `totalrecall.operations`. It is imported only when the command is used, as
    `totalrecall --help` has no time for it. An option of the function's own that is named like one of the operation's
    fields, such as --project, fills that field.
    """
    return click.command(
        name, cls=OperationCommand, operation=operation, positional=positional, fixed=fixed or {}, variation=variation
    )


class OperationCommand(click.Command):
    def __init__(
        self, operation: str, positional: Sequence[str], fixed: Mapping[str, object], variation: Variation, **rest: Any
    ) -> None:
        super().__init__(**rest)
        self._operation_name = operation
        self._positional = positional
        self._fixed = fixed
        self._variation = variation
        self._own_params = self.params
        del self.params  # so that the property below is asked

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        by_name = {argument.name: argument for argument in self._arguments}
        positional = [_positional(by_name.pop(name)) for name in self._positional]
        return [*positional, *map(_option, by_name.values()), *self._own_params]

    @cached_property
    def _operation(self) -> type[Any]:
        from pkgutil import resolve_name

        found: type[Any] = resolve_name(f"totalrecall.operations.{self._operation_name}")
        return found

    @cached_property
    def _arguments(self) -> list[Argument]:
        from totalrecall.operations.declaring import arguments_of

        filled = {*self._fixed, *(param.name for param in self._own_params)}
        return [one for one in arguments_of(self._operation, **self._variation) if one.name not in filled]

    def invoke(self, ctx: click.Context) -> None:
        from totalrecall.operations.declaring import field_names
        from totalrecall.operations.filters import Dated, InProject

        assert self.callback
        core, options = open_core(), dict(ctx.params)
        values = {name: options.pop(name) for name in field_names(self._operation) if name in options}
        values |= {argument.name: _parsed(argument, values[argument.name]) for argument in self._arguments}
        if "project" in values and issubclass(self._operation, InProject):
            values["project"] = project_to_read(core, values["project"], options.pop("all_projects", False))
        elif "project" in values:
            values["project"] = project_to_write(core, values["project"])
        if issubclass(self._operation, Dated):
            values["date_names"] = ("--from", "--to")
        ctx.invoke(self.callback, core, self._operation(**values, **self._fixed), **options)


def _positional(argument: Argument) -> click.Argument:
    shown = argument.spelled.upper()
    if argument.is_required:
        return click.Argument([argument.name], type=_type(argument), metavar=shown)
    return click.Argument(
        [argument.name], type=_type(argument), metavar=f"[{shown}]", required=False, default=argument.default
    )


def _option(argument: Argument) -> click.Option:
    about, default = argument.about, None if argument.is_required else argument.default
    flag = "--" + argument.spelled.replace("_", "-")
    if argument.type is bool:
        return click.Option([flag, argument.name], is_flag=True, default=default, help=about.help)
    optional: dict[str, Any] = {"default": default}  # to click, even None is a value
    return click.Option(
        [flag, argument.name],
        type=_type(argument),
        required=argument.is_required,
        metavar=_placeholder(argument),
        help="Use - to read standard input." if argument.spelled == "content" else about.help,
        show_default=default.__doc__ if callable(default) else True,
        **({} if argument.is_required else optional),
    )


def _type(argument: Argument) -> Any:
    if argument.strict_choices:
        return click.Choice(argument.strict_choices, case_sensitive=False)
    return Number(argument.about.low, argument.about.high) if argument.type is int else str


def _placeholder(argument: Argument) -> str | None:
    if argument.is_list:
        return "A,B"
    return "|".join(argument.about.choices) or (argument.about.form or "").upper() or None


def _parsed(argument: Argument, value: Any) -> Any:
    if value is None:
        return None
    if argument.about.form == "path":
        # A path that exists from here means that file; any other is taken from the project's root.
        return list(map(existing_path, split_commas(value)))
    if argument.is_list:
        return split_commas(value)
    return text_argument(value) if argument.spelled == "content" else value

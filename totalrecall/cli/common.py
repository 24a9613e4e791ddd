"""Options, output and set-up that commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

import click

from totalrecall.cli.visitor import VISITOR, working_folder
from totalrecall.language.text import printable, visible

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.projects import Named
    from totalrecall.service.control import WorkerControl
    from totalrecall.settings import Config


class Number(click.IntRange):
    """Ids are printed as #42, and so are pasted that way."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        bare: Any = value.removeprefix("#") if isinstance(value, str) else value
        return super().convert(bare, param, ctx)


_WIDE = 1000  # so that no line of a table is wrapped in a file
MEMORY_ID = Number(0, 2**63 - 1)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")
project_option = click.option("--project", metavar="NAME", help="A name or a folder. Default: this repository.")
all_projects_option = click.option("--all-projects", is_flag=True, help="Every project.")


def open_core(*, catch_up: bool = True) -> Core:
    """Open the store, to be closed when the command ends."""
    from totalrecall.core import Core
    from totalrecall.home import Home

    visitor = VISITOR.get()
    core = visitor.core if visitor else click.get_current_context().with_resource(Core(Home.locate()))
    for problem in core.config.problems:
        warn(problem)
    if catch_up:
        core.catch_up()
    return core


def open_config() -> Config:
    from totalrecall.home import Home
    from totalrecall.settings import Config

    return Config(Home.locate().config)


def worker_control() -> WorkerControl:
    from totalrecall.home import Home
    from totalrecall.service.control import WorkerControl

    return WorkerControl(Home.locate())


def named_project(core: Core, given: str | None) -> Named:
    from totalrecall.core import current_project
    from totalrecall.operations.projects import project_named

    if given and given.split(os.sep)[0] in (".", ".."):
        given = os.path.normpath(os.path.join(working_folder(), given))
    visitor = VISITOR.get()
    usual = visitor.project or visitor.folder if visitor else current_project()
    return project_named(core, given or usual, working_folder())


def project_reference(core: Core, given: str | None) -> str:
    return named_project(core, given).reference


def project_to_write(core: Core, given: str | None) -> str:
    project = named_project(core, given)
    if given and not os.path.isabs(project.reference) and not project.is_known:
        warn(f"No project is called {given!r}, so this starts one. If that is a slip, see `totalrecall projects`.")
    return project.reference


def project_to_read(core: Core, given: str | None, every: bool = False) -> str | None:
    from totalrecall.operations.projects import doubt_about_reading

    reference = None if every else project_reference(core, given)
    if reference and (doubt := doubt_about_reading(core, reference, given)):
        warn(doubt)
    return reference


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Draw a bar on a terminal. Gives a function that advances it, and may set its total."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task(label, total=total)
        yield lambda steps, total=None: progress.update(task, advance=steps, total=total)


def load_model(core: Core) -> bool:
    """Load the model, with a bar if it has to be downloaded. Returns False if search has to do without."""
    from totalrecall.operations import searching

    return searching.load_model(core, lambda: progress_bar("Downloading the model", None))


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not has_terminal():
        raise click.ClickException(f"{question} There is no terminal to ask on: add --yes.")
    click.confirm(question, abort=True)


def _stream(*, is_error: bool = False) -> IO[str] | None:
    visitor = VISITOR.get()
    return None if visitor is None else visitor.errors if is_error else visitor.out


def say(text: str = "", *, colour: str | None = None, bold: bool = False, dim: bool = False) -> None:
    """Print a line. Stored text cannot move the cursor or retitle the window."""
    click.secho(visible(printable(text)), _stream(), fg=colour, bold=bold or None, dim=dim or None)


def warn(text: str) -> None:
    click.secho(printable(text), _stream(is_error=True), fg="yellow", err=True)


def print_json(value: object) -> None:
    import json

    from totalrecall.sdk.results import jsonable

    click.echo(json.dumps(jsonable(value), indent=2), _stream())


def print_table(headings: list[str], rows: Sequence[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    if visitor := VISITOR.get():
        has_colour = click.get_current_context().color
        Console(file=visitor.out, width=visitor.width or _WIDE, force_terminal=has_colour).print(table)
    else:
        Console(width=None if sys.stdout.isatty() else _WIDE).print(table)


def split_commas(value: str | None) -> list[str]:
    return [part.strip() for part in (value or "").split(",") if part.strip()]


def text_argument(value: str) -> str:
    """Return an argument's text, or standard input for `-`."""
    if value != "-":
        return value
    from totalrecall.model.records import MAX_CONTENT

    # Enough to be refused as too long, however much more there is.
    return sys.stdin.buffer.read(2 * MAX_CONTENT + 4).decode("utf-8-sig", "replace").replace("\r\n", "\n")

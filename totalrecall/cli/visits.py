"""Running a reading command inside the worker, for `totalrecall.door`."""

import os
import time

import click

from totalrecall.cli.main import cli
from totalrecall.cli.visitor import VISITOR, Declined, Visitor
from totalrecall.core import Core
from totalrecall.editors import EDITORS
from totalrecall.errors import RecallError
from totalrecall.settings import VARIABLES
from totalrecall.terminal import READING
from totalrecall.version import __version__

_MUST_AGREE = ("HOME", "TZ", "TOTALRECALL_CONTEXT_TOKENS", "TOTALRECALL_EMBEDDING_MODEL")
_CLOCKS_AGREE_SECONDS = 60


def run_for_visitor(core: Core, url: str | None, request: bytes) -> bytes:
    """Return what a command prints on standard error and, after a NUL, on standard output.

    Nothing is returned where the visitor's own process could give another answer, or has an error to explain.
    """
    version, now, folder, width, has_colour, *rest = os.fsdecode(request).split("\0")
    variables = {name: value for name, _, value in (word.partition("=") for word in rest[: rest.index("")])}
    arguments = rest[rest.index("") + 1 :]
    is_same_time = abs(float(now) - time.time()) < _CLOCKS_AGREE_SECONDS
    if version != __version__ or not (is_same_time and _only_reads(arguments) and _agrees(variables, arguments[0])):
        return b""
    visitor = Visitor(core=core, url=url, folder=folder, project=variables.get("TOTALRECALL_PROJECT"), width=int(width))
    token = VISITOR.set(visitor)
    try:
        with cli.make_context("totalrecall", arguments, color=bool(has_colour)) as context:
            cli.invoke(context)
    except (Declined, RecallError, click.ClickException, click.exceptions.Exit):
        return b""
    finally:
        VISITOR.reset(token)
    return f"{visitor.errors.getvalue()}\0{visitor.out.getvalue()}".encode(errors="replace")


def _only_reads(arguments: list[str]) -> bool:
    name, *rest = arguments
    command = cli.get_command(click.Context(cli), name)
    changing = command.commands.keys() - set(READING.get(name, ())) if isinstance(command, click.Group) else set()
    return name in READING and {*changing, "-h", "--help"}.isdisjoint(rest)


def _agrees(variables: dict[str, str], command: str) -> bool:
    of_editors = [name for editor in EDITORS for name in editor.variables] if command == "status" else []
    of_settings = VARIABLES & variables.keys()  # a bad value changes no answer, but must be warned of
    return all(variables.get(name) == os.environ.get(name) for name in (*_MUST_AGREE, *of_editors, *of_settings))

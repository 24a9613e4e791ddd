"""Who runs a command: this process, or a visitor at the worker's door, whose folder and terminal are elsewhere."""

from __future__ import annotations

import io
import os
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from totalrecall.core import Core


class Declined(Exception):
    """A command needs the visitor's own process."""


@dataclass(frozen=True, kw_only=True)
class Visitor:
    core: Core  # the worker's
    url: str | None  # and its address
    folder: str
    project: str | None  # of TOTALRECALL_PROJECT
    width: int  # of the terminal; 0 for a file or a pipe
    out: io.StringIO = field(default_factory=io.StringIO)
    errors: io.StringIO = field(default_factory=io.StringIO)


VISITOR = ContextVar[Visitor | None]("visitor", default=None)


def working_folder() -> str:
    return visitor.folder if (visitor := VISITOR.get()) else os.getcwd()


def existing_path(path: str) -> str:
    """Return a path that exists from the working folder as an absolute one. Any other stays as it is."""
    whole = os.path.normpath(os.path.join(working_folder(), path))
    return whole if os.path.exists(whole) else path


def needs_own_process() -> None:
    """Say that what follows reads the keyboard or writes a file."""
    if VISITOR.get():
        raise Declined

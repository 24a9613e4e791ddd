"""What a tool is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from totalrecall.core import Core
from totalrecall.operations.models import Request
from totalrecall.operations.projects import folder_of_caller, project_named
from totalrecall.operations.sessions import live_session

MAX_REPLY = 7800  # Cline cuts a reply at 8,000 characters


class Caller(BaseModel):
    """Where the editor started the MCP server."""

    folder: str
    project: str | None = None
    session: str | None = None
    is_off: bool = False  # TOTALRECALL_MODE says so
    editor: str | None = None  # set where the folder may have nothing to do with the project


@dataclass(frozen=True)
class Call:
    core: Core
    caller: Caller

    def project(self, named: str | None) -> str:
        return project_named(self.core, named or self.caller.project or self.folder, self.folder).reference

    @cached_property
    def folder(self) -> str:
        return folder_of_caller(self.core, self.caller.folder, self.caller.editor)

    def session(self, project: str) -> str | None:
        """Return the session that is calling."""
        return live_session(self.core, project, self.caller.session)


class Tool(Request):
    """Its fields are the tool's arguments, and its docstring is what the model reads."""

    name: ClassVar[str]
    effect: ClassVar[Literal["reads", "adds", "destroys"]] = "reads"
    always_loaded: ClassVar[bool] = False  # Claude Code hides the rest behind a search step
    explained_by: ClassVar["type[Tool] | None"] = None  # another tool, which describes the arguments that they share

    @property
    def stores_text(self) -> bool:
        return self.effect == "adds"

    def run(self, call: Call) -> str:
        raise NotImplementedError


class ProjectTool(Tool):
    project: str | None = Field(None, description="If another.")


def size_of(text: str) -> int:
    """Return a text's length as clients count it, an emoji being two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def head_of(text: str, size: int) -> str:
    return text.encode("utf-16-le")[: 2 * size].decode("utf-16-le", "ignore")


def fit(heading: str, lines: list[str], if_cut: Callable[[int], str], footer: str = "") -> str:
    """Return as many whole lines as a reply holds. `if_cut` is told how many were left out."""
    room = MAX_REPLY - size_of(heading) - 400
    kept = []
    for line in lines:
        if (room := room - size_of(line) - 1) < 0:
            break
        kept.append(line)
    if left_out := len(lines) - len(kept):
        footer = f"{if_cut(left_out)} {footer}"
    return "\n".join([heading, *kept, footer]).strip()

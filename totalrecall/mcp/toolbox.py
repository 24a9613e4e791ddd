"""What a tool is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field

from totalrecall.core import Core
from totalrecall.memory.records import MAX_ID
from totalrecall.projects.checkout import Checkout
from totalrecall.times import MINUTE

MAX_REPLY = 7800  # Cline cuts a reply at 8,000 characters
_SESSION_IS_LIVE = 15 * MINUTE

Id = Annotated[int, Field(ge=0, le=MAX_ID)]


class Caller(BaseModel):
    """Where the editor started the MCP server."""

    folder: str
    project: str | None = None
    session: str | None = None
    editor: str | None = None  # set where the folder may have nothing to do with the project


@dataclass(frozen=True)
class Call:
    core: Core
    caller: Caller

    def project(self, named: str | None) -> str:
        folder = self.caller.folder
        if self.caller.editor and not Checkout.at(folder).git_dir:
            self.core.catch_up()
            latest = self.core.store.sessions.latest_in(self.caller.editor)
            folder = (latest and latest.root) or folder
        return self.core.projects.settle(named or self.caller.project or folder, folder)

    def project_id(self, named: str | None) -> int | None:
        return self.core.projects.id_of(self.project(named))

    def session(self, project: str) -> str | None:
        """The session that is calling. The one named at the server's start has ended after a /clear."""
        recent = self.core.store.sessions.recent(self.core.projects.id_of(project), 20)
        going = [session for session in recent if session.editor and session.completed_at is None]
        named = [session for session in going if session.key == self.caller.session]
        live = [session for session in going if session.last_event_at > self.core.clock() - _SESSION_IS_LIVE]
        return next((session.key for session in named + live), None)


class Tool(BaseModel):
    """Its fields are the tool's arguments, and its docstring is what the model reads."""

    name: ClassVar[str]
    effect: ClassVar[Literal["reads", "adds", "destroys"]] = "reads"
    always_loaded: ClassVar[bool] = False  # Claude Code hides the rest behind a search step

    def run(self, call: Call) -> str:
        raise NotImplementedError


class ProjectTool(Tool):
    project: str | None = Field(None, description="Leave out for the current repository.")


def size_of(text: str) -> int:
    """As clients count it, an emoji being two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def head_of(text: str, size: int) -> str:
    return text.encode("utf-16-le")[: 2 * size].decode("utf-16-le", "ignore")


def fit(heading: str, lines: list[str], footer: Callable[[int], str]) -> str:
    """As many whole lines as a reply holds. `footer` is told how many were left out."""
    room = MAX_REPLY - size_of(heading) - 400
    kept = []
    for line in lines:
        if (room := room - size_of(line) - 1) < 0:
            break
        kept.append(line)
    return "\n".join([heading, *kept, footer(len(lines) - len(kept))]).strip()

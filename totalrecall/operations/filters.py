"""The arguments that say which memories an operation looks at."""

from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.model.kinds import Kind
from totalrecall.model.records import Scope
from totalrecall.operations.declaring import About
from totalrecall.times import Moment, parse_period


@dataclass(frozen=True, kw_only=True)
class InProject:
    """Each adapter has its own idea of the current project, and passes a name or a folder. None is every project."""

    project: str | None = None

    def project_id(self, core: Core) -> int | None:
        return core.projects.id_of(self.project)


@dataclass(frozen=True, kw_only=True)
class Dated(InProject):
    start: Annotated[
        Moment | None,
        About("The first local day, as 2026-03-14, or a time.", form="date", blank_is_unset=True, spelled="from"),
    ] = None
    end: Annotated[
        Moment | None, About("The last local day, or a time.", form="date", blank_is_unset=True, spelled="to")
    ] = None
    date_names: tuple[str, str] = ("from", "to")  # what an error calls those two


@dataclass(frozen=True, kw_only=True)
class Filters(Dated):
    type: Annotated[
        str | None, About("Only this type, such as decision, constraint, command or summary.", blank_is_unset=True)
    ] = None
    history: Annotated[bool, About("Also what was superseded or marked wrong.")] = False

    def scope(self, core: Core, *, kinds: tuple[Kind, ...] = (), with_global: bool = False) -> Scope:
        since, until = parse_period(self.start, self.end, self.date_names)
        is_context = self.type == "context" and not kinds  # which is how a context is labelled, whatever its own type
        return Scope(
            project_id=self.project_id(core),
            with_global=with_global,
            kinds=("context",) if is_context else kinds,
            type=None if is_context else self.type,
            history=self.history,
            since=since,
            until=until,
        )

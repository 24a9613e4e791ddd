"""Forgetting many memories at once, and seeing what stands behind a single one."""

from dataclasses import dataclass, replace
from typing import Annotated

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, NotFound
from totalrecall.memory import sources
from totalrecall.memory.bulk_forgetting import Sweep
from totalrecall.memory.checks import check_text
from totalrecall.memory.forgetting import LookAlike
from totalrecall.memory.records import MAX_QUERY, Memory, Scope
from totalrecall.operations.declaring import SESSION_HELP, About
from totalrecall.times import Moment, parse_moment


@dataclass(frozen=True, kw_only=True)
class ForgetMany:
    """What passes all the filters given. A blank one is refused, as leaving it out would erase more."""

    matching: Annotated[str | None, About("Only what holds this text, in any case.")] = None
    session: Annotated[int | str | None, About(SESSION_HELP, form="session")] = None
    in_project: Annotated[str | None, About("Only this project. By default, every one.", spelled="project")] = None
    before: Annotated[Moment | None, About("Only what is older than this day or time.", form="date")] = None
    backups: Annotated[bool, About("Also rewrite the backups without it.")] = False
    confirm: Annotated[bool, About("Erase it. Without this, only show what would go.")] = False

    @property
    def has_filter(self) -> bool:
        return any(given is not None for given in (self.matching, self.session, self.in_project, self.before))

    def run(self, core: Core) -> Sweep:
        if not self.has_filter:
            raise InvalidInput("filters", "give at least one of matching, session, project and before.")
        if self.matching is not None:
            check_text("matching", self.matching, MAX_QUERY, required=True)
        core.catch_up()
        scope = Scope(
            project_id=self._project_id(core),
            session_id=None if self.session is None else core.save.session_with_id(self.session).id,
            until=None if self.before is None else parse_moment("before", self.before),
        )
        if not self.confirm:
            return core.bulk_forgetting.preview(scope, self.matching or "")
        sweep = core.bulk_forgetting.forget(scope, self.matching or "")
        if self.backups and sweep.forgotten:
            return replace(sweep, forgotten=core.backups.forget_too(sweep.forgotten))
        return sweep

    def _project_id(self, core: Core) -> int | None:
        if self.in_project is None:
            return None
        if project := core.projects.find(self.in_project):
            return project.id
        raise NotFound(f"No project is called {self.in_project!r}. `totalrecall projects` lists them.")


def sources_of(core: Core, memory: Memory) -> list[Memory]:
    return sources.sources_of(core.store, memory)


def look_alikes_of(core: Core, memory: Memory) -> list[LookAlike]:
    return list(map(LookAlike.of, sources.look_alikes_of(core.store, memory)))

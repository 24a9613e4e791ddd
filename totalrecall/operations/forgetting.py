"""Forgetting one memory, or many at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated

from totalrecall.core import Core
from totalrecall.curation.bulk_forgetting import BulkForgetting, Selection, Sweep
from totalrecall.curation.forgetting import Forgotten
from totalrecall.curation.reach import copies_elsewhere, describe_reach
from totalrecall.curation.related import LookAlike, look_alikes_of, reply_to, sources_of
from totalrecall.errors import InvalidInput, NotFound
from totalrecall.language.whole_words import WholeWords
from totalrecall.memory.checks import check_number, check_text
from totalrecall.memory.session_names import session_with_id
from totalrecall.model.records import MAX_QUERY, Memory
from totalrecall.operations.declaring import SESSION_HELP, About, MemoryId
from totalrecall.times import Moment, parse_moment
from totalrecall.upkeep.backups import Visited


@dataclass(frozen=True, kw_only=True)
class _Erases:
    keep_backups: Annotated[bool, About("Leave the backups as they are.")] = False
    backups: Annotated[bool, About("Also clear the backups of what was left there before.")] = False

    def _purge(self, core: Core, forgotten: Forgotten, selection: Selection | None = None) -> Forgotten:
        return core.purging.follow(forgotten, selection, keep_backups=self.keep_backups, also_kept=self.backups)


@dataclass(frozen=True)
class Consequences:
    """What the user should know before forgetting one memory."""

    memory: Memory
    sources: list[Memory]
    reply: LookAlike | None
    look_alikes: list[LookAlike]
    reach: list[str]  # what it does to other machines, in sentences


@dataclass(frozen=True, kw_only=True)
class Forget(_Erases):
    """Erase one memory, and all that was made from it."""

    id: MemoryId
    with_sources: Annotated[bool, About("Also erase the messages or the command that it came from.")] = False

    def preview(self, core: Core) -> Consequences:
        check_number("id", self.id)
        store = core.store
        memory = store.memories.require(self.id)
        sources, reply = sources_of(store, memory), reply_to(store, memory)
        going = core.forgetting.with_derived([memory, *sources] if self.with_sources else [memory])
        alike = list(map(LookAlike.of, look_alikes_of(store, memory)))
        reach = describe_reach(copies_elsewhere(store, going), {})
        return Consequences(memory, sources, LookAlike.of(reply) if reply else None, alike, reach)

    def run(self, core: Core) -> Forgotten:
        check_number("id", self.id)
        core.read_everything()
        forgotten = core.forgetting.forget(self.id, with_sources=self.with_sources, keep_backups=self.keep_backups)
        return self._purge(core, forgotten)


@dataclass(frozen=True, kw_only=True)
class ForgetMany(_Erases):
    """Erase what passes all the filters given. A blank filter is refused, as leaving it out would erase more."""

    matching: Annotated[str | None, About("Only what holds these whole words, in any case.")] = None
    session: Annotated[int | str | None, About(SESSION_HELP, form="session")] = None
    in_project: Annotated[str | None, About("Only this project. By default, every one.", spelled="project")] = None
    before: Annotated[Moment | None, About("Only what is older than this day or time.", form="date")] = None
    everywhere: Annotated[bool, About("Clear a project or a time from the hub and the team too.")] = False
    confirm: Annotated[bool, About("Erase it. Without this, only show what would go.")] = False
    token: Annotated[str | None, About("From the preview. Only what it showed is erased.")] = None
    asking_session: str | None = None  # the editor's own id

    @property
    def has_filter(self) -> bool:
        return any(given is not None for given in (self.matching, self.session, self.in_project, self.before))

    def run(self, core: Core) -> Sweep:
        if not self.has_filter:
            raise InvalidInput("filters", "give at least one of matching, session, project and before.")
        if self.matching is not None:
            check_text("matching", self.matching, MAX_QUERY, required=True)
        core.read_everything()
        selection = self._selection(core)
        bulk = BulkForgetting(core.store, core.forgetting, selection, self.asking_session)
        sweep = bulk.forget(self.token) if self.confirm else bulk.preview()
        if not self.confirm:
            in_backups = [] if sweep.by_kind or self.keep_backups else core.purging.holding(selection)
            return replace(sweep, by_kind={"backup": len(in_backups)}) if in_backups else sweep
        if self.matching:
            core.spool.discard_set_aside(WholeWords(self.matching).occur_in)
        forgotten = self._purge(core, sweep.forgotten or Forgotten([], [], [], erased=True), selection)
        if not (sweep.by_kind or forgotten.rewritten):
            return sweep
        return replace(sweep, by_kind=sweep.by_kind or {"backup": len(forgotten.rewritten)}, forgotten=forgotten)

    def _selection(self, core: Core) -> Selection:
        project = None if self.in_project is None else core.projects.find(self.in_project)
        if self.in_project is not None and not project:
            raise NotFound(f"No project is called {self.in_project!r}. `totalrecall projects` lists them.")
        return Selection(
            text=self.matching or "",
            project_gid=core.store.projects.gid_of(project.id) if project else None,
            session_key=None if self.session is None else session_with_id(core.store, self.session).key,
            before=None if self.before is None else parse_moment("before", self.before),
            # Whoever clears a project or a time is tidying their own machine, unless they say otherwise.
            everywhere=self.everywhere or self.matching is not None or self.session is not None,
            keep_backups=self.keep_backups,
        )


@dataclass(frozen=True, kw_only=True)
class PurgeBackups:
    """Take all that has ever been forgotten out of the backups."""

    def run(self, core: Core) -> Visited:
        return core.purging.purge(also_kept=True)


@contextmanager
def telling_of_interruption(core: Core, on_too_late: Callable[[], None]) -> Iterator[None]:
    """Call `on_too_late` if Ctrl+C comes inside, and something has been erased all the same."""
    before = core.store.tombstones.count_forgotten()
    try:
        yield
    except KeyboardInterrupt:
        if core.store.tombstones.count_forgotten() != before:
            on_too_late()
        raise

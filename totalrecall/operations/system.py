"""The state of the installation itself: its health, its pause and its notices."""

from dataclasses import dataclass

from totalrecall.capture.pausing import Pause, is_unrecorded
from totalrecall.core import Core
from totalrecall.editors import EDITORS
from totalrecall.errors import RecallError
from totalrecall.home import Home
from totalrecall.operations.filters import InProject
from totalrecall.operations.projects import excluded_around
from totalrecall.recall.live_sessions import Working, working_now
from totalrecall.store.notices import Notice
from totalrecall.upkeep import jobs
from totalrecall.upkeep.health import Status
from totalrecall.upkeep.weekly import with_quotations


@dataclass(frozen=True, kw_only=True)
class ReadStatus:
    url: str | None = None  # of the worker, if that is who asks
    pid: int | None = None

    def run(self, core: Core) -> Status:
        return core.health.status(self.url, self.pid, failure=None if self.pid else core.catch_up())


@dataclass(frozen=True, kw_only=True)
class ListWorking(InProject):
    """The live sessions of a project and of those that are linked with it, the latest first."""

    def run(self, core: Core) -> list[Working]:
        own = self.project_id(core)
        return working_now(core.store, core.clock(), None if own is None else [own, *core.projects.linked_to(own)])


@dataclass(frozen=True)
class Upkeep:
    jobs: list[jobs.JobRecord]
    last_capture: dict[str, int | None]  # by editor
    hub: dict[str, object]


def state_of_upkeep(core: Core) -> Upkeep:
    store = core.store
    hub = {
        "shared": len(store.hub.shares()),
        "last_sync": store.state.get("hub.last_sync"),
        "error": store.state.get("hub.failure"),
    }
    return Upkeep(
        jobs.records(store), {editor.name: store.sessions.last_capture(editor.name) for editor in EDITORS}, hub
    )


def set_paused(home: Home, *, is_paused: bool) -> None:
    (Pause(home).begin if is_paused else Pause(home).end)()


def refuse_unless_recording(core: Core, folder: str, session: str | None, *, is_off: bool) -> None:
    """Refuse an assistant's save while capture is paused or off, or from an excluded folder."""
    if is_off or is_unrecorded(core.home, session or ""):
        raise RecallError("The user has set TOTALRECALL_MODE=off for this session, so nothing was saved.")
    if core.pause.is_on:
        raise RecallError("The user has paused capture, so nothing was saved. `totalrecall unpause` ends the pause.")
    if excluded_around(core.config.settings, folder):
        raise RecallError("The user has excluded this folder (`capture.exclude`), so nothing was saved.")


@dataclass(frozen=True, kw_only=True)
class ListNotices:
    def run(self, core: Core) -> list[Notice]:
        return [with_quotations(core.store, core.reports, notice) for notice in core.store.notices.waiting()]


@dataclass(frozen=True, kw_only=True)
class DismissNotice:
    id: int

    def run(self, core: Core) -> None:
        core.store.notices.shown(self.id)

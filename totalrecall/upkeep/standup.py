"""Yesterday, today and what is blocked, in a few lines that are fit to paste."""

from dataclasses import dataclass
from datetime import date, timedelta

from totalrecall.language.text import one_line, printable, visible
from totalrecall.model.records import Scope
from totalrecall.store import Store
from totalrecall.times import day_start, local_day
from totalrecall.upkeep.report_story import Digest, story_of

_NAMED, _TITLE = 3, 80


@dataclass(frozen=True)
class Standup:
    last_day: str | None  # the last before today on which any work was done
    yesterday: list[str]  # that day's work
    today: list[str]
    next: list[str]  # open work, and branches that are not merged
    blocked: list[str]  # checks that still fail
    text: str


def standup(store: Store, project_id: int | None, now: int) -> Standup:
    today = local_day(now)
    before = store.memories.newest(Scope(project_id=project_id, type="prompt", until=day_start(today)), 1)
    last_day = local_day(before[0].created_at) if before else None
    earlier, present = (story_of(store, _one_day(project_id, day)) if day else Digest() for day in (last_day, today))
    left = [*present.left_open, *earlier.left_open]
    done, doing = _work_in(earlier), _work_in(present)
    ahead = [said.text for said in left if not said.label]
    ahead += [
        f"merge {stream.branch}" for stream in present.workstreams + earlier.workstreams if stream.state == "open"
    ]
    ahead, blocked = list(dict.fromkeys(ahead)), list(dict.fromkeys(said.text for said in left if said.label))
    name = "Yesterday" if last_day in (None, today - timedelta(days=1)) else f"Last ({last_day:%a %d %b})"
    lines = [_line(name, done, "nothing recorded"), _line("Today", doing, "nothing yet")]
    lines += [_line("Next", ahead, "")] if ahead else []
    text = visible(printable("\n".join([*lines, _line("Blocked", blocked, "nothing known")])))
    return Standup(last_day.isoformat() if last_day else None, done, doing, ahead, blocked, text)


def _one_day(project_id: int | None, day: date) -> Scope:
    return Scope(project_id=project_id, since=day_start(day), until=day_start(day + timedelta(days=1)))


def _work_in(story: Digest) -> list[str]:
    """Return a day's workstreams, then what was committed beside them, and only then the rest."""
    titles = [f"{one_line(stream.title, _TITLE)} ({stream.label})" for stream in story.workstreams]
    titles += [
        f"{one_line(work.title, _TITLE)} (committed)"
        if work.commits and work in story.finished
        else one_line(work.title, _TITLE)
        for work in story.finished + story.worked_on
        if not work.workstream and work.title
    ]
    return list(dict.fromkeys(titles))


def _line(name: str, items: list[str], if_none: str) -> str:
    more = f"; and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return f"{name}: {'; '.join(one_line(item, 2 * _TITLE) for item in items[:_NAMED]) or if_none}{more}"

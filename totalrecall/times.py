"""Times are stored as UTC milliseconds, and shown and grouped by the user's local day."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from totalrecall.errors import InvalidInput

Clock = Callable[[], int]
Moment = datetime | date | str | int | float

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
YEAR_3000 = 32_503_680_000_000


def now() -> int:
    return time.time_ns() // 1_000_000


def to_datetime(at: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=at)


def to_iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def local_day(at: int) -> date:
    return to_datetime(at).astimezone().date()


def local_zone() -> str:
    """Return the name of the zone that `local_day` goes by.

    Its offset, as +05:30, if the system names none or another.
    """
    from zoneinfo import ZoneInfo

    import tzlocal

    here = datetime.now().astimezone()
    with suppress(LookupError, ValueError, OSError):
        if (name := tzlocal.get_localzone_name()) and here.astimezone(ZoneInfo(name)).utcoffset() == here.utcoffset():
            return name
    return here.isoformat()[-len("+05:30") :]


def day_start(day: date) -> int:
    return round(datetime.combine(day, datetime.min.time()).timestamp() * SECOND)


def parse_moment(field: str, value: Moment, *, end: bool = False) -> int:
    """Parse a date or a time. Numbers are epoch milliseconds, and anything without a zone is local.

    With `end`, the result is an exclusive bound that takes in the whole of the day or instant given.
    """
    past_the_end = 1 if end else 0
    try:
        if isinstance(value, str):
            text = value.strip().upper().replace("/", "-")
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if isinstance(value, datetime):
            at = round(value.timestamp() * SECOND) + past_the_end
        elif isinstance(value, date):
            at = day_start(value + timedelta(days=past_the_end))
        else:
            at = int(value) + past_the_end
    except (ValueError, TypeError, OverflowError, OSError):
        raise InvalidInput(field, "write a date as 2026-03-14, or a time as 2026-03-14T09:30:00Z.") from None
    if not -DAY <= at < YEAR_3000:
        raise InvalidInput(field, "must lie between the years 1970 and 2999.")
    return at


def parse_period(start: Moment | None, end: Moment | None, fields: tuple[str, str]) -> tuple[int | None, int | None]:
    since = None if start is None else parse_moment(fields[0], start)
    until = None if end is None else parse_moment(fields[1], end, end=True)
    if since is not None and until is not None and until <= since:
        raise InvalidInput(fields[1], f"lies before {fields[0]}.")
    return since, until


def describe_day(at: int, now: int) -> str:
    day, today = local_day(at), local_day(now)
    if day == today:
        return "today"
    if day == today - timedelta(days=1):
        return "yesterday"
    return f"{day.day} {day:%b}" + ("" if day.year == today.year else f" {day.year}")


def describe_age(at: int, now: int) -> str:
    """Say how long ago something was: in minutes or hours, or else by its day."""
    if (age := now - at) >= DAY / 2:
        return describe_day(at, now)
    return "just now" if age < MINUTE else f"{age // MINUTE} min ago" if age < HOUR else f"{age // HOUR} h ago"

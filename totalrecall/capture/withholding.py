"""What a transcript must not add, because it may repeat what the user wanted gone."""

from totalrecall.editors.events import Compacted, Event, Prompted, RanByScript, Titled
from totalrecall.memory.records import Session
from totalrecall.memory.writer import gid_for
from totalrecall.store import Store


def has_lost_something(store: Store, session: Session) -> bool:
    return any(store.state.get(f"{how}_in.{session.id}") for how in ("forgotten", "expired"))


class Withholding:
    """For one reading of one file.

    `is_outdated` says that an earlier release read it, which dropped much of it.
    `unchanged_since` is its time, if it is still as it was then.
    """

    def __init__(self, store: Store, *, is_outdated: bool, unchanged_since: int | None) -> None:
        self._store = store
        self._is_outdated = is_outdated
        self._unchanged_since = unchanged_since
        self._closed_until: dict[str, float] = {}  # by session
        self._has_gap = False

    def note_gap(self) -> None:
        """An event was paused, excluded or skipped."""
        self._has_gap = True

    def applies_to(self, event: Event) -> bool:
        if event.session not in self._closed_until:
            self._closed_until[event.session] = self._closed_part_of(event)
        if isinstance(event.action, (Compacted, Titled)):  # these tell of all that went before
            session = self._store.sessions.with_key(event.session)
            if self._has_gap or (session and has_lost_something(self._store, session)):
                return True
        return not isinstance(event.action, RanByScript) and event.at <= self._closed_until[event.session]

    def _closed_part_of(self, first: Event) -> float:
        state, key = self._store.state, first.session
        until = max(state.get(f"adopted.{key}") or 0, state.get(f"sealed.{key}") or 0)
        if not self._is_outdated:
            return until
        if not (session := self._store.sessions.with_key(key)):
            return float("inf") if self._unchanged_since else until
        if has_lost_something(self._store, session) or not self._store.derivations.is_own_session(session.id):
            until = max(until, session.last_event_at, self._unchanged_since or 0)
            state.set(f"sealed.{key}", until)  # also for when the file has grown
        elif (
            isinstance(first.action, Prompted)
            and first.line
            and gid_for(f"line:{first.line}") in self._store.tombstones
        ):
            # A fork opens with its parent's lines, and what they add is the parent's.
            until = max(until, session.started_at - 1)
        return until

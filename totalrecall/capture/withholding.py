"""What a transcript must not add, because it may repeat what the user wanted gone."""

from totalrecall.editors.events import Compacted, Event, RanByScript, Titled
from totalrecall.store import Store


class Withholding:
    """Decides that for one reading of one file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._skipped: dict[str, list[list[int]]] = {}  # periods, by session
        self._has_gap = False

    def note_gap(self) -> None:
        """Note that an event was paused, excluded or skipped."""
        self._has_gap = True

    def applies_to(self, event: Event) -> bool:
        if event.session not in self._skipped:
            self._skipped[event.session] = [
                verdict.times for verdict in self._store.verdicts.on(event.session, "skipped")
            ]
        if isinstance(event.action, (Compacted, Titled)):  # these tell of all that went before
            session = self._store.sessions.with_key(event.session)
            if self._has_gap or (session and session.is_incomplete):
                return True
        periods = self._skipped[event.session]
        is_skipped = any(min(times) <= event.at <= max(times) for times in periods if times)
        self._has_gap |= is_skipped
        return is_skipped and not isinstance(event.action, RanByScript)

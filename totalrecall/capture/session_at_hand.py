"""The session that a run of events is in. It is read once, and what they change of it is written when the run ends."""

from totalrecall.copying import replace
from totalrecall.memory.records import Session
from totalrecall.store.sessions import Sessions


class SessionAtHand:
    """For use inside one transaction."""

    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self.session: Session | None = None
        self._active_at: list[int] = []
        self._next_index: int | None = None

    def take_message_index(self, session_id: int) -> int:
        index = self._sessions.next_message_index(session_id) if self._next_index is None else self._next_index
        self._next_index = index + 1
        return index

    def touch(self, session: Session, at: int) -> None:
        """`session` is the one at hand, with its branch and its count of prompts as they are now."""
        self.session = replace(session, last_event_at=max(session.last_event_at, at))
        self._active_at.append(at)

    def put_back(self) -> None:
        if self.session and self._active_at:
            for at in {min(self._active_at), max(self._active_at)}:
                self._sessions.touch(self.session.id, at, self.session.branch)
        self.session, self._active_at, self._next_index = None, [], None

"""Which session someone means."""

from totalrecall.errors import InvalidInput, NotFound
from totalrecall.language.text import well_formed
from totalrecall.memory.checks import check_number
from totalrecall.model.records import Session
from totalrecall.store import Store


def is_number(reference: str | int) -> bool:
    return str(reference).strip().isdecimal() and len(str(reference)) < 20


def session_named(store: Store, reference: str | int, *, number_first: bool = False) -> Session:
    """Find a session by the editor's own id, by our number, or by the start of the editor's id."""
    key = well_formed(str(reference)).strip()
    by_key = store.sessions.with_key(key)
    by_number = store.sessions.get(int(key)) if is_number(key) and len(key) < 18 else None
    found = (by_number or by_key if number_first else by_key or by_number) or session_starting(store, key)
    if not found:
        raise NotFound(f"Session {key[:100]} was not found. `totalrecall sessions` lists them.")
    return found


def session_starting(store: Store, start: str) -> Session | None:
    # A short number is one of ours that does not exist, however many of the editors' ids begin with it.
    if not start or (start.isdecimal() and len(start) < 6):
        return None
    candidates = store.sessions.with_key_starting(start, 5)
    if len(candidates) > 1:
        raise InvalidInput("session", f"{start!r} could be {' or '.join(s.key for s in candidates)}. Give more of it.")
    return next(iter(candidates), None)


def session_with_id(store: Store, session_id: int | str) -> Session:
    """Return a session by our number for it, the editor's own id, or the start of that."""
    if isinstance(session_id, str):
        return session_named(store, session_id, number_first=True)
    check_number("session_id", session_id)
    if session := store.sessions.get(session_id):
        return session
    raise NotFound(f"Session {session_id} was not found. `totalrecall sessions` lists them.")

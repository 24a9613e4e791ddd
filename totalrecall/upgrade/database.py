"""Finishing the migration of a database from release 0.1.0 or 0.2.0."""

import logging
from collections.abc import Iterator

from totalrecall.curation.requoting import written_summaries
from totalrecall.errors import StoreUnavailable
from totalrecall.memory.failures import describe_failure
from totalrecall.memory.redaction import REDACTED, redact
from totalrecall.memory.redaction.values import PRIVATE
from totalrecall.memory.writer import Writer
from totalrecall.model.records import Session
from totalrecall.store import Store
from totalrecall.store.migrations.old_sessions import OldSession, has_old_sessions, take_old_session
from totalrecall.story.deriving import Deriver
from totalrecall.times import SECOND, Clock
from totalrecall.upgrade.summaries import bring_summaries_forward

_TRANSCRIPT_LAG = 2 * SECOND  # between a hook's time and the transcript's

log = logging.getLogger(__name__)


def finish_upgrade(store: Store, clock: Clock) -> None:
    """Give each old session its facts. It can be killed at any point, and then goes on at the next opening."""
    if not has_old_sessions(store.db):
        return
    writer = Writer(store, clock)
    deriver = Deriver(store, writer)

    def steps() -> Iterator[None]:
        while old := take_old_session(store.db):
            if session := store.sessions.get(old.id):
                _close_its_past(store, session, old)
                try:
                    with store.transaction():
                        bring_summaries_forward(store, writer, session, old, written_summaries(store, session.id))
                        deriver.rebuild(session.id)  # which also learns its lessons
                except StoreUnavailable:
                    raise
                except Exception as error:  # it keeps its summary as text, and must not hold up the others
                    log.error("Session %d could not be upgraded: %s", session.id, describe_failure(error))
            yield

    store.in_batches(steps(), "derived")


def _close_its_past(store: Store, session: Session, old: OldSession) -> None:
    """Keep a session's transcript from storing its events again, where they would have other keys today.

    A message's key is made from its redacted text, and earlier releases redacted less, or otherwise.
    """
    said = [memory.content for memory in store.memories.conversation(session.id)]
    has_secrets = any(REDACTED in text or PRIVATE in text or redact(text) != text for text in said)
    if has_secrets or session.is_incomplete or old.was_read_by_first_release:
        store.verdicts.skip(session, 0, session.last_event_at + _TRANSCRIPT_LAG)

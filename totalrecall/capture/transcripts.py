"""Storing a transcript through the same pipeline as live events."""

import logging
import os
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from totalrecall.capture.checkout import Checkout
from totalrecall.capture.pipeline import Pipeline
from totalrecall.capture.redaction import redact
from totalrecall.capture.saving import MAX_SESSION_KEY
from totalrecall.capture.summaries import Summariser
from totalrecall.capture.writer import check_text
from totalrecall.editors.claude_transcript import TranscriptReader
from totalrecall.editors.jsonl import JsonLines
from totalrecall.errors import InvalidInput
from totalrecall.pausing import Pause
from totalrecall.records import Scope
from totalrecall.store import Store
from totalrecall.times import Clock

_BATCH = 100

log = logging.getLogger(__name__)


class Transcripts:
    def __init__(self, store: Store, pipeline: Pipeline, summariser: Summariser, pause: Pause, clock: Clock) -> None:
        self._pause = pause
        self._store = store
        self._pipeline = pipeline
        self._summariser = summariser
        self._clock = clock

    def store_conversation(self, project: str, session: str, path: Path) -> int:
        """Read a Claude Code transcript into a session. Returns how many prompts and replies were new."""
        check_text("session", session, MAX_SESSION_KEY, required=True)
        session = redact(session)
        lines = JsonLines(path)
        pauses = self._pause.intervals()
        events = TranscriptReader(session, self._clock()).read(lines)
        events = (event for event in events if not any(start <= event.at <= end for start, end in pauses))
        # With no folder named, paths are left as they are; the working folder has nothing to do with them.
        # Nor is today's branch the one that the session was on.
        checkout_at = cache(
            lambda folder: replace(Checkout.at(folder), head="") if os.path.isabs(folder) else Checkout("")
        )
        before = self._messages_in(session)
        session_id = None
        while batch := list(islice(events, _BATCH)):
            with self._store.transaction():
                for event in batch:
                    session_id = self._pipeline.ingest(event, checkout_at(event.folder), project)
        if session_id:
            self._summariser.refresh(session_id)
        if lines.skipped and not lines.read:
            raise InvalidInput(str(path), "holds no JSON lines. Give the .jsonl file of a Claude Code session.")
        if lines.skipped:
            log.warning("%s: skipped %d lines that could not be read", path, lines.skipped)
        return self._messages_in(session) - before

    def _messages_in(self, key: str) -> int:
        session = self._store.sessions.with_key(key)
        scope = Scope(session_id=session.id, kinds=("prompt", "message"), history=True) if session else None
        return self._store.memories.count(scope) if scope else 0

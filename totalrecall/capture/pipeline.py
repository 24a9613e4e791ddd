"""From an event to memories. Hooks and transcripts share this one path."""

from dataclasses import replace
from functools import partial
from itertools import count

from totalrecall.capture.checkout import Checkout, files_named_in, relative_path
from totalrecall.capture.digests import follow_own_edits, seal
from totalrecall.capture.fixes import record_fixes
from totalrecall.capture.observations import describe
from totalrecall.capture.projects import ProjectDirectory
from totalrecall.capture.redaction import PRIVATE, redact_captured
from totalrecall.capture.statements import notice
from totalrecall.capture.writer import KNOWLEDGE_COMPARED, Writer
from totalrecall.events import CommandRan, Event, FileWritten, Prompted, Replied, SessionEnded, ToolUse
from totalrecall.records import MAX_CONTENT, Draft, Scope, Session
from totalrecall.store import Store
from totalrecall.words import claim

_UNIQUE_ID_LENGTH = 16  # a shorter call id is a counter, which every session starts again


class Pipeline:
    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects

    def ingest(self, event: Event, checkout: Checkout, project: str = "") -> int:
        """Store an event, and return the id of its session, whose summary is now due.

        `project` overrides the checkout's own, for a session that is new.
        """
        with self._store.transaction():
            session, checkout = self._place(event, checkout, project)
            self._store.sessions.touch(session.id, event.at, checkout.branch)
            session = replace(session, branch=checkout.branch or session.branch)
            if isinstance(event.action, SessionEnded):
                self._store.sessions.complete(session, event.at)
            elif isinstance(event.action, Prompted | Replied):
                self._record_speech(event, event.action, session, checkout.root)
            elif isinstance(event.action, ToolUse):
                self._record_tool_use(event, event.action, session, checkout.root)
            return session.id

    def _place(self, event: Event, checkout: Checkout, project: str) -> tuple[Session, Checkout]:
        session = self._store.sessions.with_key(event.session)
        if session is None:
            owner = self._projects.ensure(project) if project else self._projects.ensure_at(checkout)
            session = self._store.sessions.open(event.session, owner.id, event.at, event.editor, checkout.root)
        return session, self._projects.checkout_of(session, checkout)

    def _record_speech(self, event: Event, speech: Prompted | Replied, session: Session, root: str) -> None:
        by_user = isinstance(speech, Prompted)
        text = redact_captured(speech.text, MAX_CONTENT).strip()
        if not text.replace(PRIVATE, "").strip():
            return
        draft = Draft(
            kind="prompt" if by_user else "message",
            type="prompt" if by_user else "assistant",
            title="",
            content=text,
            project_id=session.project_id,
            origin="user" if by_user else "assistant",
            session_id=session.id,
            branch=session.branch,
            prompt_number=session.prompts + by_user,
            message_index=self._store.sessions.next_message_index(session.id),
            created_at=event.at,
        )
        # One turn can hold several prompts and replies, so the turn's id alone is not enough.
        key = self._key(event, f"{draft.kind}:{text}", qualifier=f"{draft.kind}:{text}")
        if (memory_id := self._writer.record(key, draft)) is None:
            return
        if by_user:
            self._store.sessions.count_prompt(session.id)
        self._record_statements(key, draft, memory_id, root)

    def _record_statements(self, key: str, said: Draft, source: int, root: str) -> None:
        scope = Scope(project_id=said.project_id, with_global=True, kinds=("knowledge",), history=True)
        for statement in notice(said.content, by_user=said.origin == "user"):
            words = claim(statement.text)
            # History counts: repeating what was dismissed or replaced must not bring it back.
            known = self._store.memories.newest(scope, KNOWLEDGE_COMPARED)
            if any(words in (claim(entry.title), claim(entry.content[:1000])) for entry in known):
                continue
            draft = replace(
                said,
                kind="knowledge",
                type=statement.type,
                title=statement.text,
                content=statement.text,
                message_index=None,
                confirmed=False,
                files_read=files_named_in(statement.text, root),
            )
            if noticed := self._writer.record(f"{key}:said:{statement.text}", draft, [source]):
                seal(self._store, noticed, draft.files, root, written_by=said.created_at)

    def _record_tool_use(self, event: Event, use: ToolUse, session: Session, root: str) -> None:
        note = describe(use, partial(relative_path, root=root, folder=event.folder), root)
        draft = Draft(
            kind="observation",
            type=note.type,
            title=note.title,
            content=note.content,
            project_id=session.project_id,
            origin="tool",
            session_id=session.id,
            branch=session.branch,
            concepts=note.concepts,
            files_read=note.files_read,
            files_modified=note.files_modified,
            details=note.details | {"narrative": note.narrative},
            prompt_number=session.prompts,
            created_at=event.at,
        )
        if self._writer.record(self._key(event, f"{note.title}:{note.content}"), draft) is not None:
            if isinstance(use, FileWritten):
                follow_own_edits(self._store, session.id, root, note.files_modified, 0, event.at)
            elif isinstance(use, CommandRan):  # a formatter or a script may have changed any of them
                paths = self._store.ties.paths_of_session(session.id)
                follow_own_edits(self._store, session.id, root, paths, session.last_event_at, event.at)
                if note.details["outcome"] == "passed":
                    record_fixes(self._store, self._writer, draft, root)

    def _key(self, event: Event, content: str, qualifier: str = "") -> str:
        """An event seen twice has one key; the same thing done twice has two."""
        if event.call:
            # Without the session where that is safe, as a fork repeats its parent's calls.
            scope = "" if len(event.call) >= _UNIQUE_ID_LENGTH else event.session
            return f"{scope}:{event.call}:{qualifier}"
        if event.occurrence is not None:
            return f"{event.session}:{content}:{event.occurrence}"
        keys = (f"{event.session}:{content}:{occurrence}" for occurrence in count())
        return next(key for key in keys if not self._writer.has_seen(key))

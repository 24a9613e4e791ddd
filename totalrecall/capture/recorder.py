"""From an event to the record of it. Hooks and transcripts share this one path."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from totalrecall.capture.observations import describe
from totalrecall.editors.events import Action, Event, Prompted, Replied, SessionEnded, ToolUse
from totalrecall.memory.digests import follow_own_edits
from totalrecall.memory.kinds import Message, Prompt
from totalrecall.memory.paths import relative_path
from totalrecall.memory.records import MAX_CONTENT, Draft, Session
from totalrecall.memory.redaction import PRIVATE, redact, redact_captured
from totalrecall.memory.writer import Writer, gid_for
from totalrecall.projects.checkout import Checkout
from totalrecall.projects.directory import ProjectDirectory
from totalrecall.projects.exclusions import excluded_place, is_inside, touches_excluded_file
from totalrecall.projects.placing import Placing
from totalrecall.store import Store
from totalrecall.story.derived import Record

_UNIQUE_ID_LENGTH = 16  # a shorter call id is a counter, which every session starts again


Occurrences = Counter[str]  # of each event without an id, so far in one transcript


@dataclass(frozen=True)
class Recorded:
    session_id: int  # whose summary is now due
    record: Record | None  # None for an event that leaves none, such as a session's start


class Recorder:
    def __init__(self, store: Store, writer: Writer, projects: ProjectDirectory, placing: Placing) -> None:
        self._store = store
        self._writer = writer
        self._projects = projects
        self.placing = placing

    def is_excluded(self, event: Event, checkout: Checkout, patterns: tuple[str, ...]) -> bool:
        """A session that begins in an excluded folder stays excluded, wherever the assistant goes."""
        if not patterns:
            return False
        mark = f"excluded.{gid_for(event.session)}"
        if (began_in := self._store.state.get(mark)) and is_inside(began_in, patterns):
            return True
        place = excluded_place(event, checkout, patterns)
        if place and not self._store.sessions.with_key(event.session):
            self._store.state.set(mark, place)
        return bool(place) or touches_excluded_file(event, patterns)

    def record(
        self, event: Event, checkout: Checkout, project: str = "", replay: Occurrences | None = None
    ) -> Recorded | None:
        """Store an event.

        `project` overrides the checkout's own, for a session that is new. With `replay`, the event is from a
        transcript, and one that is known already gives None.
        """
        action = event.action
        if isinstance(action, Prompted | Replied):
            action = type(action)(redact_captured(action.text, MAX_CONTENT).strip())
        key = self._key_from_call(event, action)
        if replay is not None and key and self._is_repeat(key, event.line):
            return None
        with self._store.db.joined():
            session, checkout = self._place(event, checkout, project)
            branch = checkout.branch if event.branch in ("", "HEAD") else event.branch
            if branch and branch != session.branch:
                session = replace(session, branch=redact(branch))
            draft = record = None
            if isinstance(action, Prompted | Replied):
                draft = self._speech(event, action, session)
            elif isinstance(action, ToolUse):
                draft = _observation(event, action, session, checkout.root)
            if draft:
                is_known_new = replay is not None and bool(key)
                key = key or self._key_from_content(event, draft, replay)
                memory_id = (
                    self._writer.insert(gid_for(key), draft) if is_known_new else self._writer.record(key, draft)
                )
                if memory_id is None and replay is not None:
                    return None
                if memory_id:
                    record = Record(memory_id, draft, key, checkout.root)
                    self._keep_account(record, session, is_live=replay is None)
            self._store.sessions.touch(session.id, event.at, session.branch)
            if isinstance(action, SessionEnded):
                self._store.sessions.complete(session, event.at)
            return Recorded(session.id, record)

    def _is_repeat(self, key: str, line: str) -> bool:
        if len(line) >= _UNIQUE_ID_LENGTH:
            if self._writer.has_seen(f"line:{line}"):
                return True
            self._store.tombstones.add([gid_for(f"line:{line}")])
        return self._writer.has_seen(key)

    def _place(self, event: Event, checkout: Checkout, project: str) -> tuple[Session, Checkout]:
        session = self._store.sessions.with_key(event.session)
        if session is None:
            owner, root = (self._projects.ensure(project), checkout.root) if project else self.placing.begin(checkout)
            session = self._store.sessions.open(event.session, owner.id, event.at, event.editor, root)
        return session, self._projects.checkout_of(session, checkout)

    def _speech(self, event: Event, speech: Prompted | Replied, session: Session) -> Draft | None:
        by_user = isinstance(speech, Prompted)
        if not speech.text.replace(PRIVATE, "").strip():
            return None
        return Draft(
            details=Prompt() if by_user else Message(),
            type="prompt" if by_user else "assistant",
            title="",
            content=speech.text,
            project_id=session.project_id,
            origin="user" if by_user else "assistant",
            session_id=session.id,
            branch=session.branch,
            prompt_number=session.prompts + by_user,
            message_index=self._store.sessions.next_message_index(session.id),
            created_at=event.at,
        )

    def _keep_account(self, record: Record, session: Session, *, is_live: bool) -> None:
        draft, at = record.draft, record.draft.created_at or 0
        if draft.kind == "prompt":
            self._store.sessions.count_prompt(session.id)
        elif draft.type == "file-write":
            follow_own_edits(self._store, session.id, record.root, draft.files_modified, 0, at)
        elif draft.type == "command" and is_live:  # a formatter or a script may have changed any of them
            paths = self._store.file_links.paths_of_session(session.id)
            follow_own_edits(self._store, session.id, record.root, paths, session.last_event_at, at)

    @staticmethod
    def _key_from_call(event: Event, action: Action) -> str:
        """An event seen twice has one key; the same thing done twice has two."""
        if not event.call:
            return ""
        # Without the session where that is safe, as a fork repeats its parent's calls.
        scope = "" if len(event.call) >= _UNIQUE_ID_LENGTH else event.session
        # One turn can hold several prompts and replies, so the turn's id alone is not enough.
        said = f"{type(action).__name__}:{action.text}" if isinstance(action, Prompted | Replied) else ""
        return f"{scope}:{event.call}:{said}"

    def _key_from_content(self, event: Event, draft: Draft, replay: Occurrences | None) -> str:
        content = redact(event.identity) or f"{draft.title}:{draft.content}"
        same = gid_for(f"{event.session}:{draft.kind}:{content}")
        if replay is not None:
            replay[same] += 1
            return f"{same}:{replay[same]}"
        return next(key for occurrence in count(1) if not self._writer.has_seen(key := f"{same}:{occurrence}"))


def _observation(event: Event, use: ToolUse, session: Session, root: str) -> Draft:
    note = describe(use, partial(relative_path, root=root, folder=event.folder), root)
    return Draft(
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
        details=note.details,
        prompt_number=session.prompts,
        created_at=event.at,
    )
